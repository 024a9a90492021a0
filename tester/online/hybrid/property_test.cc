// Random automata, against a simulator and against interval arithmetic. LOCKSTEP_LONG tries more.
#include <cstdlib>

#include "gtest/gtest.h"
#include "tester/online/hybrid/testing/random_automaton.h"
#include "tester/online/testing/scripted.h"

namespace lockstep::hybrid::oracle {
namespace {

using online::Cause;
using online::Event;
using online::Result;

constexpr Duration kLength(48);

uint64_t Seeds(uint64_t usual) { return std::getenv("LOCKSTEP_LONG") ? 50 * usual : usual; }

// A random automaton, tested against a run of itself.
struct Trial {
  Trial(Family family, uint64_t seed)
      : random(seed),
        automaton(RandomAutomaton(family, random)),
        subject(SubjectOf(automaton)),
        simulator(automaton, seed, 2 * kLength),
        settings{.timing = {.unit = {kUnit}, .ties_may_cross = false},
                 .duration = kLength,
                 .seed = seed,
                 .pace = {.kind = online::Pace::Kind::kRandom}},
        result(subject->Test(settings, simulator, &events)) {}

  // With one event moved, or one of its values.
  std::vector<Event> Perturbed() {
    std::vector<Event> changed = events;
    const size_t at = random.Below(changed.size());
    if (changed[at].action.signals.empty() || random.OneIn(3)) {
      const Duration delay(random.Between(1, 6));
      for (size_t later = at; later < changed.size(); ++later) changed[later].time += delay;
      return changed;
    }
    Interval& signal = changed[at].action.signals[random.Below(kVariables)];
    const double shift = static_cast<double>(random.Between(-24, 24)) / 8;
    signal = {signal.low + shift, signal.high + shift};
    return changed;
  }

  Random random;
  Automaton automaton;
  std::unique_ptr<Subject> subject;
  Simulator simulator;
  online::Settings settings;
  std::vector<Event> events;
  Result result;
};

struct Following {
  size_t events = 0;
  std::vector<std::optional<Duration>> deadlines;  // After each event, if they are near.
  Result result;
};

Following Follow(const Subject& subject, const online::Settings& settings,
                 const std::vector<Event>& events) {
  const auto tracker = subject.Tracker(settings);
  Following following;
  for (const Event& event : events) {
    if (!tracker->Take(event.action, event.time) || tracker->Forbidden(std::nullopt)) break;
    ++following.events;
    const std::optional<Duration> deadline = tracker->deadline();
    following.deadlines.push_back(deadline && *deadline < tracker->horizon() ? deadline
                                                                             : std::nullopt);
  }
  tracker->Complete(following.result);
  return following;
}

TEST(HybridProperty, ARunOfTheModelNeverFailsUnlessItIsForbidden) {
  size_t events = 0;
  size_t breaches = 0;
  for (uint64_t seed = 1; seed <= Seeds(90); ++seed) {
    const Trial trial(static_cast<Family>(seed % 3), seed);
    const Result& result = trial.result;
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << result.reason);
    EXPECT_FALSE(trial.simulator.surprised());
    EXPECT_NE(result.cause, Cause::kInputRefused);
    EXPECT_NE(result.cause, Cause::kTimeLock);
    events += trial.events.size();
    if (result.verdict != Verdict::kFail && result.cause != Cause::kDoubt) continue;
    ++breaches;
    EXPECT_EQ(result.cause, Cause::kForbidden);
    EXPECT_LE(trial.simulator.breach().value_or(Duration::max()), result.time);
  }
  EXPECT_GT(events, Seeds(90) * 8);
  EXPECT_GT(breaches, Seeds(90) / 30);
}

TEST(HybridProperty, ATolerancePardonsStampsThatAreOffByAsMuch) {
  for (uint64_t seed = 1; seed <= Seeds(20); ++seed) {
    Trial trial(Family::kGeneral, seed);
    if (trial.simulator.breach()) continue;
    Duration last{};
    for (Event& event : trial.events) {
      last = event.time = std::max(last, event.time + Duration(trial.random.Between(-1, 1)));
    }
    trial.settings.timing.tolerance = Duration(1);
    EXPECT_EQ(Follow(*trial.subject, trial.settings, trial.events).events, trial.events.size())
        << "seed " << seed;
  }
}

// A random plant whose level the tester picks, and a pump that switches at random and meters its
// work exactly. The stamps of its outputs are off by up to `jitter`.
Result PumpTest(uint64_t seed, Duration tolerance, Duration jitter) {
  using std::chrono::milliseconds;
  Random random(seed);
  const auto rate = [&] {
    const int64_t least = random.Between(-3, 3);
    return absl::StrCat(least, " <= x' <= ", least + (random.OneIn(3) ? 1 : 0));
  };
  const int64_t period = random.Between(1, 3);
  const Subject subject({{"tank",
                          "x !flip",
                          {{"a", "", rate()}, {"b", "", rate()}},
                          {{"a", "b", "flip"}, {"b", "a", "flip"}}},
                         {"sensor",
                          "c !level",
                          {{"a", absl::StrCat("c <= ", period + random.Between(0, 1)), "c' == 1"}},
                          {{"a", "a", "level", absl::StrCat("c >= ", period), "c := 0"}}},
                         {"pump",
                          "y !flip",
                          {{"a", "", "y' == 0"}, {"b", "", "y' == 1"}},
                          {{"a", "b", "flip"}, {"b", "a", "flip"}}}},
                        ConfigOf("x == 0 & y == 0 & c == 0 & loc(tank) == a & loc(pump) == a"),
                        {"<level x", ">flip", ">meter y"}, {"tank", "sensor"});
  online::Scripted program;
  milliseconds now{};
  milliseconds worked{};
  bool running = false;
  for (int step = 0; step < 10; ++step) {
    // None comes so near to an input that their order is in doubt.
    const milliseconds next =
        std::chrono::ceil<std::chrono::seconds>(now) + milliseconds(random.Between(300, 700));
    if (running) worked += next - now;
    now = next;
    const bool flips = !random.OneIn(3);
    running = running != flips;
    program.After(now + (jitter * random.Between(-1, 1)),
                  subject.Parsed(flips ? "flip" : absl::StrCat("meter(", worked.count(), "e-3)")));
  }
  return subject.Test({.timing = {.unit = {1'000'000'000}, .tolerance = tolerance},
                       .duration = now + milliseconds(200),
                       .seed = seed},
                      program);
}

TEST(HybridProperty, PickedInputsNeverSpendTheTolerance) {
  constexpr std::chrono::milliseconds kTolerance(50);
  for (uint64_t seed = 1; seed <= Seeds(12); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    for (const Duration tolerance : {Duration(), Duration(kTolerance)}) {
      const Result exact = PumpTest(seed, tolerance, {});
      EXPECT_EQ(exact.verdict, Verdict::kPass) << exact.reason;
    }
    const Result jittery = PumpTest(seed, kTolerance, kTolerance);
    EXPECT_NE(jittery.verdict, Verdict::kFail) << jittery.reason;
  }
}

// A limit between two nanoseconds is rounded outward, so here a unit is long.
TEST(HybridProperty, PerturbedTracesAreRejectedJustWhereIntervalsRejectThem) {
  constexpr int kSlowdown = 1'000'000;
  size_t rejected = 0;
  for (uint64_t seed = 1; seed <= Seeds(40); ++seed) {
    Trial trial(Family::kRectangular, seed);
    trial.settings.timing.unit = {int64_t{kUnit} * kSlowdown};
    for (int round = 0; round < 3 && !trial.events.empty(); ++round) {
      std::vector<Event> events = trial.Perturbed();
      const size_t allowed = EventsAllowed(trial.automaton, events);
      for (Event& event : events) event.time *= kSlowdown;
      const Following following = Follow(*trial.subject, trial.settings, events);
      if (following.result.approximate) {
        EXPECT_GE(following.events, allowed) << "seed " << seed;
      } else {
        EXPECT_EQ(following.events, allowed) << "seed " << seed;
      }
      rejected += following.events < events.size() ? 1 : 0;
    }
  }
  EXPECT_GT(rejected, Seeds(40));
}

TEST(HybridProperty, StopwatchesAndPolyhedraAgree) {
  size_t in_zones = 0;
  for (uint64_t seed = 1; seed <= Seeds(30); ++seed) {
    Trial trial(Family::kStopwatches, seed);
    if (trial.events.empty()) continue;
    const std::vector<Event> events = trial.Perturbed();
    const Following encoded = Follow(*trial.subject, trial.settings, events);
    const Following plain = Follow(*SubjectOf(trial.automaton, true), trial.settings, events);
    ASSERT_EQ(plain.result.method, "polyhedra");
    if (encoded.result.approximate || plain.result.approximate) continue;
    ASSERT_EQ(encoded.events, plain.events) << "seed " << seed;
    for (size_t at = 0; at < plain.events; ++at) {
      if (!encoded.deadlines[at] || !plain.deadlines[at]) continue;
      EXPECT_EQ(encoded.deadlines[at], plain.deadlines[at]) << "seed " << seed;
    }
    in_zones += encoded.result.method == "stopwatches" ? 1 : 0;
  }
  EXPECT_GT(in_zones, Seeds(30) / 3);
}

}  // namespace
}  // namespace lockstep::hybrid::oracle
