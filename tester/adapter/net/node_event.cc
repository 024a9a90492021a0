#include "tester/adapter/net/node_event.h"

#include "absl/strings/str_cat.h"

namespace lockstep::net {

std::string Describe(const NodeEvent& event) {
  using Kind = NodeEvent::Kind;
  const std::string node = absl::StrCat("node ", event.node);
  const Frame* frame = event.frame.get();
  std::string bytes = ":";
  if (frame != nullptr) {
    for (const uint8_t byte : frame->bytes) absl::StrAppend(&bytes, " ", int{byte});
  }
  switch (event.kind) {
    case Kind::kSends:
      return absl::StrCat(node, " sends", bytes);
    case Kind::kReceives:
      return absl::StrCat(node, " receives from ", frame->sender, bytes);
    case Kind::kMisses:
      return absl::StrCat(node, " misses from ", frame->sender, " (", Name(event.fate), ")", bytes);
    case Kind::kPrints:
      return absl::StrCat(node, " prints: ", event.line);
    case Kind::kWarns:
      return absl::StrCat(node, " warns: ", event.line);
    case Kind::kExits:
      break;
  }
  return node + " exits";
}

}  // namespace lockstep::net
