#include "understudy/stream.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "duplex.h"
#include "duties.h"

namespace understudy::client {
namespace {

// In seconds.
constexpr double kLongestDelay = 1;
constexpr double kBetweenAttempts = 0.1;
constexpr double kReserve = 50e-6;  // Of a step, for the fallback.
constexpr double kForEver = 1e8;

}  // namespace

class Stream::State {
 public:
  State(Connection connection, const v1::OpenStream& request, const Timing& timing)
      : connection_(std::move(connection)), timing_(timing), lockstep_(request.lockstep()) {
    if (!(timing.deadline >= 0 && timing.deadline <= kLongestDelay && timing.robot_delay >= 0 &&
          timing.robot_delay <= kLongestDelay && timing.patience > 0 && timing.patience <= kForEver)) {
      throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT",
                  "the deadline and the robot's delay must be from 0 to 1 s, and the patience above 0");
    }
    *open_.mutable_open() = request;
    Connect();
    Await([&] { return connected_; });
    if (timing_.deadline == 0) timing_.deadline = 0.5 / opened_.rate();
    duties_.emplace(opened_, lockstep_ ? std::nullopt : std::optional(timing_.deadline));
    reopens_ = !lockstep_ && !request.has_run() && request.participant().empty();
    if (!reopens_) return;
    v1::SceneChoice& scene = *open_.mutable_open()->mutable_scene();
    scene.set_revision(opened_.scene().revision());
    if (!scene.plant().has_file()) *scene.mutable_plant() = opened_.scene().plant();
    if (request.has_policy()) *open_.mutable_open()->mutable_policy() = opened_.policy();
    if (request.has_record()) open_.mutable_open()->mutable_record()->set_if_taken(v1::RecordingName::NUMBER);
  }

  const Decision& Step(double time, const std::vector<double>& state, const std::vector<double>& input,
                       const std::vector<Obstacle>* obstacles) {
    const Clock::time_point start = Clock::now();
    const Clock::time_point deadline = start + Duration(lockstep_ ? kForEver : timing_.deadline - kReserve);
    const auto waited = [&] { return lockstep_ ? 0 : SecondsSince(start); };
    const Wish wish = wish_.exchange(Wish::kNone);
    if (wish == Wish::kStop) duties_->Stop();
    if (wish == Wish::kArm) duties_->Arm();
    if (!link_ && reopens_ && SecondsSince(attempted_) >= kBetweenAttempts) Connect();

    const uint64_t sequence = duties_->Begin(time);
    WriteTick(sequence, time, state, input, obstacles);
    Send(&tick_);
    bool answered = false;
    // While the link is down, this takes only what has already happened.
    while (link_ && !answered) {
      const Event event = Advance(connected_ ? deadline : start);
      if (event == Event::kReply && link_->reply().has_opened()) Send(&tick_);
      if (event == Event::kReply && link_->reply().has_answer()) {
        answered = link_->reply().answer().sequence() == sequence;
        duties_->Take(*link_->reply().mutable_answer(), waited());
      }
      if (event == Event::kTimeout || Clock::now() >= deadline) break;
    }
    if (connected_ && !answered) ++missed_;

    duties_->Finish(state, waited(), decision_);
    decision_.connected = connected_;
    Set(applied_.mutable_control(), decision_.control);
    applied_.set_source(decision_.answer != nullptr ? v1::Applied::ANSWER : v1::Applied::FALLBACK);
    applied_.set_lag(decision_.waited + timing_.robot_delay);
    return decision_;
  }

  void ReportScan(const v1::Scan& scan) {
    scan_ = scan;
    scanned_ = true;
  }
  void ReportDeadMan(bool held) { dead_man_ = held ? v1::Tick::HELD : v1::Tick::RELEASED; }

  void ReportApplied(const std::vector<double>& control) {
    if (control != decision_.control) applied_.set_source(v1::Applied::PROGRAM);
    Set(applied_.mutable_control(), control);
    duties_->NoteApplied(control);
  }

  v1::EpisodeEnded EndEpisode(const std::string& outcome, double time, const std::vector<double>& state) {
    duties_->EndEpisode();
    scanned_ = false;  // The next episode may have another clock.
    v1::EndEpisode& end = *end_.mutable_end();
    end.set_outcome(outcome);
    end.set_time(time);
    Set(end.mutable_state(), state);
    *end.mutable_applied() = std::exchange(applied_, {});
    if (!connected_) throw connection_.Explain(failure_);
    try {
      Await([&] { return unsent_ == nullptr; });
      ended_.reset();
      Send(&end_);
      Await([&] { return ended_.has_value(); });
    } catch (const Error&) {
      // The server may not know that the episode is over, and would take the next one's ticks for more of it.
      if (link_) Disconnect({grpc::UNAVAILABLE, "it did not end the episode in time"});
      throw;
    }
    if (ended_->has_error()) throw Error(ended_->error());
    return *ended_;
  }

  void Stop() { wish_ = Wish::kStop; }
  void Arm() {
    Wish none = Wish::kNone;
    wish_.compare_exchange_strong(none, Wish::kArm);
  }

  const v1::StreamOpened& opened() const { return opened_; }
  std::optional<Error> link_error() const {
    return connected_ ? std::nullopt : std::optional(connection_.Explain(failure_));
  }

 private:
  enum class Wish : uint8_t { kNone, kStop, kArm };

  void WriteTick(uint64_t sequence, double time, const std::vector<double>& state, const std::vector<double>& input,
                 const std::vector<Obstacle>* obstacles) {
    v1::Tick& tick = *tick_.mutable_tick();
    tick.set_sequence(sequence);
    tick.set_time(time);
    Set(tick.mutable_state(), state);
    Set(tick.mutable_input(), input);
    tick.set_delay(std::min(duties_->LinkDelay() + timing_.robot_delay, kLongestDelay));
    *tick.mutable_applied() = applied_;
    tick.set_stop(duties_->arming() != Arming::kArmed);
    tick.set_missed_deadlines(missed_);
    tick.set_dead_man(std::exchange(dead_man_, v1::Tick::UNSTATED));
    if (std::exchange(scanned_, false)) {
      tick.mutable_scan()->Swap(&scan_);
    } else if (unsent_ != &tick_) {  // The scan of a tick that this one replaces goes with this one.
      tick.clear_scan();
    }
    tick.set_sees_obstacles(obstacles != nullptr);
    tick.clear_obstacles();
    if (obstacles == nullptr) return;
    for (const Obstacle& obstacle : *obstacles) {
      v1::Obstacle& seen = *tick.add_obstacles();
      Set(seen.mutable_at(), obstacle.at);
      seen.set_radius(obstacle.radius);
      Set(seen.mutable_velocity(), obstacle.velocity);
    }
  }

  void Connect() {
    attempted_ = Clock::now();
    link_.emplace(connection_, &v1::Control::Stub::PrepareAsyncDrive);
    unsent_ = &open_;
    missed_ = 0;
  }

  void Disconnect(const grpc::Status& why) {
    failure_ = why;
    connected_ = false;
    link_.reset();
    if (why.error_code() != grpc::UNAVAILABLE && why.error_code() != grpc::RESOURCE_EXHAUSTED) reopens_ = false;
  }

  void Send(const v1::DriveRequest* request) {
    if (!connected_) return;
    unsent_ = request;
    Flush();
  }

  void Flush() {
    if (unsent_ != nullptr && link_->writable()) link_->Write(*std::exchange(unsent_, nullptr));
  }

  // Deals with every event but an answer.
  Event Advance(Clock::time_point deadline) {
    const Event event = link_->Next(deadline);
    if (event == Event::kWritable) Flush();
    if (event == Event::kClosed) Disconnect(link_->status());
    if (event == Event::kReply && link_->reply().has_ended()) ended_ = link_->reply().ended();
    if (event == Event::kReply && link_->reply().has_opened()) {
      connected_ = true;
      if (!duties_) opened_ = link_->reply().opened();
    }
    return event;
  }

  template <class Condition>
  void Await(const Condition& done) {
    const Clock::time_point deadline = Clock::now() + Duration(timing_.patience);
    while (!done()) {
      const Event event = Advance(deadline);
      if (event == Event::kClosed) throw connection_.Explain(failure_);
      if (event == Event::kTimeout) throw connection_.Explain({grpc::UNAVAILABLE, "it took too long"});
    }
  }

  const Connection connection_;
  Timing timing_;
  const bool lockstep_;
  v1::StreamOpened opened_;
  std::optional<Duties> duties_;
  std::atomic<Wish> wish_ = Wish::kNone;
  Decision decision_;
  v1::Applied applied_;
  v1::Scan scan_;
  bool scanned_ = false;  // Since the last step.
  v1::Tick::DeadMan dead_man_ = v1::Tick::UNSTATED;

  std::optional<Duplex<v1::DriveRequest, v1::DriveReply>> link_;
  bool connected_ = false;  // The link is there, and the server has opened the stream.
  bool reopens_ = false;
  Clock::time_point attempted_;
  grpc::Status failure_;
  uint64_t missed_ = 0;
  v1::DriveRequest open_;
  v1::DriveRequest tick_;
  v1::DriveRequest end_;
  const v1::DriveRequest* unsent_ = nullptr;
  std::optional<v1::EpisodeEnded> ended_;
};

v1::OpenStream Assist(const std::string& scene, v1::OpenStream::Method method) {
  v1::OpenStream request;
  request.mutable_scene()->set_name(scene);
  request.set_method(method);
  return request;
}

v1::OpenStream FlyPolicy(const std::string& policy, const std::string& scene, v1::OpenStream::Method method) {
  v1::OpenStream request = Assist(scene, method);
  request.mutable_policy()->set_name(policy);
  return request;
}

v1::OpenStream RunPlan(int64_t job, const std::vector<double>& idle_control) {
  v1::OpenStream request;
  request.mutable_run()->mutable_plan()->set_job(job);
  Set(request.mutable_idle_control(), idle_control);
  return request;
}

v1::OpenStream Trial(const std::string& participant) {
  v1::OpenStream request;
  request.set_participant(participant);
  return request;
}

Stream::Stream(const Connection& connection, const v1::OpenStream& request, const Timing& timing)
    : state_(std::make_unique<State>(connection, request, timing)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

const v1::StreamOpened& Stream::opened() const { return state_->opened(); }

const Decision& Stream::Step(double time, const std::vector<double>& state, const std::vector<double>& input) {
  return state_->Step(time, state, input, nullptr);
}

const Decision& Stream::Step(double time, const std::vector<double>& state, const std::vector<double>& input,
                             const std::vector<Obstacle>& obstacles) {
  return state_->Step(time, state, input, &obstacles);
}

void Stream::ReportScan(const v1::Scan& scan) { state_->ReportScan(scan); }
void Stream::ReportDeadMan(bool held) { state_->ReportDeadMan(held); }
void Stream::ReportApplied(const std::vector<double>& control) { state_->ReportApplied(control); }
void Stream::Stop() { state_->Stop(); }
void Stream::Arm() { state_->Arm(); }

v1::EpisodeEnded Stream::EndEpisode(const std::string& outcome, double time, const std::vector<double>& state) {
  return state_->EndEpisode(outcome, time, state);
}

std::optional<Error> Stream::link_error() const { return state_->link_error(); }

}  // namespace understudy::client
