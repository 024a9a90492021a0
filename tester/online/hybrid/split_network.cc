#include "tester/online/hybrid/split_network.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/online/hybrid/dynamics.h"
#include "tester/text/source.h"
#include "vclock/base/errors.h"

namespace lockstep::hybrid {
namespace {

using online::ActionDeclaration;
using Labels = std::set<int>;

absl::Status BindAction(const ActionDeclaration& action, const std::vector<std::string>& labels,
                        Network& network) {
  model::Model& drawing = network.drawing;
  const auto refuse = [&](const auto&... parts) { return text::InvalidAt(action.place, parts...); };
  if (!action.values.empty() || !action.indices.empty() ||
      std::ranges::count(action.bounds, "", &online::BoundsDeclaration::variable) > 0) {
    return refuse(
        R"(a SpaceEx model has no integers or arrays; pass a variable with reals = ["x"])");
  }
  const std::vector<std::string> variables = text::NamesOf(network.variables);
  for (const online::BoundsDeclaration& real : action.bounds) {
    if (std::ranges::count(variables, real.variable) > 0) continue;
    return refuse(drawing.file, " has no variable '", real.variable, "'",
                  text::Suggestion(real.variable, variables));
  }
  if (drawing.FindChannel(action.channel)) return absl::OkStatus();
  const std::string suggestion = text::Suggestion(action.channel, labels);
  const std::string lack = absl::StrCat(drawing.file, " has no label '", action.channel, "'");
  if (action.bounds.empty()) return refuse(lack, suggestion);
  if (!suggestion.empty()) {
    drawing.warnings.push_back(absl::StrCat(action.place, ": warning: ", lack,
                                            ", so this sample may come at any time", suggestion));
  }
  drawing.channels.push_back({action.channel});
  return absl::OkStatus();
}

absl::Status MarkEnvironment(const std::string& name, const std::string& place,
                             SplitNetwork& split) {
  const model::Model& drawing = split.network.drawing;
  bool found = false;
  for (size_t instance = 0; instance < drawing.processes.size(); ++instance) {
    const model::Process& process = drawing.processes[instance];
    if (process.name == name || process.template_name == name ||
        absl::StartsWith(process.name, name + ".")) {
      split.environment[instance] = found = true;
    }
  }
  if (found) return absl::OkStatus();
  return text::InvalidAt(place, drawing.file, " has no instance '", name, "'",
                         text::Suggestion(name, text::NamesOf(drawing.processes)));
}

bool Mention(const Rows& rows, size_t variable) {
  return std::ranges::any_of(rows, [&](const Row& row) { return !row.terms[variable].zero(); });
}

// Whether the instance gives the variable a rate, or assigns it other than a constant at an
// `observable` label. Even a fixed rate leaves the value open, if it starts at a hidden time or
// value.
bool HasSayIn(const Instance& instance, size_t variable, const Labels& observable) {
  const auto is_plain = [&](const Row& row) {
    const Rational& new_value = row.terms[(row.terms.size() / 2) + variable];
    return new_value.zero() || (row.range.point() && HasOneVariable(row.terms));
  };
  const auto drives = [&](const Location& location) { return Mention(location.flow, variable); };
  const auto sets = [&](const Edge& edge) {
    return std::ranges::count(edge.assigned, variable) > 0 &&
           !(observable.contains(edge.label) && std::ranges::all_of(edge.assignment, is_plain));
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

void MarkVariables(const Labels& observable, SplitNetwork& split) {
  const Network& network = split.network;
  for (size_t variable = 0; variable < network.variables.size(); ++variable) {
    bool has_say = false;
    bool reads = false;
    for (size_t number = 0; number < network.instances.size(); ++number) {
      if (split.environment[number]) continue;
      has_say = has_say || HasSayIn(network.instances[number], variable, observable);
      reads = reads || Reads(network.instances[number], variable);
    }
    split.up_to_program.push_back(has_say && split.HasEnvironment());
    split.read_by_program.push_back(reads);
  }
}

// By instance: whether it is the program's, shares a label that is no input, or reads a variable in
// which such an instance has a say.
std::vector<bool> DependsOnOutputs(const SplitNetwork& split, const Labels& inputs) {
  const Network& network = split.network;
  const auto is_input = [&](int label) { return inputs.contains(label); };
  std::vector<bool> depends;
  std::vector<size_t> open;
  for (size_t i = 0; i < network.instances.size(); ++i) {
    depends.push_back(!split.environment[i] ||
                      !std::ranges::all_of(network.instances[i].labels, is_input));
    if (depends[i]) open.push_back(i);
  }
  for (size_t next = 0; next < open.size(); ++next) {
    for (size_t variable = 0; variable < network.variables.size(); ++variable) {
      if (!HasSayIn(network.instances[open[next]], variable, {})) continue;
      for (size_t i = 0; i < network.instances.size(); ++i) {
        if (depends[i] || !Reads(network.instances[i], variable)) continue;
        depends[i] = true;
        open.push_back(i);
      }
    }
  }
  return depends;
}

std::shared_ptr<const SplitNetwork> Untied(SplitNetwork split, const Labels& inputs) {
  const std::vector<bool> depends = DependsOnOutputs(split, inputs);
  bool changed = false;
  for (size_t i = 0; i < depends.size(); ++i) {
    if (!depends[i] || !split.environment[i]) continue;
    Instance& instance = split.network.instances[i];
    for (Location& location : instance.locations) {
      for (const int number : location.edges) {
        Edge& edge = instance.edges[number];
        if (!inputs.contains(edge.label)) continue;
        changed = changed || !edge.guard.empty() || !location.invariant.empty();
        edge.guard.clear();
        location.invariant.clear();
      }
    }
  }
  return changed ? std::make_shared<const SplitNetwork>(std::move(split)) : nullptr;
}

// The reader has warned already if nothing at all is said to hold initially.
void WarnOfOpenStarts(const std::vector<Origin>& origins, Network& network) {
  const Condition& first = network.initial.front();
  if (first.tests.empty() && first.rows.empty()) return;
  for (int instance = 0; instance < std::ssize(network.instances); ++instance) {
    const auto places = [&](const Condition& condition) {
      return std::ranges::count(condition.tests, instance, &Condition::Test::instance) > 0;
    };
    const auto elsewhere = [&](const Origin& origin) {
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

void WarnOfPicksForTheProgram(const ActionDeclaration& input, const Labels& observable,
                              SplitNetwork& split) {
  Network& network = split.network;
  for (const online::BoundsDeclaration& real : input.bounds) {
    const size_t variable = std::ranges::find(network.variables, real.variable, &Variable::name) -
                            network.variables.begin();
    for (size_t instance = 0; instance < network.instances.size(); ++instance) {
      if (split.environment[instance]) continue;
      if (!HasSayIn(network.instances[instance], variable, observable)) continue;
      network.drawing.warnings.push_back(absl::StrCat(
          input.place, ": warning: the tester picks ", real.variable,
          " for this input, though its value is up to ", network.drawing.processes[instance].name,
          ", which is not in the environment; a pick may rule out what the program really does"));
    }
  }
}

void WarnOfHiddenLabels(const Labels& observable, SplitNetwork& split) {
  model::Model& drawing = split.network.drawing;
  for (int label = 0; label < std::ssize(drawing.channels); ++label) {
    std::array<std::string, 2> users;  // One of the program, and one of the environment.
    for (size_t instance = 0; instance < split.environment.size(); ++instance) {
      if (std::ranges::count(split.network.instances[instance].labels, label) == 0) continue;
      users[split.environment[instance] ? 1 : 0] = drawing.processes[instance].name;
    }
    if (std::ranges::count(users, "") > 0 || observable.contains(label)) continue;
    drawing.warnings.push_back(absl::StrCat(drawing.file, ": warning: the label '",
                                            drawing.channels[label].name, "' joins the program's ",
                                            users[0], " to the environment's ", users[1],
                                            ", but is no input or output"));
  }
}

}  // namespace

bool SplitNetwork::HasEnvironment() const { return std::ranges::count(environment, true) > 0; }

absl::StatusOr<SplitNetwork> SplitNetwork::Bind(Network network,
                                                const std::vector<ActionDeclaration>& actions,
                                                const std::vector<std::string>& environment,
                                                const std::string& place) {
  const std::vector<std::string> labels = text::NamesOf(network.drawing.channels);
  for (const ActionDeclaration& action : actions)
    RETURN_IF_ERROR(BindAction(action, labels, network));
  const size_t instances = network.instances.size();
  SplitNetwork split = {std::move(network), std::vector<bool>(instances)};
  for (const std::string& name : environment) RETURN_IF_ERROR(MarkEnvironment(name, place, split));
  ASSIGN_OR_RETURN(const std::vector<Origin> origins, OriginsOf(split.network));
  WarnOfOpenStarts(origins, split.network);
  Labels observable;
  Labels inputs;  // That the tester gives.
  const std::vector<model::Channel>& channels = split.network.drawing.channels;
  for (int label = 0; label < std::ssize(channels); ++label) {
    const auto action =
        std::ranges::find(actions, channels[label].name, &ActionDeclaration::channel);
    if (action != actions.end()) observable.insert(label);
    if (action != actions.end() && action->IsGivenByTester()) inputs.insert(label);
  }
  MarkVariables(observable, split);
  if (!split.HasEnvironment()) return split;
  for (const ActionDeclaration& action : actions) {
    if (action.IsGivenByTester()) WarnOfPicksForTheProgram(action, observable, split);
  }
  WarnOfHiddenLabels(observable, split);
  split.untied = Untied(split, inputs);
  return split;
}

}  // namespace lockstep::hybrid
