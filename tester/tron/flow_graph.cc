#include "tester/tron/flow_graph.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/tron/signature.h"

namespace lockstep::tron {
namespace {

using online::Direction;
using online::SignalFlow;
using NodeKind = SignalFlow::Node::Kind;
using Side = SignalFlow::Side;

constexpr auto kCarriers = SignalFlow::Carriers::kChannelsAndData;

std::string Quoted(const std::string& text) {
  return "\"" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}) + "\"";
}

const char* ShapeOf(NodeKind kind) {
  if (kind == NodeKind::kProcess) return "ellipse";
  if (kind == NodeKind::kChannel) return "diamond";
  return kind == NodeKind::kClock ? "octagon" : "box";
}

}  // namespace

FlowGraph::FlowGraph(const online::Interface& interface)
    : interface_(interface),
      flow_(interface, kCarriers),
      inconsistencies_(flow_.Inconsistencies()) {
  for (const SignalFlow::Node& node : flow_.nodes()) sides_.push_back(node.side);

  // A process may also play both parts itself. Anyone may listen to a broadcast.
  const model::Model& model = interface.model();
  for (const SignalFlow::Link& link : flow_.links()) {
    const SignalFlow::Node& node = flow_.nodes()[link.node];
    if (node.kind != NodeKind::kChannel || !link.observable) continue;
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

void FlowGraph::Explain(int verbosity) const {
  for (size_t i = 0; i < sides_.size(); ++i) {
    if (verbosity < 3 || sides_[i] == Side::kNeither) continue;
    const char* side = sides_[i] == Side::kProgram ? "IUT" : "environment";
    Say(absl::StrCat(flow_.nodes()[i].name, ": ", sides_[i] == Side::kBoth ? "both sides" : side,
                     ", since ", flow_.nodes()[i].reason));
  }
  for (const SignalFlow::Node& node : flow_.nodes()) {
    if (verbosity < 2 || node.kind != NodeKind::kProcess || node.side != Side::kNeither) continue;
    Say("warning: " + node.name + " is on neither side, and counts as the program's");
  }
}

absl::StatusOr<online::Partition> FlowGraph::MakePartition() const {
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

std::string FlowGraph::Dot(bool partitioned) const {
  const auto processes = static_cast<int>(interface_.model().processes.size());
  std::set<int> shown;
  for (int process = 0; process < processes; ++process) shown.insert(process);
  for (const int channel : interface_.channels()) shown.insert(processes + channel);
  for (const SignalFlow::Link& link : flow_.links()) shown.insert(link.node);

  std::map<Side, std::string> groups;  // What is on both sides is drawn outside them.
  for (const int number : shown) {
    const SignalFlow::Node& node = flow_.nodes()[number];
    const Side side = partitioned ? sides_[number] : Side::kNeither;
    const bool observable =
        node.kind == NodeKind::kChannel && interface_.DirectionOf(number - processes);
    absl::StrAppend(&groups[side == Side::kBoth ? Side::kNeither : side], "  n", number,
                    " [label=", Quoted(node.name), ", shape=", ShapeOf(node.kind),
                    observable ? ", peripheries=2" : "",
                    side == Side::kBoth ? ", style=filled, fillcolor=tomato" : "", "];\n");
  }
  std::string text = "digraph signal_flow {\nrankdir=LR;\n";
  if (partitioned) {
    absl::StrAppend(&text, "subgraph cluster_environment {\n  label=\"Environment\";\n",
                    "  bgcolor=honeydew;\n", groups[Side::kEnvironment], "}\n",
                    "subgraph cluster_iut {\n  label=\"IUT\";\n  bgcolor=aliceblue;\n",
                    groups[Side::kProgram], "}\n");
  }
  text += groups[Side::kNeither];
  for (const SignalFlow::Link& link : flow_.links()) {
    const bool data = flow_.nodes()[link.node].kind != NodeKind::kChannel;
    const char* style = data ? " [style=dashed]" : " [style=bold]";
    absl::StrAppend(&text, "  n", link.writes ? link.process : link.node, " -> n",
                    link.writes ? link.node : link.process, link.observable ? style : "", ";\n");
  }
  return text + "}\n";
}

}  // namespace lockstep::tron
