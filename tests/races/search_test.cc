// `lockstep run --runs`, and the command that it prints to repeat a failure.
#include <csignal>
#include <set>

#include "tests/races/commands.h"

namespace lockstep::tests {
namespace {

// Fails for about one seed in eight, and prints the same number as long as the seed is the same.
constexpr char kLottery[] =
    "n=$(od -An -N1 -tu1 /dev/urandom); echo drew $n; echo at $(date +%s) >&2; exit $((n >= 224 ? "
    "7 : 0))";

std::string SeedIn(const Completed& outcome) {
  const size_t begin = outcome.out.find("with seed ") + 10;
  return outcome.out.substr(begin, outcome.out.find(' ', begin) - begin);
}

std::string LastLine(const Completed& outcome) {
  return outcome.out.empty() ? "" : Lines(outcome.out).back();
}

Completed Repeat(const Completed& outcome, const std::string& after = "") {
  const std::string lead = "To repeat this run: ";
  EXPECT_TRUE(LastLine(outcome).starts_with(lead)) << outcome;
  return Execute({"sh", "-c", LastLine(outcome).erase(0, lead.size()) + after});
}

TEST(Search, PassesIfEverySeedDoesAndShowsNoOutput) {
  EXPECT_TRUE(Printed(Shell({"--runs", "20"}, "echo noise; echo more >&2"),
                      "PASS: the command exited with status 0 for 20 seeds.\n"));
}

TEST(Search, ReportsTheLowestFailingSeedWhateverTheJobs) {
  int lowest = 1;
  while (Shell({"--seed", std::to_string(lowest)}, kLottery).exit_code == 0) ++lowest;
  ASSERT_GT(lowest, 1);
  for (const std::string jobs : {"1", "5"}) {
    const Completed outcome = Shell({"--runs", "200", "--jobs", jobs}, kLottery);
    EXPECT_TRUE(Says(outcome, 1, {"drew ", "FAIL", "exited with status 7"}));
    EXPECT_EQ(SeedIn(outcome), std::to_string(lowest));
  }
  const Words later = {"--runs", "200", "--seed", std::to_string(lowest + 1)};
  EXPECT_GT(std::stoi(SeedIn(Shell(later, kLottery))), lowest);
}

TEST(Search, ItsCommandRepeatsTheOutputAndKeepsTheFlags) {
  const Completed found = Shell({"--runs", "200", "--offset", "1h"}, kLottery);
  EXPECT_TRUE(Says(found, 1, {" --start 2", " --offset 1h "}));
  const Completed again = Repeat(found);
  EXPECT_TRUE(Says(again, 7, {Lines(found.out).front()}));
  EXPECT_EQ(again.err, found.err);
}

TEST(Search, ShardsShareOutTheSeeds) {
  const Scratch folder;
  const std::string note = "od -An -N8 -tx8 /dev/urandom >>" + folder.Path("drawn");
  for (const std::string shard : {"0/3", "1/3", "2/3"}) {
    EXPECT_TRUE(Says(Shell({"--runs", "9", "--shard", shard}, note), 0, {"for 3 seeds"}));
  }
  const Words drawn = Lines(ReadFile(folder.Path("drawn")));
  EXPECT_EQ(drawn.size(), 9U);
  EXPECT_EQ(std::set(drawn.begin(), drawn.end()).size(), 9U);
}

TEST(Search, ShrinksTheSwitchesAndShowsThemByThreadAndFunction) {
  const Words racy = {Program("lock_order"), "racy"};
  const Completed found = Execute(InWorld(racy, {"--races", "--runs", "200"}));
  EXPECT_TRUE(
      Says(found, 1,
           {"ended in a deadlock", "(lock_order) gives way at pthread_mutex_lock in Transfer"}));
  EXPECT_TRUE(Contains(found.err, "deadlock"));
  const Completed again = Repeat(found);
  EXPECT_TRUE(ExitedWith(again, 1));
  EXPECT_EQ(again.err, found.err);

  const size_t begin = found.out.find("--switches ") + 11;
  const std::string list = found.out.substr(begin, found.out.find(' ', begin) - begin) + ",";
  for (size_t at = 0; at < list.size(); at = list.find(',', at) + 1) {
    std::string fewer = std::string(list).erase(at, list.find(',', at) + 1 - at);
    fewer = fewer.empty() ? "none" : fewer.substr(0, fewer.size() - 1);
    EXPECT_TRUE(
        ExitedWith(Execute(InWorld(racy, {"--seed", SeedIn(found), "--switches", fewer})), 0));
  }
}

TEST(Search, CapturedStreamsAreTheSameWhereverOursLead) {
  const std::string kinds = "stat -Lc %F /dev/stdin /dev/stdout /dev/stderr; exit 1";
  const Completed found = Shell({"--runs", "1"}, kinds);
  EXPECT_TRUE(Says(found, 1, {"regular empty file\nfifo\nfifo\n"}));
  EXPECT_TRUE(Printed(Repeat(found, " </dev/null | cat"), "regular empty file\nfifo\nfifo\n"));
}

TEST(Search, EveryRunGetsTheWholeInput) {
  const Words flags = {"--runs", "6"};
  EXPECT_TRUE(Says(Shell(flags, "[ \"$(cat)\" = 'a b' ]", {.input = "a b"}), 0, {"PASS"}));
  EXPECT_TRUE(
      Says(Shell(flags, "cat; false", {.input = "a b"}), 1, {"a b\nFAIL", "same standard input"}));
}

TEST(Search, KeepsOnlyTheEndOfALongOutput) {
  const Completed outcome = Shell({"--runs", "1"}, "seq 400000; false");
  EXPECT_TRUE(Says(outcome, 1, {" bytes come before this]\n", "\n400000\nFAIL"}));
  EXPECT_LT(outcome.out.size(), 70'000U);
}

TEST(Search, ARunThatNeverEndsFailsAtItsLimit) {
  for (const std::string script : {"while :; do :; done", "while sleep 1; do :; done"}) {
    EXPECT_TRUE(Mentions(Shell({"--runs", "4", "--timeout", "300ms"}, script), 1,
                         {"with seed 1 the command had not ended by --timeout", "thread 1 (sh)"}));
  }
  EXPECT_TRUE(Mentions(Shell({"--runs", "4", "--until", "1m"}, "exec sleep 1h"), 1,
                       {"had not ended by --until", "(sleep) waits for its time, until 1h"}));
}

TEST(Search, SaysThatARunIsSlowAndSumsUpAtCtrlC) {
  Process search(InWorld({"sh", "-c", "sleep 1h"}, {"--runs", "2", "--speed", "1"}));
  ASSERT_TRUE(search.AwaitErr("has run for 10s, and fails at 5m"));
  kill(search.pid(), SIGINT);
  EXPECT_TRUE(Says(search.Wait(), 128 + SIGINT, {"INCONCLUSIVE", "0 of 2 seeds"}));
  EXPECT_TRUE(search.Session().empty());
}

TEST(Search, RunsThatCollideGoOneAtATime) {
  const Scratch folder;
  const Completed outcome =
      Shell({"--runs", "4", "--jobs", "4", "--speed", "1"}, "mkdir lock && sleep 0.3 && rmdir lock",
            {.directory = folder.path()});
  EXPECT_TRUE(Says(outcome, 0, {"PASS", "4 seeds"}));
  EXPECT_TRUE(SaidOnce(outcome, {"one at a time"}));
}

TEST(Search, PointsAtWhatAnEarlierRunHasLeft) {
  const Scratch folder;
  EXPECT_TRUE(Says(Shell({"--runs", "3", "--jobs", "1"}, "mkdir " + folder.Path("once")), 1,
                   {"with seed 2", "Seed 1 passed before and now fails too"}));
}

TEST(Search, AnEmptyShardIsNoPass) {
  EXPECT_TRUE(Says(Shell({"--runs", "1", "--shard", "2/3"}, "false"), 0, {"has no seed"}));
}

TEST(Switches, ThatAreNeverReachedAreNoticed) {
  EXPECT_TRUE(Mentions(Shell({"--switches", "9:9"}, "true"), 0, {"made 0 of the 1 in --switches"}));
}

TEST(Search, BadFlagsAreNamed) {
  for (const auto& [flags, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--jobs", "2"}, "--jobs needs --runs"},
           {{"--shard", "1/2"}, "--shard needs --runs"},
           {{"--runs", "0"}, "from 1 to"},
           {{"--runs", "2", "--seed", "18446744073709551615"}, "past the largest seed"},
           {{"--runs", "2", "--clock", "host"}, "--clock host"},
           {{"--runs", "2", "--trace", "t"}, "--trace"},
           {{"--runs", "2", "--check-repeat"}, "--check-repeat is for one seed"},
           {{"--runs", "2", "--switches", "1:1"}, "--switches is for one seed"},
           {{"--runs", "2", "--timeout", "0"}, "--timeout must be above 0"},
           {{"--switches", "1:2,3"}, "'3' is not THREAD:POINT"},
           {{"--races", "--cpus", "2"}, "need one CPU"}}) {
    const Completed outcome = Shell(flags, "echo ran");
    EXPECT_TRUE(ExitedWith(outcome, 125));
    EXPECT_TRUE(SaidOnce(outcome, {cause}));
  }
  EXPECT_TRUE(Mentions(Execute(InWorld({"nonesuch"}, {"--runs", "2"})), 127, {"not found"}));
}

}  // namespace
}  // namespace lockstep::tests
