// The simulator shares no code with the lowering beyond the hierarchical automaton.
#include <cstdlib>
#include <set>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/simulator/simulator.h"
#include "tester/models/statechart/steps/arithmetic.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/machine.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/testing/exploration.h"
#include "tester/models/statechart/testing/random_design.h"

namespace lockstep::statechart::steps {
namespace {

// Whether the system is idle, and each object's active states and variables. A fault is its kind.
using Sight = std::vector<int64_t>;

struct Behaviour {
  std::set<std::pair<Sight, Sight>> steps;
  size_t states = 0;
};

Sight SightOf(const Simulator& simulator, const TakenStep& step) {
  if (step.fault) {
    const FaultKind kind = step.fault->kind;
    const bool is_range = kind == FaultKind::kOutOfRange || kind == FaultKind::kArithmetic;
    const bool is_stuck = kind == FaultKind::kNoBranch || kind == FaultKind::kEndlessStep;
    return {static_cast<int>(is_range   ? FaultSite::Kind::kRange
                             : is_stuck ? FaultSite::Kind::kStuckStep
                                        : FaultSite::Kind::kOverflow)};
  }
  const Design& design = simulator.design();
  Sight sight = {IsIdle(simulator, step.next)};
  for (size_t i = 0; i < design.objects.size(); ++i) {
    const ObjectState& object = step.next.objects[i];
    sight.push_back(object.phase == Lifecycle::kRunning ? -1 : -2);
    for (const int state : std::set(object.active.begin(), object.active.end())) {
      if (state != kNone) sight.push_back(state);
    }
    for (size_t j = 0; j < design.variables.size(); ++j) {
      const int chart = design.variables[j].chart;
      if (chart == kNone) sight.push_back(step.next.shared[j]);
      if (chart == design.objects[i].chart) sight.push_back(object.values[j]);
    }
  }
  return sight;
}

Sight SightOf(const Program& program, const State& state) {
  if (state.fault != kNone) return {static_cast<int>(program.faults[state.fault].kind)};
  Sight sight = {Evaluate(program.idle, state) != 0};
  for (const ObjectView& object : program.objects) {
    sight.push_back(Evaluate(object.running, state) != 0 ? -1 : -2);
    for (int vertex = 0; vertex < std::ssize(object.active); ++vertex) {
      if (Evaluate(object.active[vertex], state) != 0) sight.push_back(vertex);
    }
    for (const int cell : object.variables) {
      if (cell != kNone) sight.push_back(state.cells[cell]);
    }
  }
  return sight;
}

std::optional<Behaviour> Simulated(const Design& design, bool eager, size_t most_states) {
  const Simulator simulator = *Simulator::Create(design, {.eager = eager});
  Behaviour behaviour;
  std::set<SystemState> seen;
  std::vector<TakenStep> waiting;
  const auto add = [&](const Sight& from, std::vector<TakenStep> steps) {
    for (TakenStep& step : steps) {
      behaviour.steps.insert({from, SightOf(simulator, step)});
      if (!step.fault && seen.insert(step.next).second) waiting.push_back(std::move(step));
    }
  };
  add({}, FirstSteps(simulator));
  while (!waiting.empty()) {
    if (seen.size() > most_states) return std::nullopt;
    const TakenStep step = std::move(waiting.back());
    waiting.pop_back();
    add(SightOf(simulator, step), NextSteps(simulator, step.next));
  }
  behaviour.states = seen.size();
  return behaviour;
}

void ExpectInRange(const Program& program, const State& state) {
  for (size_t i = 0; i < program.cells.size(); ++i) {
    const Cell& cell = program.cells[i];
    if (state.cells[i] < cell.low || state.cells[i] > (cell.scratch ? 0 : cell.high)) {
      ADD_FAILURE() << cell.name << " is " << state.cells[i];
    }
  }
}

Behaviour Lowered(const Design& design, bool eager) {
  const Program program = *Lower(design, {.timed = false});
  Behaviour behaviour;
  absl::flat_hash_set<State> seen;
  std::vector<State> waiting;
  const auto add = [&](const Sight& from, const State& state, int step) {
    ForEachSuccessor(program, state, step, [&](Successor& successor) {
      behaviour.steps.insert({from, SightOf(program, successor.state)});
      if (successor.state.fault != kNone || !seen.insert(successor.state).second) return true;
      ExpectInRange(program, successor.state);
      waiting.push_back(std::move(successor.state));
      return true;
    });
  };
  add({}, InitialState(program), kNone);
  while (!waiting.empty()) {
    const State state = std::move(waiting.back());
    waiting.pop_back();
    const Sight from = SightOf(program, state);
    for (int step = 0; step < std::ssize(program.steps); ++step) {
      const bool may_come =
          eager || from[0] != 0 || program.steps[step].kind == StepRule::Kind::kInternal;
      if (may_come) add(from, state, step);
    }
  }
  behaviour.states = seen.size();
  return behaviour;
}

void Compare(RandomOptions options, bool eager = false) {
  const bool is_long = std::getenv("LOCKSTEP_LONG") != nullptr;
  const int seeds = is_long ? 1500 : 30;
  int compared = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    options.faults = seed % 3 == 0;
    const Design design = RandomDesign(seed, options);
    const std::optional<Behaviour> expected = Simulated(design, eager, is_long ? 1000 : 200);
    if (!expected) continue;
    ++compared;
    const Behaviour actual = Lowered(design, eager);
    EXPECT_EQ(actual.states, expected->states) << "seed " << seed;
    ASSERT_EQ(actual.steps, expected->steps) << "seed " << seed << "\n" << DumpDesign(design);
  }
  EXPECT_GE(compared, seeds / 5);
}

constexpr auto kScxml = Chart::Semantics::kScxml;

TEST(Lower, TakesTheSimulatorsStepsInUml) { Compare({.states = 9}); }
TEST(Lower, TakesTheSimulatorsStepsInScxml) { Compare({.semantics = kScxml, .states = 9}); }
TEST(Lower, TakesTheSimulatorsStepsWithUmlObjects) { Compare({.charts = 2, .states = 4}); }

TEST(Lower, TakesTheSimulatorsStepsWithScxmlObjects) {
  Compare({.semantics = kScxml, .charts = 2, .states = 4});
}

TEST(Lower, TakesTheSimulatorsStepsWhenInputsAreEager) {
  Compare({.charts = 2, .states = 3, .data = false, .deferral = false}, /*eager=*/true);
}

TEST(Arithmetic, IsUndefinedJustWhereTheEvaluatorFinds) {
  using From = Expression::Kind;
  const std::vector<int32_t> values = {INT32_MIN, INT32_MIN + 1, -46341, -2,       -1, 0, 1,
                                       2,         46340,         46341,  INT32_MAX};
  for (const From kind :
       {From::kAdd, From::kSubtract, From::kMultiply, From::kDivide, From::kRemainder}) {
    const Expression expression =
        statechart::Apply(kind, Expression{From::kVariable, 0}, Expression{From::kVariable, 1});
    const CheckedTerm value = ValueOf(expression, [](const Expression& leaf) {
      return CheckedTerm{Read(static_cast<int>(leaf.number)), INT32_MIN, INT32_MAX};
    });
    for (const int32_t left : values) {
      for (const int32_t right : values) {
        const State state = {.cells = {left, right}};
        const std::optional<int64_t> actual = Evaluate(value.undefined, state) != 0
                                                  ? std::nullopt
                                                  : std::optional(Evaluate(value.term, state));
        const auto leaf = [&](const Expression& it) -> int64_t { return state.cells[it.number]; };
        EXPECT_EQ(actual, statechart::Evaluate(expression, leaf)) << left << ", " << right;
      }
    }
  }
}

}  // namespace
}  // namespace lockstep::statechart::steps
