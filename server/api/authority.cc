#include "api/authority.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cstdlib>
#include <map>

#include "api/address.h"

namespace understudy::api {
namespace {

template <auto Free, class T>
auto Own(T* pointer) {
  return std::unique_ptr<T, decltype([](T* owned) { Free(owned); })>(pointer);
}

// For calls that only a lack of memory can fail.
void Must(bool succeeded) {
  if (succeeded) return;
  ERR_print_errors_fp(stderr);
  std::abort();
}

std::string Written(const auto& write) {
  const auto buffer = Own<BIO_free>(BIO_new(BIO_s_mem()));
  Must(write(buffer.get()));
  char* text = nullptr;
  const auto size = BIO_get_mem_data(buffer.get(), &text);
  return {text, static_cast<size_t>(size)};
}

std::string KeyText(EVP_PKEY* key) {
  return Written([&](BIO* out) { return PEM_write_bio_PrivateKey(out, key, nullptr, nullptr, 0, nullptr, nullptr); });
}

auto Reader(const std::string& text) {
  return Own<BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// Never asks for a pass phrase.
EVP_PKEY* ParseKey(const std::string& text) {
  return PEM_read_bio_PrivateKey(Reader(text).get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr);
}

X509* NextCertificate(BIO* reader) { return PEM_read_bio_X509(reader, nullptr, nullptr, nullptr); }

EVP_PKEY* GenerateKey() { return EVP_EC_gen("P-256"); }

struct Contents {
  std::string subject;
  EVP_PKEY* key;
  absl::Time from;
  absl::Time until;
  std::map<int, std::string> extensions;  // As OpenSSL's configuration files spell them.
};

std::string Sign(const Contents& contents, const std::string& issuer, EVP_PKEY* issuer_key) {
  const auto owned = Own<X509_free>(X509_new());
  X509* certificate = owned.get();
  const auto serial = Own<BN_free>(BN_new());
  const auto name = [](X509_NAME* field, const std::string& text) {
    return X509_NAME_add_entry_by_NID(field, NID_commonName, MBSTRING_UTF8,
                                      reinterpret_cast<const unsigned char*>(text.c_str()), -1, -1, 0);
  };
  Must(X509_set_version(certificate, X509_VERSION_3) &&
       BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
       BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) &&
       name(X509_get_subject_name(certificate), contents.subject) && name(X509_get_issuer_name(certificate), issuer) &&
       ASN1_TIME_set(X509_getm_notBefore(certificate), absl::ToTimeT(contents.from)) &&
       ASN1_TIME_set(X509_getm_notAfter(certificate), absl::ToTimeT(contents.until)) &&
       X509_set_pubkey(certificate, contents.key));
  X509V3_CTX context;
  X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  X509V3_set_issuer_pkey(&context, issuer_key);
  auto extensions = contents.extensions;
  extensions.insert({{NID_subject_key_identifier, "hash"}, {NID_authority_key_identifier, "keyid:always"}});
  for (const auto& [id, value] : extensions) {
    const auto extension = Own<X509_EXTENSION_free>(X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    Must(extension && X509_add_ext(certificate, extension.get(), -1));
  }
  Must(X509_sign(certificate, issuer_key, EVP_sha256()) > 0);
  return Written([&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
}

}  // namespace

absl::StatusOr<Identity> ReadIdentity(std::string chain, std::string key) {
  const auto certificate = Own<X509_free>(NextCertificate(Reader(chain).get()));
  const auto parsed_key = Own<EVP_PKEY_free>(ParseKey(key));
  const bool paired = certificate && parsed_key && X509_check_private_key(certificate.get(), parsed_key.get());
  ERR_clear_error();
  if (!certificate) return absl::InvalidArgumentError("the certificate is not in PEM");
  if (!parsed_key) return absl::InvalidArgumentError("the key is not in PEM, or needs a pass phrase");
  if (!paired) return absl::InvalidArgumentError("the key is not that of the first certificate");

  tm end{};
  ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &end);
  Identity identity{
      .chain = std::move(chain), .key = std::move(key), .expires = absl::FromTM(end, absl::UTCTimeZone())};
  const auto names = Own<GENERAL_NAMES_free>(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate.get(), NID_subject_alt_name, nullptr, nullptr)));
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), i);
    if (name->type != GEN_DNS) continue;
    const absl::StatusOr<std::string> host =
        ReadHost({reinterpret_cast<const char*>(name->d.dNSName->data), static_cast<size_t>(name->d.dNSName->length)});
    if (host.ok()) identity.names.push_back(*host);
  }
  return identity;
}

bool Present(const Identity& identity, SSL* connection) {
  const auto reader = Reader(identity.chain);
  bool done = SSL_use_certificate(connection, Own<X509_free>(NextCertificate(reader.get())).get()) &&
              SSL_use_PrivateKey(connection, Own<EVP_PKEY_free>(ParseKey(identity.key)).get()) &&
              SSL_clear_chain_certs(connection);
  while (const auto next = Own<X509_free>(NextCertificate(reader.get()))) {
    done = done && SSL_add1_chain_cert(connection, next.get());
  }
  ERR_clear_error();  // The end of the text counts as one.
  return done;
}

std::string Authority::NewKey() { return KeyText(Own<EVP_PKEY_free>(GenerateKey()).get()); }

absl::StatusOr<Authority> Authority::FromKey(const std::string& key) {
  Authority authority;
  authority.key_.reset(ParseKey(key), EVP_PKEY_free);
  if (!authority.key_) return absl::DataLossError("the stored key of the certificate authority is damaged");
  // A browser may hold the authorities of several servers, and tells them apart by name.
  const std::string bytes = Written([&](BIO* out) { return i2d_PUBKEY_bio(out, authority.key_.get()); });
  authority.name_ = "Understudy authority " + absl::BytesToHexString(bytes.substr(bytes.size() - 6));
  return authority;
}

std::string Authority::Root(std::span<const std::string> hosts, absl::Time now) const {
  std::string constraints = "critical";
  for (const std::string& host : hosts) {
    const char* mask =
        host.find(':') == std::string::npos ? "255.255.255.255" : "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff";
    constraints += IsIpAddress(host) ? fmt::format(",permitted;IP:{}/{}", host, mask) : ",permitted;DNS:" + host;
  }
  return Sign({.subject = name_,
               .key = key_.get(),
               .from = absl::UnixEpoch(),
               .until = now + absl::Hours(24 * 365 * 30),
               .extensions = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                              {NID_key_usage, "critical,keyCertSign"},
                              {NID_ext_key_usage, "serverAuth"},
                              {NID_name_constraints, constraints}}},
              name_, key_.get());
}

Identity Authority::Issue(std::span<const std::string> hosts, absl::Time from, absl::Time until) const {
  std::vector<std::string> names;
  for (const std::string& host : hosts) names.push_back((IsIpAddress(host) ? "IP:" : "DNS:") + host);
  const auto key = Own<EVP_PKEY_free>(GenerateKey());
  std::string chain = Sign({.subject = "Understudy server",
                            .key = key.get(),
                            .from = from,
                            .until = until,
                            .extensions = {{NID_basic_constraints, "critical,CA:FALSE"},
                                           {NID_key_usage, "critical,digitalSignature"},
                                           {NID_ext_key_usage, "serverAuth"},
                                           {NID_subject_alt_name, fmt::to_string(fmt::join(names, ","))}}},
                           name_, key_.get());
  return ReadIdentity(std::move(chain), KeyText(key.get())).value();
}

}  // namespace understudy::api
