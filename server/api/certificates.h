// The certificates that both ports present, kept current.
#pragma once

#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "api/authority.h"

namespace understudy::api {

// Invited clients ask for this name and trust only the server's own authority. So they may reach the server by any
// address, and nothing that happens to the lab's certificate concerns them.
inline constexpr const char* kInvitedName = "understudy.internal";

struct LabCertificate {
  std::filesystem::path chain;  // Empty if the lab has none.
  std::filesystem::path key;
};

absl::StatusOr<Identity> ReadLabCertificate(const LabCertificate& files);

// Any thread may use it.
class Certificates {
 public:
  struct Pair {
    Identity general;  // For the hosts: the lab's, or else the authority's.
    Identity invited;  // For kInvitedName.
  };

  Certificates(Authority authority, std::vector<std::string> hosts, LabCertificate lab);

  // The same object until a certificate is renewed, or the lab's files have been replaced by a valid pair.
  std::shared_ptr<const Pair> Current(absl::Time now) const;

  // In PEM. That for browsers is empty if the lab has a certificate.
  const std::string& browser_root() const { return browser_root_; }
  const std::string& invited_root() const { return invited_root_; }

 private:
  const Authority authority_;
  const std::vector<std::string> hosts_;
  const LabCertificate lab_;
  const std::string browser_root_;
  const std::string invited_root_;

  mutable absl::Mutex mutex_;
  mutable std::shared_ptr<const Pair> current_ ABSL_GUARDED_BY(mutex_);
  mutable absl::Time issued_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  mutable std::pair<std::filesystem::file_time_type, std::filesystem::file_time_type> written_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace understudy::api
