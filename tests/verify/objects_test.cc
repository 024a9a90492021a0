// Each feature of a system of objects, in two designs that differ in that alone.
#include "tests/verify/verdicts.h"

namespace lockstep::statechart::verify {
namespace {

// `question` must be reachable in `design`, and not once `part` of it is replaced.
void ExpectReachOnlyWith(const std::string& design, const std::string& part,
                         const std::string& other, const std::string& question) {
  const Checklist checklist = {.reach = {question},
                               .skipped = {Check::Kind::kEvents, Check::Kind::kDeadlock,
                                           Check::Kind::kStates, Check::Kind::kTransitions}};
  EXPECT_TRUE(Verified(design, checklist).Fails({}));
  EXPECT_TRUE(Verified(absl::StrReplaceAll(design, {{part, other}}), checklist)
                  .Fails({"reach " + question}));
}

constexpr char kJudge[] = R"(
chart Judge
  state Waiting
  state InOrder
  state Swapped
  Waiting -> InOrder : one
  Waiting -> Swapped : two
)";

TEST(Objects, ASetGivesOutEventsInAnyOrder) {
  ExpectReachOnlyWith(std::string(R"(
queue bus 2 set
chart Source
  state Done
    entry send one to Judge; send two to Judge
)") + kJudge,
                      "bus 2 set", "bus 2", "Swapped");
}

TEST(Objects, ConcurrentActionsRunInAnyOrder) {
  ExpectReachOnlyWith(std::string(R"(
chart Source
  state Both
    state Left
      entry send one to Judge
    --
    state Right
      entry send two to Judge
)") + kJudge,
                      "    --\n    state Right\n      entry", "      state Right\n        entry",
                      "Swapped");
}

TEST(Objects, SeparateQueuesRaceAndASharedOneDoesNot) {
  ExpectReachOnlyWith(R"(
queue near 2
queue far 2
object source Source near
object first Lamp near
object second Lamp far
chart Source
  state Done
    entry send on to first; send on to second
chart Lamp
  state Dark
  state Lit
  Dark -> Lit : on
)",
                      "second Lamp far", "second Lamp near", "first.Dark, second.Lit");
}

TEST(Objects, ABroadcastReachesAllAndASendOnlyItsAddressee) {
  ExpectReachOnlyWith(R"(
object source Source
object first Lamp
object second Lamp
chart Source
  state Done
    entry broadcast on
chart Lamp
  state Dark
  state Lit
  Dark -> Lit : on
)",
                      "broadcast on", "send on to first", "first.Lit, second.Lit");
}

TEST(Objects, AMovedObjectIsServedByItsNewQueue) {
  ExpectReachOnlyWith(std::string(R"(
queue near 2
queue far 2
object source Source near
object judge Judge near
chart Source
  state Done
    entry send one to judge; move judge to far; send two to judge
)") + kJudge,
                      "move judge to far; ", "", "Swapped");
}

TEST(Objects, AQueueOverflowsJustBeyondItsSize) {
  const std::string design = R"(
queue bus 3
chart Source
  state Done valid_end
    entry send tick to Sink; send tick to Sink; send tick to Sink
chart Sink
  state Ready valid_end
  Ready : tick
)";
  EXPECT_TRUE(Verified(design).Fails({}));
  const Verified small(absl::StrReplaceAll(design, {{"bus 3", "bus 2"}}), {.skipped = kCoverage});
  EXPECT_TRUE(small.Fails({"no overflow"}));
  EXPECT_TRUE(tests::Contains(small.DetailsOf("no overflow"),
                              "has no room for 'tick'; 'bus' holds tick, tick\n"));
}

TEST(Objects, CreationIsBoundedAndAFinishedObjectIsFreeAgain) {
  const std::string design = R"(
object boss Boss
object one Worker bus created
object two Worker bus created
queue bus 2
inputs hire
chart Boss
  state Hiring
  Hiring : hire / create Worker
chart Worker
  state Working
  final Gone
  Working -> Gone
)";
  const Checklist checklist = {.reach = {"one.Working", "two.Working"}, .skipped = kCoverage};
  EXPECT_TRUE(Verified(design, checklist).Fails({"reach two.Working"}));
  const Verified staying(absl::StrReplaceAll(design, {{"  Working -> Gone\n", ""}}), checklist);
  EXPECT_TRUE(staying.Fails({"no overflow"}));
  EXPECT_EQ(staying.DetailsOf("no overflow"),
            R"(sketch:9: boss creates a 'Worker', and there is none left
(outside)  boss  one  two
    |       *     |    |   starts in Hiring
    +------>*     |    |   hire: in Hiring; creates one
    |       |     *    |   starts in Working
    +------>*     |    |   hire: in Hiring; creates two
    |       |     |    *   starts in Working
    +------>*     |    |   hire: in Hiring
    |       |     |    |   -- boss creates a 'Worker', and there is none left
)");
}

TEST(Objects, OnlyEagerInputsOvertakeTheSystemsOwnEvents) {
  const std::string design = R"(
inputs stop
chart Motor
  state Starting
  state Checking
    entry send ready
  state Running valid_end
  state Jammed valid_end
  Starting -> Checking
  Checking -> Running : ready
  Checking -> Jammed : stop
)";
  const std::set<Check::Kind> skipped = kCoverage;
  EXPECT_TRUE(Verified(design, {.ltl = {"[] !Jammed"}, .skipped = skipped}).Fails({}));
  EXPECT_TRUE(Verified(design, {.ltl = {"[] !Jammed"}, .skipped = skipped, .eager = true})
                  .Fails({"ltl [] !Jammed", "no overflow"}));
}

}  // namespace
}  // namespace lockstep::statechart::verify
