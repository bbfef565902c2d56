#include "api/gateway_json.h"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver.h>
#include <google/protobuf/util/type_resolver_util.h>
#include <spdlog/spdlog.h>

#include <array>

#include "base/error.h"

namespace understudy::api {
namespace {

namespace util = google::protobuf::util;

constexpr char kPrefix[] = "type.googleapis.com";

util::TypeResolver* Resolver() {
  static util::TypeResolver* const resolver =
      util::NewTypeResolverForDescriptorPool(kPrefix, google::protobuf::DescriptorPool::generated_pool());
  return resolver;
}

std::string Url(const google::protobuf::Descriptor& type) { return fmt::format("{}/{}", kPrefix, type.full_name()); }

}  // namespace

absl::StatusOr<std::string> FromJson(const google::protobuf::Descriptor& type, const std::string& json) {
  std::string bytes;
  if (json.empty()) return bytes;
  const util::Status status = util::JsonToBinaryString(Resolver(), Url(type), json, &bytes);
  if (status.ok()) return bytes;
  return BadInput({.key = "request"}, fmt::format("not a {} in JSON: {}", type.name(), status.message().as_string()));
}

std::string ToJson(const google::protobuf::Descriptor& type, const std::string& bytes) {
  util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  const util::Status status = util::BinaryToJsonString(Resolver(), Url(type), bytes, &json, options);
  if (status.ok()) return json;
  spdlog::error("a {} cannot be written as JSON: {}", type.name(), status.message().as_string());
  return R"({"call_error":{"code":13,"message":"the server failed; its log says why","details":[]}})";
}

std::string ErrorJson(const v1::Error& error) {
  return fmt::format(R"({{"call_error":{}}})", ToJson(*v1::Error::descriptor(), error.SerializeAsString()));
}

unsigned HttpStatus(int code) {
  // As google.rpc.Code maps them.
  static constexpr std::array<unsigned, 17> kStatuses = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                                                         400, 409, 400, 501, 500, 503, 500, 401};
  return code >= 0 && code < std::ssize(kStatuses) ? kStatuses.at(code) : 500;
}

}  // namespace understudy::api
