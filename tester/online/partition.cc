#include "tester/online/partition.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tester/text/source.h"
#include "vclock/base/errors.h"

namespace lockstep::online {
namespace {

constexpr size_t kMostInconsistencies = 3;

// Such an edge never fires, so a program that follows it would fail.
void WarnOfForgottenOutputs(const Interface& interface, Partition& partition) {
  const model::Model& model = interface.model();
  std::set<int> warned;
  for (size_t process = 0; process < model.processes.size(); ++process) {
    for (const model::Edge& edge : model.processes[process].edges) {
      if (partition.environment[process] || edge.direction != model::Direction::kSend) continue;
      const auto dead = [&](int channel) {
        return !interface.DirectionOf(channel) && !model.channels[channel].broadcast &&
               model.Users(channel, model::Direction::kReceive).empty();
      };
      if (edge.channels.empty() || !std::ranges::all_of(edge.channels, dead)) continue;
      if (!warned.insert(edge.channels.front()).second) continue;
      partition.warnings.push_back(absl::StrCat(
          text::FileLine(model.file, edge.line), ": '", model.channels[edge.channels.front()].name,
          "' is sent here, but it is no declared output and nothing receives it"));
    }
  }
}

void WarnOfDeadInputs(const Interface& interface, Partition& partition) {
  const model::Model& model = interface.model();
  std::set<int> usable;
  for (const int channel : interface.channels()) {
    const bool sent =
        !partition.HasEnvironment() || !model.Users(channel, model::Direction::kSend).empty();
    const bool received = model.channels[channel].broadcast ||
                          !model.Users(channel, model::Direction::kReceive).empty();
    if (sent && received) usable.insert(interface.Blank(channel).declaration);
  }
  for (int i = 0; i < std::ssize(interface.declarations()); ++i) {
    const ActionDeclaration& declared = interface.declarations()[i];
    if (declared.direction != Direction::kInput || usable.contains(i)) continue;
    partition.warnings.push_back(absl::StrCat(declared.place, ": the input '", declared.channel,
                                              "' is never given, since the model lacks an edge "
                                              "that sends it or one that receives it"));
  }
}

bool Mentions(absl::string_view text, absl::string_view name) {
  const auto separates = [](char letter) { return !absl::ascii_isalnum(letter) && letter != '_'; };
  for (size_t at = 0; (at = text.find(name, at)) != absl::string_view::npos; ++at) {
    const size_t end = at + name.size();
    if ((at == 0 || separates(text[at - 1])) && (end == text.size() || separates(text[end]))) {
      return true;
    }
  }
  return false;
}

// An input's value is what its variable holds after the updates, which is easily forgotten.
void WarnOfMisusedValues(const Interface& interface, const model::Edge& edge,
                         Partition& partition) {
  const model::Model& model = interface.model();
  if (edge.direction != model::Direction::kReceive || edge.channels.empty() ||
      interface.DirectionOf(edge.channels.front()) != Direction::kInput) {
    return;
  }
  const auto warn = [&](int variable, absl::string_view trouble) {
    const std::string warning = absl::StrCat(text::FileLine(model.file, edge.line), ": '",
                                             model.variables[variable].name, "' ", trouble);
    if (std::ranges::count(partition.warnings, warning) == 0) partition.warnings.push_back(warning);
  };
  const Action& input = interface.Blank(edge.channels.front());
  for (const int variable : interface.variables(input)) {
    if (variable == Interface::kIndex) continue;
    if (Mentions(edge.guard_text, model.variables[variable].name)) {
      warn(variable, "is the input's value, but this guard sees what it held before the input");
    }
    if (edge.selections.empty() && std::ranges::binary_search(edge.footprint.writes, variable)) {
      warn(variable,
           "is written as the input is received, so what is written there is the value sent");
    }
  }
  for (const Interface::Bounds bounds : interface.bounds(input)) {
    if (partition.HasEnvironment() &&
        std::ranges::binary_search(edge.footprint.reads, bounds.low)) {
      warn(bounds.low, "is narrowed only after this edge; read it from a committed location");
    }
  }
}

absl::StatusOr<Partition> Checked(const Interface& interface, const SignalFlow& flow) {
  Partition partition = {.environment = flow.Environment(), .warnings = flow.Inconsistencies()};
  if (std::ranges::count(partition.environment, false) == 0) {
    return Invalid(
        interface.model().file +
        ": every process is part of the environment, so none describes the program, which is the "
        "side that receives inputs (c?) and sends outputs (c!)");
  }
  partition.warnings.resize(std::min(partition.warnings.size(), kMostInconsistencies));
  WarnOfDeadInputs(interface, partition);
  WarnOfForgottenOutputs(interface, partition);
  for (const model::Process& process : interface.model().processes) {
    for (const model::Edge& edge : process.edges) WarnOfMisusedValues(interface, edge, partition);
  }
  return partition;
}

}  // namespace

bool Partition::HasEnvironment() const { return std::ranges::count(environment, true) > 0; }

absl::StatusOr<Partition> InferPartition(const Interface& interface,
                                         SignalFlow::Carriers carriers) {
  const model::Model& model = interface.model();
  const SignalFlow flow(interface, carriers);
  std::map<int, Direction> sent;  // By process.
  for (const SignalFlow::Link& link : flow.links()) {
    if (!link.writes || !link.direction) continue;
    if (sent.try_emplace(link.process, *link.direction).first->second == link.direction) continue;
    return Invalid(model.file, ": the process ", model.processes[link.process].name,
                   " sends both an input and an output, so it is on neither side; check the spec's "
                   "directions, or name the environment's processes with environment = [...]");
  }
  return Checked(interface, flow);
}

absl::StatusOr<Partition> NamePartition(const Interface& interface,
                                        const std::vector<std::string>& names,
                                        const std::string& place) {
  const model::Model& model = interface.model();
  semantics::ProcessSet environment(model.processes.size());
  for (const std::string& name : names) {
    if (const std::optional<int> process = model.FindProcess(name)) {
      environment[*process] = true;
      continue;
    }
    std::vector<std::string> known;
    for (size_t process = 0; process < model.processes.size(); ++process) {
      known.push_back(model.processes[process].name);
      known.push_back(model.processes[process].template_name);
      if (known.back() == name) environment[process] = true;
    }
    if (std::ranges::count(known, name) > 0) continue;
    return text::InvalidAt(place, model.file, " has no process '", name, "'",
                           text::Suggestion(name, known));
  }
  return Checked(interface, SignalFlow(interface, environment));
}

}  // namespace lockstep::online
