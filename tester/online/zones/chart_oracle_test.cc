// On random designs and random timed traces, the automata allow exactly what the simulator does.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/simulator/simulator.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/testing/exploration.h"
#include "tester/models/statechart/testing/random_design.h"
#include "tester/models/statechart/timed/translate.h"
#include "tester/models/timed/model/outline.h"
#include "tester/online/zones/stepper.h"
#include "vclock/base/random.h"

namespace lockstep::statechart::timed {
namespace {

constexpr vclock::Duration kTick = std::chrono::milliseconds(500);

// All that a design can be in after a timed trace.
class Reference {
 public:
  explicit Reference(const Design& design)
      : simulator_(Simulator::Create(design, {.timed = true, .eager = true}).value()) {
    std::vector<Point> points;
    Add(FirstSteps(simulator_), kNone, points);
    Close(std::move(points));
  }

  // After a fault, or with too many states, there is nothing to compare.
  bool is_lost() const { return is_lost_; }
  const std::set<std::pair<int, int>>& taken() const { return taken_; }

  bool Take(const Port& port) {
    std::vector<Point> next;
    for (Point point : points_) {
      if (port.is_input && Rests(point) && HasRoom(point, port.event)) {
        point.given = port.event;
        next.push_back(std::move(point));
      } else if (!port.is_input && !point.owed.empty() && point.owed.front() == port.event) {
        point.owed.erase(point.owed.begin());
        next.push_back(std::move(point));
      }
    }
    return Close(std::move(next));
  }

  bool Wait() {
    std::vector<Point> next;
    for (Point point : points_) {
      if (!Rests(point) || Simulator::NextDue(point.state).value_or(kTick) < kTick) continue;
      Simulator::Pass(kTick, point.state);
      next.push_back(std::move(point));
    }
    return Close(std::move(next));
  }

  // The active states of each configuration at rest.
  std::set<std::set<std::pair<int, int>>> Configurations() const {
    std::set<std::set<std::pair<int, int>>> configurations;
    for (const Point& point : points_) {
      if (!Rests(point)) continue;
      std::set<std::pair<int, int>> active;
      for (int object = 0; object < std::ssize(point.state.objects); ++object) {
        for (const int state : point.state.objects[object].active) {
          if (state != kNone) active.emplace(object, state);
        }
      }
      configurations.insert(std::move(active));
    }
    return configurations;
  }

 private:
  struct Point {
    SystemState state;
    std::vector<int> owed;  // Outputs of the last step that have not been seen.
    int given = kNone;      // An input that is not in the queues yet.

    auto operator<=>(const Point&) const = default;
  };

  bool Rests(const Point& point) const {
    return point.owed.empty() && point.given == kNone && IsIdle(simulator_, point.state);
  }

  bool HasRoom(const Point& point, int event) const {
    return std::ranges::any_of(simulator_.Stimuli(point.state), [&](const Stimulus& stimulus) {
      return stimulus.kind == Stimulus::Kind::kInput && stimulus.index == event;
    });
  }

  void Add(std::vector<TakenStep> steps, int given, std::vector<Point>& points) {
    for (TakenStep& step : steps) {
      is_lost_ |= step.fault.has_value();
      Point& point = points.emplace_back(Point{std::move(step.next), {}, given});
      for (const Occurrence& one : step.occurrences) {
        if (one.kind == Occurrence::Kind::kOutput) point.owed.push_back(one.index);
        if (one.kind == Occurrence::Kind::kTook) taken_.emplace(one.object, one.index);
      }
      for (const ObjectState& object : point.state.objects) {
        is_lost_ |= std::ssize(object.delayed) >= steps::kDelayedCopies;
      }
    }
  }

  bool Close(std::vector<Point> waiting) {
    if (waiting.empty()) return false;
    points_.clear();
    while (!waiting.empty() && !is_lost_) {
      const auto [point, is_new] = points_.insert(std::move(waiting.back()));
      waiting.pop_back();
      is_lost_ = points_.size() > 100;
      if (!is_new || !point->owed.empty()) continue;
      for (const Stimulus& stimulus : simulator_.Stimuli(point->state)) {
        if (stimulus.kind == Stimulus::Kind::kInput) continue;
        Add(StepsFor(simulator_, point->state, stimulus), point->given, waiting);
      }
      if (point->given != kNone &&
          (HasRoom(*point, point->given) || IsIdle(simulator_, point->state))) {
        Add(StepsFor(simulator_, point->state,
                     {.kind = Stimulus::Kind::kInput, .index = point->given}),
            kNone, waiting);
      }
    }
    return true;
  }

  Simulator simulator_;
  std::set<Point> points_;
  std::set<std::pair<int, int>> taken_;
  bool is_lost_ = false;
};

online::Interface InterfaceOf(const Translation& translation) {
  std::vector<online::ActionDeclaration> actions;
  for (const Port& port : translation.ports) {
    actions.push_back({port.is_input ? online::Direction::kInput : online::Direction::kOutput,
                       translation.model.channels[actions.size()].name});
  }
  return online::Interface::Bind(translation.model, actions).value();
}

std::set<std::set<std::pair<int, int>>> ConfigurationsOf(const model::Model& model,
                                                         const online::States& states) {
  std::set<std::set<std::pair<int, int>>> configurations;
  for (const online::State& state : states) {
    if (online::IsCommitted(model, state)) continue;
    std::set<std::pair<int, int>> active;
    model::ForEachShownLocation(model, state.discrete,
                                [&](model::Part one) { active.emplace(one.process, one.number); });
    configurations.insert(std::move(active));
  }
  return configurations;
}

struct Tally {
  int outputs = 0;
  int deadlines = 0;  // Times at which only an output could come next.
  int timeouts = 0;   // Waits after which the states differed.
};

// Follows one trace, and at each point tries every input, every output and a wait.
void Compare(const Design& design, uint64_t seed, Tally& tally) {
  Reference reference(design);
  if (reference.is_lost()) return;
  const absl::StatusOr<Translation> translation =
      Translate(design, {.spares_delayed_sends = false});
  ASSERT_TRUE(translation.ok()) << translation.status();
  const model::Model& model = translation->model;
  const online::Interface interface = InterfaceOf(*translation);
  online::Stepper stepper(interface, {semantics::ProcessSet(model.processes.size())},
                          online::Timing{.unit = {translation->unit.count()}});
  const auto settle = [&](const online::States& from, vclock::Duration time) {
    return stepper.At(stepper.Explore(from, time, online::Rules::kWhole).value_or(online::States()),
                      time);
  };
  vclock::Duration now{};
  online::States states = settle(stepper.Initial(), now);
  ASSERT_TRUE(stepper.status().ok()) << stepper.status();
  vclock::Random random(seed);
  std::string trace;
  const int wait = static_cast<int>(translation->ports.size());
  for (int length = 0; length < 30; ++length) {
    ASSERT_EQ(ConfigurationsOf(model, states), reference.Configurations()) << trace;
    std::vector<int> moves;
    std::vector<Reference> afters(wait + 1, reference);
    std::vector<online::States> reached;
    for (int move = 0; move <= wait; ++move) {
      const bool is_allowed =
          move == wait ? afters[move].Wait() : afters[move].Take(translation->ports[move]);
      if (afters[move].is_lost()) return;
      reached.push_back(
          move == wait ? settle(states, now + kTick)
                       : settle(stepper.After(states, {move}, now, online::Rules::kWhole), now));
      ASSERT_TRUE(stepper.status().ok()) << stepper.status() << trace;
      ASSERT_EQ(!reached.back().empty(), is_allowed) << trace << " and then " << move;
      if (is_allowed) moves.insert(moves.end(), move == wait ? 5 : 1, move);
    }
    if (moves.empty()) break;  // The design is busy for ever.
    const int move = random.Pick(moves);
    absl::StrAppend(&trace, " ", move == wait ? "wait" : model.channels[move].name);
    tally.outputs += move != wait && !translation->ports[move].is_input;
    tally.deadlines += moves.back() != wait;
    tally.timeouts += move == wait && afters[move].Configurations() != reference.Configurations();
    if (move == wait) now += kTick;
    reference = std::move(afters[move]);
    states = std::move(reached[move]);
  }
  const online::Coverage coverage = online::CoverageOf(model, states);
  for (int object = 0; object < std::ssize(coverage.edges); ++object) {
    for (int edge = 0; edge < std::ssize(coverage.edges[object]); ++edge) {
      EXPECT_TRUE(!coverage.edges[object][edge] || reference.taken().contains({object, edge}));
    }
  }
}

void CompareMany(const RandomOptions& options, int count) {
  Tally tally;
  for (int seed = 1; seed <= count && !testing::Test::HasFailure(); ++seed) {
    const Design design = RandomDesign(seed, options);
    Compare(design, seed, tally);
    EXPECT_FALSE(testing::Test::HasFailure()) << "seed " << seed << "\n" << DumpDesign(design);
  }
  EXPECT_GT(tally.outputs, count);
  EXPECT_GT(tally.deadlines, count);
  EXPECT_GT(tally.timeouts, 0);
}

constexpr int kCount = 25;

TEST(TimedOracle, UmlCharts) { CompareMany({}, kCount); }
TEST(TimedOracle, ScxmlCharts) { CompareMany({.semantics = Chart::Semantics::kScxml}, kCount); }
TEST(TimedOracle, Systems) { CompareMany({.charts = 2, .states = 4}, kCount); }

}  // namespace
}  // namespace lockstep::statechart::timed
