// Lists in pages, as AIP-158 asks. A token holds the key of the last item, so changes never repeat or skip the others.
#pragma once

#include <absl/status/statusor.h>
#include <google/protobuf/repeated_ptr_field.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace understudy::api {

class Page {
 public:
  // `scope` names the list with its filters. A token from another scope is refused.
  static absl::StatusOr<Page> Read(int page_size, const std::string& page_token, const std::string& scope);

  // The key of the last item of the page before; empty on the first page.
  const std::string& after() const { return after_; }
  // That key in a list of descending numbers.
  int64_t before() const;
  // How many items to fetch: one more than fit, which shows whether a page follows.
  int limit() const { return size_ + 1; }

  // Moves into `page` as many items as its size and gRPC's limit allow. Returns the next page's token.
  template <class Item>
  std::string Fill(std::vector<Item> items, google::protobuf::RepeatedPtrField<Item>& page, const auto& key_of) const {
    size_t bytes = 0;
    for (Item& item : items) {
      bytes += item.ByteSizeLong();
      if (page.size() == size_ || (bytes > kMostBytes && !page.empty())) return Token(key_of(*page.rbegin()));
      page.Add(std::move(item));
    }
    return "";
  }

 private:
  static constexpr size_t kMostBytes = 3 << 20;

  std::string Token(const std::string& key) const;

  int size_ = 0;
  std::string prefix_;
  std::string after_;
};

}  // namespace understudy::api
