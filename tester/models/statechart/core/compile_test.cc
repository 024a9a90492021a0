#include "tester/models/statechart/core/compile.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/core/event_check.h"
#include "tester/models/statechart/testing/sketch.h"

namespace lockstep::statechart {
namespace {

using Messages = std::vector<std::string>;

std::string FlawOf(const std::string& chart) {
  return std::string(Sketch("chart C\n" + chart).status().message());
}

Messages FindingsOf(const std::string& sketch) {
  Messages messages;
  for (const EventFinding& it : CheckEvents(*Sketch(sketch))) messages.push_back(it.message);
  return messages;
}

TEST(Compile, NamesTheElementOfAnIllFormedChart) {
  EXPECT_EQ(FlawOf(" state A\n final F\n F -> A"),
            "sketch:3: error: final state 'F' cannot be left, but is by the transition from 'F' to "
            "'A'");
  EXPECT_EQ(FlawOf(" state A\n choice c\n A -> c"),
            "sketch:3: error: choice 'c' is reached, but no transition leaves it");
  EXPECT_EQ(FlawOf(" state A\n junction j\n junction k\n j -> k\n k -> j"),
            "sketch:3: error: junction 'j' is on a cycle with no state in it");
  EXPECT_EQ(FlawOf(" state P\n  state A\n  --\n  state B\n A -> B"),
            "sketch:6: error: the transition from 'A' to 'B' goes from one region of a state to "
            "another, which UML does not allow");
  EXPECT_EQ(FlawOf(" state A\n state B\n fork f\n A -> f\n f -> A\n f -> B"),
            "sketch:4: error: fork 'f' has two targets in one region");
  EXPECT_EQ(FlawOf(" var n 0 3 4\n state A"),
            "sketch:2: error: the variable 'n' starts at 4, outside its range of 0 to 3");
}

TEST(Compile, RefusesWhatIsTooDeepOrUnfoldsTooFar) {
  std::string nested;
  for (int i = 1; i <= 65; ++i) absl::StrAppend(&nested, std::string(i, ' '), "state S", i, "\n");
  EXPECT_EQ(FlawOf(nested), "sketch:1: error: the chart 'C' has more than 64 levels of states");
  std::string doubling = " state j40\n j40 -> j0 : go\n";
  for (int i = 0; i < 40; ++i) {
    const std::string arrow = absl::StrCat(" j", i, " -> j", i + 1, "\n");
    absl::StrAppend(&doubling, " junction j", i, "\n", arrow, arrow);
  }
  EXPECT_EQ(FlawOf(doubling),
            "sketch:1: error: there are more than 20000 ways through the pseudostates of 'C'");
}

TEST(Compile, LabelsStatesThatShareANameByThoseAboveThem) {
  const Design design =
      *Sketch("chart C\n state A\n  state Idle\n state B\n  state Idle\n state A");
  Messages labels;
  for (int i = 0; i < 5; ++i) labels.push_back(design.charts[0].vertices[i].label);
  EXPECT_EQ(labels, (Messages{"A", "A.Idle", "B", "B.Idle", "A#2"}));
}

TEST(Compile, TakesALoneChartsLooseEventsForItsInterface) {
  const Design design = *Sketch("chart C\n state A\n A : in / send out; send own\n A : own");
  const auto roles = [&](const char* name) {
    const Event& event = design.events[FindEvent(design, name)];
    return std::pair(event.from_outside, event.to_outside);
  };
  EXPECT_EQ(roles("in"), std::pair(true, false));
  EXPECT_EQ(roles("out"), std::pair(false, true));
  EXPECT_EQ(roles("own"), std::pair(false, false));
}

TEST(EventCheck, PointsAtAMisspeltEventFromBothSides) {
  EXPECT_EQ(FindingsOf("chart S\n state A\n  entry send Eror\nchart R\n state B\n B : Error"),
            (Messages{"'Eror' is sent by 'S', but is never received; did you mean 'Error'?",
                      "'Error' is awaited by 'R', but is never sent; did you mean 'Eror'?"}));
  EXPECT_EQ(FindingsOf("chart S\n state A\n  entry send Error\nchart R\n state B\n B : Error"),
            Messages{});
}

TEST(EventCheck, AnOutputThatIsNeverSentMattersOnlyAsANearMiss) {
  EXPECT_EQ(FindingsOf("outputs alram\nchart S\n state A\n  entry send alarm"),
            (Messages{"'alarm' is sent by 'S', but is never received; did you mean 'alram'?",
                      "'alram' is an output, but is never sent; did you mean 'alarm'?"}));
  EXPECT_EQ(FindingsOf("outputs alarm panic\nchart S\n state A\n  entry send alarm"), Messages{});
}

TEST(EventCheck, FindsASendToTheWrongObject) {
  EXPECT_EQ(FindingsOf("chart S\n state A\n  entry send go to S\nchart R\n state B\n B : go"),
            (Messages{"'go' is sent by 'S' to 'S', which never receives it",
                      "'go' is awaited by 'R', but is only sent to others"}));
}

}  // namespace
}  // namespace lockstep::statechart
