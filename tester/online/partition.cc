#include "tester/online/partition.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace lockstep::online {
namespace {

// What a process does with channels.
struct Habits {
  bool sends_input = false;
  bool sends_output = false;
  bool receives_input = false;
  bool receives_output = false;
  std::set<int> internal_channels;

  // Anyone may listen to a broadcast, so sending says more than receiving.
  bool LooksLikeProgram() const { return sends_output || (receives_input && !sends_input); }
  bool LooksLikeEnvironment() const {
    return !LooksLikeProgram() && (sends_input || receives_output);
  }
};

std::vector<Habits> FindHabits(const Interface& interface) {
  std::vector<Habits> all;
  for (const model::Process& process : interface.model().processes) {
    Habits& habits = all.emplace_back();
    for (const model::Edge& edge : process.edges) {
      const bool sends = edge.direction == model::Direction::kSend;
      for (const int channel : edge.channels) {
        const std::optional<Direction> direction = interface.DirectionOf(channel);
        if (!direction) {
          habits.internal_channels.insert(channel);
        } else if (direction == Direction::kInput) {
          (sends ? habits.sends_input : habits.receives_input) = true;
        } else {
          (sends ? habits.sends_output : habits.receives_output) = true;
        }
      }
    }
  }
  return all;
}

std::optional<int> SharedChannel(const Habits& a, const Habits& b) {
  const auto shared = std::ranges::find_first_of(a.internal_channels, b.internal_channels);
  if (shared == a.internal_channels.end()) return std::nullopt;
  return *shared;
}

void WarnOfSharedChannels(const model::Model& model, const std::vector<Habits>& habits,
                          Partition& partition) {
  for (size_t outer = 0; outer < habits.size(); ++outer) {
    for (size_t inner = 0; inner < habits.size(); ++inner) {
      if (!partition.environment[outer] || partition.environment[inner]) continue;
      const std::optional<int> channel = SharedChannel(habits[outer], habits[inner]);
      if (!channel) continue;
      partition.warnings.push_back(absl::StrCat(
          "the channel '", model.channels[*channel].name, "' joins the environment's ",
          model.processes[outer].name, " to the program's ", model.processes[inner].name,
          ", but it is neither an input nor an output, so the program never sees it"));
      return;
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
  for (const int variable : interface.variables(interface.Blank(edge.channels.front()))) {
    if (variable == Interface::kIndex) continue;
    const std::string& name = model.variables[variable].name;
    const auto warn = [&](absl::string_view trouble) {
      const std::string warning =
          absl::StrCat(model.file, ":", edge.line, ": '", name, "' ", trouble);
      if (std::ranges::count(partition.warnings, warning) == 0)
        partition.warnings.push_back(warning);
    };
    if (Mentions(edge.guard_text, name)) {
      warn("is the input's value, but this guard sees what it held before the input");
    }
    if (edge.selections.empty() && std::ranges::binary_search(edge.footprint.writes, variable)) {
      warn("is written as the input is received, so what is written there is the value sent");
    }
  }
}

absl::StatusOr<Partition> Checked(const Interface& interface, const std::vector<Habits>& habits,
                                  Partition partition) {
  if (std::ranges::count(partition.environment, false) == 0) {
    return absl::InvalidArgumentError(
        interface.model().file +
        ": every process is part of the environment, so none describes the program, which is the "
        "side that receives inputs (c?) and sends outputs (c!)");
  }
  WarnOfSharedChannels(interface.model(), habits, partition);
  WarnOfDeadInputs(interface, partition);
  for (const model::Process& process : interface.model().processes) {
    for (const model::Edge& edge : process.edges) WarnOfMisusedValues(interface, edge, partition);
  }
  return partition;
}

}  // namespace

bool Partition::HasEnvironment() const { return std::ranges::count(environment, true) > 0; }

absl::StatusOr<Partition> InferPartition(const Interface& interface) {
  const model::Model& model = interface.model();
  const std::vector<Habits> habits = FindHabits(interface);
  Partition partition = {.environment = semantics::ProcessSet(habits.size())};
  std::vector<size_t> members;
  for (size_t process = 0; process < habits.size(); ++process) {
    if (habits[process].sends_input && habits[process].sends_output) {
      return absl::InvalidArgumentError(absl::StrCat(
          model.file, ": the process ", model.processes[process].name,
          " sends both an input and an output, so it is on neither side; check the spec's "
          "directions, or name the environment's processes with environment = [...]"));
    }
    partition.environment[process] = habits[process].LooksLikeEnvironment();
    if (partition.environment[process]) members.push_back(process);
  }
  for (size_t next = 0; next < members.size(); ++next) {
    for (size_t process = 0; process < habits.size(); ++process) {
      if (partition.environment[process] || habits[process].LooksLikeProgram()) continue;
      if (!SharedChannel(habits[members[next]], habits[process])) continue;
      partition.environment[process] = true;
      members.push_back(process);
    }
  }
  return Checked(interface, habits, std::move(partition));
}

absl::StatusOr<Partition> NamePartition(const Interface& interface,
                                        const std::vector<std::string>& names,
                                        const std::string& place) {
  const model::Model& model = interface.model();
  Partition partition = {.environment = semantics::ProcessSet(model.processes.size())};
  for (const std::string& name : names) {
    if (const std::optional<int> process = model.FindProcess(name)) {
      partition.environment[*process] = true;
      continue;
    }
    std::vector<std::string> known;
    for (size_t process = 0; process < model.processes.size(); ++process) {
      known.push_back(model.processes[process].name);
      known.push_back(model.processes[process].template_name);
      if (known.back() == name) partition.environment[process] = true;
    }
    if (std::ranges::count(known, name) > 0) continue;
    return absl::InvalidArgumentError(absl::StrCat(place, ": ", model.file, " has no process '",
                                                   name, "'", Suggestion(name, known)));
  }
  return Checked(interface, FindHabits(interface), std::move(partition));
}

}  // namespace lockstep::online
