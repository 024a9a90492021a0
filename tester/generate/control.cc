#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "tester/generate/generate.h"
#include "vclock/base/errors.h"

namespace lockstep::generate {
namespace {

using semantics::Move;
using Condition = Breach::Condition;
using Use = SplitModel::Channel::Use;

constexpr size_t kConditions = 4;
constexpr size_t kMostStatesToConverge = 1000;

struct Finding {
  std::string what;
  Zone zone;
};

using Findings = std::array<std::optional<Finding>, kConditions>;

// The environment by itself, whose inputs are always taken.
semantics::Options OffersOptions(const SplitModel& system) {
  semantics::Options options = system.SemanticsOptions();
  for (size_t channel = 0; channel < system.channels.size(); ++channel) {
    if (system.channels[channel].use == Use::kInput) {
      options.roles[channel] = semantics::ChannelRole::kOpenOutput;
    }
  }
  return options;
}

bool Meet(const std::vector<int>& one, const std::vector<int>& other) {
  return std::ranges::find_first_of(one, other) != one.end();
}

// Checks one state at a time.
class Inspector {
 public:
  // What it spends beyond a look at each state's own steps is added to the graph's work.
  Inspector(Stepper& stepper, Graph& graph)
      : stepper_(stepper),
        graph_(graph),
        system_(stepper.system()),
        model_(*system_.model),
        offers_(model_, OffersOptions(system_)),
        program_(system_.environment) {
    program_.flip();
  }

  Findings Inspect(const State& state) {
    findings_ = {};
    std::vector<Successor> steps = stepper_.Successors(state, /*in_detail=*/true);
    std::erase_if(steps, [](const Successor& one) {
      return !one.step.by_program() && one.step.kind != Step::Kind::kInput;
    });
    for (int channel = 0; channel < std::ssize(system_.channels); ++channel) {
      if (system_.channels[channel].use == Use::kInput) CheckInput(state, channel, steps);
    }
    for (size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].step.by_program() && MayWait({state.discrete, steps[i].enabled})) {
        Note(Condition::kUrgentOutputs, steps[i].enabled,
             "the program may wait, or take " + Describe(steps[i]));
      }
      // Steps with the same values lie side by side, and an input may have very many.
      for (size_t j = i; j-- > 0 && (steps[i].step.by_program() || SameInput(steps[i], steps[j]) ||
                                     system_.channels[ChannelOf(steps[i])].chosen.empty());) {
        CheckPair(steps[j], steps[i]);
      }
    }
    return findings_;
  }

 private:
  static int ChannelOf(const Successor& one) { return one.step.transition.channel; }
  static bool SameInput(const Successor& one, const Successor& other) {
    return ChannelOf(one) == ChannelOf(other) && one.step.choice == other.step.choice;
  }

  void Note(Condition condition, const Zone& zone, std::string what) {
    std::optional<Finding>& finding = findings_[static_cast<int>(condition)];
    if (!finding) finding = {std::move(what), zone};
  }

  std::vector<Move> MovesOf(const Successor& one, const semantics::ProcessSet& side) const {
    std::vector<Move> moves = one.step.transition.moves;
    std::erase_if(moves, [&](Move move) { return !side[move.process]; });
    return moves;
  }

  const model::Edge& EdgeOf(Move move) const {
    return model_.processes[move.process].edges[move.edge];
  }

  std::string Describe(const Successor& one) const {
    const semantics::Transition own = {ChannelOf(one), MovesOf(one, program_)};
    const std::string text = semantics::Describe(model_, own);
    if (model_.outline) return text.empty() ? "a step that takes no transition" : text;
    return own.moves.empty() ? text : absl::StrCat(text, " (line ", EdgeOf(own.moves[0]).line, ")");
  }

  std::string DescribeChoice(const Successor& one, const Successor& other) const {
    if (model_.outline && Describe(one) == Describe(other)) {
      return "the program may go either way at a guard that cannot be read, or at a choice that "
             "UML leaves open";
    }
    return absl::StrCat("the program may take ", Describe(one), ", or ", Describe(other));
  }

  // Whether the program lets time pass from somewhere in the state.
  bool MayWait(State state) {
    state.zone.Reset(stepper_.clock());
    return stepper_.Delay(state, &system_.environment) &&
           state.zone.Upper(stepper_.clock()) > Zone::Bound::Zero();
  }

  void CheckInput(const State& state, int channel, const std::vector<Successor>& steps) {
    std::vector<Zone> refused = {state.zone};
    if (system_.HasEnvironment()) {
      // Without the program's updates an edge may prove invalid. That says nothing of the model.
      refused = offers_
                    .EnabledZones(state, {.kind = semantics::ActionFilter::Kind::kChannel,
                                          .channel = channel,
                                          .relaxed = &program_,
                                          .frozen = &program_})
                    .value_or(std::vector<Zone>());
    }
    for (const Successor& one : steps) {
      if (ChannelOf(one) == channel && !refused.empty())
        zone::SubtractFromAll(one.enabled, refused);
    }
    for (const Zone& zone : refused) {
      if (!MayWait({state.discrete, zone})) continue;
      Note(Condition::kInputEnabled, zone,
           "the program has no edge for the input " + model_.channels[channel].name);
    }
  }

  bool LookAlike(const Successor& one, const Successor& other) const {
    if (!one.step.visible() || ChannelOf(one) != ChannelOf(other)) return false;
    return std::ranges::all_of(system_.channels[ChannelOf(one)].carried, [&](int variable) {
      return one.state.discrete[variable] == other.state.discrete[variable];
    });
  }

  // Whether their order can matter.
  bool Interfere(const Successor& one, const Successor& other) const {
    for (const Move first : MovesOf(one, program_)) {
      for (const Move second : MovesOf(other, program_)) {
        const model::Footprint& a = EdgeOf(first).footprint;
        const model::Footprint& b = EdgeOf(second).footprint;
        if (first.process == second.process || Meet(a.writes, b.reads) || Meet(b.writes, a.reads) ||
            Meet(a.writes, b.writes) || Meet(one.resets, b.clocks) ||
            Meet(other.resets, a.clocks)) {
          return true;
        }
      }
    }
    return false;
  }

  static bool EndAlike(const Successor& one, const Successor& other, const Zone& zone) {
    const auto after = [&](const Successor& step) {
      Zone result = zone;
      for (const zone::Clock clock : step.resets) {
        result.Reset(clock, step.state.zone.Upper(clock).value());
      }
      return result;
    };
    return one.state.discrete == other.state.discrete && after(one) == after(other);
  }

  // Whether all runs from both steps give the same outputs and come to rest in the same state.
  // Statecharts leave open the order of many steps that do not affect each other.
  bool Converge(const Successor& one, const Successor& other) {
    using Point = std::pair<semantics::Discrete, std::vector<int>>;  // With the outputs so far.
    std::set<Point> seen;
    std::set<Point> ends;
    std::vector<std::pair<Successor, std::vector<int>>> waiting = {{one, {}}, {other, {}}};
    while (!waiting.empty() && ends.size() <= 1 && seen.size() <= kMostStatesToConverge) {
      auto [arrival, outputs] = std::move(waiting.back());
      waiting.pop_back();
      if (arrival.step.visible()) outputs.push_back(ChannelOf(arrival));
      if (!seen.emplace(arrival.state.discrete, outputs).second) continue;
      std::vector<Successor> steps = stepper_.Successors(arrival.state, /*in_detail=*/false);
      std::erase_if(steps, [](const Successor& next) { return !next.step.by_program(); });
      if (steps.empty()) ends.emplace(arrival.state.discrete, outputs);
      for (Successor& next : steps) waiting.emplace_back(std::move(next), outputs);
    }
    graph_.AddWork(8 * std::ssize(seen));
    return waiting.empty() && ends.size() == 1;
  }

  void CheckPair(const Successor& one, const Successor& other) {
    const bool alike = LookAlike(one, other);
    if (!alike && !(one.step.by_program() && other.step.by_program())) return;
    Zone both = one.enabled;
    if (!both.Intersect(other.enabled)) return;
    const auto note = [&](Condition condition) {
      if (findings_[static_cast<int>(condition)] || (model_.outline && Converge(one, other)))
        return;
      Note(condition, both, DescribeChoice(one, other));
    };
    const int outputs = (one.step.visible() ? 1 : 0) + (other.step.visible() ? 1 : 0);
    if (alike) {
      if (MovesOf(one, system_.environment) == MovesOf(other, system_.environment) &&
          !EndAlike(one, other, both)) {
        note(Condition::kDeterministic);
      }
    } else if (outputs == 0) {
      if (Interfere(one, other) && !EndAlike(one, other, both)) note(Condition::kDeterministic);
    } else if (outputs == 2 || Interfere(one, other)) {
      note(Condition::kIsolatedOutputs);
    }
  }

  Stepper& stepper_;
  Graph& graph_;
  const SplitModel& system_;
  const model::Model& model_;
  semantics::Semantics<int64_t> offers_;
  semantics::ProcessSet program_;
  Findings findings_;
};

}  // namespace

absl::StatusOr<Control> CheckControl(const SplitModel& system, int64_t budget) {
  // A race is no breach, but statecharts resolve theirs by internal steps, which would look like
  // one.
  Stepper stepper(system, system.model->outline ? Races::kAvoided : Races::kAllowed);
  const Observer nobody;
  ObserverRunner runner(system, nobody);
  Graph graph(stepper, runner, Measure::kSteps);
  Inspector inspector(stepper, graph);
  std::array<int, kConditions> nodes = {};  // Where each condition breaks, or the root.
  const auto all_break = [&] { return std::ranges::count(nodes, Graph::kRoot) == 0; };
  Walk walk(graph);
  const bool saw_all = walk.Run(budget, [&](int node) {
    if (node == Graph::kRoot) return true;
    graph.AddWork(2 * std::ssize(graph.ArcsOf(node)));
    const Findings findings = inspector.Inspect(graph.StateOf(node));
    for (size_t i = 0; i < kConditions; ++i) {
      if (findings[i] && nodes[i] == Graph::kRoot) nodes[i] = node;
    }
    return !all_break();
  });
  RETURN_IF_ERROR(stepper.status());

  Control control = {.complete = (saw_all && !stepper.samples_values()) || all_break()};
  for (size_t i = 0; i < kConditions; ++i) {
    if (nodes[i] == Graph::kRoot) continue;
    const Path path = graph.StepsOf(walk.RouteTo(nodes[i]));
    Breach breach = {static_cast<Condition>(i)};
    ASSIGN_OR_RETURN(breach.run,
                     Schedule(stepper, path, [&](const State& state) -> std::vector<Zone> {
                       const std::optional<Finding> finding = inspector.Inspect(state)[i];
                       if (!finding || !breach.what.empty()) return {};
                       breach.what = finding->what;
                       return {finding->zone};
                     }));
    control.breaches.push_back(std::move(breach));
  }
  return control;
}

}  // namespace lockstep::generate
