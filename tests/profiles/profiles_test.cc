#include <filesystem>
#include <iostream>

#include "nlohmann/json.hpp"
#include "tester/online/zones/space.h"
#include "tester/report/run.h"
#include "tester/run/run.h"
#include "tests/support/manual.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

using Json = nlohmann::json;

TEST(Manual, WorksAsShown) {
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/profiles.md")), Scratch()));
}

// Answers its first input wrongly if the seed is a multiple of its argument.
class Flaky : public testing::Test {
 protected:
  Flaky() {
    folder_.Write("echo.xta", R"(chan ask, yes, no, never;
      process P() { clock x; state S, T { x <= 1 }; init S;
        trans S -> T { sync ask?; assign x = 0; }, T -> S { sync yes!; }, T -> S { sync no!; }; }
      system P;)");
    folder_.Write("echo.sh", "while read a; do [ $(($1 % $2)) = 0 ] && echo never; echo yes; done");
    folder_.Write("echo.toml", R"(model = "echo.xta"
      unit = "1s"
      duration = "25s"
      input = [{ channel = "ask" }]
      output = [{ channel = "yes" }, { channel = "no" }, { channel = "never" }]
      usage = { delay = "10s" }
      implementation = { outputs = { yes = 999, no = 1 } })");
  }

  Completed Run(const Words& words) const { return Lockstep(words, {.directory = folder_.path()}); }

  Completed Test(const Words& flags, const std::string& period) const {
    return Run(Words{"test", "echo.toml", "--json"} + flags +
               Words{"--", "sh", "echo.sh", "{seed}", period});
  }

  static Json Figures(const Completed& outcome) { return Json::parse(outcome.out)["statistics"]; }

  Scratch folder_;
};

// The log has 40 answers, of which 4 are `no`. In the long run one in seven is.
TEST_F(Flaky, ALearnedProfileAllowsForTheSizeOfItsSample) {
  const std::string spec = R"(model = "echo.xta"
      unit = "1s"
      input = [{ channel = "ask" }]
      output = [{ channel = "yes" }, { channel = "no" }, { channel = "never" }]
      )";
  const auto test = [&](const std::string& duration, const std::string& refusals) {
    return Run(
        {"test", "new.toml", "--for", duration, "--log", "log", "--", "bash", "-c",
         "while read a; do [ $((n += 1, " + refusals + ")) = 1 ] && echo no || echo yes; done"});
  };
  const std::string seventh = "n > 7 && n % 7 == 0";
  folder_.Write("new.toml", spec + "usage = { delay = '1s' }");
  ASSERT_TRUE(ExitedWith(test("40500ms", seventh), 0));
  const Completed learned = Run({"learn", "new.toml", "log"});
  ASSERT_TRUE(Contains(learned.out, "outputs = { no = 10, yes = 90 }"));
  folder_.Write("new.toml", spec + learned.out);
  EXPECT_TRUE(ExitedWith(test("1h", seventh), 0));
  EXPECT_TRUE(Contains(test("1h", "n % 4 > 0").out, "FAIL: the output"));
}

// About half of its runs get no input.
class Sparse : public Flaky {
 protected:
  Sparse() {
    folder_.Write("rare.toml", R"T(model = "echo.xta"
      unit = "1s"
      duration = "25s"
      input = [{ channel = "ask" }]
      output = [{ channel = "yes" }, { channel = "no" }, { channel = "never" }]
      usage = { delay = "exponential(36s)" })T");
  }

  Completed Try(const Words& flags, const std::string& script = "sed -u s/ask/yes/") const {
    return Run(Words{"test", "rare.toml", "--json"} + flags + Words{"--", "sh", "-c", script});
  }

  static int RunsWithInput(const Completed& outcome) {
    const Json runs = Json::parse(outcome.out)["runs"];
    return static_cast<int>(
        std::count_if(runs.begin(), runs.end(), [](const Json& run) { return run["inputs"] > 0; }));
  }
};

TEST_F(Sparse, ProvesAClaimFromTheRunsThatHadAnInput) {
  const Completed outcome = Try({"--fails-under", "20%"});
  ASSERT_TRUE(ExitedWith(outcome, 0));
  EXPECT_EQ(Figures(outcome)["claim"]["runs"], RunsWithInput(outcome));
  EXPECT_EQ(RunsWithInput(outcome), 14);
  EXPECT_GT(Figures(outcome)["idle_runs"], 0);
  for (const std::string shard : {"1", "2"}) {
    Try({"--fails-under", "20%", "--runs", "50", "--shard", shard + "/2", "--results", shard});
  }
  EXPECT_EQ(Figures(Run({"merge", "1", "2", "--json"}))["claim"], Figures(outcome)["claim"]);
}

TEST_F(Sparse, PassesACampaignUnlessAllItsRunsAreEmpty) {
  const Completed outcome = Try({"--runs", "10"});
  ASSERT_TRUE(ExitedWith(outcome, 0));
  EXPECT_EQ(Figures(outcome)["reliability"]["runs"], RunsWithInput(outcome));
  EXPECT_TRUE(ExitedWith(Try({"--runs", "10", "--for", "1ms"}), 3));
}

TEST_F(Sparse, ProvesNothingOfAProgramThatTakesNoInput) {
  const Words claim = {"--fails-under", "30%", "--runs", "24"};
  EXPECT_TRUE(ExitedWith(Try(claim + Words{"--for", "1ms"}, "sleep 99"), 3));
  folder_.Write("echo.xta", R"(chan ask, yes, no, never; process P() { state S; init S;
      trans S -> S { sync ask?; }, S -> S { sync yes!; }; } system P;)");
  EXPECT_TRUE(ExitedWith(Try(claim, "echo yes; sleep 99"), 3));
  EXPECT_TRUE(ExitedWith(Try(claim, "echo yes; cat >/dev/null"), 0));
}

TEST_F(Flaky, HasAClaimDecidedAtTheSameRunByAnyJobsOrShards) {
  const Words claim = {"--fails-under", "20%", "--runs", "90"};
  const Completed alone = Test(claim + Words{"--seed", "38", "--jobs", "1"}, "40");
  ASSERT_TRUE(ExitedWith(alone, 0));
  const Json result = Json::parse(alone.out);
  EXPECT_EQ(result["statistics"]["claim"]["outcome"], "holds");
  EXPECT_GE(result["failed"], 1);
  EXPECT_EQ(result["unfinished"], 0);
  EXPECT_EQ(result["runs"].size(), result["statistics"]["claim"]["runs"]);
  EXPECT_EQ(Figures(Test(claim + Words{"--seed", "38", "--jobs", "5"}, "40")), Figures(alone));
  for (const std::string shard : {"1", "2"}) {
    Test(claim + Words{"--seed", "38", "--shard", shard + "/2", "--results", shard}, "40");
  }
  EXPECT_EQ(Figures(Run({"merge", "--json", "1", "2"}))["claim"], Figures(alone)["claim"]);
}

TEST_F(Flaky, HasAClaimRefutedOrLeftOpen) {
  const Completed refuted = Test({"--fails-under", "1%"}, "2");
  EXPECT_TRUE(ExitedWith(refuted, 1));
  EXPECT_EQ(Figures(refuted)["claim"]["outcome"], "refuted");
  EXPECT_TRUE(ExitedWith(Test({"--fails-under", "1%", "--runs", "5"}, "99"), 3));
}

TEST_F(Flaky, HasTheSameFiguresFromShards) {
  const Json whole = Figures(Test({"--runs", "10"}, "5"));
  EXPECT_EQ(whole["reliability"]["passed"], 8);
  EXPECT_NEAR(whole["reliability"]["low"].get<double>(), 0.4439, 1e-4);
  EXPECT_NEAR(whole["reliability"]["high"].get<double>(), 0.9748, 1e-4);
  EXPECT_EQ(whole["frequencies"]["comparisons"][0]["trials"], 16);
  for (const std::string shard : {"1", "2"}) {
    Test({"--runs", "10", "--shard", shard + "/2", "--results", shard}, "5");
  }
  EXPECT_EQ(Figures(Run({"merge", "--json", "2", "1", "--report", "page.html"})), whole);
  EXPECT_TRUE(Contains(ReadFile(folder_.Path("page.html")), R"("statistics":{"reliability":)"));
}

TEST_F(Flaky, HasNoReliabilityWhenGuided) {
  EXPECT_FALSE(Figures(Test({"--runs", "2", "--guide", "edges"}, "5")).contains("reliability"));
  EXPECT_TRUE(SaidOnce(Test({"--fails-under", "1%", "--guide", "P.T"}, "5"), {"guided"}));
  EXPECT_TRUE(SaidOnce(Test({"--guide", "P.U"}, "5"), {"'P.U' is neither"}));
}

TEST(Guide, OpensALockThatChanceDoesNot) {
  const Scratch folder;
  folder.Write("lock.xta", R"(chan key; int[0, 99] digit; int[0, 4] right;
    const int CODE[4] = {17, 4, 92, 55};
    process Lock() { clock x; state Shut, Checking, Open, Broken; commit Checking; init Shut;
      trans Shut -> Checking { sync key?; }, Open -> Open { sync key?; },
        Checking -> Shut { guard right < 3; assign right = digit == CODE[right] ? right + 1 : 0, x = 0; },
        Checking -> Shut { guard right == 3 && (digit != CODE[3]); assign right = 0; },
        Checking -> Shut { guard right == 3 && x < 7; assign right = 0; },
        Checking -> Shut { guard right == 3 && x > 7; assign right = 0; },
        Checking -> Open { guard right == 3 && digit == CODE[3] && x == 7; }; }
    system Lock;)");
  const std::string spec = folder.Write("lock.toml", R"(model = "lock.xta"
    unit = "1s"
    duration = "1m"
    sut.command = ["sh", "-c", "cat >/dev/null"]
    input = [{ channel = "key", values = ["digit"] }])");
  EXPECT_TRUE(Contains(Lockstep({"test", spec}).out, "2 of 4 locations"));
  EXPECT_TRUE(Contains(Lockstep({"test", spec, "--guide", "Lock.Open"}).out, "3 of 4 locations"));
  EXPECT_TRUE(
      Contains(Lockstep({"test", spec, "--guide", "Lock.Broken"}).out,
               "PASS: the program kept to the model for 1m, but never reached Lock.Broken"));
}

// Over all seeds. A run that never covers everything counts with the inputs that it gave.
int InputsToFullCoverage(const run::Setup& setup, const std::string& guide, int& incomplete) {
  int inputs = 0;
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    bool covered = false;
    run::Options options = {.seed = seed, .duration = std::chrono::minutes(10), .guide = guide};
    options.world.library_folder =
        std::filesystem::canonical(LockstepPath()).parent_path() / "../../interpose";
    run::Observers observers;
    observers.on_event = [&](const online::Event& event) {
      inputs += !covered && setup.interface.IsInput(event.action) ? 1 : 0;
    };
    observers.watch = [&](vclock::Duration now, online::ZoneTracker& tracker) {
      const online::Coverage coverage = CoverageOf(*setup.model, tracker.StatesAt(now));
      covered = covered || std::ranges::all_of(coverage.edges, [](const auto& edges) {
                  return std::ranges::count(edges, false) == 0;
                });
    };
    const run::Report report = run::RunOnce(setup, options, observers).value();
    EXPECT_EQ(report.result.verdict, Verdict::kPass) << report::AsText(report);
    incomplete += covered ? 0 : 1;
  }
  return inputs;
}

TEST(Guide, CoversTheLampInHalfTheInputs) {
  const run::Setup setup =
      run::Prepare(spec::ReadSpec(DataPath("demos/lamp/lamp.toml")).value()).value();
  int incomplete = 0;
  const int guided = InputsToFullCoverage(setup, "edges", incomplete);
  EXPECT_EQ(incomplete, 0);
  const int uniform = InputsToFullCoverage(setup, "", incomplete);
  std::cout << "guided " << guided << ", uniform " << uniform << " (" << incomplete
            << " incomplete)\n";
  EXPECT_LE(2 * guided, uniform);
}

}  // namespace
}  // namespace lockstep::tests
