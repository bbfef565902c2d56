#include "api/certificates.h"

#include <absl/time/clock.h>
#include <gtest/gtest.h>
#include <openssl/pem.h>
#include <openssl/x509_vfy.h>

namespace understudy::api {
namespace {

X509* ParseCertificate(const std::string& text) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> reader(BIO_new_mem_buf(text.c_str(), -1), BIO_free);
  return PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr);
}

// OpenSSL's verdict, for a client that trusts only `root`.
int Verify(const std::string& root, const Identity& identity, const char* host, absl::Time time) {
  const std::unique_ptr<X509, decltype(&X509_free)> trusted(ParseCertificate(root), X509_free);
  const std::unique_ptr<X509, decltype(&X509_free)> presented(ParseCertificate(identity.chain), X509_free);
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store(X509_STORE_new(), X509_STORE_free);
  const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> check(X509_STORE_CTX_new(),
                                                                              X509_STORE_CTX_free);
  X509_STORE_add_cert(store.get(), trusted.get());
  X509_STORE_CTX_init(check.get(), store.get(), presented.get(), nullptr);
  X509_STORE_CTX_set_flags(check.get(), X509_V_FLAG_X509_STRICT);
  X509_STORE_CTX_set_time(check.get(), 0, absl::ToTimeT(time));
  X509_VERIFY_PARAM_set1_host(X509_STORE_CTX_get0_param(check.get()), host, 0);
  X509_verify_cert(check.get());
  return X509_STORE_CTX_get_error(check.get());
}

TEST(CertificatesTest, RenewsUnderTheSameRoots) {
  const Certificates certificates(*Authority::FromKey(Authority::NewKey()), {"lab.example", "::1"}, {});
  const absl::Time now = absl::Now();
  const absl::Time later = now + absl::Hours(24 * 3650);
  const auto first = certificates.Current(now);
  EXPECT_EQ(certificates.Current(now + absl::Hours(24)), first);
  EXPECT_EQ(Verify(certificates.invited_root(), first->invited, kInvitedName, absl::FromUnixSeconds(60)), X509_V_OK);
  EXPECT_EQ(Verify(certificates.invited_root(), first->invited, kInvitedName, later), X509_V_ERR_CERT_HAS_EXPIRED);

  const auto renewed = certificates.Current(later);
  EXPECT_EQ(Verify(certificates.invited_root(), renewed->invited, kInvitedName, later), X509_V_OK);
  EXPECT_EQ(Verify(certificates.browser_root(), renewed->general, "lab.example", later), X509_V_OK);
}

TEST(CertificatesTest, AnInstalledRootVouchesForNoOtherSite) {
  const Authority authority = *Authority::FromKey(Authority::NewKey());
  const absl::Time now = absl::Now();
  const std::string root = Certificates(authority, {"lab.example", "127.0.0.1"}, {}).browser_root();
  for (const std::string host : {"bank.example", "192.0.2.1"}) {
    const Identity other = authority.Issue({&host, 1}, now - absl::Hours(1), now + absl::Hours(1));
    EXPECT_EQ(Verify(root, other, nullptr, now), X509_V_ERR_PERMITTED_VIOLATION) << host;
  }
}

}  // namespace
}  // namespace understudy::api
