// `lockstep verify` as a user runs it.
#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "tests/support/manual.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

constexpr char kSwitch[] = R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" name="Switch">
  <state id="Off"><transition event="press" target="On"/></state>
  <state id="On"><transition event="press" target="Off"/></state>
</scxml>)";

TEST(Command, TheManualWorksAsShown) {
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/verify.md")), Scratch()));
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/designs.md")), Scratch()));
}

TEST(Command, AnAcceptStateCountsThoughAStepOnlyPassesThroughIt) {
  const Scratch folder;
  folder.Write("brief.scxml", R"(<scxml xmlns="http://www.w3.org/2005/07/scxml">
  <state id="Good"><transition event="slip" target="Bad"/></state>
  <state id="Bad"><transition target="Good"/></state>
</scxml>)");
  const Completed outcome = Lockstep(
      {"verify", folder.Write("design.toml", "charts = ['brief.scxml']\naccept = ['Bad']\n")});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  EXPECT_TRUE(Contains(outcome.out, "fails    no accept cycle"));
}

TEST(Command, ActivitiesOfOneNameNeedNotEndTogether) {
  const Scratch folder;
  folder.Write("job.uml", R"xml(<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001"
    xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML">
  <packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="Job"><region xmi:id="r">
    <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
    <subvertex xmi:type="uml:State" xmi:id="w" name="Work">
      <doActivity xmi:type="uml:OpaqueBehavior" name="compute()"/>
    </subvertex>
    <subvertex xmi:type="uml:State" xmi:id="d" name="Rest"/>
    <transition source="i" target="w"/><transition source="w" target="d"/>
  </region></packagedElement>
</uml:Model>)xml");
  const std::string design = folder.Write(
      "jobs.toml",
      "charts = ['job.uml']\nvalid_end = ['Rest']\nobject = [{ chart = 'Job', count = 2 }]\n");
  EXPECT_TRUE(ExitedWith(Lockstep({"verify", design, "--reach", "Job1::Rest, Job2.Work"}), 0));
}

TEST(Command, EachRegionThatRestsInAFinalStateCanSelectATransition) {
  const Scratch folder;
  const std::string design = folder.Write("both.scxml", R"(
<scxml xmlns="http://www.w3.org/2005/07/scxml" name="Both">
  <datamodel><data id="n" expr="0"/></datamodel>
  <parallel id="p">
    <state id="a">
      <transition event="go" cond="n === 0"><assign location="n" expr="n + 1"/></transition>
      <final id="a1"/>
    </state>
    <state id="b">
      <transition event="go" cond="n === 0"><assign location="n" expr="n + 2"/></transition>
      <final id="b1"/>
    </state>
    <transition cond="n === 3" target="end"/>
  </parallel>
  <final id="end"/>
</scxml>)");
  EXPECT_TRUE(ExitedWith(Lockstep({"verify", design, "--reach", "end"}), 0));
  EXPECT_TRUE(ExitedWith(Lockstep({"check", design, "--query", "E<> end"}), 0));
}

TEST(Command, AnyTextStaysAName) {
  const Words names = {"init",   "timeout",     "Tür zu", "Tür_zu",
                       "T r zu", "it's \"on\"", "a */ b", "%s%n\\",
                       "?\?/",   "门",          "窗",     "c_code { exit(0); }",
                       "U",      "</script>",   "step 1", "two\n#error lines"};
  const auto escaped = [](const std::string& name) {
    std::string xml;
    for (const char letter : name) {
      xml += std::strchr("\"<\n", letter) ? absl::StrCat("&#", int{letter}, ";")
                                          : std::string(1, letter);
    }
    return xml;
  };
  std::string xmi =
      "<uml:Model xmlns:uml='http://www.eclipse.org/uml2/5.0.0/UML' "
      "xmlns:xmi='http://www.omg.org/spec/XMI/20131001'><packagedElement "
      "xmi:type='uml:StateMachine' xmi:id='m' name='*/ proctype'><region xmi:id='r'>"
      "<subvertex xmi:type='uml:Pseudostate' xmi:id='i'/>"
      "<transition xmi:id='t' source='i' target='s0'/>";
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = escaped(names[i]);
    absl::StrAppend(&xmi, "<subvertex xmi:type='uml:State' xmi:id='s", i, "' name=\"", name,
                    "\"/><transition xmi:id='t", i, "' source='s", i, "' target='s", i + 1,
                    "'><trigger xmi:id='e", i, "' name=\"", name, "\"/><guard xmi:id='g", i,
                    "' specification=\"is ", name, "\"/></transition>");
  }
  absl::StrAppend(&xmi, "<subvertex xmi:type='uml:State' xmi:id='s", names.size(),
                  "' name='last'/></region></packagedElement></uml:Model>");
  const Scratch folder;
  const Completed outcome =
      Lockstep({"verify", folder.Write("it's *.uml", xmi), "--json", "--reach", "it's \"on\"",
                "--reach", "门, 窗", "--ltl", "[] (U -> !'Tür zu')", "--ltl", "init U timeout"});
  ASSERT_TRUE(ExitedWith(outcome, 1));
  const auto json = nlohmann::json::parse(outcome.out);
  std::string verdicts;
  for (const auto& check : json["checks"]) {
    absl::StrAppend(&verdicts, check["check"].get<std::string>(), " ",
                    check["verdict"].get<std::string>(), ", ");
  }
  EXPECT_EQ(verdicts,
            "events pass, deadlock fail, overflow pass, states pass, transitions pass, reach pass, "
            "reach fail, ltl pass, ltl fail, ");
  const auto& steps = json["checks"][1]["trace"]["steps"];
  ASSERT_EQ(steps.size(), names.size() + 1);
  for (size_t i = 0; i + 1 < names.size(); ++i) EXPECT_EQ(steps[i]["states"][0], names[i]);
}

TEST(Command, WritesReportsAndLeavesNothingElse) {
  const Scratch folder;
  const Scratch temporary;
  folder.Write("switch.scxml", kSwitch);
  const Completed outcome = Lockstep(
      {"verify", "switch.scxml", "--ltl", "[] Off", "--junit", "a.xml", "--report", "a.html"},
      {.directory = folder.path(), .environment = {"TMPDIR=" + temporary.path()}});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  EXPECT_TRUE(Contains(ReadFile(folder.Path("a.xml")), "tests=\"6\" failures=\"1\""));
  EXPECT_TRUE(Contains(ReadFile(folder.Path("a.xml")), "press: Off -&gt; On"));
  EXPECT_TRUE(Contains(ReadFile(folder.Path("a.html")), "ltl [] Off"));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 3);
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST(Command, ASignalEndsItAsInconclusive) {
  const Scratch folder;
  const Scratch temporary;
  Process process({LockstepPath(), "verify", folder.Write("switch.scxml", kSwitch)},
                  {.environment = {"TMPDIR=" + temporary.path()}});
  ASSERT_TRUE(process.Await([&] { return !std::filesystem::is_empty(temporary.path()); }));
  kill(process.pid(), SIGINT);
  const Completed outcome = process.Wait();
  EXPECT_TRUE(ExitedWith(outcome, 128 + SIGINT));
  EXPECT_TRUE(Contains(outcome.out, "INCONCLUSIVE: the search was interrupted"));
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST(Command, SaysWhatToInstall) {
  const Scratch folder;
  const std::string chart = folder.Write("switch.scxml", kSwitch);
  const Options bare = {.environment = {"PATH=" + folder.path()}};
  EXPECT_TRUE(ExitedWith(Lockstep({"verify", chart, "--no-check"}, bare), 0));
  const Completed no_spin = Lockstep({"verify", chart}, bare);
  EXPECT_TRUE(ExitedWith(no_spin, 2));
  EXPECT_TRUE(SaidOnce(no_spin, {"SPIN", "apt-get install spin"}));
  std::filesystem::create_symlink(Lines(Execute({"sh", "-c", "command -v spin"}).out).at(0),
                                  folder.Path("spin"));
  const Completed no_compiler = Lockstep({"verify", chart}, bare);
  EXPECT_TRUE(ExitedWith(no_compiler, 2));
  EXPECT_TRUE(SaidOnce(no_compiler, {"C compiler", "apt-get install gcc"}));
}

TEST(Command, RefusesWrongFlagsBeforeItSearches) {
  const Scratch folder;
  const std::string chart = folder.Write("switch.scxml", kSwitch);
  for (const Words& row : std::vector<Words>{{"--reach", "On, Of", "did you mean 'Off'?"},
                                             {"--ltl", "[] (On", "expected ')' at the end"},
                                             {"--promela", chart, "would overwrite"},
                                             {"--report", chart, "would overwrite"},
                                             {"--skip", "range", "is not one of"},
                                             {"--time-limit", "0s", "above 0"},
                                             {"--depth", "-1", "whole number"}}) {
    const Completed outcome = Lockstep({"verify", chart, row[0], row[1]});
    EXPECT_TRUE(ExitedWith(outcome, 2));
    EXPECT_TRUE(SaidOnce(outcome, {row[0], row[2]}));
  }
  EXPECT_EQ(ReadFile(chart), kSwitch);
}

// Without the long form, SPIN only reads the Promela.
TEST(Command, SpinTakesEverySampleThatCanBeRead) {
  if (SharedFolder().empty()) GTEST_SKIP() << "LOCKSTEP_SHARED is not set";
  const Scratch folder;
  int translated = 0;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(SharedFolder() + "/statecharts")) {
    const std::string extension = file.path().extension();
    const bool is_xmi = extension == ".xmi" || extension == ".uml" || extension == ".xml";
    if (!is_xmi && !(extension == ".scxml" && LongForm())) continue;
    const Words verify = {"verify", file.path(), "--promela", folder.Path("design.pml")};
    if (Lockstep(verify + Words{"--no-check"}).exit_code != 0) continue;
    ++translated;
    EXPECT_TRUE(ExitedWith(Execute({"spin", "-a", "design.pml"}, {.directory = folder.path()}), 0))
        << file;
    if (LongForm()) {
      const Completed outcome =
          Lockstep(verify + Words{"--time-limit", "20s"}, {.limit_seconds = 600});
      EXPECT_TRUE(Contains(outcome.out, "SPIN stored")) << file << outcome;
    }
  }
  EXPECT_GE(translated, 10);
}

TEST(TransientStates, AreSeenByVerifyAndCheck) {
  const Scratch folder;
  const std::string chart = folder.Write("gate.scxml", R"(
    <scxml xmlns="http://www.w3.org/2005/07/scxml"><datamodel><data id="n" expr="0"/></datamodel>
      <state id="Shut"><transition event="card" target="Reading"/></state>
      <state id="Reading"><onentry><assign location="n" expr="1"/></onentry>
        <transition target="Shut"><assign location="n" expr="0"/></transition></state>
    </scxml>)");
  const Completed verified =
      Lockstep({"verify", chart, "--reach", "Reading, n == 1", "--reach", "Reading, n == 0",
                "--ltl", "[] !Reading", "--ltl", "[] (Shut -> n == 0)", "--ltl", "[] <> Reading"});
  for (const char* line : {"holds    reach Reading, n == 1", "fails    reach Reading, n == 0",
                           "fails    ltl [] !Reading", "holds    ltl [] (Shut -> n == 0)",
                           "unknown  ltl [] <> Reading"}) {
    EXPECT_TRUE(Contains(verified.out, line));
  }
  const Completed checked = Lockstep({"check", chart, "--query", "E<> Reading", "--query",
                                      "A[] !Reading", "--query", "A[] Reading -> n == 1"});
  for (const char* line :
       {"holds    E<> Reading", "fails    A[] !Reading", "holds    A[] Reading -> n == 1"}) {
    EXPECT_TRUE(Contains(checked.out, line));
  }
}

}  // namespace
}  // namespace lockstep::tests
