#include "tester/adapter/net/node_codec.h"

#include <algorithm>

#include "tester/text/source.h"
#include "vclock/base/status_macros.h"

namespace lockstep::net {
namespace {

using online::Observation;
using spec::NodeChoice;
using spec::NodeWording;

absl::Status CheckWiring(const spec::Spec& spec) {
  if (spec.cosimulation != nullptr) {
    return text::InvalidAt(spec.path, "a network's monitor can have no [[fmu]]");
  }
  const spec::Connection& first = spec.connections.front();
  const bool wired = spec.connections.size() > 1 || !first.is_console() || !first.filter.empty();
  if (!spec.sut.command.empty() || spec.sut.ready || wired) {
    return text::InvalidAt(
        spec.path, "a network's monitor starts no program, so its [sut] can have only ignore");
  }
  for (size_t i = 0; i < spec.actions.size(); ++i) {
    const online::ActionDeclaration& action = spec.actions[i];
    const spec::Wording& wording = spec.wordings[i];
    const auto refuse = [&](const std::string& why) { return text::InvalidAt(action.place, why); };
    if (wording.on_exit || wording.change != spec::Wording::Change::kNone) {
      return refuse(R"(a network has no connection and no exit; a node's end is on = "exits")");
    }
    if (!wording.further_lines.empty()) return refuse("in a network, match is one pattern");
    if (action.direction == online::Direction::kOutput) {
      if (!wording.bytes || wording.nodes.on) continue;
      return refuse(R"(in a network, match_bytes needs on = "sends", "receives" or "misses")");
    }
    if (!wording.nodes.node.number && !wording.nodes.node.value) {
      return refuse("the input " + action.channel +
                    " must say which node it is for, as in node = 0");
    }
  }
  return absl::OkStatus();
}

template <typename Value>
void EraseNodes(const NodeWording& nodes, std::vector<Value>& values) {
  const auto [first, last] = std::minmax(nodes.node.value, nodes.sender.value);
  if (last) values.erase(values.begin() + static_cast<ptrdiff_t>(*last));
  if (first) values.erase(values.begin() + static_cast<ptrdiff_t>(*first));
}

void InsertNodes(const NodeWording& nodes, const NodeEvent& event, std::vector<int64_t>& values) {
  std::array items = {std::pair(nodes.node.value, event.node),
                      std::pair(nodes.sender.value, event.frame ? event.frame->sender : 0)};
  if (items[1] < items[0]) std::swap(items[0], items[1]);
  for (const auto& [position, node] : items) {
    if (position) values.insert(values.begin() + static_cast<ptrdiff_t>(*position), node);
  }
}

bool Picks(const NodeWording& nodes, const NodeEvent& event) {
  const auto allows = [](const NodeChoice& choice, int node) {
    return choice.number.value_or(node) == node;
  };
  return nodes.on == event.kind && allows(nodes.node, event.node) &&
         (!event.frame || allows(nodes.sender, event.frame->sender)) &&
         (nodes.causes.empty() || std::ranges::count(nodes.causes, event.fate) > 0);
}

}  // namespace

absl::StatusOr<NodeCodec> NodeCodec::Create(const spec::Spec& spec) {
  using Kind = NodeEvent::Kind;
  RETURN_IF_ERROR(CheckWiring(spec));
  spec::Spec plain = spec;
  plain.connections[0].ignore = std::exchange(plain.sut.ignore, {});
  std::vector<size_t> typed_outputs;
  bool matches_text = false;
  for (size_t i = 0; i < plain.actions.size(); ++i) {
    spec::Wording& wording = plain.wordings[i];
    EraseNodes(wording.nodes, plain.actions[i].values);
    if (plain.actions[i].direction == online::Direction::kInput) continue;
    if (!wording.nodes.on && wording.match) {
      matches_text = true;
      continue;
    }
    // With no pattern at all, an output is its default line, as for a program.
    const Kind kind = wording.nodes.on.emplace(wording.nodes.on.value_or(Kind::kPrints));
    typed_outputs.push_back(i);
    wording.connection = plain.connections.size();
    spec::Connection& own = plain.connections.emplace_back();
    if (kind == Kind::kPrints || kind == Kind::kWarns) {
      own.ignore = {{""}};
    } else {
      own.ignore_bytes = {{"...", plain.actions[i].place}};
      if (!wording.bytes) wording.bytes = own.ignore_bytes[0];
    }
  }
  ASSIGN_OR_RETURN(adapter::Codec codec, adapter::Codec::Create(plain));
  NodeCodec result(std::move(codec));
  result.typed_outputs_ = std::move(typed_outputs);
  result.matches_text_ = matches_text;
  return result;
}

std::optional<Observation> NodeCodec::Decode(const NodeEvent& event) {
  for (const size_t output : typed_outputs_) {
    const spec::Wording& wording = codec_.spec().wordings[output];
    if (!Picks(wording.nodes, event)) continue;
    const std::string& content = event.frame ? event.frame->bytes : event.line;
    std::optional<Observation> seen =
        codec_.Decode(wording.connection, {&content, 1}, echoes_).seen;
    if (!seen) continue;
    if (seen->kind == Observation::Kind::kOutput)
      InsertNodes(wording.nodes, event, seen->action.values);
    return seen;
  }
  // Only what a node prints must be explained: the medium says more than most models want.
  const bool prints = event.kind == NodeEvent::Kind::kPrints;
  if (!prints && !matches_text_) return std::nullopt;
  const std::string line = Describe(event);
  std::optional<Observation> seen = codec_.Decode(0, {&line, 1}, echoes_).seen;
  if (seen && seen->kind == Observation::Kind::kFault && !prints) seen.reset();
  return seen;
}

absl::StatusOr<NodeCodec::Input> NodeCodec::Encode(online::Event& input) const {
  const spec::Wording& wording = codec_.spec().wordings[input.action.declaration];
  const NodeChoice& node = wording.nodes.node;
  online::Action plain = input.action;
  EraseNodes(wording.nodes, plain.values);
  ASSIGN_OR_RETURN(std::string text, codec_.Encode(plain, input.envelopes, echoes_));
  input.action.signals = std::move(plain.signals);
  return Input{node.value ? input.action.values[*node.value] : node.number.value_or(0),
               std::move(text), wording.signal};
}

}  // namespace lockstep::net
