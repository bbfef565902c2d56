#include "jobs/peers.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace understudy::jobs {

Peers::~Peers() {
  stop_.Notify();
  queue_.outbox().Put({News::kWork});
}

void Peers::Run() {
  bool lost = false;
  do {
    absl::StatusOr<store::Channel> channel = store::Channel::Open(queue_.database().location());
    queue_.database().SetAway(!channel.ok());
    if (channel.ok()) {
      if (std::exchange(lost, false)) spdlog::info("the database is back");
      queue_.dispatcher().Wake();
    }
    const absl::Status status = channel.ok() ? Converse(*channel) : channel.status();
    if (status.ok()) return;
    if (!std::exchange(lost, true)) spdlog::error("{}", std::string(status.message()));
    queue_.outbox().Take();
  } while (!stop_.WaitForNotificationWithTimeout(absl::Milliseconds(200)));
}

absl::Status Peers::Converse(store::Channel& channel) {
  while (true) {
    const bool last = stop_.HasBeenNotified();
    std::vector<std::string> texts;
    for (const News& news : queue_.outbox().Take()) texts.push_back(Phrase(news));
    if (absl::Status sent = texts.empty() ? absl::OkStatus() : channel.Send(texts); last || !sent.ok()) return sent;
    const auto notices = channel.Receive(queue_.outbox().descriptor(), absl::Seconds(1));
    if (!notices.ok()) return notices.status();
    for (const store::Channel::Notice& notice : *notices) Hear(notice);
  }
}

// Its kind, its job, and the progress of the job's parts that run here.
std::string Peers::Phrase(const News& news) const {
  v1::Job::Progress progress = queue_.board().ProgressHere(news.job);
  const auto text = [&] {
    return fmt::format("{} {} {}", static_cast<char>(news.kind), news.job,
                       absl::Base64Escape(progress.SerializeAsString()));
  };
  if (std::string whole = text(); whole.size() <= store::kLongestNotice) return whole;
  v1::Job::Progress brief;
  brief.set_fraction(progress.fraction());
  brief.set_stage(progress.stage());
  progress = brief;
  return text();
}

void Peers::Hear(const store::Channel::Notice& notice) {
  const std::vector<std::string> words = absl::StrSplit(notice.text, ' ');
  int64_t job = 0;
  std::string bytes;
  v1::Job::Progress progress;
  if (words.size() != 3 || !absl::SimpleAtoi(words[1], &job) || !absl::Base64Unescape(words[2], &bytes) ||
      !progress.ParseFromString(bytes)) {
    return;
  }
  const char kind = notice.text[0];
  if (kind == News::kChanged) {
    queue_.board().SetProgressElsewhere(job, notice.sender, std::move(progress), queue_.dispatcher().lease() / 2);
  }
  if (kind == News::kStopped) queue_.board().StopHere(job);
  if (kind == News::kWork || kind == News::kUrgent) queue_.dispatcher().Wake(kind == News::kUrgent);
}

}  // namespace understudy::jobs
