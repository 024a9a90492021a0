#include "tester/online/signal_flow.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vclock/base/containers.h"

namespace lockstep::online {
namespace {

using Kind = SignalFlow::Node::Kind;
using Link = SignalFlow::Link;
using Side = SignalFlow::Side;

std::string Named(const SignalFlow::Node& node) {
  const char* kind = node.kind == Kind::kChannel ? "channel" : "variable";
  return absl::StrCat("the ", node.kind == Kind::kClock ? "clock" : kind, " '", node.name, "'");
}

std::set<Link> FindLinks(const Interface& interface) {
  const model::Model& model = interface.model();
  const auto channels = static_cast<int>(model.processes.size());
  const int variables = channels + static_cast<int>(model.channels.size());
  const int clocks = variables + static_cast<int>(model.variables.size()) - 1;
  std::set<Link> links;
  for (int process = 0; process < channels; ++process) {
    const auto touch = [&](const model::Footprint& footprint, bool observable) {
      for (const int read : footprint.reads)
        links.insert({process, variables + read, false, observable});
      for (const int set : footprint.writes)
        links.insert({process, variables + set, true, observable});
      for (const int clock : footprint.clocks) {
        const bool reset =
            std::ranges::count(footprint.resets, clock, &model::ClockReset::clock) > 0;
        links.insert({process, clocks + clock, reset, observable});
      }
    };
    for (const model::Location& location : model.processes[process].locations) {
      touch(location.footprint, false);
    }
    for (const model::Edge& edge : model.processes[process].edges) {
      bool observable = !edge.channels.empty();
      for (const int channel : edge.channels) {
        const std::optional<Direction> direction = interface.DirectionOf(channel);
        const bool sends = edge.direction == model::Direction::kSend;
        links.insert({process, channels + channel, sends, direction.has_value(), direction});
        observable = observable && direction;
      }
      touch(edge.footprint, observable);
    }
  }
  std::set<int> written;
  for (const Link& link : links) {
    if (link.writes) written.insert(link.node);
  }
  std::erase_if(links, [&](const Link& link) {
    return link.node >= variables && !written.contains(link.node);
  });
  return links;
}

}  // namespace

SignalFlow::SignalFlow(const Interface& interface)
    : processes_(interface.model().processes.size()) {
  const model::Model& model = interface.model();
  for (const model::Process& one : model.processes) nodes_.push_back({Kind::kProcess, one.name});
  for (const model::Channel& one : model.channels) nodes_.push_back({Kind::kChannel, one.name});
  for (const model::Variable& one : model.variables) nodes_.push_back({Kind::kVariable, one.name});
  for (size_t i = 1; i < model.clocks.size(); ++i)
    nodes_.push_back({Kind::kClock, model.clocks[i].name});
  hidden_.resize(nodes_.size());
  for (const Link& link : FindLinks(interface)) {
    links_.push_back(link);
    if (link.observable) continue;
    hidden_[link.process].push_back(link.node);
    hidden_[link.node].push_back(link.process);
  }
}

SignalFlow::SignalFlow(const Interface& interface, Carriers carriers) : SignalFlow(interface) {
  Seed();
  Spread(Side::kEnvironment, carriers);
  Spread(Side::kProgram, Carriers::kChannelsAndData);
  MarkShared();
}

SignalFlow::SignalFlow(const Interface& interface, const semantics::ProcessSet& environment)
    : SignalFlow(interface) {
  for (size_t process = 0; process < processes_; ++process) {
    Node& node = nodes_[process];
    node.side = environment[process] ? Side::kEnvironment : Side::kProgram;
    node.reason = node.name + (environment[process] ? " is" : " is not") + " named in environment";
  }
  MarkShared();
}

// Anyone may listen to a broadcast, so sending says more than receiving.
void SignalFlow::Seed() {
  using enum Direction;
  for (const auto& [sends, direction] :
       {std::pair(true, kOutput), {true, kInput}, {false, kInput}, {false, kOutput}}) {
    for (const Link& link : links_) {
      Node& process = nodes_[link.process];
      if (process.side != Side::kNeither || link.writes != sends || link.direction != direction)
        continue;
      process.side = sends == (direction == kInput) ? Side::kEnvironment : Side::kProgram;
      process.reason =
          absl::StrCat(process.name, sends ? " sends the " : " receives the ",
                       direction == kInput ? "input '" : "output '", nodes_[link.node].name, "'");
    }
  }
}

void SignalFlow::Spread(Side side, Carriers carriers) {
  std::vector<int> queue;
  for (int process = 0; process < static_cast<int>(processes_); ++process) {
    if (nodes_[process].side == side) queue.push_back(process);
  }
  std::vector<bool> crossed(nodes_.size());
  for (size_t next = 0; next < queue.size(); ++next) {
    const int from = queue[next];
    for (const int carrier : hidden_[from]) {
      if (carriers == Carriers::kChannels && nodes_[carrier].kind != Kind::kChannel) continue;
      if (crossed[carrier]) continue;
      crossed[carrier] = true;
      for (const int other : hidden_[carrier]) {
        Node& node = nodes_[other];
        if (node.side != Side::kNeither) continue;
        node.side = side;
        node.because = from;
        node.reason = absl::StrCat(node.name, " shares ", Named(nodes_[carrier]), " with ",
                                   nodes_[from].name);
        queue.push_back(other);
      }
    }
  }
}

void SignalFlow::MarkShared() {
  for (size_t i = processes_; i < nodes_.size(); ++i) {
    Node& node = nodes_[i];
    const auto outer = [&](int process) { return nodes_[process].side == Side::kEnvironment; };
    const auto placed = std::ranges::find_if(
        hidden_[i], [&](int process) { return nodes_[process].side != Side::kNeither; });
    if (placed == hidden_[i].end()) continue;
    const bool both =
        std::ranges::any_of(hidden_[i], outer) && !std::ranges::all_of(hidden_[i], outer);
    node.side = both ? Side::kBoth : nodes_[*placed].side;
    node.because = *placed;
    node.reason = absl::StrCat(nodes_[*placed].name, " uses ", Named(node));
  }
}

semantics::ProcessSet SignalFlow::Environment() const {
  semantics::ProcessSet environment(processes_);
  for (size_t i = 0; i < processes_; ++i) environment[i] = nodes_[i].side == Side::kEnvironment;
  return environment;
}

// From the process back to the one that started its side.
std::vector<std::string> SignalFlow::Chain(int process) const {
  std::vector<std::string> steps;
  for (; nodes_[process].because >= 0; process = nodes_[process].because) {
    steps.push_back(nodes_[process].reason);
  }
  const Node& start = nodes_[process];
  steps.push_back(absl::StrCat(
      start.side == Side::kNeither ? start.name + " shares no channel with the environment"
                                   : start.reason,
      ", so it is the ", start.side == Side::kEnvironment ? "environment" : "program"));
  return steps;
}

std::vector<std::string> SignalFlow::Inconsistencies() const {
  std::vector<std::string> texts;
  for (size_t i = processes_; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    if (node.side != Side::kBoth) continue;
    const auto outside = [&](int process) { return nodes_[process].side == Side::kEnvironment; };
    const int outer = *std::ranges::find_if(hidden_[i], outside);
    const int inner = *std::ranges::find_if_not(hidden_[i], outside);
    std::vector<std::string> lines = Chain(outer);
    lines.push_back(absl::StrCat(Named(node), " joins the environment's ", nodes_[outer].name,
                                 " to the program's ", nodes_[inner].name,
                                 node.kind == Kind::kChannel
                                     ? ", but it is neither an input nor an output"
                                     : " outside any input or output",
                                 ", so the program never sees it; the partition is inconsistent:"));
    std::ranges::reverse(lines);
    lines.push_back(
        absl::StrCat(nodes_[outer].name, " shares ", Named(node), " with ", nodes_[inner].name));
    Extend(lines, Chain(inner));
    texts.push_back(absl::StrJoin(lines, "\n  "));
  }
  return texts;
}

}  // namespace lockstep::online
