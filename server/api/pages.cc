#include "api/pages.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <limits>

#include "base/error.h"

namespace understudy::api {
namespace {

constexpr int kDefaultSize = 100;
constexpr int kLargestSize = 1000;

}  // namespace

absl::StatusOr<Page> Page::Read(int page_size, const std::string& page_token, const std::string& scope) {
  if (page_size < 0) return BadInput({.key = "page_size"}, "must not be negative");
  Page page;
  page.size_ = page_size == 0 ? kDefaultSize : std::min(page_size, kLargestSize);
  page.prefix_ = scope + '\n';
  if (page_token.empty()) return page;
  std::string text;
  if (!absl::WebSafeBase64Unescape(page_token, &text) || !text.starts_with(page.prefix_)) {
    return BadInput({.key = "page_token"}, "is not from this list; keep the other fields as in the first call");
  }
  page.after_ = text.substr(page.prefix_.size());
  return page;
}

int64_t Page::before() const {
  int64_t number = 0;
  return absl::SimpleAtoi(after_, &number) ? number : std::numeric_limits<int64_t>::max();
}

std::string Page::Token(const std::string& key) const { return absl::WebSafeBase64Escape(prefix_ + key); }

}  // namespace understudy::api
