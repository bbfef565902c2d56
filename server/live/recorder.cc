#include "live/recorder.h"

#include <array>
#include <utility>

#include "wire/common.h"

namespace understudy::live {
namespace {

constexpr size_t kQueueBytes = 4 << 20;  // Over ten seconds of a lander at 1 kHz.
constexpr absl::Duration kBetweenDrains = absl::Milliseconds(50);
constexpr size_t kLongestOutcome = 100;

// In the queue, the four arrays of a RecordedTick follow this.
struct Header {
  TickHead head;
  std::array<size_t, 4> sizes;
};

template <class T>
void Pack(std::span<const T> items, std::vector<char>& bytes) {
  const auto* first = reinterpret_cast<const char*>(items.data());
  bytes.insert(bytes.end(), first, first + items.size_bytes());
}

}  // namespace

Recorder::Recorder(EpisodeWriter writer, const v1::StreamOpened& shape, Metrics& metrics)
    : metrics_(metrics), writer_(std::move(writer)), queue_(kQueueBytes) {
  packed_.reserve(sizeof(Header) +
                  (shape.states().size() + shape.measurements().size() + size_t{2} * shape.controls().size()) *
                      sizeof(double) +
                  simulation::kMaxObstacles * sizeof(simulation::Obstacle));
  thread_ = std::thread(&Recorder::Run, this);
}

Recorder::~Recorder() {
  v1::EndEpisode end;
  end.set_outcome("interrupted");
  End(end, {}, {});
  {
    const absl::MutexLock lock(&mutex_);
    closing_ = true;
  }
  thread_.join();
}

void Recorder::Add(const v1::Tick& message, const simulation::Tick& tick, std::span<const double> applied,
                   const v1::Answer* answer) {
  sequence_ = message.sequence();
  Header header{.head = {.sequence = sequence_, .time = tick.time, .delay = tick.delay},
                .sizes = {tick.state.size(), tick.input.size(), applied.size(), tick.obstacles.size()}};
  header.head.applied_source = message.applied().source();
  if (answer != nullptr) {
    header.head.decision_seconds = answer->decision_seconds();
    header.head.clearance = answer->clearance();
    header.head.certified = answer->certified() ? 1 : 0;
    header.head.reason = answer->reason();
    header.head.fault = answer->fault();
  }
  packed_.clear();
  Pack<Header>({&header, 1}, packed_);
  Pack(tick.state, packed_);
  Pack(tick.input, packed_);
  Pack(applied, packed_);
  Pack(tick.obstacles, packed_);
  if (queue_.write_available() >= packed_.size()) {
    queue_.push(packed_.data(), packed_.size());
  } else {
    ++dropped_;
    metrics_.CountUnrecorded(1);
  }
}

v1::EpisodeEnded Recorder::End(const v1::EndEpisode& end, std::span<const double> applied,
                               std::span<const double> state) {
  Ending ending{.outcome = end.outcome().empty() ? "ended" : wire::Abridged(end.outcome(), kLongestOutcome)};
  ending.last.head = {.sequence = sequence_ + 1, .time = end.time(), .applied_source = end.applied().source()};
  ending.last.applied_before.assign(applied.begin(), applied.end());
  ending.last.state.assign(state.begin(), state.end());

  const absl::MutexLock lock(&mutex_);
  ending_ = std::move(ending);
  const auto done = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return ended_.has_value(); };
  mutex_.Await(absl::Condition(&done));
  v1::EpisodeEnded ended = *std::exchange(ended_, std::nullopt);
  metrics_.CountUnrecorded(ended.dropped());
  ended.set_dropped(ended.dropped() + std::exchange(dropped_, 0));
  return ended;
}

void Recorder::Run() {
  const auto called = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return ending_ || closing_; };
  RecordedTick tick;
  const absl::MutexLock lock(&mutex_);
  while (!closing_) {
    mutex_.AwaitWithTimeout(absl::Condition(&called), kBetweenDrains);
    while (Pop(tick)) writer_.Add(tick);
    if (ending_) ended_ = writer_.End(ending_->last, ending_->outcome);
    ending_.reset();
  }
}

bool Recorder::Pop(RecordedTick& tick) {
  Header header{};
  if (queue_.pop(reinterpret_cast<char*>(&header), sizeof header) == 0) return false;
  tick.head = header.head;
  const auto unpack = [&]<class T>(std::vector<T>& items, size_t size) {
    items.resize(size);
    queue_.pop(reinterpret_cast<char*>(items.data()), size * sizeof(T));
  };
  unpack(tick.state, header.sizes[0]);
  unpack(tick.asked, header.sizes[1]);
  unpack(tick.applied_before, header.sizes[2]);
  unpack(tick.obstacles, header.sizes[3]);
  return true;
}

}  // namespace understudy::live
