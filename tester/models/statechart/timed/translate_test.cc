#include "tester/models/statechart/timed/translate.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/testing/sketch.h"
#include "tester/models/timed/search/search.h"

namespace lockstep::statechart::timed {
namespace {

using ::testing::HasSubstr;

// "yes", "no", or the error.
std::string Ask(const Design& design, const std::string& query) {
  const absl::StatusOr<Translation> translation =
      Translate(design, {.queries = {{"query", 0, query}}, .is_closed = true});
  if (!translation.ok()) return std::string(translation.status().message());
  const search::Result result = search::Search(translation->model);
  if (!result.error.ok()) return std::string(result.error.message());
  const search::Answer& answer = result.answers[0];
  if (!answer.error.ok()) return std::string(answer.error.message());
  return answer.holds.value() ? "yes" : "no";
}

std::string Ask(const std::string& sketch, const std::string& query) {
  return Ask(Sketch(sketch).value(), query);
}

std::string Race(const std::string& outer) {
  return R"(chart C
  state Outer
    state First
    state Second
    state Third
  state Late
  First -> Second : after(1500ms)
  Second -> Third : after(2s)
  Outer -> Late : after()" +
         outer + ")";
}

TEST(Translate, TimeDecidesWhatIsReached) {
  EXPECT_EQ(Ask(Race("3499ms"), "E<> Third"), "no");
  EXPECT_EQ(Ask(Race("3500ms"), "E<> Third"), "yes");
  EXPECT_EQ(Translate(Sketch(Race("3500ms")).value())->unit, std::chrono::milliseconds(500));
}

TEST(Translate, AnAbsoluteTimeThatHasPassedNeverComes) {
  const auto chart = [](const std::string& time) {
    return "chart C\n  state A\n  state B\n  state D\n  A -> B : after(5s)\n  B -> D : at(" + time +
           ")";
  };
  EXPECT_EQ(Ask(chart("6s"), "E<> D"), "yes");
  EXPECT_EQ(Ask(chart("6s"), "E<> B and deadlock"), "no");
  EXPECT_EQ(Ask(chart("5s"), "E<> D"), "no");
  EXPECT_EQ(Ask(chart("4s"), "E<> B and deadlock"), "yes");
}

constexpr char kCounters[] = R"(inputs go
object left Counter
object right Counter
var total -2147483648 2147483647 0
chart Counter
  var n 0 2
  state Off
  state On
    entry total--
  Off -> On : go / n = 2; n = 1
)";

TEST(Translate, QueriesSeeNoHalfMadeStep) {
  EXPECT_EQ(Ask(kCounters, "A[] left.Off or left.On"), "yes");
  EXPECT_EQ(Ask(kCounters, "E<> left.On && !right.On"), "no");
  EXPECT_EQ(Ask(kCounters, R"(E<> "left"."On" && right.n == 1 && total == -2 // Both.)"), "yes");
  EXPECT_EQ(Ask(kCounters, "A[] total > -2"), "no");
}

TEST(Translate, BadQueriesAreExplainedInTheirOwnWords) {
  EXPECT_EQ(Ask(kCounters, "E<> On"), "query: 'On' could be 'left.On' or 'right.On'\n    E<> On");
  EXPECT_THAT(Ask(kCounters, "E<> left.Of"), HasSubstr("did you mean 'left.Off'?"));
  EXPECT_THAT(Ask(kCounters, "E<> cell0 == 0"), HasSubstr("there is no variable"));
  EXPECT_THAT(Ask(kCounters, "A<> left.On"), HasSubstr("starts with E<> or A[]"));
  EXPECT_THAT(Ask(kCounters, "E<> left.On &&"), ::testing::EndsWith("\n    E<> left.On &&"));
  EXPECT_THAT(Ask(kCounters, "E<> [] left.On"), HasSubstr("more than one moment"));
}

TEST(Translate, AFaultOfTheDesignHasTheDesignsPlace) {
  EXPECT_EQ(Ask("var n 0 2\nchart C\n  state A\n  state B\n  A : go / n++", "E<> B"),
            "sketch:5: a fault of the design: C takes 'n' out of its range, 0 to 2");
}

TEST(Translate, InputsWaitForRoomAmongDeferredEvents) {
  EXPECT_EQ(Ask("queue q 2\nchart C\n  state A\n    defer go\n  state B\n  B -> A : go", "E<> B"),
            "no");
}

TEST(Translate, AMadeUpEventHasAPortOnlyIfItIsDeclared) {
  const std::string chart = "chart C\n  state A\n    do work()\n  state B\n  A -> B";
  const Design design = Sketch(chart).value();
  EXPECT_TRUE(Translate(design)->ports.empty());
  EXPECT_EQ(Ask(design, "E<> B"), "yes");
  EXPECT_EQ(Translate(design, {.inputs = {{"done(A)"}}})->ports.size(), 1);
  EXPECT_EQ(Translate(design, {.inputs = {{"done_A_"}}})->ports.size(), 1);
  EXPECT_EQ(Translate(Sketch("inputs done(A)\n" + chart).value())->ports.size(), 1);
}

TEST(Translate, MadeUpEventsOfOneNameNeedNotComeTogether) {
  EXPECT_EQ(Ask("object a C\nobject b C\nchart C\n  state A\n    do work()\n  state B\n  A -> B",
                "E<> a.B && b.A"),
            "yes");
  EXPECT_EQ(Ask("chart C\n  state P\n    state A\n    state B\n    --\n    state X\n    state Y\n"
                "  A -> B : after(T)\n  X -> Y : after(T)",
                "E<> A && Y"),
            "yes");
}

TEST(Translate, EventsOfAnyNameBecomeDistinctLabels) {
  Design design = Sketch("chart C\n  state A\n  A : a, b, c").value();
  design.events[0].name = "tür auf";
  design.events[1].name = "tür_auf";
  design.events[2].name = "f(x);\n} #";
  const Translation translation = Translate(design).value();
  EXPECT_EQ(translation.model.channels[0].name, "tür_auf_");
  EXPECT_EQ(translation.model.channels[1].name, "tür_auf");
  EXPECT_EQ(translation.model.channels[2].name, "f_x___}__");
}

TEST(Translate, DeadlockCanStandAnywhereInACondition) {
  const std::string chart = "chart C\n  state A\n  state B\n  A -> B : after(1s)";
  EXPECT_EQ(Ask(chart, "A[] deadlock <-> B"), "yes");
  EXPECT_EQ(Ask(chart, "E<> !(!deadlock || B)"), "no");
  EXPECT_EQ(Ask(chart, "E<> A && !deadlock && !deadlock"), "yes");
}

TEST(Translate, AGuardMayBeALongSum) {
  std::string sum = "n";
  for (int i = 1; i < 300; ++i) sum += " + n";
  EXPECT_EQ(Ask("var n 0 1 1\nchart C\n  state A\n  state B\n  A -> B : go [" + sum + " == 300]",
                "E<> B"),
            "yes");
}

TEST(Translate, DeepStatesBranchesAndSumsFitTheStack) {
  std::string action;
  for (int i = 0; i < 60; ++i) action += "if (n > 0) ";
  action += "m = n";
  for (int i = 1; i < 499; ++i) action += " + n";
  std::string sketch = "var n 0 1 1\nvar m 0 499\nchart C\n";
  std::string indent;
  for (int i = 0; i < 60; ++i) {
    indent += "  ";
    sketch += indent + "state S" + std::to_string(i) + "\n";
  }
  sketch += indent + "  exit " + action + "\n  state B\n  S0 -> B : go";
  EXPECT_EQ(Ask(sketch, "E<> B && m == 499"), "yes");
}

// A create is a test of each object, inside the test of the one before.
TEST(Translate, CodeThatNestsTooDeeplyIsRefused) {
  std::string sketch = "queue q 2\nobject boss Boss q\n";
  for (int i = 0; i < 2000; ++i) sketch += "object w" + std::to_string(i) + " Worker q created\n";
  sketch += "chart Boss\n  state A\n    entry create Worker\nchart Worker\n  state W";
  EXPECT_THAT(Ask(sketch, "E<> A"), HasSubstr("too large: more than 4000 levels"));
}

TEST(Translate, TooManyTimersAreRefused) {
  std::string sketch = "chart C\n  state A\n";
  for (int i = 1; i <= 100; ++i) sketch += "  A : after(" + std::to_string(i) + "s)\n";
  for (int i = 0; i < 10; ++i) sketch = "object c" + std::to_string(i) + " C\n" + sketch;
  EXPECT_THAT(
      Ask(sketch, "E<> true"),
      ::testing::EndsWith(
          ": this design cannot be made into timed automata: too large: more than 1000 processes"));
}

TEST(Translate, TimesTooFarApartAreRefused) {
  EXPECT_THAT(Ask(Race("1ns"), "E<> Late"), HasSubstr("more than 1000000000 times 1ns"));
}

}  // namespace
}  // namespace lockstep::statechart::timed
