#include "tester/models/timed/semantics/semantics.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tester/models/timed/uppaal/reader.h"

namespace lockstep::semantics {
namespace {

using Bound = zone::Bound<int64_t>;

// A model in its initial state, after any delay.
struct Rig {
  explicit Rig(const std::string& text, const Options& options = {})
      : model(uppaal::ReadModel(text).value()),
        semantics(model, options),
        state(semantics.Initial().value()) {
    EXPECT_TRUE(semantics.Delay(state).value());
  }

  std::string Successors(const ActionFilter& filter = {}) {
    std::vector<std::string> lines;
    const absl::Status status = semantics.ForEachAction(
        state, filter,
        [&](const Transition&, State<int64_t>& next) { lines.push_back(Describe(model, next)); });
    return status.ok() ? absl::StrJoin(lines, " | ") : std::string(status.message());
  }

  std::string Now() const { return Describe(model, state); }

  model::Model model;
  Semantics<int64_t> semantics;
  State<int64_t> state;
};

TEST(SemanticsTest, GuardsSeeTheSourceAndUpdatesRunSenderFirst) {
  EXPECT_EQ(Rig(R"(broadcast chan c; int n = 1;
      process R(const int[2,3] k) { state a, b; init a; trans a -> b { guard n == 1; sync c?; assign n = 10 * n + k; }; }
      process S() { state a, b; init a; trans a -> b { sync c!; assign n = 4; }; }
      system R, S;)")
                .Successors(),
            "R(2).b R(3).b S.b n=423");
}

TEST(SemanticsTest, AProcessDoesNotSynchroniseWithItself) {
  EXPECT_EQ(Rig("chan c; process P() { state a; init a; trans a -> a { sync c!; }, a -> a { sync "
                "c?; }; } system P;")
                .Successors(),
            "");
}

TEST(SemanticsTest, ABroadcastReceiverStaysOutJustWhereItsGuardIsFalse) {
  EXPECT_EQ(Rig(R"(broadcast chan c; clock x;
      process S() { state a, b; init a; trans a -> b { sync c!; }; }
      process R() { state a, b; init a; trans a -> b { guard x > 1 && x <= 2; sync c?; }; }
      system S, R;)")
                .Successors(),
            "S.b R.b 1<x<=2 | S.b R.a x<=1 | S.b R.a x>2");
}

TEST(SemanticsTest, TheInvariantOfAnIdleProcessBlocksAnAction) {
  EXPECT_EQ(Rig(R"(clock x; int d = 9;
      process P() { state a, b; init a; trans a -> b { select i : int[-1,0]; assign d = 3 * i + 2; }; }
      process Q() { state a { x <= d }; init a; }
      system P, Q;)")
                .Successors(),
            "P.b Q.a d=2 x<=2");
}

TEST(SemanticsTest, PrioritiesBlockValuationByValuationAlsoUnderAFilter) {
  Rig rig(R"(broadcast chan c; chan priority default < c; clock x;
      process P() { state a, low, high; init a; trans a -> low {}, a -> high { guard x >= 2; sync c!; }; }
      system P;)",
          {.roles = {ChannelRole::kObservable}});
  EXPECT_EQ(rig.Successors(), "P.high x>=2 | P.low x<2");
  EXPECT_EQ(rig.Successors({.kind = ActionFilter::Kind::kInternal}), "P.low x<2");
}

TEST(SemanticsTest, EveryBranchIsPossibleAndHooksRunAroundTheUpdates) {
  EXPECT_EQ(Rig(R"(int n; before_update { n = 1 } after_update { n = 10 * n + 9 }
      process P() { state a, b, c; branchpoint p; init a; trans
        a -> p { select i : int[2,2]; assign n = 10 * n + i; },
        p -> b { assign n = 10 * n + i + 1; probability 0; }, p -> c { probability 0.5; }; }
      system P;)")
                .Successors(),
            "P.b n=1239 | P.c n=129");
}

TEST(SemanticsTest, ConditionsChooseAmongClockConstraints) {
  EXPECT_EQ(Rig(R"(clock x[2]; process P() { state a, b; init a; trans
        a -> b { select i : int[0,1]; guard (x[0] > 3 || i == 0) && forall (j : int[0,1]) j == i imply x[j] + j < 7; }; }
      system P;)")
                .Successors(),
            "P.b x[0]<7 x[1]<7 x[0]-x[1]=0 | P.b 3<x[0]<6 3<x[1]<6 x[0]-x[1]=0");
}

constexpr char kEcho[] = R"(chan in, out; int[0,9] given, kept; clock x;
    process P() { state idle, busy { x <= 5 }; init idle; trans
      idle -> busy { guard given == 0; sync in?; assign kept = given, x = 0; },
      busy -> idle { guard x >= 2; sync out!; }; }
    system P;)";

TEST(SemanticsTest, OpenChannelsFireWithOneEnd) {
  EXPECT_EQ(Rig(kEcho).Successors(), "");
  Rig rig(kEcho, {.roles = {ChannelRole::kOpenInput, ChannelRole::kOpenOutput}});
  const std::vector<Assignment> values = {{*rig.model.FindVariable("given"), 7}};
  EXPECT_EQ(rig.Successors({.kind = ActionFilter::Kind::kChannel, .channel = 0, .values = values}),
            "P.busy given=7 kept=7 x=0");
  EXPECT_EQ(rig.Successors({.kind = ActionFilter::Kind::kInternal}), "");
  rig.state.discrete.back() = 1;
  ASSERT_TRUE(rig.semantics.ApplyInvariants(rig.state).value());
  EXPECT_EQ(rig.Successors({.kind = ActionFilter::Kind::kObservable}),
            "P.idle given=0 kept=0 2<=x<=5");
}

TEST(SemanticsTest, RelaxedProcessesDoNotHoldTimeAndFrozenOnesDoNotMove) {
  Rig rig(R"(urgent chan c; clock x;
      process S() { state a { x <= 1 }; init a; trans a -> a { sync c!; }; }
      process R() { state a { x <= 4 }; init a; trans a -> a { sync c?; }; }
      system S, R;)");
  const ProcessSet sender = {true, false};
  const ProcessSet receiver = {false, true};
  ASSERT_TRUE(rig.semantics.Delay(rig.state, &receiver).value());
  EXPECT_EQ(rig.Now(), "S.a R.a x=0");
  ASSERT_TRUE(rig.semantics.Delay(rig.state, &sender).value());
  EXPECT_EQ(rig.Now(), "S.a R.a x<=4");
  EXPECT_EQ(rig.Successors(), "S.a R.a x<=1");
  EXPECT_EQ(rig.Successors({.relaxed = &sender}), "S.a R.a x<=4");
  EXPECT_EQ(rig.Successors({.frozen = &receiver}), "");
}

TEST(SemanticsTest, TicksScaleTheModelAndOverflowIsAnError) {
  const auto text = [](const std::string& limit) {
    return "clock x; process P() { state a { x <= 3 }; init a; trans a -> a { guard x < " + limit +
           "; }; } system P;";
  };
  Rig rig(text("2"), {.observer_clocks = 1, .ticks_per_unit = 1'000'000'000});
  EXPECT_EQ(rig.state.zone.Upper(rig.semantics.ObserverClock(0)), Bound::AtMost(3'000'000'000));
  ASSERT_TRUE(rig.state.zone.ConstrainBetween(1, 1, 2'500'000'000));
  EXPECT_EQ(Describe(rig.model, rig.state, 1'000'000'000), "P.a 0.000000001<=x<=2.5");
  EXPECT_TRUE(absl::StrContains(
      Rig(text("2000000000"), {.ticks_per_unit = 1'000'000'000}).Successors(), "is too large"));
}

TEST(SemanticsTest, NormalizeForgetsOnlyWhatCannotMatter) {
  Rig rig(R"(clock dead, past, live; process P() { state a, b; init a; trans
        a -> b { guard past > 5 && live < 99; assign dead = 0; }, b -> b { guard dead < 200; }; }
      system P;)",
          {.observer_clocks = 1});
  const zone::Clock observer = rig.semantics.ObserverClock(0);
  ASSERT_TRUE(rig.state.zone.ConstrainBetween(observer, 50, 50));
  rig.semantics.Normalize(rig.state);
  EXPECT_EQ(rig.Now(), "P.a past>5 live=50");
  EXPECT_EQ(rig.state.zone.Upper(observer), Bound::AtMost(50));
}

TEST(SemanticsTest, TheInitialStateMustSatisfyTheInvariants) {
  const model::Model model =
      uppaal::ReadModel("clock x;\nprocess P() { state a { x < 0 }; init a; } system P;").value();
  EXPECT_TRUE(absl::StartsWith(Semantics<int32_t>(model).Initial().status().message(),
                               "model:2: the initial state breaks the invariant of P.a"));
}

}  // namespace
}  // namespace lockstep::semantics
