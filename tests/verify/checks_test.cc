// Each kind of check, on designs whose answers can be seen at a glance.
#include "absl/strings/str_cat.h"
#include "tests/verify/verdicts.h"

namespace lockstep::statechart::verify {
namespace {

using tests::Contains;

TEST(Deadlock, IsFoundThoughInputsKeepComingUnlessAllRestInValidEnds) {
  const std::string design = R"(
inputs go
chart Client
  state Idle
  state Asking
    entry send ask to Server
  Idle -> Asking : go
chart Server
  state Free
  state Held valid_end
  Free -> Held : ask
)";
  const Verified stuck(design);
  EXPECT_TRUE(stuck.Fails({"no deadlock"}));
  EXPECT_EQ(stuck.DetailsOf("no deadlock"),
            R"(sketch:5: Client stays in Asking, which is not a valid end
(outside)  Client  Server
    |        *       |     starts in Idle
    |        |       *     starts in Free
    +------->*       |     go: Idle -> Asking; sends ask to Server
    |        +------>*     ask: Free -> Held
    |        |       |     -- deadlock: nothing can happen any more
)");
  EXPECT_EQ(stuck.Named("no deadlock").trace->steps.back().sent_in, 2);
  EXPECT_TRUE(Verified(absl::StrReplaceAll(design, {{"state Asking", "state Asking valid_end"}}))
                  .Fails({}));
}

TEST(Faults, AreAllFoundAndBreakNoFormulaByStoppingHalfWay) {
  const Verified verified(R"(
var n 0 2
chart Counter
  state Even
  state Odd
  choice which
  Even -> Odd : up / n = n + 1
  Odd -> Even : up / n = n + 1
  Odd -> which : pick
  which -> Even : [n == 0]
)",
                          {.ltl = {"[] (Even || Odd)", "Even W (Odd W Even)", "[] (Odd -> <> Even)",
                                   "[] n < 2", "n == 0 W n == 2"},
                           .skipped = kCoverage});
  EXPECT_TRUE(verified.Fails(
      {"values stay in range", "every step ends", "ltl [] n < 2", "ltl n == 0 W n == 2"}));
  EXPECT_EQ(verified.Named("values stay in range").trace->steps.size(), 4);
  EXPECT_EQ(verified.Named("values stay in range").findings.at(0).place, "sketch:7");
}

TEST(Liveness, TimersExpireThoughInputsKeepComingUnlessTheyAreRestarted) {
  const std::string design = R"(
chart Lamp
  state Off progress
  state On accept
  state Never
  Off -> On : press
  On : press
  On -> Off : after(5s)
  On -> Never : after(6s)
)";
  const Checklist checklist = {
      .reach = {"Never"}, .ltl = {"[] (On -> <> Off)"}, .skipped = kCoverage};
  EXPECT_TRUE(Verified(design, checklist).Fails({"no accept cycle", "reach Never"}));
  const Verified restarted(
      absl::StrReplaceAll(design, {{"On : press", "On -> On : press"}, {"On accept", "On"}}),
      checklist);
  EXPECT_TRUE(restarted.Fails({"progress", "reach Never", "ltl [] (On -> <> Off)"}));
  const Trace& trace = *restarted.Named("progress").trace;
  EXPECT_EQ(trace.steps.size(), 3);
  EXPECT_EQ(trace.cycle, 2);
}

TEST(Liveness, AnEndlessBurstStopsTimeButStarvesNoOtherQueue) {
  EXPECT_TRUE(Verified(R"(
queue near 2
queue far 2
object spinner Spinner near
object other Other far
chart Spinner
  state Spinning
    entry send again to self
  state Rested progress
  Spinning -> Spinning : again
  Spinning -> Rested : after(1s)
chart Other
  state First accept
    entry send next to self
  state Second valid_end
  First -> Second : next
)",
                       {.ltl = {"<> Second"}, .skipped = kCoverage})
                  .Fails({"progress"}));
}

TEST(Liveness, ARunThatEndsStaysAsItIsAndNeedsNoProgress) {
  const Verified verified(R"(
chart Job
  state Busy progress
  state Waiting
  state Failed accept valid_end
  final Done
  Busy -> Waiting : go
  Waiting -> Done : ok
  Waiting -> Failed : error
)",
                          {.ltl = {"<> Done", "<> [] (Done || Failed)"}});
  EXPECT_TRUE(verified.Fails({"no accept cycle", "ltl <> Done"}));
  EXPECT_TRUE(Contains(verified.DetailsOf("ltl <> Done"),
                       "error: Waiting -> Failed\n    |       |   -- nothing more happens\n"));
}

TEST(Liveness, AnAbsoluteTimeComesOnceAndMayBeMissed) {
  const std::string design = R"(
chart Job
  state First
  state Second
  state Third valid_end
  First -> Second : after(20s)
  Second -> Third : at(10s)
)";
  const Checklist checklist = {.ltl = {"<> Third"}};
  EXPECT_TRUE(Verified(design, checklist)
                  .Fails({"no deadlock", "all states are reachable", "all transitions can fire",
                          "ltl <> Third"}));
  EXPECT_TRUE(Verified(absl::StrReplaceAll(design, {{" : after(20s)", ""}}), checklist).Fails({}));
  EXPECT_TRUE(Verified("var n 0 1\nchart Once\n  state A\n  A -> A : at(10s) / n++\n")
                  .Fails({"no deadlock"}));
}

TEST(Liveness, EagerInputsStarveNoQueue) {
  EXPECT_TRUE(
      Verified("queue bus 2 set\nchart Job\n  state A\n  state B valid_end\n  A -> B : go\n",
               {.ltl = {"<> B"}, .eager = true})
          .Fails({}));
}

TEST(Deferral, AFullListKeepsOutOnlyWhatWouldWait) {
  EXPECT_TRUE(Verified(R"(
queue bus 1
chart Job
  state Hold
    defer wait
    defer go
  state Done valid_end
  Hold -> Done : go
  Done : wait
)",
                       {.ltl = {"<> Done"}})
                  .Fails({}));
  EXPECT_TRUE(Verified(R"(
queue bus 1
inputs tick
chart Hoarder
  state Hold
    defer tick
chart Clock
  state Ticking
  Ticking : tick
)")
                  .Fails({"no deadlock"}));
}

TEST(DelayedSends, ArriveAsOftenAsTheyWereSent) {
  EXPECT_TRUE(Verified(R"(
var sent 0 3
var got 0 3
chart Echo
  state Idle valid_end
  Idle : call [sent < 3] / sent++; send echo to self after 1s
  Idle : echo / got++
)",
                       {.reach = {"got == 3"}, .ltl = {"[] got <= sent"}})
                  .Fails({}));
}

TEST(FreeGuards, AreTriedBothWaysAndShownInTraces) {
  const Verified verified(R"(
chart Door
  state Outer
    state Shut
      defer knock
    state Open valid_end
  state Alarm valid_end
  state Answered valid_end
  Shut -> Open : push [isUnlocked()]
  Outer -> Alarm : push
  Open -> Answered : knock
)",
                          {.reach = {"Alarm"}, .ltl = {"[] !Answered"}});
  EXPECT_TRUE(verified.Fails({"ltl [] !Answered"}));
  EXPECT_TRUE(Contains(verified.DetailsOf("reach Alarm"),
                       "push: Shut -> Alarm; assumes not [isUnlocked()]\n"));
  EXPECT_TRUE(Contains(verified.Text(), "The guard 'isUnlocked()'"));
}

constexpr char kLongCount[] = R"(
var n 0 30000
chart Counter
  state Counting
  state Full
  Counting : up [n < 30000] / n = n + 1
  Counting -> Full : up [n == 30000]
)";

TEST(Limits, TheSearchGoesAsDeepAsItMust) {
  const Verified verified(kLongCount);
  EXPECT_TRUE(verified.Fails({"no deadlock"}));
  EXPECT_EQ(verified.Named("no deadlock").trace->steps.size(), 30002);
}

TEST(Limits, NothingPassesOnceOneIsReached) {
  const Checklist checklist = {.reach = {"Full"}, .ltl = {"[] !Full", "[] <> Counting"}};
  for (const auto& [limits, why] : {std::pair(Limits{.depth = 1000}, "out of depth"),
                                    {Limits{.memory = 1 << 20}, "--memory-limit"},
                                    {Limits{.seconds = 0.001}, "out of time"}}) {
    const Verified verified(kLongCount, checklist, {limits});
    EXPECT_EQ(verified.result.verdict, Verdict::kInconclusive);
    EXPECT_TRUE(Contains(verified.result.reason, why));
    EXPECT_EQ(verified.With(Verdict::kPass), Names{"events match"});
    EXPECT_TRUE(verified.result.unreachable.empty());
  }
}

TEST(Limits, OrdersOfManyObjectsAreNotWalkedOneByOne) {
  std::string design = "var up 0 9\ninputs flip\n";
  for (int i = 0; i < 9; ++i) absl::StrAppend(&design, "object o", i, " Bit\n");
  design += R"(chart Bit
  state Low
  state High
  Low -> High : flip / up++
  High -> Low : flip / up--
)";
  const Verified verified(design, {.ltl = {"[] (up == 0 || up == 9)", "[] <> up == 9",
                                           "<> [] up == 9", "[] (o0.High -> (o8.High U o0.Low))"}});
  EXPECT_TRUE(verified.Fails({"ltl <> [] up == 9"}));
  EXPECT_LT(verified.result.transitions, 362'880);  // The orders of one step.
}

TEST(Limits, AFormulaThatSpinCannotTranslateLeavesTheOtherChecks) {
  std::string formula = "n == 12";
  for (int i = 11; i >= 0; --i) formula = absl::StrCat("n == ", i, " U (", formula, ")");
  const Verified verified("var n 0 12\nchart Ring\n  state A\n  A : go / n = (n + 1) % 13\n",
                          {.ltl = {formula}}, {Limits{.seconds = 30}});
  EXPECT_EQ(verified.With(Verdict::kInconclusive), Names{"ltl " + formula});
  EXPECT_TRUE(verified.With(Verdict::kPass).contains("no deadlock"));
  EXPECT_TRUE(Contains(verified.result.reason, "translating the formula"));
}

TEST(Limits, NestingMayBeDeeperThanSpinsInlines) {
  std::string design = "var n 0 1\nchart Deep\n";
  std::string indent = "  ";
  for (int level = 0; level < 20; ++level, indent += "  ") {
    absl::StrAppend(&design, indent, "state S", level, "\n", indent, "  exit n = 1 - n\n");
  }
  EXPECT_TRUE(Verified(design + "  S0 -> S0 : again\n", {.ltl = {"[] n == 0"}}).Fails({}));
}

TEST(Time, DecidesRacesBetweenTheTimersOfSeveralObjects) {
  const std::string design = R"(
inputs go
chart Client
  state Idle
  state Waiting
  state Late valid_end
  Idle -> Waiting : go / send ask to Server
  Waiting -> Idle : reply
  Waiting -> Late : after(500ms)
chart Server
  state Free valid_end
  state Busy
  Free -> Busy : ask
  Busy -> Free : after(499ms) / send reply to Client
)";
  const Checklist checklist = {.reach = {"Late"}, .ltl = {"[] !Late", "[] (Waiting -> <> Idle)"}};
  const Verified quick(design, checklist);
  EXPECT_EQ(quick.With(Verdict::kFail),
            (Names{"all states are reachable", "all transitions can fire", "reach Late"}));
  EXPECT_EQ(quick.With(Verdict::kInconclusive), Names{"ltl [] (Waiting -> <> Idle)"});
  EXPECT_TRUE(Verified(absl::StrReplaceAll(design, {{"499ms", "500ms"}}), checklist)
                  .Fails({"ltl [] !Late", "ltl [] (Waiting -> <> Idle)"}));
}

TEST(Time, CountsFromTheStartAndCountsEveryCopyOfADelayedSend) {
  const Verified verified(R"(
var sent 0 6
var got 0 6
chart Clock
  state Early
  state Armed
  state Missed
  state Counting
  state Done valid_end
  Early -> Armed : after(2s)
  Armed -> Missed : at(2s)
  Armed -> Counting : at(3s) / send more to self
  Counting : more [sent < 6] / sent++; send echo to self after 1s; send more to self
  Counting : echo [got < 5] / got++
  Counting -> Done : echo [got == 5]
  Done -> Missed : echo
)",
                          {.reach = {"Missed", "Done"}, .skipped = kCoverage});
  EXPECT_TRUE(verified.Fails({"reach Missed"}));
}

TEST(Time, WhatIsConfirmedStandsThoughTheSearchInTimeHasAGap) {
  const Verified verified(R"(
inputs go
var sent 0 13
chart Quick
  state Q1
  state Q2 valid_end
  Q1 -> Q2 : after(1s)
chart Slow
  state S1
  state S2 valid_end
  S1 -> S2 : after(2s)
chart Echo
  state On valid_end
  On : go, echo [sent == 0] / send more to self
  On : more [sent < 13] / sent++; send echo to self after 1s; send more to self
)",
                          {.reach = {"Q1, S2"}});
  EXPECT_EQ(verified.With(Verdict::kInconclusive), Names{"reach Q1, S2"});
  EXPECT_TRUE(Contains(verified.result.reason, "more than 12 copies"));
  EXPECT_TRUE(verified.With(Verdict::kPass).contains("all transitions can fire"));
}

TEST(Time, WhatLiesBeyondAGapInTheSearchInTimeIsUnknown) {
  const Verified verified(R"(
inputs go
var sent 0 13
chart Echo
  state On valid_end
  state Heard valid_end
  On : go [sent == 0] / send more to self
  On : more [sent < 13] / sent++; send echo to self after 1s; send more to self
  On -> Heard : echo
)");
  EXPECT_EQ(verified.With(Verdict::kFail), Names{});
  EXPECT_EQ(verified.With(Verdict::kInconclusive),
            (Names{"all states are reachable", "all transitions can fire"}));
  EXPECT_TRUE(Contains(verified.result.reason, "more than 12 copies"));
}

TEST(Unread, GuardsThatMayNotGoTogetherBlameNobody) {
  const Verified verified(R"(
chart Heater
  state Idle valid_end
  state Hot valid_end
  choice which
  Idle -> which : tick
  which -> Hot : [heat > 3]
  which -> Idle : [heat <= 3]
)");
  EXPECT_EQ(verified.With(Verdict::kFail), Names{});
  EXPECT_EQ(verified.With(Verdict::kInconclusive), Names{"every step ends"});
  EXPECT_TRUE(Contains(verified.DetailsOf("every step ends"), "may not go together"));
}

TEST(Unread, AnActionThatMayBeWhatATransitionWaitsForLeavesAllUnknown) {
  const Verified verified(R"(
var level 0 3
chart Tank
  state Filling valid_end
  state Spilt valid_end
  Filling : pour / topUp()
  Filling -> Spilt : look [level > 2]
)",
                          {.ltl = {"[] !Spilt"}});
  EXPECT_EQ(verified.With(Verdict::kInconclusive).size(), verified.result.checks.size());
  EXPECT_TRUE(Contains(verified.result.reason, "'topUp()' (sketch:6), may set 'level'"));
}

TEST(Unread, WhatIsAboutTheDesignItselfIsRefused) {
  for (const char* label :
       {"go / n = next()", "go / n <<= 1", "go / while (n < 3) n++", "go / send go to nobody",
        "go [n & 1]", "when(0 < n < 3)", "after(n) / n++"}) {
    const absl::Status status =
        Sketch(absl::StrCat("var n 0 3\nchart C\n  state A\n  A : ", label)).status();
    EXPECT_TRUE(Contains(status.ToString(), "sketch:4: error: cannot read the")) << label;
  }
  EXPECT_TRUE(Sketch("var n 0 3\nchart C\n  state A\n  A : go [n < limit()] / show(n); go()").ok());
}

}  // namespace
}  // namespace lockstep::statechart::verify
