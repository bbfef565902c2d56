#include "api/certificates.h"

#include <absl/time/clock.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <array>

#include "api/account.h"

namespace understudy::api {
namespace {

constexpr absl::Duration kDay = absl::Hours(24);
constexpr absl::Duration kLifetime = absl::Hours(24 * 90);
constexpr absl::Duration kRenewal = absl::Hours(24 * 30);

std::array<std::string, 1> InvitedHosts() { return {kInvitedName}; }

}  // namespace

absl::StatusOr<Identity> ReadLabCertificate(const LabCertificate& files) {
  const absl::StatusOr<std::string> chain = ReadFile(files.chain);
  if (!chain.ok()) return chain.status();
  const absl::StatusOr<std::string> key = ReadFile(files.key);
  if (!key.ok()) return key.status();
  absl::StatusOr<Identity> identity = ReadIdentity(*chain, *key);
  if (identity.ok()) return identity;
  return absl::InvalidArgumentError(
      fmt::format("{} and {}: {}", files.chain.string(), files.key.string(), std::string(identity.status().message())));
}

Certificates::Certificates(Authority authority, std::vector<std::string> hosts, LabCertificate lab)
    : authority_(std::move(authority)),
      hosts_(std::move(hosts)),
      lab_(std::move(lab)),
      browser_root_(lab_.chain.empty() ? authority_.Root(hosts_, absl::Now()) : ""),
      invited_root_(authority_.Root(InvitedHosts(), absl::Now())) {}

std::shared_ptr<const Certificates::Pair> Certificates::Current(absl::Time now) const {
  std::error_code missing;
  const std::pair written(std::filesystem::last_write_time(lab_.chain, missing),
                          std::filesystem::last_write_time(lab_.key, missing));
  const absl::MutexLock lock(&mutex_);
  if (now < issued_ + kRenewal && now > issued_ - kDay && written == written_) return current_;
  issued_ = now;
  written_ = written;
  // A robot that has no clock of its own starts in 1970.
  Pair pair{.general = authority_.Issue(hosts_, now - kDay, now + kLifetime),
            .invited = authority_.Issue(InvitedHosts(), absl::UnixEpoch(), now + kLifetime)};
  if (!lab_.chain.empty()) {
    if (absl::StatusOr<Identity> identity = ReadLabCertificate(lab_); identity.ok()) {
      pair.general = *std::move(identity);
    } else {
      spdlog::warn("keeping the certificate in use: {}", std::string(identity.status().message()));
      if (current_) pair.general = current_->general;
    }
  }
  return current_ = std::make_shared<const Pair>(std::move(pair));
}

}  // namespace understudy::api
