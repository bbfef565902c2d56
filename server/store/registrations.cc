#include "store/registrations.h"

#include "store/values.h"

namespace understudy::store {

Remembered RecallRegistration(Connection& sql, const std::string& key) {
  const auto row = sql.Row<int64_t, std::string, std::string>(
      "SELECT job, registration, refusal FROM registrations WHERE digest = ?", {Bytes{key}});
  if (!row) return {};
  const auto& [job, registration, refusal] = *row;
  Remembered remembered{.job = job};
  if (!registration.empty()) remembered.registration = Parse<v1::Registration>(registration);
  if (!refusal.empty()) remembered.refusal = Parse<v1::Error>(refusal);
  return remembered;
}

void RememberRegistration(Connection& sql, const std::string& key, const Remembered& remembered) {
  const auto bytes = [](const auto& message) { return message ? message->SerializeAsString() : ""; };
  sql.Execute(
      "INSERT INTO registrations (digest, job, registration, refusal) VALUES (?, ?, ?, ?) ON CONFLICT (digest) "
      "DO UPDATE SET job = excluded.job, registration = excluded.registration, refusal = excluded.refusal",
      {Bytes{key}, remembered.job, Bytes{bytes(remembered.registration)}, Bytes{bytes(remembered.refusal)}});
}

}  // namespace understudy::store
