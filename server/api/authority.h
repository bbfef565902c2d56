// A small certificate authority. It is nothing but its key: whoever trusts one certificate of that key accepts all that
// it signs later, so renewing needs nothing from them.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

struct evp_pkey_st;
struct ssl_st;

namespace understudy::api {

// What a server presents.
struct Identity {
  std::string chain;  // PEM, its own certificate first.
  std::string key;    // PEM.
  absl::Time expires;
  std::vector<std::string> names;  // The host names in it, without wildcards.
};

// Checks that the key is the certificate's, and fills in the rest.
absl::StatusOr<Identity> ReadIdentity(std::string chain, std::string key);

// Makes a connection present it.
bool Present(const Identity& identity, ssl_st* connection);

// Hosts are DNS names or IP addresses.
class Authority {
 public:
  static std::string NewKey();  // PEM.
  static absl::StatusOr<Authority> FromKey(const std::string& key);

  // A certificate to trust, in PEM. It vouches for those hosts alone, so that even a stolen key cannot pass for another
  // site in a browser that has installed it.
  std::string Root(std::span<const std::string> hosts, absl::Time now) const;

  // With a new key.
  Identity Issue(std::span<const std::string> hosts, absl::Time from, absl::Time until) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
  std::string name_;
};

}  // namespace understudy::api
