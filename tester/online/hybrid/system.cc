#include "tester/online/hybrid/system.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/online/hybrid/dynamics.h"
#include "tester/online/interface.h"
#include "vclock/base/status_macros.h"

namespace lockstep::hybrid {
namespace {

using online::ActionDeclaration;

template <typename Named>
std::vector<std::string> NamesOf(const std::vector<Named>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Named::name);
  return names;
}

absl::Status BindAction(const ActionDeclaration& action, const std::vector<std::string>& labels,
                        Network& network) {
  model::Model& drawing = network.drawing;
  const auto refuse = [&](const auto&... parts) {
    return absl::InvalidArgumentError(absl::StrCat(action.place, ": ", parts...));
  };
  if (!action.values.empty() || !action.indices.empty() ||
      std::ranges::count(action.bounds, "", &online::BoundsDeclaration::variable) > 0) {
    return refuse(
        R"(a SpaceEx model has no integers or arrays; pass a variable with reals = ["x"])");
  }
  const std::vector<std::string> variables = NamesOf(network.variables);
  for (const online::BoundsDeclaration& real : action.bounds) {
    if (std::ranges::count(variables, real.variable) > 0) continue;
    return refuse(drawing.file, " has no variable '", real.variable, "'",
                  online::Suggestion(real.variable, variables));
  }
  if (drawing.FindChannel(action.channel)) return absl::OkStatus();
  const std::string suggestion = online::Suggestion(action.channel, labels);
  const std::string lack = absl::StrCat(drawing.file, " has no label '", action.channel, "'");
  if (action.bounds.empty()) return refuse(lack, suggestion);
  if (!suggestion.empty()) {
    drawing.warnings.push_back(absl::StrCat(action.place, ": warning: ", lack,
                                            ", so this sample may come at any time", suggestion));
  }
  drawing.channels.push_back({action.channel});
  return absl::OkStatus();
}

absl::Status MarkEnvironment(const std::string& name, const std::string& place, System& system) {
  const model::Model& drawing = system.network.drawing;
  bool found = false;
  for (size_t instance = 0; instance < drawing.processes.size(); ++instance) {
    const model::Process& process = drawing.processes[instance];
    if (process.name == name || process.template_name == name ||
        absl::StartsWith(process.name, name + ".")) {
      system.environment[instance] = found = true;
    }
  }
  if (found) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(place, ": ", drawing.file, " has no instance '", name, "'",
                   online::Suggestion(name, NamesOf(drawing.processes))));
}

bool Mention(const Rows& rows, size_t variable) {
  return std::ranges::any_of(rows, [&](const Row& row) { return !row.terms[variable].zero(); });
}

// Whether the instance gives the variable a rate, or assigns it other than a constant at an input
// or output. Even a fixed rate leaves the value open, if it starts at a hidden time or value.
bool HasSayIn(const Instance& instance, size_t variable, const Network& network,
              const std::vector<ActionDeclaration>& actions) {
  const auto sets_openly = [&](const Edge& edge) {
    const auto is_plain = [&](const Row& row) {
      return row.terms[network.width() + variable].zero() ||
             (row.range.point() && HasOneVariable(row.terms));
    };
    return edge.label != kNoLabel && std::ranges::all_of(edge.assignment, is_plain) &&
           std::ranges::count(actions, network.drawing.channels[edge.label].name,
                              &ActionDeclaration::channel) > 0;
  };
  const auto drives = [&](const Location& location) { return Mention(location.flow, variable); };
  const auto sets = [&](const Edge& edge) {
    return std::ranges::count(edge.assigned, variable) > 0 && !sets_openly(edge);
  };
  return std::ranges::any_of(instance.locations, drives) ||
         std::ranges::any_of(instance.edges, sets);
}

bool Reads(const Instance& instance, size_t variable) {
  const auto limits = [&](const Location& location) {
    return Mention(location.invariant, variable);
  };
  const auto uses = [&](const Edge& edge) {
    return Mention(edge.guard, variable) || Mention(edge.assignment, variable);
  };
  return std::ranges::any_of(instance.locations, limits) ||
         std::ranges::any_of(instance.edges, uses);
}

void MarkVariables(const std::vector<ActionDeclaration>& actions, System& system) {
  const Network& network = system.network;
  for (size_t variable = 0; variable < network.variables.size(); ++variable) {
    bool has_say = false;
    bool reads = false;
    for (size_t number = 0; number < network.instances.size(); ++number) {
      if (system.environment[number]) continue;
      has_say = has_say || HasSayIn(network.instances[number], variable, network, actions);
      reads = reads || Reads(network.instances[number], variable);
    }
    system.up_to_program.push_back(has_say && system.HasEnvironment());
    system.read_by_program.push_back(reads);
  }
}

bool IsInput(int label, const Network& network, const std::vector<ActionDeclaration>& actions) {
  return label != kNoLabel && std::ranges::any_of(actions, [&](const ActionDeclaration& action) {
           return action.IsGivenByTester() &&
                  action.channel == network.drawing.channels[label].name;
         });
}

// By instance: whether it is the program's, shares a label that is no input, or reads a variable in
// which such an instance has a say.
std::vector<bool> DependsOnOutputs(const System& system,
                                   const std::vector<ActionDeclaration>& actions) {
  const Network& network = system.network;
  const auto is_input = [&](int label) { return IsInput(label, network, actions); };
  std::vector<bool> depends;
  std::vector<size_t> open;
  for (size_t i = 0; i < network.instances.size(); ++i) {
    depends.push_back(!system.environment[i] ||
                      !std::ranges::all_of(network.instances[i].labels, is_input));
    if (depends[i]) open.push_back(i);
  }
  for (size_t next = 0; next < open.size(); ++next) {
    for (size_t variable = 0; variable < network.variables.size(); ++variable) {
      if (!HasSayIn(network.instances[open[next]], variable, network, {})) continue;
      for (size_t i = 0; i < network.instances.size(); ++i) {
        if (depends[i] || !Reads(network.instances[i], variable)) continue;
        depends[i] = true;
        open.push_back(i);
      }
    }
  }
  return depends;
}

std::shared_ptr<const System> Untied(System system, const std::vector<ActionDeclaration>& actions) {
  const std::vector<bool> depends = DependsOnOutputs(system, actions);
  bool changed = false;
  for (size_t i = 0; i < depends.size(); ++i) {
    if (!depends[i] || !system.environment[i]) continue;
    Instance& instance = system.network.instances[i];
    for (Location& location : instance.locations) {
      for (const int number : location.edges) {
        Edge& edge = instance.edges[number];
        if (!IsInput(edge.label, system.network, actions)) continue;
        changed = changed || !edge.guard.empty() || !location.invariant.empty();
        edge.guard.clear();
        location.invariant.clear();
      }
    }
  }
  return changed ? std::make_shared<const System>(std::move(system)) : nullptr;
}

// The reader has warned already if nothing at all is said to hold initially.
void WarnOfOpenStarts(const std::vector<Dynamics::Origin>& origins, Network& network) {
  const Condition& first = network.initial.front();
  if (first.tests.empty() && first.rows.empty()) return;
  for (int instance = 0; instance < std::ssize(network.instances); ++instance) {
    const auto places = [&](const Condition& condition) {
      return std::ranges::count(condition.tests, instance, &Condition::Test::instance) > 0;
    };
    const auto elsewhere = [&](const Dynamics::Origin& origin) {
      return origin.locations[instance] != origins.front().locations[instance];
    };
    if (std::ranges::all_of(network.initial, places) || std::ranges::none_of(origins, elsewhere)) {
      continue;
    }
    const std::string& name = network.drawing.processes[instance].name;
    network.drawing.warnings.push_back(absl::StrCat(network.config, ": warning: ", name,
                                                    " may start in several locations; add loc(",
                                                    name, ") == LOCATION to initially"));
  }
}

void WarnOfPicksForTheProgram(const ActionDeclaration& input,
                              const std::vector<ActionDeclaration>& actions, System& system) {
  Network& network = system.network;
  for (const online::BoundsDeclaration& real : input.bounds) {
    const size_t variable = std::ranges::find(network.variables, real.variable, &Variable::name) -
                            network.variables.begin();
    for (size_t instance = 0; instance < network.instances.size(); ++instance) {
      if (system.environment[instance] ||
          !HasSayIn(network.instances[instance], variable, network, actions)) {
        continue;
      }
      network.drawing.warnings.push_back(absl::StrCat(
          input.place, ": warning: the tester picks ", real.variable,
          " for this input, though its value is up to ", network.drawing.processes[instance].name,
          ", which is not in the environment; a pick may rule out what the program really does"));
    }
  }
}

void WarnOfHiddenLabels(const std::vector<ActionDeclaration>& actions, System& system) {
  model::Model& drawing = system.network.drawing;
  for (int label = 0; label < std::ssize(drawing.channels); ++label) {
    const std::string& name = drawing.channels[label].name;
    std::array<std::string, 2> users;  // One of the program, and one of the environment.
    for (size_t instance = 0; instance < system.environment.size(); ++instance) {
      if (std::ranges::count(system.network.instances[instance].labels, label) == 0) continue;
      users[system.environment[instance] ? 1 : 0] = drawing.processes[instance].name;
    }
    if (std::ranges::count(users, "") > 0 ||
        std::ranges::count(actions, name, &ActionDeclaration::channel) > 0) {
      continue;
    }
    drawing.warnings.push_back(
        absl::StrCat(drawing.file, ": warning: the label '", name, "' joins the program's ",
                     users[0], " to the environment's ", users[1], ", but is no input or output"));
  }
}

}  // namespace

bool System::HasEnvironment() const { return std::ranges::count(environment, true) > 0; }

absl::StatusOr<System> System::Bind(Network network, const std::vector<ActionDeclaration>& actions,
                                    const std::vector<std::string>& environment,
                                    const std::string& place) {
  const std::vector<std::string> labels = NamesOf(network.drawing.channels);
  absl::Status status;
  for (const ActionDeclaration& action : actions)
    status.Update(BindAction(action, labels, network));
  const size_t instances = network.instances.size();
  System system = {std::move(network), std::vector<bool>(instances)};
  for (const std::string& name : environment) status.Update(MarkEnvironment(name, place, system));
  RETURN_IF_ERROR(status);
  ASSIGN_OR_RETURN(const std::vector<Dynamics::Origin> origins, Dynamics(system).Start());
  WarnOfOpenStarts(origins, system.network);
  MarkVariables(actions, system);
  for (const ActionDeclaration& action : actions) {
    if (action.IsGivenByTester() && system.HasEnvironment())
      WarnOfPicksForTheProgram(action, actions, system);
  }
  WarnOfHiddenLabels(actions, system);
  if (system.HasEnvironment()) system.untied = Untied(system, actions);
  return system;
}

}  // namespace lockstep::hybrid
