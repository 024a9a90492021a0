#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "gtest/gtest.h"
#include "tester/models/timed/search/testing/benchmark_models.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

const std::string kFullSearch(search::kFischerQuery);

std::string Sample(const std::string& name) { return DataPath("tests/check/models/" + name); }

TEST(CheckTest, AnswersTheFilesQueriesAndSkipsTheRestByName) {
  const Completed outcome = Lockstep({"check", Sample("door.xml")});
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(Contains(outcome.out, "holds    E<> visits == 2 and Front.shut\n"));
  EXPECT_TRUE(Contains(outcome.out, "at 10     state: Front.shut Guest._id0 visits=2 Front.x=5\n"));
  EXPECT_TRUE(Contains(outcome.out, "skipped  Front.open --> Front.shut\n"));
  EXPECT_TRUE(Contains(outcome.out, "door.xml:54: unsupported: leads-to"));
  EXPECT_EQ(outcome.err, "");
}

TEST(CheckTest, GivenQueriesReplaceTheFilesAndAFailureExitsWith1) {
  const Completed outcome = Lockstep({"check", "--json", "--no-traces", "--query", "A[] visits < 3",
                                      "--query", "A[] not deadlock", Sample("door.xml")});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  EXPECT_TRUE(absl::StartsWith(
      outcome.out, R"({"queries":[{"query":"A[] visits < 3","holds":true,"approximate":false},)"
                   R"({"query":"A[] not deadlock","holds":false,"approximate":false}],)"
                   R"("discrete_states":5,"zones":5,"exhaustive":true,)"))
      << outcome.out;
}

TEST(CheckTest, ReadsQueryFiles) {
  const Scratch scratch;
  const std::string file = scratch.Write(
      "door.q",
      "\xEF\xBB\xBF// first\r\n/*\r\n*/\r\nE<> visits == \\\r\n 1 // one\r\n\r\nE<> visit\r\n");
  const Completed outcome = Lockstep({"check", Sample("door.xml"), "--query-file", file});
  EXPECT_TRUE(ExitedWith(outcome, 2));
  EXPECT_TRUE(Contains(outcome.out, "holds    E<> visits == 1\n"));
  EXPECT_TRUE(Contains(outcome.err, "door.q:7: unknown name 'visit'; did you mean 'visits'?"));
}

TEST(CheckTest, RunsTheWholeLanguage) {
  const Completed outcome =
      Lockstep({"check", Sample("tour.xta"), "--query", "A[] Clerk.closed imply total == 14",
                "--query", "E<> Clerk.closed"});
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(Contains(outcome.err, "tour.xta:9: warning: doubles"));
}

TEST(CheckTest, AnApproximateAnswerIsUnknown) {
  const Scratch scratch;
  const std::string model = scratch.Write("m.xta", R"(clock x, y, z; process P() {
      state a { y' == 0 && x <= 2 }, b { x' == 0 && y <= 2 }; init a; trans a -> b {}; } system P;)");
  const Completed outcome = Lockstep({"check", model, "--query", "E<> x == 1 && y == 1 && z == 3"});
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_TRUE(Contains(outcome.out, "unknown  E<> x == 1"));
  EXPECT_TRUE(Contains(outcome.out, "approximate: stopwatches"));
}

TEST(CheckTest, IsInconclusiveIfItHasNothingToAnswer) {
  const Scratch scratch;
  const std::string model = scratch.Write("m.xta", "process P() { state a; init a; } system P;");
  for (const Words& flags :
       {Words{}, Words{"--query-file", scratch.Write("none.q", "// To do.\n")},
        Words{"--query-file", scratch.Write("other.q", "Pr[<=9](<> P.a)\n")}}) {
    const Completed outcome = Lockstep(Words{"check", model, "--json"} + flags);
    EXPECT_TRUE(ExitedWith(outcome, 3));
    EXPECT_TRUE(Contains(outcome.out, R"("reason":"there is no E<> or A[] query to answer)"));
  }
  EXPECT_TRUE(ExitedWith(Lockstep({"check", model, "--no-queries"}), 0));
}

TEST(CheckTest, WarnsOfAWideBoundOnAClockDifference) {
  const Scratch scratch;
  const auto warnings = [&](const std::string& type) {
    const std::string model = scratch.Write("m.xta", type + R"( v = 3; clock x, y;
        process P() { state a; init a; trans a -> a { guard x - y <= v; }; } system P;)");
    return Lockstep({"check", model, "--no-queries"}).err;
  };
  EXPECT_TRUE(Contains(warnings("int"), "m.xta:2: warning: a bound on a clock difference"));
  EXPECT_EQ(warnings("int[0,9]"), "");
}

TEST(CheckTest, BadInputGetsOneMessageAndExitCode2) {
  const std::string door = Sample("door.xml");
  for (const auto& [arguments, message] : std::vector<std::pair<Words, std::string>>{
           {{}, "MODEL"},
           {{"missing.xml"}, "missing.xml: cannot be read: No such file"},
           {{"/"}, "/: cannot be read: Is a directory"},
           {{"/dev/zero"}, "too large"},
           {{door, "--memory-limit", "lots"}, "is not a size"},
           {{door, "--query", ""}, "--query"},
           {{door, "--query", "E<> true", "--no-queries"}, "cannot go with"},
       }) {
    const Completed outcome = Lockstep(Words{"check"} + arguments);
    EXPECT_TRUE(ExitedWith(outcome, 2));
    EXPECT_TRUE(SaidOnce(outcome, {message}));
  }
  EXPECT_TRUE(ExitedWith(Lockstep({"check", door, "--query", "A<> Front.shut"}), 2));
}

TEST(CheckTest, AnInvalidEvaluationIsShownWithItsRun) {
  const Scratch scratch;
  scratch.Write("m.xta",
                "clock x; int[0,1] n;\nprocess P() { state a; init a; trans\na -> a { guard x >= "
                "3; assign x = 0, n++; };\n} system P;");
  const Completed outcome =
      Lockstep({"check", "m.xta", "--query", "A[] true"}, {.directory = scratch.path()});
  EXPECT_TRUE(ExitedWith(outcome, 2));
  EXPECT_TRUE(Contains(outcome.out, "unknown  A[] true"));
  EXPECT_TRUE(
      Contains(outcome.err, "m.xta:3: in P: a -> a: value 2 is out of range [0,1] for n\n"));
  EXPECT_TRUE(Contains(outcome.err, "at 3      P: a -> a; n=1\n"));
  EXPECT_TRUE(
      ExitedWith(Lockstep({"check", "m.xta", "--no-queries"}, {.directory = scratch.path()}), 0));
}

TEST(CheckTest, StopsCleanlyAtAMemoryLimit) {
  const Scratch scratch;
  const Words arguments = {"check", scratch.Write("big.xta", search::Fischer(40)), "--query",
                           kFullSearch};
  const Completed asked = Lockstep(arguments + Words{"--memory-limit", "4MiB"});
  EXPECT_TRUE(ExitedWith(asked, 3));
  EXPECT_TRUE(Contains(asked.out, "memory limit of 4 MiB"));
  const auto confine = [] {
    const rlimit limit = {64 << 20, 64 << 20};
    setrlimit(RLIMIT_AS, &limit);
  };
  const Completed confined = Lockstep(arguments, {.before_exec = confine});
  EXPECT_TRUE(ExitedWith(confined, 3));
  EXPECT_TRUE(Contains(confined.out, "memory limit of 32 MiB"));
}

TEST(CheckTest, ShowsProgressOnATerminalAndStopsAtCtrlC) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && unlockpt(terminal) == 0);
  const winsize size = {.ws_row = 24, .ws_col = 50};
  ASSERT_EQ(ioctl(terminal, TIOCSWINSZ, &size), 0);
  const std::string name = ptsname(terminal);
  const Scratch scratch;
  Process process(
      {LockstepPath(), "check", scratch.Write("big.xta", search::Fischer(14)), "--query",
       kFullSearch},
      {.before_exec = [&] { dup2(open(name.c_str(), O_WRONLY | O_NOCTTY), STDERR_FILENO); }});
  std::string shown;
  EXPECT_TRUE(process.Await([&] {
    for (char c = 0; read(terminal, &c, 1) == 1;) shown += c;
    return absl::StrContains(shown, " zones, ") && absl::StrContains(shown, "\033[K");
  }));
  // Between the carriage return and the erasing is as much as fits without wrapping.
  EXPECT_TRUE(shown.starts_with("\rsearching: "));
  EXPECT_EQ(shown.find("\033[K"), size.ws_col) << shown;
  kill(process.pid(), SIGINT);
  const Completed outcome = process.Wait();
  close(terminal);
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_TRUE(Contains(outcome.out, "interrupted"));
}

TEST(CheckTest, ReadsModelsThatOthersWrote) {
  if (SharedFolder().empty()) GTEST_SKIP() << "LOCKSTEP_SHARED is not set";
  int loaded = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SharedFolder() + "/uppaal-models")) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".xml" && path.extension() != ".xta") continue;
    const Completed outcome = Lockstep({"check", "--no-queries", path});
    if (path.filename() == "libs-table.xml") {
      EXPECT_TRUE(Contains(outcome.err, "libs-table.xml:4: unsupported: external libraries"));
    } else if (path.filename() == "ecdar-simpliversity.xml") {  // It lists templates that it lacks.
      EXPECT_TRUE(Contains(outcome.err, "ecdar-simpliversity.xml:91: unknown template 'Machine'"));
    } else {
      EXPECT_TRUE(ExitedWith(outcome, 0));
      ++loaded;
    }
  }
  EXPECT_GE(loaded, 39);
}

}  // namespace
}  // namespace lockstep::tests
