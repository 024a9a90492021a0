#include "tester/adapter/net/node_event.h"

#include "absl/strings/str_cat.h"

namespace lockstep::net {
namespace {

std::string Decimal(const std::string& bytes) {
  std::string text = ":";
  for (const char byte : bytes) absl::StrAppend(&text, " ", int{static_cast<uint8_t>(byte)});
  return text;
}

}  // namespace

std::string Describe(const NodeEvent& event) {
  using Kind = NodeEvent::Kind;
  const std::string node = absl::StrCat("node ", event.node);
  const Frame* frame = event.frame.get();
  switch (event.kind) {
    case Kind::kSends:
      return absl::StrCat(node, " sends", Decimal(frame->bytes));
    case Kind::kReceives:
      return absl::StrCat(node, " receives from ", frame->sender, Decimal(frame->bytes));
    case Kind::kMisses:
      return absl::StrCat(node, " misses from ", frame->sender, " (", Name(event.fate), ")",
                          Decimal(frame->bytes));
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
