// What the services of plants, scenes and policies share.
#pragma once

#include <string>
#include <utility>

#include "api/pages.h"
#include "store/revisions.h"

namespace understudy::api {

// Answers a request for a page of the newest revisions, or of one name's. `items` is the reply's list.
template <class Item>
absl::Status ListRevisions(const store::Reader& reader, const auto& request, auto& reply,
                           google::protobuf::RepeatedPtrField<Item>& items) {
  const std::string& name = request.name();
  const absl::StatusOr<Page> page =
      Page::Read(request.page_size(), request.page_token(), Item::descriptor()->name() + "/" + name);
  if (!page.ok()) return page.status();
  auto found = name.empty() ? store::Revisions<Item>::List(reader, page->after(), page->limit())
                            : store::Revisions<Item>::History(reader, name, page->before(), page->limit());
  if (!found.ok()) return found.status();
  reply.set_next_page_token(page->Fill(*std::move(found), items, [&](const Item& item) {
    return name.empty() ? item.name() : std::to_string(item.revision());
  }));
  return absl::OkStatus();
}

}  // namespace understudy::api
