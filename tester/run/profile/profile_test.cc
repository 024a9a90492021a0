#include "tester/run/profile/profile.h"

#include <cmath>
#include <fstream>
#include <iterator>

#include "gtest/gtest.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/online/inputs/planners.h"
#include "tester/online/tester.h"
#include "tester/online/testing/scripted.h"
#include "tester/run/profile/draws.h"
#include "tester/run/profile/learner.h"
#include "tester/run/profile/planner.h"
#include "tester/run/statistics/assessment.h"
#include "tester/spec/spec.h"

namespace lockstep::profile {
namespace {

using namespace std::chrono_literals;
using online::Action;
using online::Event;
using online::Scripted;

// A spec and its model, tested against programs of a few lines.
class Bench {
 public:
  Bench(const std::string& xta, const std::string& toml) { status = Load(xta, toml); }

  void Reply(Scripted& program, Duration delay, const std::string& label) const {
    program.After(delay, online::ParseLabel(spec_.actions, label).value());
  }
  std::string Label(const Action& action) const { return interface_->Label(action); }

  std::vector<Event> Run(Duration length, Scripted program = {}, uint64_t seed = 1) {
    const online::Settings settings = {.timing = {spec_.unit}, .duration = length, .seed = seed};
    learner->StartRun();
    std::vector<Event> events;
    const auto record = [&](const Event& event) { learner->Record(events.emplace_back(event)); };
    online::ZoneTracker tracker(*interface_, partition_, settings.timing);
    auto usual = online::MakeStrategy(tracker, settings);
    if (!profile_.usage.empty()) usual.reset();
    const auto planner = MakePlanner(profile_, tracker, settings, std::move(usual), counts);
    const auto result = online::Test(tracker, *planner, program, settings, record,
                                     [&](Duration now) { learner->Watch(now, tracker); });
    status.Update(result.status());
    EXPECT_TRUE(!result.ok() || result->verdict == Verdict::kPass ||
                result->cause == online::Cause::kEmpty)
        << result->reason;
    return events;
  }

  absl::Status status;
  statistics::OutputCounts counts;
  std::optional<Learner> learner;

 private:
  absl::Status Load(const std::string& xta, const std::string& toml) {
    auto spec = spec::ParseSpec(toml, "spec");
    if (!spec.ok()) return spec.status();
    spec_ = *spec;
    model_ = uppaal::ReadModel(xta, "model", {.queries = Profile::Queries(*spec_.profile)}).value();
    interface_ = online::Interface::Bind(model_, spec_.actions).value();
    partition_ = online::InferPartition(*interface_).value();
    auto profile = Profile::Bind(*spec_.profile, *interface_, spec_.duration);
    if (profile.ok()) profile_ = *profile;
    learner.emplace(profile_, *interface_);
    return profile.status();
  }

  spec::Spec spec_;
  model::Model model_;
  std::optional<online::Interface> interface_;
  online::Partition partition_;
  Profile profile_;
};

// Within four standard deviations.
testing::AssertionResult IsShare(size_t part, size_t whole, double chance) {
  const double trials = static_cast<double>(whole);
  const double off = std::abs(static_cast<double>(part) - (trials * chance));
  if (whole >= 100 && off <= 4 * std::sqrt(trials * chance * (1 - chance))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << part << " of " << whole << " is not " << chance;
}

size_t CountOf(const Bench& bench, const std::vector<Event>& events, const std::string& key) {
  return std::ranges::count_if(
      events, [&](const Event& event) { return Covers(key, bench.Label(event.action)); });
}

std::string FromManual(const std::string& file) {
  std::ifstream stream("docs/profiles.md");
  const std::string page(std::istreambuf_iterator<char>(stream), {});
  const size_t start = page.find('\n', page.find("title=\"" + file));
  return page.substr(start, page.find("```", start) - start);
}

TEST(TheKiosk, BehavesAsTheManualWorksOut) {
  Bench bench(FromManual("kiosk.xta"), FromManual("kiosk.toml"));
  ASSERT_TRUE(bench.status.ok()) << bench.status;
  Scripted refuses;
  refuses.on_input = [&](Scripted& self, const Action& input) {
    if (bench.Label(input) == "buy") bench.Reply(self, 0s, "refused");
  };
  std::map<std::string, size_t> seen;
  constexpr size_t kRuns = 3000;
  for (uint64_t seed = 1; seed <= kRuns; ++seed) {
    bench.counts = {};
    std::string trace;
    for (const Event& event : bench.Run(25s, refuses, seed)) {
      ++seen[trace += (trace.empty() ? "" : " ") + bench.Label(event.action)];
    }
    if (!trace.starts_with("buy")) continue;
    const statistics::Frequency frequency =
        bench.counts.frequencies[{"otherwise / when low", "refused"}];
    ASSERT_NEAR(frequency.mean_chance(), frequency.trials == 1 ? 0.2 : (0.2 + 0.35) / 2, 1e-8)
        << trace;
  }
  EXPECT_TRUE(IsShare(seen["buy"], kRuns, 11.0 / 16));
  EXPECT_TRUE(IsShare(seen["look"], kRuns, 5.0 / 16));
  EXPECT_TRUE(IsShare(seen["buy refused buy"], seen["buy"], 61.0 / 160));
  EXPECT_TRUE(IsShare(seen["buy refused look"], seen["buy"], 37.0 / 160));
  EXPECT_TRUE(IsShare(seen["buy refused complain"], seen["buy"], 62.0 / 160));
}

constexpr char kHeader[] = R"(model = "m"
unit = "1s"
input = [{ channel = "a" }, { channel = "b", values = ["v"] }]
output = [{ channel = "o" }, { channel = "p" }]
)";

std::string Model(const std::string& states, const std::string& edges,
                  const std::string& user = "") {
  return "chan a, b, o, p; int[0,9] v; process P() { clock x; " + states + "; init S; trans " +
         edges + "; }" + user + (user.empty() ? "system P;" : "system P, U;");
}

std::string Open() { return Model("state S", "S -> S { sync a?; }, S -> S { sync b?; }"); }

TEST(Draws, DecayAsTheLibraryDoes) {
  for (const double x : {0.0, 1e-9, 0.69, 0.7, 5.0, 600.0}) {
    EXPECT_NEAR(Decay(x) / std::exp(-x), 1, 1e-12);
  }
}

TEST(Delays, AreNotBiasedByHeartbeats) {
  Bench bench(Model("state S { x <= 1 }, T; urgent T",
                    "S -> S { sync a?; }, S -> S { sync b?; }, T -> S { sync p!; },"
                    "S -> T { guard x == 1; sync o!; assign x = 0; }"),
              std::string(kHeader) +
                  "[[usage]]\ndelays = { a = 'uniform(2s, 6s)', b = "
                  "'exponential(1s)' }");
  Scripted beats;
  for (Duration time = 1s; time <= 2500s; time += 1s) {
    bench.Reply(beats, time, "o");
    bench.Reply(beats, time, "p");
  }
  std::map<std::pair<int, bool>, size_t> seen;  // By input, and whether it was slow.
  Duration last{};
  for (const auto& [time, action, order, envelopes] : bench.Run(2500s, beats)) {
    if (action.declaration > 1) continue;
    ++seen[{action.declaration, time - std::exchange(last, time) > (action.declaration ? 1s : 5s)}];
  }
  const size_t a = seen[{0, false}] + seen[{0, true}];
  const size_t b = seen[{1, false}] + seen[{1, true}];
  EXPECT_TRUE(IsShare(a, a + b, 0.5));
  EXPECT_TRUE(IsShare(seen[{0, true}], a, 0.25));
  EXPECT_TRUE(IsShare(seen[{1, true}], b, std::exp(-1)));
}

TEST(Delays, AreCutToTheirWindowsAndKeepTheWeights) {
  Bench bench(Model("state S",
                    "S -> S { guard x >= 2 && x <= 4; sync a?; assign x = 0; },"
                    "S -> S { guard x >= 20; sync b?; assign x = 0; }"),
              std::string(kHeader) + "[usage]\ndelay = 'quantiles(0s, 3s, 12s)'");
  const std::vector<Event> events = bench.Run(4h);
  size_t quick = 0;
  Duration last{};
  for (const Event& event : events) {
    const Duration delay = event.time - std::exchange(last, event.time);
    quick += delay < 3s ? 1 : 0;
    EXPECT_TRUE(event.action.declaration == 0 || delay == 20s);
  }
  EXPECT_TRUE(IsShare(CountOf(bench, events, "a"), events.size(), 0.5));
  EXPECT_TRUE(IsShare(quick, CountOf(bench, events, "a"), 0.75));
}

TEST(Delays, MayOutlastTheRun) {
  Bench bench(Open(), std::string(kHeader) + "[[usage]]\ndelay = '1h'");
  EXPECT_TRUE(bench.Run(1min).empty());
}

TEST(Weights, AreSharedAmongValues) {
  Bench bench(Open(), std::string(kHeader) + R"T([[usage]]
    inputs = { a = 1, b = 2, "b(9)" = 1 }
    values.v = { 0 = 3, "1..2" = 1 })T");
  const std::vector<Event> events = bench.Run(15h);
  for (const auto& [key, chance] : std::map<std::string, double>{
           {"a", 0.25}, {"b(9)", 0.25}, {"b(0)", 0.375}, {"b(2)", 0.0625}, {"b(3)", 0}}) {
    EXPECT_TRUE(IsShare(CountOf(bench, events, key), events.size(), chance)) << key;
  }
}

TEST(Weights, OfZeroGiveWayToTheEnvironmentsDeadline) {
  Bench bench(Model("state S", "S -> S { sync a?; }, S -> S { sync b?; }",
                    "process U() { clock y; state S { y <= 5 }; init S;"
                    "trans S -> S { sync a!; assign y = 0; }; }"),
              std::string(kHeader) + "[[usage]]\ninputs = { b = 1 }");
  EXPECT_GE(bench.Run(1min).size(), 11U);
}

TEST(Branchpoints, OfTheEnvironmentAreDrawnOnceAndKept) {
  Bench bench(Model("state S", "S -> S { sync a?; }, S -> S { sync b?; }", R"(process U() {
      state S, Calm, Wild; branchpoint mood, size; commit S; init S;
      trans S -> mood { }, mood -> Calm { probability 0.75; }, mood -> Wild { probability 0.25; },
            Calm -> Calm { sync a!; }, Wild -> Wild { sync a!; }, Wild -> size { sync b!; },
            size -> Wild { assign v = 1; }, size -> Wild { assign v = 2; probability 4; }; })"),
              std::string(kHeader) + "[[usage]]\ndelay = '1s'");
  size_t wild = 0;
  size_t small = 0;
  size_t all = 0;
  for (uint64_t seed = 1; seed <= 400; ++seed) {
    const std::vector<Event> events = bench.Run(12500ms, {}, seed);
    wild += CountOf(bench, events, "b") > 0 ? 1 : 0;
    small += CountOf(bench, events, "b(1)");
    all += CountOf(bench, events, "b");
  }
  EXPECT_TRUE(IsShare(wild, 400, 0.25));
  EXPECT_TRUE(IsShare(all, wild * 12, 0.5));
  EXPECT_TRUE(IsShare(small, all, 0.2));
}

// One answer in ten is `p`, which is quick.
Scripted Server(const Bench& bench) {
  Scripted server;
  server.on_input = [&bench, random = vclock::Random(7)](Scripted& self, const Action& in) mutable {
    if (in.declaration != 0 || !self.timers.empty()) return;
    const bool quick = random.OneIn(10);
    bench.Reply(self, quick ? 1s : 4s, quick ? "p" : "o");
  };
  return server;
}

TEST(Outputs, AreComparedOnlyWhereNoInputCouldFavourTheQuickOne) {
  Bench bench(Model("state S, T { x <= 5 }",
                    "S -> T { sync a?; assign x = 0; }, T -> T { sync a?; }, S -> S { sync b?; },"
                    "T -> S { sync o!; }, T -> S { sync p!; }"),
              std::string(kHeader) +
                  "[[usage]]\ndelay = 'exponential(4s)'\ninputs = { a = 1 }\n"
                  "[[implementation]]\noutputs = { o = 9, p = 1 }");
  bench.Run(3h, Server(bench));
  const statistics::Frequency frequency = bench.counts.frequencies[{"", "p"}];
  EXPECT_GT(bench.counts.skipped, 100U);
  EXPECT_NEAR(frequency.mean_chance(), 0.1, 1e-8);
  EXPECT_TRUE(IsShare(frequency.observed, frequency.trials, 0.1));
}

std::string Branching(const std::string& weight) {
  return Model(
      "state S, O { x <= 5 }, Q { x <= 2 }; branchpoint B",
      "S -> B { sync a?; assign x = 0; }, B -> O { probability " + weight +
          "; }, B -> Q { }, S -> S { sync b?; }, O -> S { sync o!; }, Q -> S { sync p!; }");
}

TEST(Outputs, FollowTheModelsWeightsWhateverTheirTimes) {
  Bench bench(Branching("9"), std::string(kHeader) + "[[implementation]]");
  const std::vector<Event> events = bench.Run(1h, Server(bench));
  const statistics::Frequency frequency = bench.counts.frequencies[{"", "p"}];
  EXPECT_NEAR(frequency.mean_chance(), 0.1, 1e-8);
  EXPECT_NEAR(frequency.trials, CountOf(bench, events, "a"), 5);  // The last may not fit in.
}

TEST(Outputs, FollowATableRatherThanTheModelsWeights) {
  Bench bench(Branching("1"),
              std::string(kHeader) + "[[implementation]]\noutputs = { o = 98, p = 2 }");
  bench.Run(10min, Server(bench));
  const statistics::Frequency frequency = bench.counts.frequencies[{"", "p"}];
  EXPECT_NEAR(frequency.mean_chance(), 0.02, 1e-8);
}

bool IsRejected(Bench& bench, uint64_t one_in) {
  Scripted program;
  program.on_input = [&, random = vclock::Random(3)](Scripted& self, const Action& in) mutable {
    if (in.declaration == 0) bench.Reply(self, 0s, random.OneIn(one_in) ? "p" : "o");
  };
  bench.counts = {};
  bench.Run(10min, program);
  EXPECT_GT((bench.counts.frequencies.begin()->second.trials), 500U);
  return statistics::Assess({.frequencies = true}, {}, 0, bench.counts).Rejection().has_value();
}

constexpr char kSteadyUser[] = "[[usage]]\ninputs = { a = 1 }\ndelay = '1s'\n";

TEST(AHiddenChoice, WithNoWeightsMayAlwaysGoOneWay) {
  const std::string rest = "T -> I { sync o!; }, T -> I { sync p!; }, I -> I { sync b?; }";
  const std::string states = "state S, I, T; commit S; urgent T";
  const std::string tables = std::string(kHeader) + kSteadyUser +
                             "[[implementation]]\nwhen = 'v == 1'\noutputs = { o = 3, p = 1 }\n"
                             "[[implementation]]\noutputs = { o = 19, p = 1 }";
  for (const std::string choice :
       {"S -> I { select n : int[0,1]; assign v = n; }, I -> T { sync a?; },",
        "S -> I { }, I -> T { select n : int[0,1]; sync a?; assign v = n; },"}) {
    Bench bench(Model(states, choice + rest), tables);
    EXPECT_FALSE(IsRejected(bench, 4)) << choice;
    EXPECT_FALSE(IsRejected(bench, 20)) << choice;
    EXPECT_TRUE(IsRejected(bench, 2)) << choice;
    EXPECT_TRUE(IsRejected(bench, 1'000'000)) << choice;
  }
}

TEST(AHiddenChoice, BesideABranchpointMayAlwaysGoOneWay) {
  const std::string states = "state S, T, O, Q; branchpoint B; urgent T, O, Q";
  const std::string rest = R"(B -> O { probability 3; }, B -> Q { probability 1; },
      O -> S { sync o!; }, Q -> S { sync p!; }, S -> S { sync b?; })";
  for (const std::string choice : {"S -> T { sync a?; }, T -> B { }, T -> O { },",
                                   "S -> O { sync a?; }, S -> B { sync a?; },"}) {
    Bench bench(Model(states, choice + rest),
                std::string(kHeader) + kSteadyUser + "[[implementation]]");
    EXPECT_FALSE(IsRejected(bench, 4)) << choice;
    EXPECT_FALSE(IsRejected(bench, 1'000'000)) << choice;
  }
}

TEST(Learning, NeverHoldsARunAtOneInstant) {
  Bench teacher(Open(), std::string(kHeader) + R"(history = [{ on = "a", to = "done" }]
      [[usage]]
      history = "start"
      inputs = { a = 1 }
      delay = "0s"
      [[usage]]
      inputs = { a = 0 })");
  ASSERT_EQ(teacher.Run(1min).size(), 1U);
  Bench pupil(Open(), kHeader + teacher.learner->AsToml());
  EXPECT_GT(pupil.Run(1h).back().time, 30min) << teacher.learner->AsToml();
}

TEST(Learning, GivesBackTheProfile) {
  const std::string xta = Branching("1");
  const std::string start = std::string(kHeader) + R"(
    history = [{ on = "p", to = "cross" }, { from = "cross", on = ["a", "b"], to = "start" }]
  )";
  Bench teacher(xta, start + R"T([[usage]]
    history = "cross"
    inputs = { b = 1 }
    delay = "7s"
    [[usage]]
    inputs = { a = 3, b = 1 }
    values.v = { 1 = 1, 5 = 3 }
    delays = { a = "uniform(10s, 20s)", b = "exponential(5s)" })T");
  teacher.Run(30h, Server(teacher));
  Bench pupil(xta, start + teacher.learner->AsToml());
  ASSERT_TRUE(pupil.status.ok()) << pupil.status << teacher.learner->AsToml();
  const std::vector<Event> events = pupil.Run(4h, Server(pupil), 2);
  std::map<std::string, size_t> seen;
  for (size_t i = 1; i < events.size(); ++i) {
    const Duration delay = events[i].time - events[i - 1].time;
    const std::string name = NameIn(pupil.Label(events[i].action));
    if (pupil.Label(events[i - 1].action) == "p") {
      EXPECT_TRUE(name == "b" && delay == 7s);
    } else {
      ++seen[name];
      seen["quick " + name] += delay < (name == "a" ? 12s : 5s) ? 1 : 0;
    }
  }
  EXPECT_TRUE(IsShare(seen["a"], seen["a"] + seen["b"], 0.75));
  EXPECT_TRUE(IsShare(seen["quick a"], seen["a"], 0.2));
  EXPECT_TRUE(IsShare(seen["quick b"], seen["b"], 1 - std::exp(-1)));
  EXPECT_TRUE(IsShare(CountOf(pupil, events, "b(5)"), CountOf(pupil, events, "b"), 0.75));
}

TEST(Learning, AllowsForWhatWasEnabled) {
  Choices choices;
  for (int i = 0; i < 1000; ++i) choices.Note({"a", "b"}, i % 4 == 0 ? "b" : "a");
  for (int i = 0; i < 10; ++i) choices.Note({"a", "c"}, i % 5 == 0 ? "a" : "c");
  std::map<std::string, double> weights = choices.Weights(0);
  EXPECT_NEAR(weights["a"] / weights["b"], 3, 0.01);
  EXPECT_NEAR(weights["c"] / weights["a"], 4, 0.05);
}

TEST(Mistakes, AreNamedWithTheirLine) {
  for (const auto& [text, complaint] : std::map<std::string, std::string>{
           {"[[usage]]\ninputs = { a = -1 }", "the weight of 'a' is negative"},
           {"[[usage]]\ninputs = { a = nan }", "must be a number"},
           {"[[usage]]\ninputs = { o = 1 }", "'o' is no input"},
           {"[[usage]]\ninputs = { 'b(10)' = 1 }", "outside the range"},
           {"[[usage]]\nvalues.w = { 1 = 1 }", "named 'w'"},
           {"[[usage]]\nvalues.v = { '1..3' = 1, 3 = 1 }", "two weights for 3"},
           {"[[usage]]\ndelay = 'normal(1s)'", "is not a delay"},
           {"[[usage]]\ndelay = 'uniform(2s, 1s)'", "must ascend"},
           {"[[usage]]\ndelays.c = '1s'", "'c' is no input"},
           {"[[usage]]\nhistory = 'late'", "leads to 'late'"},
           {"[[usage]]\nwhen = 'P.Nowhere'", "Nowhere"},
           {"[[usage]]\nwhen = 'P.x > 1'", "not clocks"},
           {"[[history]]\non = 'q'\nto = 'x'", "'q' is no input or output"},
           {"[[implementation]]\noutputs = { o = 0 }", "no output has a weight"},
           {"[[implementation]]\noutputs = { o = 0.02 }", "name the alternatives too"},
           {"[[implementation]]\nmargins.o = [1, 2]", "no weight above 0"},
           {"implementation = [\n{ outputs.o = 3, margins.o = [1, 2] }]", "around its weight"},
           {"[[implementation]]\ndelay = '1s'", "unknown key"}}) {
    const std::string message(Bench(Open(), kHeader + text).status.message());
    EXPECT_TRUE(message.starts_with("spec:6: ") && message.find(complaint) != std::string::npos)
        << text << "\n"
        << message;
  }
  Bench bench(Branching("v - 10"), std::string(kHeader) + "[[usage]]");
  bench.Run(1h, Server(bench));
  EXPECT_EQ(bench.status.message(), "model:1: the weight 'v - 10' is negative");
}

}  // namespace
}  // namespace lockstep::profile
