// Each feature of a UML chart. The expected runs follow from the rules of UML, not from a program.
#include "gtest/gtest.h"
#include "tester/models/statechart/testing/all_runs.h"
#include "tester/models/statechart/testing/sketch.h"

namespace lockstep::statechart {
namespace {

class Uml : public testing::Test {
 protected:
  void Given(const std::string& chart) { design_ = Sketch("chart C\n" + chart); }
  Texts Ends(const std::string& inputs) const { return AllRuns(design_, inputs).ends; }
  Texts Logs(const std::string& inputs) const { return AllRuns(design_, inputs).logs; }

 private:
  absl::StatusOr<Design> design_;
};

TEST_F(Uml, ExitsOutwardsThenActsThenEntersInwards) {
  Given(R"(
    state A
      exit send xa
      state A1
        exit send xa1
    state B
      entry send nb
      do send db
      initial i
      state B1
        entry send nb1
      state B2
    i -> B1 : / send init
    A -> B : go / send effect
    A1 -> B2 : jump)");
  EXPECT_EQ(Logs("go"), Texts{"xa1 -A1 xa -A effect +B nb db init +B1 nb1"});
  EXPECT_EQ(Logs("jump"), Texts{"xa1 -A1 xa -A +B nb db +B2"});
}

TEST_F(Uml, ElseIsDecidedForEachTrigger) {
  Given(R"(
    var n 0 1 1
    state A
    state B
    state C
    A -> B : a [n > 0]
    A -> C : a, b [else]
    A : clear / n = 0)");
  EXPECT_EQ(Logs("a"), Texts{"-A +B"});
  EXPECT_EQ(Logs("b"), Texts{"-A +C"});
  EXPECT_EQ(Logs("clear a"), Texts{"-A +C"});
}

TEST_F(Uml, ExternalLocalAndInternalTransitionsLeaveLessAndLess) {
  Given(R"(
    state A
      state A1
      state A2
    A -> A : self
    A -> A2 : external
    A => A2 : local
    A : internal / send x
    A1 -> A : up)");
  EXPECT_EQ(Logs("self"), Texts{"-A1 -A +A +A1"});
  EXPECT_EQ(Logs("external"), Texts{"-A1 -A +A +A2"});
  EXPECT_EQ(Logs("local"), Texts{"-A1 +A2"});
  EXPECT_EQ(Logs("internal"), Texts{"x"});
  EXPECT_EQ(Logs("up"), Texts{"-A1 -A +A +A1"});
}

TEST_F(Uml, PriorityFollowsTheSourceAndTiesAreOpen) {
  Given(R"(
    var n 0 1
    state A
      state A1
      state A2
    state B
    state D
    A -> B : go, tie, guarded
    A1 -> D : go, tie
    A1 -> A2 : tie
    A1 -> D : guarded [n == 1]
    A1 : swallowed
    A -> B : swallowed)");
  EXPECT_EQ(Ends("go"), Texts{"D n=0"});
  EXPECT_EQ(Ends("tie"), (Texts{"D n=0", "A2 n=0"}));
  EXPECT_EQ(Ends("guarded"), Texts{"B n=0"});
  EXPECT_EQ(Ends("swallowed"), Texts{"A1 n=0"});
}

TEST_F(Uml, RegionsFireInAnyOrderOnGuardsFromBeforeTheStep) {
  Given(R"(
    var n 0 9 1
    state P
      state A1
      state A2
      --
      state B1
      state B2
    state Out
    A1 -> A2 : go [n == 1] / n = n + 1
    B1 -> B2 : go [n == 1] / n = n * 3
    A1 -> A2 : clash
    B1 -> Out : clash)");
  EXPECT_EQ(Ends("go"), (Texts{"A2 B2 n=6", "A2 B2 n=4"}));
  EXPECT_EQ(Ends("clash"), (Texts{"A2 B1 n=1", "Out n=1"}));
}

TEST_F(Uml, RegionsAreEnteredAndLeftInAnyOrder) {
  Given(R"(
    state P
      state A
        entry send na
        exit send xa
      --
      state B
        entry send nb
        exit send xb
    state Out
    P -> Out : go)");
  EXPECT_EQ(Logs(""), (Texts{"+P +A na +B nb", "+P +B nb +A na"}));
  EXPECT_EQ(Logs("go"), (Texts{"xa -A xb -B -P +Out", "xb -B xa -A -P +Out"}));
}

TEST_F(Uml, AStepRunsToCompletionBeforeAnEventThatItSent) {
  Given(R"(
    state A
    state B
    state D
    state Early
    state Late
    A -> B : go / send next to self
    A -> Early : next
    B -> Early : next
    B -> D
    D -> Late : next)");
  EXPECT_EQ(Ends("go"), Texts{"Late"});
}

TEST_F(Uml, HistoryRestoresOneLevelOrAll) {
  Given(R"(
    state Out
    state P
      history shallow
      deep full
      state A
      state B
        state B1
        state B2
      state Default
      final End
    Out -> B2 : in
    P -> Out : out
    Out -> shallow : shallow
    Out -> full : deep
    shallow -> Default
    B -> End : end)");
  EXPECT_EQ(Logs("in out shallow"), Texts{"-Out +P +B +B1"});
  EXPECT_EQ(Logs("in out deep"), Texts{"-Out +P +B +B2"});
  EXPECT_EQ(Ends("shallow"), Texts{"Default"});
  EXPECT_EQ(Ends("deep"), Texts{"A"});
  EXPECT_EQ(Ends("in end out shallow"), Texts{"Default"});
}

TEST_F(Uml, DeepHistoryRestoresEachRegion) {
  Given(R"(
    state P
      deep h
      state Q
        state A1
        state A2
        --
        state B1
        state B2
    state Out
    B1 -> B2 : b
    P -> Out : out
    Out -> h : back)");
  EXPECT_EQ(Ends("b out back"), Texts{"A1 B2"});
}

TEST_F(Uml, AChoiceSeesTheEffectBeforeItAndAJunctionDoesNot) {
  Given(R"(
    var n 0 1
    state A
    state Zero
    state One
    choice c
    junction j
    A -> c : dynamic / n = 1
    A -> j : static / n = 1
    c -> One [n == 1]
    c -> Zero [else]
    j -> One [n == 1]
    j -> Zero [else])");
  EXPECT_EQ(Ends("dynamic"), Texts{"One n=1"});
  EXPECT_EQ(Ends("static"), Texts{"Zero n=1"});
}

TEST_F(Uml, WithNoTrueGuardAJunctionDisablesAndAChoiceIsAFault) {
  Given(R"(
    state A
    state B
    choice c
    junction j
    A -> c : dynamic
    A -> j : static
    c -> B [false]
    j -> B [false])");
  EXPECT_EQ(Ends("static"), Texts{"A"});
  EXPECT_EQ(Ends("dynamic"), Texts{"'C' is at choice 'c', and no guard after it is true"});
}

TEST_F(Uml, AChoiceThatLeavesAStateStopsItsOtherRegions) {
  Given(R"(
    state P
      state A
      choice c
      --
      state B1
      state B2
    state Out
    A -> c : go
    c -> Out
    B1 -> B2 : go)");
  EXPECT_EQ(Logs("go"), (Texts{"-A -B1 -P +Out", "-B1 +B2 -A -B2 -P +Out"}));
}

TEST_F(Uml, AForkEntersSeveralRegionsAndAJoinWaitsForAll) {
  Given(R"(
    state Before
    fork f
    state P
      state A1
      state A2
      state A3
      --
      state B1
      state B2
      state B3
      --
      state Other
    join j
    state After
    Before -> f : go
    f -> A2
    f -> B2
    A2 -> A3 : a
    B2 -> B3 : b
    A3 -> j
    B3 -> j
    j -> After)");
  EXPECT_EQ(Ends("go"), Texts{"A2 B2 Other"});
  EXPECT_EQ(Ends("go a"), Texts{"A3 B2 Other"});
  EXPECT_EQ(Ends("go a b"), Texts{"After"});
  EXPECT_EQ(Ends("go b a"), Texts{"After"});
}

TEST_F(Uml, EffectsAtEntryAndExitPointsRunOnTheirSideOfTheBorder) {
  Given(R"(
    state Out
    state Sub
      entrypoint in
      exitpoint out
      state S1
      state S2
    Out -> in : enter / send before
    in -> S2 : / send inside
    S2 -> out : leave / send inside
    out -> Out : / send behind)");
  EXPECT_EQ(Logs("enter"), Texts{"-Out before +Sub inside +S2"});
  EXPECT_EQ(Logs("enter leave"), Texts{"-S2 inside -Sub behind +Out"});
}

TEST_F(Uml, AnObjectFinishesInAFinalStateOrAtATerminate) {
  Given(R"(
    state P
      exit send bye
      state A
      terminate t
    final End
    A -> t : kill
    P -> End : end)");
  EXPECT_EQ(Ends("kill"), Texts{"finished"});
  EXPECT_EQ(Logs("kill"), Texts{"-A"});
  EXPECT_EQ(Ends("end kill"), Texts{"End finished"});
}

TEST_F(Uml, AStateCompletesWhenAllItsRegionsAreFinal) {
  Given(R"(
    state P
      state A
      final AEnd
      --
      state B
      final BEnd
    state Next
    A -> AEnd : a
    B -> BEnd : b
    P -> Next)");
  EXPECT_EQ(Ends("a"), Texts{"AEnd B"});
  EXPECT_EQ(Ends("a b"), Texts{"Next"});
}

TEST_F(Uml, ACompletionEventIsOfferedOnce) {
  Given(R"(
    var n 0 1
    state A
    state B
    A -> B [n == 1]
    A : set / n = 1
    A -> A : again)");
  EXPECT_EQ(Ends("set"), Texts{"A n=1"});
  EXPECT_EQ(Ends("set again"), Texts{"B n=1"});
}

TEST_F(Uml, DeferredEventsComeBackInOrderAndAheadOfTheQueue) {
  Given(R"(
    state Busy
      defer a
      defer b
    state Free
    Busy -> Free : done / send c to self
    Free : a / send xa
    Free : b / send xb
    Free : c / send xc)");
  EXPECT_EQ(Logs("b a b done"), Texts{"-Busy +Free xb xa xb xc"});
  EXPECT_EQ(Ends("a a a a a a a a"), Texts{"Busy"});
  EXPECT_EQ(Ends("a a a a a a a a a"),
            Texts{"'C' cannot defer 'a', since its deferred events fill a queue of size 8"});
}

TEST_F(Uml, OnlyATransitionFromTheDeferringStateOrInsideItOverridesDeferral) {
  Given(R"(
    state Outer
      state Middle
        defer outer
        defer own
        defer inner
        state Inner
    state Out
    Outer -> Out : outer
    Middle -> Out : own
    Inner -> Out : inner)");
  EXPECT_EQ(Ends("outer"), Texts{"Inner"});
  EXPECT_EQ(Ends("own"), Texts{"Out"});
  EXPECT_EQ(Ends("inner"), Texts{"Out"});
}

TEST_F(Uml, ATimerRunsFromEntryToExit) {
  Given(R"(
    state A
    state Late
    state Away
    A -> Late : after(2s)
    A -> A : restart
    A : poke
    A -> Away : leave
    Away -> Late : at(5s))");
  EXPECT_EQ(Ends("1999999999ns"), Texts{"A"});
  EXPECT_EQ(Ends("2s"), Texts{"Late"});
  EXPECT_EQ(Ends("1s restart 1999ms"), Texts{"A"});
  EXPECT_EQ(Ends("1s poke 1s"), Texts{"Late"});
  EXPECT_EQ(Ends("1s leave 3999ms"), Texts{"Away"});
  EXPECT_EQ(Ends("1s leave 4s"), Texts{"Late"});
}

TEST_F(Uml, ATimerExpiresOnceForEachEntryAndAPastTimeNever) {
  Given(R"(
    var n 0 9
    state A
    state B
    A : after(1s) / n++
    A -> B : go
    B -> A : at(2s))");
  EXPECT_EQ(Ends("5s go 5s"), Texts{"B n=1"});
}

TEST_F(Uml, AChangeEventNeedsItsConditionToTurnTrue) {
  Given(R"(
    var n 0 9
    state A
    state B
    A : up / n++
    A -> B : when(n >= 2)
    B -> A : back
    A : reset / n = 1)");
  EXPECT_EQ(Ends("up"), Texts{"A n=1"});
  EXPECT_EQ(Ends("up up"), Texts{"B n=2"});
  EXPECT_EQ(Ends("up up back up"), Texts{"A n=3"});
  EXPECT_EQ(Ends("up up back reset up"), Texts{"B n=2"});
}

TEST_F(Uml, AnyEventIsEachThatTheStateDoesNotName) {
  Given(R"(
    state A
    state Any
    A -> A : named [false]
    A -> Any : all
    Any -> A : other)");
  EXPECT_EQ(Ends("named"), Texts{"A"});
  EXPECT_EQ(Ends("other"), Texts{"Any"});
  EXPECT_EQ(Ends("unheard"), Texts{"Any"});
}

TEST_F(Uml, AFreeGuardHasOneValueInAStep) {
  Given(R"(
    state P
      state A
    state Yes
    state No
    A -> Yes : go, half [ready()]
    A -> No : go [!ready()]
    P -> P : half)");
  EXPECT_EQ(Ends("go"), (Texts{"Yes", "No"}));
  EXPECT_EQ(Ends("half"), (Texts{"Yes", "A"}));
}

TEST_F(Uml, ArithmeticNeverWraps) {
  Given(R"(
    var n 0 1
    state A
    A : up / n++
    A : divide [1/n == 1])");
  EXPECT_EQ(Ends("up up"), Texts{"'C' sets 'n' to 2, outside its range of 0 to 1"});
  EXPECT_EQ(Ends("divide"), Texts{"'C' divides by zero, or gets a value beyond 32 bits"});
}

TEST_F(Uml, ALoopOfCompletionsNeverSettles) {
  Given(R"(
    state A
    A -> A)");
  EXPECT_EQ(Ends(""), Texts{"unsettled"});
}

}  // namespace
}  // namespace lockstep::statechart
