#include "tester/tron/flow.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lockstep::tron {
namespace {

using online::Direction;
using online::SignalFlow;
using Side = SignalFlow::Side;

constexpr auto kCarriers = SignalFlow::Carriers::kChannelsAndData;

std::string Quoted(const std::string& text) {
  return "\"" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}) + "\"";
}

const char* ShapeOf(SignalFlow::Node::Kind kind) {
  if (kind == SignalFlow::Node::Kind::kProcess) return "ellipse";
  if (kind == SignalFlow::Node::Kind::kChannel) return "diamond";
  return kind == SignalFlow::Node::Kind::kClock ? "octagon" : "box";
}

}  // namespace

Flow::Flow(const online::Interface& interface)
    : interface_(interface),
      flow_(interface, kCarriers),
      inconsistencies_(flow_.Inconsistencies()) {
  for (const SignalFlow::Node& node : flow_.nodes()) sides_.push_back(node.side);

  // A process may also play both parts itself. Anyone may listen to a broadcast.
  const model::Model& model = interface.model();
  for (const SignalFlow::Link& link : flow_.links()) {
    const SignalFlow::Node& node = flow_.nodes()[link.node];
    if (node.kind != SignalFlow::Node::Kind::kChannel || !link.observable) continue;
    const int channel = link.node - static_cast<int>(model.processes.size());
    if (!link.writes && model.channels[channel].broadcast) continue;
    const bool input = interface.DirectionOf(channel) == Direction::kInput;
    Side& side = sides_[link.process];
    if (side != (link.writes == input ? Side::kProgram : Side::kEnvironment)) continue;
    side = Side::kBoth;
    inconsistencies_.push_back(absl::StrCat(
        flow_.nodes()[link.process].reason, ", but it also ", link.writes ? "sends" : "receives",
        input ? " the input '" : " the output '", node.name, "', so it is on both sides"));
  }
}

std::vector<std::string> Flow::Gaps() const {
  std::vector<std::string> gaps;
  for (const SignalFlow::Node& node : flow_.nodes()) {
    if (node.kind != SignalFlow::Node::Kind::kProcess || node.side != Side::kNeither) continue;
    gaps.push_back(node.name + " is on neither side, and counts as the program's");
  }
  return gaps;
}

std::vector<std::string> Flow::Rules() const {
  std::vector<std::string> rules;
  for (size_t i = 0; i < sides_.size(); ++i) {
    if (sides_[i] == Side::kNeither) continue;
    const char* side = sides_[i] == Side::kProgram ? "IUT" : "environment";
    rules.push_back(absl::StrCat(flow_.nodes()[i].name, ": ",
                                 sides_[i] == Side::kBoth ? "both sides" : side, ", since ",
                                 flow_.nodes()[i].reason));
  }
  return rules;
}

absl::StatusOr<online::Partition> Flow::MakePartition() const {
  absl::StatusOr<online::Partition> inferred = online::InferPartition(interface_, kCarriers);
  if (inferred.ok()) {
    std::erase_if(inferred->warnings, [&](const std::string& warning) {
      return std::ranges::count(inconsistencies_, warning) > 0;
    });
    return inferred;
  }
  online::Partition partition = {.environment = flow_.Environment()};
  if (std::ranges::count(partition.environment, false) == 0) return inferred;
  return partition;
}

std::string Flow::Dot(bool partitioned) const {
  const auto processes = static_cast<int>(interface_.model().processes.size());
  std::set<int> shown;
  for (int process = 0; process < processes; ++process) shown.insert(process);
  for (const int channel : interface_.channels()) shown.insert(processes + channel);
  for (const SignalFlow::Link& link : flow_.links()) shown.insert(link.node);

  std::string environment;
  std::string program;
  std::string rest;
  for (const int number : shown) {
    const SignalFlow::Node& node = flow_.nodes()[number];
    const Side side = partitioned ? sides_[number] : Side::kNeither;
    const bool observable =
        node.kind == SignalFlow::Node::Kind::kChannel && interface_.DirectionOf(number - processes);
    std::string& group = side == Side::kProgram ? program : rest;
    absl::StrAppend(side == Side::kEnvironment ? &environment : &group, "  n", number,
                    " [label=", Quoted(node.name), ", shape=", ShapeOf(node.kind),
                    observable ? ", peripheries=2" : "",
                    side == Side::kBoth ? ", style=filled, fillcolor=tomato" : "", "];\n");
  }
  std::string text = "digraph signal_flow {\nrankdir=LR;\n";
  if (partitioned) {
    absl::StrAppend(&text, "subgraph cluster_environment {\n  label=\"Environment\";\n",
                    "  bgcolor=honeydew;\n", environment, "}\n",
                    "subgraph cluster_iut {\n  label=\"IUT\";\n  bgcolor=aliceblue;\n", program,
                    "}\n");
  }
  text += rest;
  for (const SignalFlow::Link& link : flow_.links()) {
    const bool data = flow_.nodes()[link.node].kind != SignalFlow::Node::Kind::kChannel;
    const char* style = data ? " [style=dashed]" : " [style=bold]";
    absl::StrAppend(&text, "  n", link.writes ? link.process : link.node, " -> n",
                    link.writes ? link.node : link.process, link.observable ? style : "", ";\n");
  }
  return text + "}\n";
}

}  // namespace lockstep::tron
