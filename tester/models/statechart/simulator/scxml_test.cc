// SCXML from its text to its runs, where it differs from UML, and what is refused.
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "tester/models/statechart/scxml/reader.h"
#include "tester/models/statechart/testing/all_runs.h"

namespace lockstep::statechart {
namespace {

class Scxml : public testing::Test {
 protected:
  void Given(const std::string& inside, const std::string& attributes = "") {
    design_ = Design();
    const absl::StatusOr<text::XmlFile> file =
        text::XmlFile::Parse(absl::StrCat("<scxml xmlns='http://www.w3.org/2005/07/scxml' ",
                                          attributes, ">", inside, "</scxml>"),
                             "c.scxml");
    absl::Status status = file.ok() ? ReadScxml(*file, *design_) : file.status();
    if (status.ok()) status = Compile(*design_);
    if (!status.ok()) design_ = status;
  }

  Texts Ends(const std::string& inputs) const { return AllRuns(design_, inputs).ends; }
  Texts Logs(const std::string& inputs) const { return AllRuns(design_, inputs).logs; }

  // Without "c.scxml:1: error: ".
  std::string Refusal(const std::string& inside, const std::string& attributes = "") {
    Given(inside, attributes);
    return std::string(absl::StripPrefix(design_.status().message(), "c.scxml:1: error: "));
  }

  std::string ActionRefusal(const std::string& action) {
    return Refusal("<datamodel><data id='n' expr='0'/></datamodel><state id='a'><onentry>" +
                   action + "</onentry></state>");
  }

  std::string ValueOf(const std::string& expression) {
    Given("<datamodel><data id='n' expr='" + expression + "'/></datamodel><state id='a'/>");
    return *Ends("").begin();
  }

  absl::StatusOr<Design> design_;
};

TEST_F(Scxml, DocumentOrderDecidesAndDescriptorsArePrefixes) {
  Given(R"(<state id="a">
             <transition event="key.up" target="up"/><transition event="key.*" target="key"/>
             <transition event="*" target="any"/>
           </state><state id="up"/><state id="key"/><state id="any"/>)");
  EXPECT_EQ(Ends("key.up.fast"), Texts{"up"});
  EXPECT_EQ(Ends("key.upper"), Texts{"key"});
  EXPECT_EQ(Ends("keyboard"), Texts{"any"});
}

TEST_F(Scxml, AllExitsComeBeforeAllEffectsAndAllEntries) {
  Given(R"(<parallel id="p">
    <state id="a"><state id="a1"><transition event="go" target="a2"><send event="x" target="#_parent"/>
      </transition></state><state id="a2"/></state>
    <state id="b"><state id="b1"><transition event="go" target="b2"><send event="y" target="#_parent"/>
      </transition></state><state id="b2"/></state></parallel>)");
  EXPECT_EQ(Logs("go"), Texts{"-b1 -a1 x y +a2 +b2"});
}

TEST_F(Scxml, ATransitionAmongTheChildrenOfAParallelLeavesIt) {
  Given(R"(<parallel id="p"><state id="a"><transition event="go" target="a"/></state>
             <state id="b"/></parallel>)");
  EXPECT_EQ(Logs("go"), Texts{"-b -a -p +p +a +b"});
}

TEST_F(Scxml, RaisedEventsOvertakeSentOnes) {
  Given(R"(<state id="a"><onentry><send event="sent"/><raise event="raised"/></onentry>
             <transition event="sent" target="wrong"/><transition event="raised" target="b"/></state>
           <state id="b"><transition event="sent" target="right"/></state>
           <state id="wrong"/><state id="right"/>)");
  EXPECT_EQ(Ends(""), Texts{"right"});
}

TEST_F(Scxml, AnEventlessTransitionIsTestedAfterEveryMicrostep) {
  Given(R"(<datamodel><data id="n" expr="0"/></datamodel>
           <state id="a"><transition cond="n === 2" target="b"/>
             <transition event="up"><assign location="n" expr="n + 1"/></transition></state>
           <state id="b"/>)");
  EXPECT_EQ(Ends("up"), Texts{"a n=1"});
  EXPECT_EQ(Ends("up up"), Texts{"b n=2"});
}

TEST_F(Scxml, FinalStatesRaiseDoneEventsAndAtTheTopStopTheChart) {
  Given(R"(<parallel id="p"><transition event="done.state.p" target="end"/>
    <state id="a"><state id="a1"><transition event="a" target="a2"/></state><final id="a2"/></state>
    <state id="b"><state id="b1"><transition event="b" target="b2"/></state><final id="b2"/></state>
    </parallel><final id="end"><onexit><send event="bye" target="#_parent"/></onexit></final>)");
  EXPECT_EQ(Ends("b"), Texts{"a1 b2"});
  EXPECT_EQ(Ends("b a"), Texts{"end finished"});
  EXPECT_EQ(Logs("b a"), Texts{"-a1 +a2 -b2 -b -a2 -a -p +end bye"});
}

TEST_F(Scxml, ADelayedSendOutlivesItsStateUnlessCancelled) {
  Given(R"(<state id="a"><onentry><send id="t" event="late" delay="1.5s"/></onentry>
             <transition event="leave" target="b"/></state>
           <state id="b"><transition event="late" target="c"/>
             <transition event="stop"><cancel sendid="t"/></transition></state><state id="c"/>)");
  EXPECT_EQ(Ends("leave 1499ms"), Texts{"b"});
  EXPECT_EQ(Ends("leave 1500ms"), Texts{"c"});
  EXPECT_EQ(Ends("leave stop 1h"), Texts{"b"});
}

TEST_F(Scxml, AMacrostepThatNeverEndsIsAFault) {
  Given("<state id='a'><transition target='a'/></state>");
  EXPECT_EQ(Ends(""), Texts{"'c' has not settled after 10000 microsteps"});
  Given(R"(<state id="a"><onentry><raise event="r"/><raise event="r"/></onentry>
             <transition event="r" target="a"/></state>)");
  EXPECT_EQ(Ends(""), Texts{"'c' has more than 64 raised events waiting"});
}

TEST_F(Scxml, ExpressionsHaveTheirValuesInEcmascript) {
  EXPECT_EQ(ValueOf("0 || 7"), "a n=7");
  EXPECT_EQ(ValueOf("3 &amp;&amp; 7"), "a n=7");
  EXPECT_EQ(ValueOf("Math.floor(-7 / 2)"), "a n=-4");
  EXPECT_EQ(ValueOf("Math.trunc(-7 / 2)"), "a n=-3");
  EXPECT_EQ(ValueOf("-7 % 2"), "a n=-1");
  EXPECT_EQ(ValueOf("Math.pow(10, 6)"), "a n=1000000");
}

TEST_F(Scxml, AConditionThatCannotBeReadIsFree) {
  Given(
      "<state id='a'><transition event='go' cond='_event.data.ok' target='b'/></state>"
      "<state id='b'/>");
  EXPECT_EQ(Ends("go"), (Texts{"a", "b"}));
  EXPECT_EQ(design_->warnings.size(), 1);
}

TEST_F(Scxml, RefusesByNameWhatIsBeyondIntegers) {
  EXPECT_EQ(Refusal("<script/><state/>"), "<script> is not supported");
  EXPECT_EQ(Refusal("<state><invoke/></state>"), "<invoke> is not supported");
  EXPECT_EQ(Refusal("<final><donedata/></final>"), "<donedata> is not supported");
  EXPECT_EQ(Refusal("<state/>", "datamodel='xpath'"),
            "the datamodel 'xpath' of <scxml> is not supported; use 'ecmascript' or 'null'");
  EXPECT_EQ(Refusal("<datamodel><data id='n' src='n.json'/></datamodel><state/>"),
            "the attribute 'src' of <data> is not supported");
  EXPECT_EQ(ActionRefusal("<foreach/>"), "<foreach> is not supported");
  EXPECT_EQ(ActionRefusal("<send event='e'><param/></send>"), "<param> is not supported");
  EXPECT_EQ(ActionRefusal("<my:beep xmlns:my='urn:mine'/>"), "<my:beep> is not supported");
  EXPECT_EQ(ActionRefusal("<send event='e' delayexpr='n'/>"),
            "the attribute 'delayexpr' of <send> is not supported, unless it is just a string");
  EXPECT_EQ(ActionRefusal("<assign location='n' expr='\"on\"'/>"),
            "the expression '\"on\"' of <assign> is not supported: 'on' is a string, and not an "
            "integer");
  EXPECT_EQ(ActionRefusal("<assign location='n' expr='n / 2'/>"),
            "the expression 'n / 2' of <assign> is not supported: '/' can give a fraction; write "
            "Math.trunc(a / b) or Math.floor(a / b)");
}

TEST_F(Scxml, RefusesAReturnToAHistoryThatMayOrMayNotRunAnExitAction) {
  const auto chart = [](const char* type, const char* exit) {
    return absl::StrCat("<state id='p'><history id='h' type='", type, "'/><state id='q'>", exit,
                        "<state id='a'><transition event='e' target='h'/></state></state></state>");
  };
  const char* const exit = "<onexit><raise event='left'/></onexit>";
  EXPECT_THAT(Refusal(chart("deep", exit)), testing::HasSubstr("history 'h' from inside 'q'"));
  EXPECT_EQ(Refusal(chart("shallow", exit)), "");
  EXPECT_EQ(Refusal(chart("deep", "")), "");
}

TEST_F(Scxml, PointsAtSlips) {
  EXPECT_EQ(Refusal("<state id='closed'><transition target='closd'/></state>"),
            "there is no state 'closd'; did you mean 'closed'?");
  EXPECT_EQ(Refusal("<state><transition evnt='a'/></state>"),
            "in <transition>, there is no attribute 'evnt'; did you mean 'event'?");
  EXPECT_EQ(Refusal("<state id='a'/><state id='a'/>"), "the id 'a' is already used at c.scxml:1");
  EXPECT_EQ(
      Refusal("<state><transition xmlns=''/></state>", "xmlns='http://www.w3.org/2005/07/scxml'"),
      "<transition> is not in the namespace of <scxml>");
  EXPECT_EQ(Refusal(""), "<scxml> has no states in it to start in");
  EXPECT_EQ(Refusal("<state id='a'/><state id='b'/>", "initial='a b'"),
            "'a' and 'b' are not in different children of a <parallel>, so they cannot both be "
            "targets");
  EXPECT_EQ(ActionRefusal("<if cond='n'><else/><else/></if>"), "<else> cannot follow <else>");
  EXPECT_EQ(ActionRefusal("<send event='e' delay='5'/>"), "the delay '5' has no unit");
}

TEST_F(Scxml, RefusesWhatWouldNotHaveItsValueInEcmascript) {
  const auto refuses = [&](const std::string& data, const std::string& inside, const char* why) {
    EXPECT_THAT(Refusal("<datamodel>" + data + "</datamodel><state id='a'>" + inside +
                        "</state><state id='b'><transition cond='n > 0'/></state>"),
                testing::HasSubstr(why))
        << inside;
  };
  const std::string zero = "<data id='n' expr='0'/><data id='m' expr='0'/>";
  refuses(zero,
          "<transition event='e' cond='n === 1'><assign location='n' expr='m'/></transition>"
          "<onexit><assign location='m' expr='true'/></onexit>",
          "may be a number at one time");
  for (const char* guard :
       {"n / 2 == 0", "n === undefined", "[n]", "Math.n", "n = 1", "\"a\" > 1"}) {
    refuses(zero, absl::StrCat("<transition event='e' cond='", guard, "'/>"),
            "cannot read the guard");
  }
  refuses(zero, "<onentry><log expr='n++'/></onentry>", "it assigns");
  refuses("<data id='n'>1 + 1</data>", "", "is no integer or truth value");
  refuses("<data id='n'/><data id='m' expr='n'/>", "", "'n' may be undefined");
  refuses("<data id='n'/>", "<transition event='e' target='b'/>", "'n' may be undefined");
  EXPECT_EQ(Refusal("<datamodel><data id='n'/></datamodel><state id='a'><transition target='b'>"
                    "<assign location='n' expr='1'/></transition></state>"
                    "<state id='b'><transition event='e' cond='n === 1'/></state>"),
            "");
}

}  // namespace
}  // namespace lockstep::statechart
