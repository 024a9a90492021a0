#include "tester/report/run.h"

#include <fstream>

#include "gtest/gtest.h"
#include "tester/adapter/log/log.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using adapter::Log;
using run::Report;
using std::chrono::milliseconds;

Report Failure() {
  return {
      .result = {.verdict = Verdict::kFail,
                 .reason = "at 1.5s the program printed \"\xff\"",
                 .time = milliseconds(1500),
                 .inputs = 1,
                 .outputs = 2,
                 .last_events = {{milliseconds(20), {0}, online::Order::kInputFirst},
                                 {milliseconds(1250), {1, {3}}}},
                 .allowed = {"only silence"}},
      .actions = {{.channel = "grasp"},
                  {.direction = online::Direction::kOutput, .channel = "level", .values = {"v"}}},
      .seed = 7,
      .real_time = milliseconds(250),
      .repeat = {"lockstep", "test", "my spec.toml"}};
}

TEST(Report, TellsAFailureAsText) {
  EXPECT_EQ(AsText(Failure()),
            "FAIL: at 1.5s the program printed \"\xff\".\n"
            R"(
Last events:
  20ms   input   grasp
  1.25s  output  level(3)

The model allowed:
  only silence

1 input and 2 outputs in 0.25s of real time, with seed 7.
To repeat this run: lockstep test 'my spec.toml'
)");
}

TEST(Report, IsValidJsonWhateverTheProgramPrinted) {
  EXPECT_EQ(AsJson(Failure()),
            R"({"verdict":"fail","reason":"at 1.5s the program printed \")"
            "\uFFFD"
            R"(\"","seed":7,"inputs":1,"outputs":2,"virtual_seconds":1.5,"real_seconds":0.25,)"
            R"("repeat":"lockstep test 'my spec.toml'","unrepeatable":null,)"
            R"("allowed":["only silence"],"states":[],"notes":[],"stderr":[]})"
            "\n");
}

TEST(Report, SaysBesideTheCommandWhyTheRunMayNotRepeat) {
  Report report = Failure();
  report.unrepeatable = "lamp has computed past the busy limit";
  EXPECT_TRUE(AsText(report).ends_with(
      "'my spec.toml'\nThis run may not repeat: lamp has computed past the busy limit.\n"));
  EXPECT_NE(AsJson(report).find(R"("unrepeatable":"lamp has computed past the busy limit")"),
            std::string::npos);
}

TEST(Report, TellsOfALogThatIsCutShort) {
  Report report = Failure();
  report.replayed = {.torn_line = 6};
  EXPECT_NE(AsText(report).find("Line 6 of the log is cut short"), std::string::npos);
}

TEST(Report, QuotesWordsForAShell) {
  EXPECT_EQ(vclock::ShellLine({"a=1", "", "it's", "$HOME", "{dir}"}),
            R"(a=1 '' 'it'\''s' '$HOME' '{dir}')");
}

TEST(Log, IsWholeAfterEachEvent) {
  const std::string path = testing::TempDir() + "/log";
  const auto contents = [&] {
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    return text;
  };
  const Report report = Failure();
  Log log = Log::Create(path, {.seed = 7, .duration = milliseconds(2000)}, report.actions).value();
  for (const online::Event& event : report.result.last_events) log.Record(event);
  const std::string so_far = R"(lockstep-log 1
seed 7
clock virtual
start 1970-01-01T00:00:00Z
duration 2.000000000
tolerance 0.000000000
0.020000000 input grasp input-first
1.250000000 output level(3)
)";
  EXPECT_EQ(contents(), so_far);
  EXPECT_TRUE(log.Finish(report.result).ok());
  EXPECT_EQ(contents(), so_far + "1.500000000 verdict fail " + report.result.reason + "\n");
}

TEST(Log, ReportsAFullDisk) {
  EXPECT_EQ(Log::Create("/dev/full", {}, {})->Finish({}).message(),
            "cannot write /dev/full: No space left on device");
}

}  // namespace
}  // namespace lockstep::report
