// `lockstep generate` and `lockstep test --suite`, as a user meets them.
#include <filesystem>
#include <set>
#include <tuple>

#include "nlohmann/json.hpp"
#include "re2/re2.h"
#include "tests/support/manual.h"

namespace lockstep::tests {
namespace {

namespace fs = std::filesystem;

const char* const kActions = R"(
input = [{ channel = 'ping' }]
output = [{ channel = 'pong' }, { channel = 'busy' }]
)";

// A process with the locations A and B.
class Project : public Scratch {
 public:
  Project(const std::string& invariant, const std::string& edges,
          const std::string& actions = kActions) {
    Model(invariant, edges);
    Write("spec.toml", "model = 'model.xta'\nunit = '1s'\n" + actions);
  }

  void Model(const std::string& invariant, const std::string& edges) const {
    Write("model.xta", "chan ping, pong, busy; clock x; int n; process P() { state A, B { " +
                           invariant + " }; init A; trans\n" + edges + "; } system P;");
  }

  Completed Generate(const Words& flags = {"--cover", "edges"}) const {
    return Lockstep(Words{"generate", "spec.toml", "-o", "suite"} + flags, {.directory = path()});
  }

  Completed Test(const std::string& script, const Words& flags = {}) const {
    return Lockstep(
        Words{"test", "spec.toml", "--suite", "suite"} + flags + Words{"--", "sh", "-c", script},
        {.directory = path()});
  }

  std::string Read(const std::string& name) const { return ReadFile(Path("suite/" + name)); }
};

const std::string kAsk = "A -> B { sync ping?; assign x = 0; },\n";
const std::string kAnswer = kAsk + "B -> A { guard x >= 2; sync pong!; }";
const std::string kIgnore = ",\nB -> B { sync ping?; }";

std::string Answering(const std::string& delay, const std::string& output = "pong") {
  return "while read a; do sleep " + delay + "; echo " + output + "; done";
}

TEST(Manual, WorksAsShown) {
  const Installed prefix;
  EXPECT_TRUE(
      WorksAsShown(ReadFile(DataPath("docs/generate.md")) + ReadFile(DataPath("docs/observers.md")),
                   Scratch(), {"PKG_CONFIG_PATH=" + prefix.Path("lib/pkgconfig")}));
}

TEST(Control, NamesJustTheConditionThatBreaks) {
  for (const auto& [invariant, edges, condition, trace] :
       std::vector<std::tuple<std::string, std::string, std::string, std::string>>{
           {"x <= 2", kAnswer, "input-enabled", "+0s input ping\n  +0s in P.B"},
           {"x <= 3", kAnswer + kIgnore, "output-urgent", "+2s in P.B"},
           {"x <= 2", kAnswer + kIgnore + ", B -> A { guard x == 2; sync busy!; }",
            "output-isolated", "+2s in P.B"},
           {"x <= 2", kAnswer + kIgnore + ", A -> A { guard x > 7; sync ping?; }", "deterministic",
            "+7.001s in P.A"}}) {
    const Completed outcome = Project(invariant, edges).Generate();
    EXPECT_TRUE(Mentions(outcome, 0, {"The model is not " + condition, trace}));
    EXPECT_EQ(outcome.out.find("The model is not"), outcome.out.rfind("The model is not"))
        << outcome;
  }
  EXPECT_TRUE(Mentions(Project("x <= 2", kAnswer + kIgnore).Generate(), 0, {"is controllable"}));
}

TEST(Purpose, GivesTheShortestOrTheFastestTest) {
  const Project project("true",
                        "A -> B { guard x > 9; sync ping?; }, A -> B { guard n == 2; sync pong!; },"
                        "A -> A { guard n < 2; sync ping?; assign n++; }");
  EXPECT_TRUE(Mentions(project.Generate({"--purpose", "P.B"}), 0, {"1 step,"}));
  EXPECT_TRUE(Contains(project.Read("001.test"), "\n+9.001s input ping\n+0s end\n"));
  EXPECT_TRUE(Mentions(project.Generate({"--purpose", "E<> P.B && x >= 4", "--cost", "time"}), 0,
                       {"is 4s,"}));
  EXPECT_TRUE(Contains(project.Read("001.test"), "ping\n+0s output pong\n+4s end\n"));
  EXPECT_TRUE(Mentions(project.Generate({"--purpose", "n == 3"}), 1,
                       {"Unreachable:\n  purpose E<> n == 3"}));
  EXPECT_TRUE(
      Mentions(project.Generate({"--purpose", "n == 2", "--budget", "1"}), 3, {"Given up on"}));
  EXPECT_TRUE(Mentions(project.Generate({"--purpose", "A[] P.A"}), 2, {"E<> query"}));
}

TEST(Purposes, AreNotTakenFromAUsageProfile) {
  const Project project("x <= 2", kAnswer,
                        std::string(kActions) + "\n[[usage]]\nwhen = 'n == 7'\ndelay = '1s'\n");
  EXPECT_TRUE(Mentions(project.Generate(), 0, {"2 of 2 items"}));
}

TEST(Values, OfAWideRangeAreSampledAndRuleNothingOut) {
  const Project project(
      "x <= 0", kAsk + "B -> A { guard n == 77; sync pong!; },\nB -> A { guard n * n == 169; }",
      "input = [{ channel = 'ping', values = ['n'] }]\noutput = [{ channel = 'pong' }]");
  EXPECT_TRUE(Mentions(project.Generate(), 3, {"2 of 3 items", "only some values", "Given up on"}));
  EXPECT_TRUE(Contains(project.Read("001.test"), "input ping(77)"));
}

// The model makes 16 hidden choices at its start, so 65,536 paths have the test's events.
TEST(Suite, IsQuickWithManyHiddenPaths) {
  std::string choices = "L0";
  std::string edges = "A -> A { guard n >= 0; sync ping?; }";
  for (int from = 0; from < 16; ++from) {
    const std::string to = from == 15 ? "A" : "L" + std::to_string(from + 1);
    if (from < 15) choices += ", " + to;
    const std::string edge = ",\nL" + std::to_string(from) + " -> " + to + " { assign n = 2 * n";
    edges += edge + "; }" + edge + " + 1; }";
  }
  const Project project("", "", "max_states = 1_000_000\ninput = [{ channel = 'ping' }]");
  project.Write("model.xta", "chan ping; int[0, 65535] n; process P() { state A, " + choices +
                                 "; commit " + choices + "; init L0; trans " + edges +
                                 "; } system P;");
  fs::create_directory(project.Path("suite"));
  project.Write("suite/1.test", "lockstep-test 1\n+1s input ping\n+1s end\n");
  EXPECT_TRUE(
      Mentions(Execute({"prlimit", "--cpu=20", LockstepPath(), "test", "spec.toml", "--suite",
                        "suite", "--only", "1", "--", "sh", "-c", "cat >/dev/null"},
                       {.directory = project.path(), .limit_seconds = 300}),
               0, {"followed 1.test"}));
}

TEST(Suite, FailsOnlyWhatTheModelForbids) {
  const Project project("x <= 5", kAsk +
                                      "B -> A { guard x >= 2; sync pong!; assign n = 1; },"
                                      "B -> A { sync busy!; assign n = -1; }");
  ASSERT_TRUE(Mentions(project.Generate({"--purpose", "n == 1 && P.B"}), 0));
  EXPECT_TRUE(Mentions(project.Test(Answering("2")), 0, {"1 test passed"}));
  EXPECT_TRUE(Mentions(project.Test(Answering("5")), 0));
  EXPECT_TRUE(Mentions(project.Test(Answering("1", "busy")), 3,
                       {"legally took another path", "001.test:4"}));
  EXPECT_TRUE(Mentions(project.Test(Answering("1")), 1, {"too early", "--suite suite --only 1"}));
  // The answer that the last input calls for is judged too.
  EXPECT_TRUE(Mentions(project.Test("read a; sleep 2; echo pong; sleep 1h"), 1));
  EXPECT_TRUE(Mentions(project.Test(Answering("6"), {"--json", "--jobs", "2", "--junit", "j.xml",
                                                     "--report", "r.html"}),
                       1, {R"("verdict":"fail")"}));
  EXPECT_TRUE(Contains(ReadFile(project.Path("j.xml")), R"(name="test 1")"));
  EXPECT_TRUE(Contains(ReadFile(project.Path("r.html")), "001.test"));
  EXPECT_TRUE(Mentions(project.Test(Answering("3"), {"--only", "1", "--log", "log"}), 0,
                       {"followed 001.test"}));
  EXPECT_TRUE(Mentions(Lockstep({"replay", project.Path("spec.toml"), project.Path("log")}), 0));
  EXPECT_TRUE(Mentions(project.Test("cat", {"--junit", "suite/001.test"}), 2, {"would overwrite"}));
}

TEST(Suite, IsInconclusiveWhenItsEventsComeByOtherEdges) {
  const Project project("x <= 5",
                        "A -> B { guard n == 0; sync ping?; assign x = 0; },"
                        "B -> A { sync pong!; assign n = 1; },"
                        "A -> A { guard n == 1 && x <= 1; sync ping?; assign n = 2; },"
                        "A -> A { guard n == 1 && x > 1; sync ping?; assign n = 3; }");
  ASSERT_TRUE(Mentions(project.Generate({"--purpose", "n == 2"}), 0));
  EXPECT_TRUE(Mentions(project.Test("read a; echo pong; cat >/dev/null"), 0));
  EXPECT_TRUE(Mentions(project.Test("read a; sleep 3; echo pong; cat >/dev/null"), 3,
                       {"not by the edge P: A -> A"}));

  EXPECT_TRUE(Mentions(project.Generate({"--purpose", "n == 9"}), 1, {"left as it was"}));
  EXPECT_TRUE(Contains(project.Read("001.test"), "n == 2"));
}

TEST(Suite, SaysWhenItNoLongerFits) {
  const Project project("x <= 2", kAnswer);
  ASSERT_TRUE(Mentions(project.Generate(), 0));
  project.Model("x <= 3", kAnswer);
  EXPECT_TRUE(Mentions(project.Test(Answering("2")), 0, {"has changed since"}));
  project.Model("x <= 3", kAsk + "B -> A { guard x >= 3; sync pong!; }");
  EXPECT_TRUE(
      Mentions(project.Test(Answering("3")), 2, {"suite/001.test:5: this test no longer fits"}));
}

TEST(Suite, ThatIsMalformedIsRefusedWithItsLine) {
  const Project project("x <= 2", kAnswer);
  project.Write("suite/a.test",
                "\xEF\xBB\xBFlockstep-test 1\r\n\r\n+1s\tinput ping # So.\r\n+0s end");
  EXPECT_TRUE(Mentions(project.Test(Answering("2")), 0));
  for (const auto& [text, line] :
       std::vector<std::pair<std::string, std::string>>{{"2\n+0s end", "1"},
                                                        {"1\n+0s input ping", "2"},
                                                        {"1\n\n+0s input pang\n+0s end", "3"},
                                                        {"1\n+0s input pong\n+0s end", "2"},
                                                        {"1\n+-1s end", "2"},
                                                        {"1\n+0s end\n+0s end", "3"},
                                                        {"1\n5\n+0s end", "2"}}) {
    project.Write("suite/a.test", "lockstep-test " + text);
    EXPECT_TRUE(Mentions(project.Test("cat"), 2, {"suite/a.test:" + line + ": "})) << text;
  }
}

TEST(Observer, MayHaveAnyLineEndsOrBeUtf16) {
  const Project project("x <= 2", kAnswer);
  const std::string text =
      "observer o() { // Caf\xE9\rnode hit(edgeid);\rrule start to hit(E) with E := edge;\r"
      "accepting\rhit; }";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : text) utf16 += {letter, '\0'};
  for (const std::string& bytes : {text, utf16}) {
    project.Write("o", bytes);
    EXPECT_TRUE(Mentions(project.Generate({"--observer", "o"}), 0, {"covers 2 of 2"}));
  }
}

TEST(Observer, ThatIsMalformedIsRefusedWithItsLine) {
  const Project project("x <= 2", kAnswer);
  for (const auto& [rule, message] : std::vector<std::pair<std::string, std::string>>{
           {"start to miss(E) with E := edge", "unknown node 'miss'"},
           {"start to hit with E := edge", "takes 1 argument"},
           {"start to hit(L) with L := loc(P)", "kind locid, where edgeid"},
           {"start to hit(E) with def(m, E)", "unknown variable 'm'"},
           {"start to hit(E) with no def(n, E)", "unknown edge 'E'"},
           {"start to hit(E) with E := edge, E < E", "only integers"},
           {"start /* to", "never ends"}}) {
    project.Write("o", "observer o() {\nnode hit(edgeid);\nrule " + rule + ";\naccepting hit; }");
    EXPECT_TRUE(Mentions(project.Generate({"--observer", "o"}), 2, {"o:3: ", message}));
  }
  EXPECT_TRUE(Mentions(project.Generate({"--cover", "edges", "--bind", "P=Q"}), 2,
                       {"unknown process 'Q'"}));
  EXPECT_FALSE(fs::exists(project.Path("suite")));
}

TEST(Folder, LosesStaleTestsAndNothingElse) {
  const Project project("true", kAsk + "A -> B { sync ping?; }");
  project.Write("suite/notes", "mine");
  ASSERT_TRUE(Mentions(project.Generate(), 0, {"2 tests"}));
  const std::string second = project.Read("002.test");
  project.Write("suite/002.test", second + "# Mine.\n");
  EXPECT_TRUE(Mentions(project.Generate({"--purpose", "P.B"}), 2, {"002.test has been edited"}));
  project.Write("suite/002.test", second);
  EXPECT_TRUE(Mentions(project.Generate({"--purpose", "P.B"}), 0));
  EXPECT_FALSE(fs::exists(project.Path("suite/002.test")));
  project.Write("suite/002.test", "mine");
  EXPECT_TRUE(Mentions(project.Generate(), 2, {"002.test is in the way"}));
  EXPECT_EQ(project.Read("notes") + project.Read("002.test"), "minemine");
}

TEST(TestCode, ComesInOrderWithItsValues) {
  const Project project("true", kAsk);
  project.Write("model.xta", R"x(<nta><declaration>chan ping, pong, busy; int n = 4;</declaration>
<template><name>P</name><parameter>const int[1,1] i</parameter><declaration>int own;</declaration>
<location id="a"><label kind="testcodeEnter"> <![CDATA[start]]> </label>
  <label kind="testcodeExit">exit $(n)</label></location><branchpoint id="fork"/>
<location id="b"><label kind="testcodeEnter">enter $(n) $(P.own) $(P(1).own)</label></location>
<init ref="a"/>
<transition><source ref="fork"/><target ref="b"/><label kind="testcode">branch</label></transition>
<transition><source ref="a"/><target ref="fork"/><label kind="synchronisation">ping?</label>
  <label kind="assignment">n++, own = 9</label><label kind="testcode">f($(n)) \$(n) \\</label>
</transition></template><system>system P;
/** TEST_FILENAME case */ /** TEST_FILEEXT .c */
/** TEST_PREFIX
head
*/
/** TEST_POSTFIX
tail
*/</system></nta>)x");
  EXPECT_TRUE(Mentions(project.Generate({"--cover", "edges", "--test-code"}), 0));
  EXPECT_EQ(project.Read("case001.c"),
            "head\nstart\nexit 4\nf(4) $(n) \\\nbranch\nenter 5 9 9\ntail\n");
}

void ExpectEdgeSuite(const std::string& spec, const std::string& coverage, const Words& program,
                     const Words& flag, const Words& faults) {
  for (const std::string cost : {"steps", "time"}) {
    const Scratch suite;
    EXPECT_TRUE(Mentions(Lockstep({"generate", spec, "-o", suite.path(), "--cover", "edges",
                                   "--cost", cost, "--budget", "300000"}),
                         0, {coverage}));
    const Words test = Words{"test", spec, "--suite", suite.path(), "--"} + program;
    EXPECT_TRUE(Mentions(Lockstep(test), 0));
    for (const std::string& fault : faults) {
      EXPECT_TRUE(Mentions(Lockstep(test + flag + Words{fault}), 1)) << fault;
    }
  }
}

TEST(EdgeSuite, OfTheLamp) {
  ExpectEdgeSuite(DataPath("demos/lamp/lamp.toml"), "23 of 23", {DataPath("demos/lamp/lamp")}, {},
                  {});
}

TEST(EdgeSuite, OfTheTrainGate) {
  ExpectEdgeSuite(DataPath("demos/train-gate/train-gate.toml"), "30 of 30",
                  {DataPath("demos/train-gate/gate")}, {"--fault"}, {"late-stop", "no-stop"});
}

TEST(EdgeSuite, OfTheCarAlarm) {
  if (SharedFolder().empty()) GTEST_SKIP() << "LOCKSTEP_SHARED does not name the sample models";
  const Scratch folder;
  fs::create_symlink(SharedFolder() + "/uppaal-models/uppaalpy-CAS.xml",
                     folder.Path("uppaalpy-CAS.xml"));
  ExpectEdgeSuite(folder.Write("alarm.toml", ReadFile(DataPath("tests/generate/alarm.toml"))),
                  "34 of 39", {DataPath("tests/generate/alarm")}, {},
                  {"early-arming", "long-horn", "no-flash", "stays-armed"});
}

TEST(Purpose, MustHoldInTheRunForItsTestToPass) {
  const Project project("x <= 9", kAsk + "B -> A { sync pong!; }");
  ASSERT_TRUE(Mentions(project.Generate({"--purpose", "P.B && x > 6"}), 0));
  project.Write("suite/001.test",
                "lockstep-test 1\ncovers purpose E<> P.B && x > 6\n+0s input ping\n"
                "+7s output pong\n+0s end\n");
  EXPECT_TRUE(Mentions(project.Test(Answering("8")), 0));
  EXPECT_TRUE(
      Mentions(project.Test(Answering("6")), 3, {"the purpose E<> P.B && x > 6 did not hold"}));
}

TEST(Purpose, OnDataMustHoldThoughTheSameEdgesAreTaken) {
  const Project project("x <= 9",
                        "A -> B { sync ping?; assign x = 0, n = 0; }, "
                        "B -> A { select i : int[0,1]; guard x >= 4 * i && x <= 1 + 8 * i; "
                        "sync pong!; assign n = i; }");
  ASSERT_TRUE(Mentions(project.Generate({"--purpose", "n == 1"}), 0));
  EXPECT_TRUE(Mentions(project.Test(Answering("5")), 0));
  EXPECT_TRUE(Mentions(project.Test(Answering("1")), 3, {"the purpose E<> n == 1 did not hold"}));
}

TEST(Cover, AddsUpWhenRepeated) {
  const Project project("x <= 2", kAnswer + kIgnore);
  EXPECT_TRUE(
      Mentions(project.Generate({"--cover", "edges", "--cover", "locations", "--cover", "edges"}),
               0, {"covers 5 of 5 items"}));
  EXPECT_TRUE(
      Mentions(project.Generate({"--observer", "a", "--observer", "b"}), 2, {"one observer"}));
}

// The pairs that a suite covers, each as the lines of its two edges, or a line and a location.
std::set<std::string> PairsOf(const std::string& model) {
  const Project project("", "");
  project.Write("model.xta", "chan ping, pong, busy, in; clock x; int[0,9] n; " + model);
  const Completed outcome = project.Generate({"--cover", "def-use", "--bind", "X=n", "--json"});
  std::set<std::string> pairs;
  const nlohmann::json result = nlohmann::json::parse(outcome.out);
  for (std::string item : result["covered"]) {
    RE2::GlobalReplace(&item, R"(^\w+ n; |[^;]*line|\)|;)", "");
    pairs.insert(item);
  }
  return pairs;
}

TEST(DefUse, FollowsWhatIsReallyWrittenAndRead) {
  using Pairs = std::set<std::string>;
  EXPECT_EQ(PairsOf(R"(bool wet; void dry() { if (wet) n = 0; }
      process P() { state A, B, C, D; init A; trans
      A -> B { sync ping?; assign n = 1; },
      B -> C { sync ping?; assign dry(); },
      C -> D { guard n == 1; sync pong!; },
      D -> D { guard !wet || n == 2; sync busy!; }; } system P;)"),
            Pairs{" 3 5"});
  EXPECT_EQ(PairsOf(R"(int m; process P() { state A, B, C; init A; trans
      A -> B { sync ping?; assign n = 1; },
      B -> C { sync in!; assign n = 2; }; } process Q() { state A, B; init A; trans
      A -> B { sync in?; assign m = n; }, B -> B { sync pong!; }, B -> B { sync busy!; }; }
      system P, Q;)"),
            Pairs{" 3 4"});
  EXPECT_EQ(PairsOf(R"(process P() { state A, B, C { x <= n }; init A; trans
      A -> B { sync ping?; assign n = 4; },
      B -> C { sync pong!; assign x = 0; }, C -> A { sync busy!; }; } system P;)"),
            Pairs{" 2 P.C"});
}

TEST(Search, AnOutputThatStaysInTheProgramMovesItsReceiver) {
  const Project project("", "");
  project.Write("model.xta", R"(chan ping, pong, busy;
      process P() { state A, B; urgent B; init A; trans A -> B { sync ping?; }, B -> A { sync pong!; }; }
      process Q() { state A, B; commit B; init A; trans A -> B { sync pong?; }, B -> A { sync busy!; }; }
      system P, Q;)");
  ASSERT_TRUE(Mentions(project.Generate(), 0, {"covers 4 of 4 items"}));
  EXPECT_TRUE(Mentions(project.Test("while read a; do echo pong; echo busy; done"), 0));
}

}  // namespace
}  // namespace lockstep::tests
