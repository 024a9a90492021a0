// The translations share the simulator's plans, so these tests check the plans on their own: SCXML
// against its standard's algorithm, which works on sets of states, and UML against invariants.
#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <ranges>
#include <set>

#include "gtest/gtest.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/simulator/session.h"
#include "tester/models/statechart/testing/random_design.h"

namespace lockstep::statechart {
namespace {

using States = std::set<int>;
using Log = std::vector<std::pair<Occurrence::Kind, int>>;

// For one chart without delays or free guards.
class ScxmlReference {
 public:
  explicit ScxmlReference(const Design& design) : chart_(design.charts[0]) {
    for (const Variable& variable : design.variables) values_.push_back(variable.initial);
  }

  // `input` is kNone for the start.
  Log React(int input) {
    if (input == kNone) {
      EnterAll({&DefaultOf(kNone)});
      Settle();
    } else {
      external_.push_back(input);
    }
    for (; !external_.empty() && !HasFinished() && log_.size() < 5000; external_.pop_front()) {
      Microstep(external_.front());
      Settle();
    }
    return std::exchange(log_, {});
  }

 private:
  using Arrows = std::vector<const Transition*>;

  const Vertex& At(int vertex) const { return chart_.vertices[vertex]; }
  bool IsBelow(int vertex, int state) const {
    return state == kNone || IsInside(chart_, vertex, state);
  }

  bool HasFinished() const { return At(*active_.begin()).kind == Vertex::Kind::kFinal; }

  const Transition* ArrowFrom(int vertex) const {
    const auto found = std::ranges::find(chart_.transitions, vertex, &Transition::source);
    return found == chart_.transitions.end() ? nullptr : &*found;
  }

  const Transition& DefaultOf(int state) const {
    return *std::ranges::find_if(chart_.transitions, [&](const Transition& it) {
      return At(it.source).kind == Vertex::Kind::kInitial && At(it.source).parent == state;
    });
  }

  int64_t ValueOf(const Expression& expression) const {
    return *Evaluate(expression, [&](const Expression& leaf) -> int64_t {
      if (leaf.kind == Expression::Kind::kVariable) return values_[leaf.number];
      return active_.contains(static_cast<int>(leaf.number));
    });
  }

  void Run(const std::vector<Statement>& statements) {
    using enum Statement::Kind;
    for (const Statement& it : statements) {
      if (it.kind == kAssign) values_[it.variable] = ValueOf(it.expression);
      if (it.kind == kIf) Run(ValueOf(it.expression) != 0 ? it.then : it.otherwise);
      if (it.kind == kRaise) internal_.push_back(it.event);
      if (it.kind == kSend) external_.push_back(it.event);
      if (it.kind == kOutput) log_.emplace_back(Occurrence::Kind::kOutput, it.event);
    }
  }

  void Settle() {
    while (!HasFinished()) {
      if (Microstep(kNone)) continue;
      if (internal_.empty()) return;
      const int event = internal_.front();
      internal_.pop_front();
      Microstep(event);
    }
  }

  int DomainOf(const Transition& it) const {
    const auto holds_targets = [&](int state) {
      return std::ranges::all_of(it.targets, [&](int target) { return IsBelow(target, state); });
    };
    int state = it.kind == Transition::Kind::kLocal ? it.source : At(it.source).parent;
    while (state != kNone && (At(state).is_parallel || !holds_targets(state))) {
      state = At(state).parent;
    }
    return state;
  }

  States ExitSet(const Transition& it) const {
    States left;
    for (const int state : active_) {
      if (!it.targets.empty() && IsBelow(state, DomainOf(it))) left.insert(state);
    }
    return left;
  }

  const Transition* FirstEnabled(int state, int event) const {
    for (const Transition& it : chart_.transitions) {
      const auto matches = [&](const Trigger& by) { return std::ranges::count(by.events, event); };
      if (it.source == state &&
          (event == kNone ? it.triggers.empty() : std::ranges::any_of(it.triggers, matches)) &&
          (!it.guard.condition || ValueOf(*it.guard.condition) != 0)) {
        return &it;
      }
    }
    return At(state).parent == kNone ? nullptr : FirstEnabled(At(state).parent, event);
  }

  Arrows Select(int event) const {
    std::set<const Transition*> seen = {nullptr};
    Arrows kept;
    for (const int state : active_) {
      const Transition* it = At(state).regions.empty() ? FirstEnabled(state, event) : nullptr;
      if (!seen.insert(it).second) continue;
      const auto clashes = [&, mine = ExitSet(*it)](const Transition* other) {
        return std::ranges::any_of(ExitSet(*other), [&](int left) { return mine.contains(left); });
      };
      const auto preempts = [&](const Transition* other) {
        return clashes(other) && !IsBelow(it->source, other->source);
      };
      if (std::ranges::any_of(kept, preempts)) continue;
      std::erase_if(kept, clashes);
      kept.push_back(it);
    }
    return kept;
  }

  bool Microstep(int event) {
    const Arrows arrows = Select(event);
    States left;
    for (const Transition* it : arrows) left.merge(ExitSet(*it));
    for (int history = 0; history < std::ssize(chart_.vertices); ++history) {
      const int owner = At(history).parent;
      if (!IsHistory(At(history)) || !left.contains(owner)) continue;
      const bool is_deep = At(history).kind == Vertex::Kind::kDeepHistory;
      std::vector<int>& stored = stored_[history] = {};
      std::ranges::copy_if(active_, std::back_inserter(stored), [&](int it) {
        return is_deep ? At(it).regions.empty() && IsBelow(it, owner) : At(it).parent == owner;
      });
    }
    for (const int state : std::views::reverse(left)) {
      Run(At(state).exit.statements);
      log_.emplace_back(Occurrence::Kind::kLeft, state);
      active_.erase(state);
    }
    for (const Transition* it : arrows) Run(it->effect.statements);
    EnterAll(arrows);
    return !arrows.empty();
  }

  // Adds the targets, and what lies between them and `domain`.
  void AddTargets(const std::vector<int>& targets, int domain) {
    for (const int target : targets) {
      for (int it = target; it != domain; it = At(it).parent) {
        if (IsState(At(it))) entering_.insert(it);
      }
      if (!IsHistory(At(target))) continue;
      if (stored_.contains(target)) {
        AddTargets(stored_[target], domain);
      } else if (ArrowFrom(target) != nullptr) {
        AddDefault(*ArrowFrom(target));
      } else if (At(target).parent == domain) {
        AddDefault(DefaultOf(domain));
      }
    }
  }

  void AddDefault(const Transition& it) {
    defaults_[At(it.source).parent] = &it;
    AddTargets(it.targets, At(it.source).parent);
  }

  void EnterAll(const Arrows& arrows) {
    entering_.clear();
    defaults_.clear();
    for (const Transition* it : arrows) {
      if (!IsState(At(it->source))) Run(it->effect.statements);
      if (it->targets.empty()) continue;
      AddTargets(it->targets, DomainOf(*it));
    }
    for (const auto& [state, it] : defaults_) {
      if (!entering_.contains(state)) Run(it->effect.statements);
    }
    // What is added here comes later in document order, so the loop gets to it.
    for (const int state : entering_) {
      for (const int region : At(state).regions) {
        const std::vector<int>& children = chart_.regions[region].vertices;
        if (At(state).is_parallel) entering_.insert(children.front());
        if (std::ranges::none_of(children, [&](int it) { return entering_.contains(it); })) {
          AddDefault(DefaultOf(state));
        }
      }
      active_.insert(state);
      log_.emplace_back(Occurrence::Kind::kEntered, state);
      Run(At(state).entry.statements);
      if (defaults_.contains(state)) Run(defaults_[state]->effect.statements);
    }
  }

  const Chart& chart_;
  std::vector<int64_t> values_;
  States active_;
  States entering_;
  std::map<int, const Transition*> defaults_;
  std::map<int, std::vector<int>> stored_;
  std::deque<int> internal_;
  std::deque<int> external_;
  Log log_;
};

Log VisibleLog(const Turn& turn) {
  using enum Occurrence::Kind;
  Log log;
  for (const StepRecord& step : turn.steps) {
    for (const Occurrence& it : step.occurrences) {
      if (it.kind == kEntered || it.kind == kLeft || it.kind == kOutput) {
        log.emplace_back(it.kind, it.index);
      }
    }
  }
  return log;
}

TEST(RandomCharts, ScxmlExitsActsAndEntersAsItsStandardSays) {
  size_t compared = 0;
  for (int seed = 0; seed < 150; ++seed) {
    const Design design = RandomDesign(seed, {.semantics = Chart::Semantics::kScxml,
                                              .states = 4 + seed % 8,
                                              .time = false,
                                              .free_guards = false});
    const Simulator simulator = *Simulator::Create(design, {.timed = true});
    Session session(simulator, [](int) { return 0; }, 30);
    ScxmlReference reference(design);
    std::mt19937 random(seed);
    int input = kNone;
    for (Turn turn = session.Start(); !turn.ends_run(); turn = session.Send(input)) {
      const Log log = VisibleLog(turn);
      ASSERT_EQ(log, reference.React(input)) << seed << "\n" << DumpDesign(design);
      compared += log.size();
      const std::vector<int> inputs = session.AwaitedInputs();
      if (inputs.empty() || random() % 25 == 0) break;
      input = inputs[random() % inputs.size()];
    }
  }
  EXPECT_GT(compared, 5000);
}

// Follows entries and exits, and returns what is wrong with them.
std::string Replay(const Simulator& simulator, const TakenStep& step, std::vector<States>& active) {
  for (const auto& [kind, object, index, other] : step.occurrences) {
    if (object == kNone) continue;
    const Chart& chart = simulator.ChartOf(object);
    States& own = active[object];
    if (kind == Occurrence::Kind::kCreated) active[index].clear();
    if (kind != Occurrence::Kind::kEntered && kind != Occurrence::Kind::kLeft) continue;
    const Vertex& vertex = chart.vertices[index];
    if (kind == Occurrence::Kind::kLeft && own.erase(index) == 0) return "left an inactive state";
    if (vertex.parent != kNone && !own.contains(vertex.parent)) return "its parent is inactive";
    for (const int state : own) {
      if (IsInRegion(chart, state, vertex.region)) return "its region is occupied";
    }
    if (kind == Occurrence::Kind::kEntered) own.insert(index);
  }
  for (int object = 0; object < std::ssize(active); ++object) {
    const ObjectState& self = step.next.objects[object];
    if (self.phase != Lifecycle::kRunning) continue;
    const Chart& chart = simulator.ChartOf(object);
    for (int region = 0; region < std::ssize(chart.regions); ++region) {
      const int owner = chart.regions[region].state;
      if ((owner == kNone || active[object].contains(owner)) !=
          active[object].contains(self.active[region])) {
        return "a region of an active state is empty, or the reverse";
      }
    }
  }
  return "";
}

TEST(RandomCharts, UmlLeavesAndEntersStatesInNestedOrderAndFillsEveryRegion) {
  int steps = 0;
  for (int seed = 0; seed < 150; ++seed) {
    const Design design = RandomDesign(seed, {.charts = 1 + seed % 2, .states = 4 + seed % 7});
    const Simulator simulator = *Simulator::Create(design);
    std::mt19937 random(seed);
    const Chooser choose = [&](int count) { return static_cast<int>(random() % count); };
    std::vector<States> active(design.objects.size());
    TakenStep step = simulator.Take(simulator.Unstarted(), {}, choose);
    for (int i = 0; i < 100 && !step.fault; ++i, ++steps) {
      ASSERT_EQ(Replay(simulator, step, active), "") << seed << "\n" << DumpDesign(design);
      const std::vector<Stimulus> stimuli = simulator.Stimuli(step.next);
      if (stimuli.empty()) break;
      step = simulator.Take(step.next, stimuli[random() % stimuli.size()], choose);
    }
  }
  EXPECT_GT(steps, 10'000);
}

}  // namespace
}  // namespace lockstep::statechart
