#include <filesystem>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tests/support/manual.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

using Json = nlohmann::json;
using States = std::set<std::string>;

constexpr char kLamp[] = R"xml(<scxml xmlns="http://www.w3.org/2005/07/scxml">
  <datamodel><data id="n" expr="32765"/></datamodel>
  <state id="off"><transition event="press" cond="plugged()" target="é&quot;on"/>
    <transition event="count"><assign location="n" expr="n + 1"/></transition>
    <transition event="spin"><send event="spin"/></transition></state>
  <state id="é&quot;on"><onentry><send event="late" delay="2s"/></onentry>
    <transition event="late" target="off"/></state>
</scxml>)xml";

class Simulate : public testing::Test {
 protected:
  Completed Play(const Words& words) const { return Lockstep(Words{"simulate", lamp_} + words); }

  Completed Feed(const std::string& bytes) const {
    return Execute({"sh", "-c", R"("$0" simulate "$1" <"$2")", LockstepPath(), lamp_,
                    folder_.Write("inputs", bytes)});
  }

  const Scratch folder_;
  const std::string lamp_ = folder_.Write("lamp.scxml", kLamp);
};

TEST_F(Simulate, WorksAsTheManualShows) {
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/statecharts.md")), folder_));
}

TEST_F(Simulate, ReadsLinesAsEditorsSaveThem) {
  const Completed typed = Play({"press", "2s"});
  ASSERT_TRUE(Contains(typed.out, "at 2s      late: é\"on -> off\n"));
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string("press\r\n2s\r\n")) utf16 += {letter, '\0'};
  for (const std::string& bytes :
       Words{"press\n2s", "press\r2s\r", "\xEF\xBB\xBF# First:\r\n press \r\n\r\n2s\r\n", utf16}) {
    const Completed fed = Feed(bytes);
    EXPECT_TRUE(ExitedWith(fed, 0));
    EXPECT_EQ(fed.out, typed.out);
  }
}

TEST_F(Simulate, RefusesBadInputsAndSaysWhere) {
  for (const auto& [outcome, message] : std::vector<std::pair<Completed, std::string>>{
           {Feed("press\n5 parsecs\n"), "standard input:2: error: '5 parsecs' is not a time"},
           {Feed(std::string(5000, 'x')), "standard input:1: error: this is not a line of text"},
           {Play({"5"}), "'5' has no unit"},
           {Play({"30000d", "30000d"}), "longer than a century"},
           {Play({"press", "--random", "3"}), "--random cannot go with inputs"},
           {Lockstep({"simulate", folder_.Path("none.scxml")}), "none.scxml: cannot be read"}}) {
    EXPECT_TRUE(ExitedWith(outcome, 2));
    EXPECT_TRUE(Contains(outcome.err, message));
  }
}

TEST_F(Simulate, WarnsOfAnUnknownEventAndGoesOn) {
  const Completed outcome = Play({"pres", "press", "--json"});
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(Contains(outcome.err, "there is no event 'pres'; did you mean 'press'?"));
  const Json turns = Json::parse(outcome.out)["turns"];
  EXPECT_EQ(turns[1]["configuration"], Json::array({"off"}));
  EXPECT_EQ(turns[2]["configuration"], Json::array({"é\"on"}));
}

TEST_F(Simulate, StopsAtAFault) {
  const Completed outcome = Play({"--json", "count", "count", "count", "press"});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  const Json json = Json::parse(outcome.out);
  EXPECT_EQ(json["result"], "fault");
  EXPECT_TRUE(Contains(json["error"], "lamp.scxml:4: fault: 'lamp' sets 'n' to 32768"));
  EXPECT_EQ(json["turns"].size(), 4);
}

TEST_F(Simulate, GivesUpOnAnEndlessLoop) {
  const Completed outcome = Play({"spin", "--max-steps", "500"});
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_TRUE(Contains(outcome.err, "has not settled 500 steps after 'spin'"));
  EXPECT_LT(Lines(outcome.out).size(), 30);
}

TEST_F(Simulate, GivesUpOnDelayedSendsThatMultiply) {
  const std::string chart = folder_.Write("double.scxml", R"(<scxml><state id="a">
    <onentry><send event="e" delay="1s"/><send event="e" delay="1s"/></onentry>
    <transition event="e" target="a"/></state></scxml>)");
  const Completed outcome = Lockstep({"simulate", chart, "1h"});
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_TRUE(SaidOnce(outcome, {"more than 1000 delayed sends pending"}));
}

TEST_F(Simulate, SaysWhyARandomRunEndsEarly) {
  const std::string chart = folder_.Write("still.scxml", "<scxml><state id='a'/></scxml>");
  const Completed outcome = Lockstep({"simulate", chart, "--random", "5"});
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(SaidOnce(outcome, {"no input or time is awaited"}));
}

TEST_F(Simulate, JoinsScxmlChartsIntoASystem) {
  folder_.Write("client.scxml", R"(<scxml>
    <state id="idle"><transition event="go" target="wait">
      <send event="ask.twice" target="#_server"/></transition></state>
    <state id="wait"><transition event="ack" target="done"/></state><final id="done"/></scxml>)");
  folder_.Write("server.scxml", R"(<scxml><datamodel><data id="n" expr="0"/></datamodel>
    <state id="up"><transition event="ask"><assign location="n" expr="n + 1"/>
      <send event="ack" target="#_scxml_client" delay="1s"/></transition></state></scxml>)");
  const std::string system = folder_.Write("s.toml", "charts = ['client.scxml', 'server.scxml']");
  EXPECT_TRUE(Printed(Lockstep({"simulate", system, "go", "2s"}),
                      R"(    at 0s      state: client.idle, server.up; server.n=0
go
    at 0s      go: client: idle -> wait, sends ask.twice to server
    at 0s      ask.twice: server: stays in up; server.n=1
    at 0s      state: client.wait, server.up; server.n=1
2s
    at 1s      delayed ack: server: sends ack to client
    at 1s      ack: client: wait -> done, finishes
    at 2s      state: client.done, server.up; server.n=1; client has finished
)"));
}

TEST_F(Simulate, ASeedDecidesFreeGuardsAndARandomRunCanBeTypedAgain) {
  States ends;
  for (const char* seed : {"1", "2", "3", "4", "5", "6"}) {
    const Json pressed = Json::parse(Play({"press", "--seed", seed, "--json"}).out);
    ends.insert(pressed["turns"][1]["configuration"][0].get<std::string>());
    const Completed random = Play({"--random", "6", "--seed", seed, "--json"});
    const Json turns = Json::parse(random.out)["turns"];
    Words again = {"--seed", seed, "--json"};
    for (size_t i = 1; i < turns.size(); ++i) again.push_back(turns[i]["input"]);
    ASSERT_GT(again.size(), 3);
    EXPECT_EQ(Play(again).out, random.out);
  }
  EXPECT_EQ(ends, (States{"off", "é\"on"}));
}

TEST_F(Simulate, CompletesTheDesignsInputs) {
  EXPECT_TRUE(
      Printed(Lockstep({"--complete", "simulate", lamp_, "press", ""}), "words\ncount\npress\n"));
}

TEST(ScxmlSamples, ReachTheExpectedConfigurations) {
  if (SharedFolder().empty()) GTEST_SKIP() << "LOCKSTEP_SHARED is not set";
  int samples = 0;
  for (std::filesystem::path path :
       std::filesystem::recursive_directory_iterator(SharedFolder() + "/statecharts/scxml")) {
    if (path.extension() != ".scxml") continue;
    SCOPED_TRACE(path);
    ++samples;
    Words words = {"simulate", "--json", path};
    Json script = Json::parse(ReadFile(path.replace_extension(".json")));
    // These two expect a transition from a child of a <parallel> to itself to stay in the
    // <parallel>. The standard has it leave, which is what their other script describes.
    if (path.parent_path().filename() == "more-parallel" &&
        (path.stem() == "test10" || path.stem() == "test10b")) {
      script = Json(script["legacySemantics"]);
    }
    std::vector<std::pair<size_t, States>> expected = {{0, script["initialConfiguration"]}};
    for (const Json& step : script["events"]) {
      if (step.contains("after")) words.push_back(absl::StrCat(step["after"].get<int>(), "ms"));
      words.push_back(step["event"]["name"]);
      expected.emplace_back(words.size() - 3, step["nextConfiguration"]);
    }
    const Completed outcome = Lockstep(words);
    EXPECT_TRUE(ExitedWith(outcome, 0));
    if (outcome.exit_code != 0) continue;
    // A free guard could give the right states by luck.
    EXPECT_EQ(outcome.err.find("may be true or false"), std::string::npos) << outcome.err;
    const Json turns = Json::parse(outcome.out)["turns"];
    for (const auto& [turn, states] : expected) {
      EXPECT_EQ(turns.at(turn)["configuration"].get<States>(), states) << "in turn " << turn;
    }
  }
  EXPECT_GE(samples, 74);
}

}  // namespace
}  // namespace lockstep::tests
