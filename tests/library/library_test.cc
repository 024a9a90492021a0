// The C++ library: as a Bazel target here, and from an install in the manual's example.
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <future>
#include <stdexcept>

#include "lockstep/tester.h"
#include "tests/support/manual.h"

namespace lockstep::tests {
namespace {

using std::chrono::seconds;
using Verdict = TestResult::Verdict;

const char* const kLight = "tester/library/example/light.toml";

TEST(Install, BuildsAndRunsTheExampleAsTheManualShows) {
  const Installed prefix;
  const std::string page = ReadFile(DataPath("docs/library.md"));
  EXPECT_TRUE(WorksAsShown(page, Scratch(), {"PREFIX=" + prefix.path()}));
}

TEST(Program, ThatFailsIsReportedAndShrunk) {
  const TestResult result = TestProgram(
      kLight, {.command = {"sh", "-c", "read a; echo on; read a; echo \"it's \\\"off\\\"\""}});
  EXPECT_EQ(result.verdict, Verdict::kFail);
  EXPECT_TRUE(Contains(result.report, "FAIL: " + result.reason + ".\n"));
  EXPECT_TRUE(Contains(result.report, "To repeat the shrunk run: lockstep test "));
  EXPECT_TRUE(Contains(result.json, R"({"verdict":"fail",)"));
  EXPECT_GE(result.inputs, 1U);
  EXPECT_FALSE(result.shrunk_inputs.empty());
  EXPECT_TRUE(Contains(result.unrepeatable, "process ids differ"));
  EXPECT_TRUE(Contains(result.report, "This run may not repeat: " + result.unrepeatable + ".\n"));
}

TEST(Program, ThatCannotBeTestedIsAnError) {
  for (const auto& [result, part] : std::vector<std::pair<TestResult, std::string>>{
           {TestProgram("none.toml"), "none.toml: cannot read"},
           {TestProgram(kLight, {.command = {"./absent"}}), "./absent"},
           {TestProgram(kLight, {.duration = seconds(0)}), "duration"},
           {TestProgram(kLight, {.input_timing = "soon"}), "input_timing"},
           {TestProgram(kLight, {.inputs = "1s off"}), "an output"}}) {
    EXPECT_EQ(result.verdict, Verdict::kError);
    EXPECT_TRUE(Contains(result.reason, part));
  }
}

TEST(Program, LeavesTheCallerAsItWas) {
  const auto state = [] {
    std::string text;
    for (const std::string& line : Lines(ReadFile("/proc/self/status"))) {
      for (const char* key : {"SigBlk", "SigIgn", "SigCgt", "Cpus_allowed"}) {
        if (line.starts_with(key)) text += line;
      }
    }
    int reaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &reaper);
    const auto open = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    return text + std::to_string(reaper) + " " + std::to_string(open);
  };
  Process ours({"sh", "-c", "exit 7"});
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::string before = state();
  EXPECT_TRUE(TestProgram(kLight, {.duration = seconds(99)}).passed());
  EXPECT_EQ(state(), before);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  EXPECT_TRUE(ExitedWith(ours.Wait(), 7));
}

TEST(Program, RunsFromSeveralThreadsAndWhenChildrenAreIgnored) {
  std::signal(SIGCHLD, SIG_IGN);
  const auto test = [] { return TestProgram(kLight, {.duration = seconds(600)}); };
  std::future<TestResult> other = std::async(std::launch::async, test);
  const TestResult mine = test();
  const TestResult theirs = other.get();
  std::signal(SIGCHLD, SIG_DFL);
  EXPECT_TRUE(mine.passed() && theirs.passed()) << mine << theirs;
  EXPECT_EQ(mine.inputs, theirs.inputs);
}

TEST(Object, ThatFailsIsShrunkAndRepeated) {
  const auto never_restarts = [](Simulation& world) {
    return [&world, lit = false](const Action&) mutable {
      if (std::exchange(lit, true)) return;
      world.Output({"on"});
      world.After(seconds(30), [&] {
        lit = false;
        world.Output({"off"});
      });
    };
  };
  const TestResult result = TestObject(kLight, never_restarts);
  EXPECT_EQ(result.shrunk_inputs, "0s press; +1s press") << result;
  EXPECT_EQ(TestObject(kLight, never_restarts, {.inputs = result.shrunk_inputs}).reason,
            "at 30s the program gave off, which is 1s too early");
}

TEST(Object, ThatMisbehavesIsToldApart) {
  const auto at_a_press = [](const std::function<void(Simulation&)>& act) {
    const auto start = [&](Simulation& world) { return [&](const Action&) { act(world); }; };
    return TestObject(kLight, start, {.inputs = "2s press"}).report;
  };
  EXPECT_TRUE(Contains(at_a_press([](Simulation&) { throw std::runtime_error("oh"); }),
                       "FAIL: at 2s the object threw \"oh\""));
  EXPECT_TRUE(Contains(at_a_press([](Simulation& world) { world.Output({"on", {1}}); }),
                       "FAIL: at 2s the object gave \"on\" with 1 values"));
  std::function<void(Simulation&)> again = [&](Simulation& world) {
    world.After(seconds(0), [&] { again(world); });
  };
  EXPECT_TRUE(Contains(at_a_press(again), "INCONCLUSIVE: at 2s time stopped passing"));
}

TEST(Object, GetsAndGivesValuesAndIndices) {
  const Scratch folder;
  folder.Write("m.xta", R"(chan put[3], got[3]; int[-5,5] wanted, shown;
      process P() { int[0,2] at; state Idle, Busy; urgent Busy; init Idle; trans
        Idle -> Busy { select i : int[0,2]; sync put[i]?; assign at = i; },
        Busy -> Idle { sync got[at]!; assign shown = -wanted; }; } system P;)");
  const std::string spec = folder.Write("m.toml", R"(model = 'm.xta'
      unit = '1s'
      input = [{ channel = 'put[{i}]', values = ['wanted'] }]
      output = [{ channel = 'got[0]', values = ['shown'] }, { channel = 'got[1]', values = ['shown'] },
                { channel = 'got[2]', values = ['shown'] }])");
  const auto negate_up_to = [](int64_t most) {
    return [most](Simulation& world) {
      return [&world, most](const Action& put) {
        world.Output(
            {"got[" + std::to_string(put.values[0]) + "]", {-std::min(put.values[1], most)}});
      };
    };
  };
  EXPECT_TRUE(TestObject(spec, negate_up_to(5)).passed());
  EXPECT_EQ(TestObject(spec, negate_up_to(2)).shrunk_inputs, "0s put[0](3)");
}

}  // namespace
}  // namespace lockstep::tests
