// `lockstep run` is as transparent as `env`: words, environment, descriptors and exit codes.
#include <csignal>
#include <filesystem>

#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

Completed Shell(const std::string& script, const Options& options = {}) {
  return Execute(InWorld({"sh", "-c", script}), options);
}

TEST(Command, PrintsNothingOfItsOwn) { EXPECT_TRUE(Printed(Shell("sleep 1h; echo up"), "up\n")); }

TEST(Command, ExitCodeIsTheCommands) {
  for (const int code : {1, 42, 125, 255}) {
    const Completed outcome = Shell("exit " + std::to_string(code));
    EXPECT_TRUE(ExitedWith(outcome, code));
    EXPECT_EQ(outcome.err, "");
  }
}

TEST(Command, DeathBySignal) {
  EXPECT_TRUE(ExitedWith(Shell("kill -TERM $$"), 128 + SIGTERM));
  EXPECT_TRUE(ExitedWith(Shell("kill -KILL $$"), 128 + SIGKILL));
}

TEST(Command, WordsArriveUntouched) {
  EXPECT_TRUE(Printed(Execute(InWorld({"printf", "<%s>", "", "a b", "--stats", "--", "'q'", "é"})),
                      "<><a b><--stats><--><'q'><é>"));
}

TEST(Command, StandardStreamsAreItsOwn) {
  const Completed outcome = Shell("cat; echo error >&2", {.input = "input"});
  EXPECT_EQ(outcome.out, "input");
  EXPECT_EQ(outcome.err, "error\n");
}

TEST(Command, ClosedStandardStreamsStayClosed) {
  const Words check = {"sh", "-c", "sleep 1h; ! [ -e /dev/fd/0 ] && ! [ -e /dev/fd/1 ]"};
  EXPECT_TRUE(Printed(Execute(Words{"sh", "-c", "\"$@\" <&- >&-", "-"} + InWorld(check)), ""));
}

TEST(Command, OtherDescriptorsAreInherited) {
  const Words write = InWorld({"sh", "-c", "echo seven >&7"});
  EXPECT_TRUE(Printed(Execute(Words{"sh", "-c", "\"$@\" 7>&1", "-"} + write), "seven\n"));
}

TEST(Command, EnvironmentIsExactlyWhatWasGiven) {
  for (const Words& given : {Words{}, Words{"A=1", "LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=x=1"}}) {
    const Words env = Words{"env", "-i"} + given;
    const std::string native = Execute(env + Words{"/usr/bin/env"}).out;
    EXPECT_TRUE(Printed(Execute(env + InWorld({"/usr/bin/env"})), native));
    EXPECT_TRUE(Printed(Execute(env + InWorld({"/usr/bin/env", "/usr/bin/env"})), native));
  }
}

TEST(Command, LimitsAndIgnoredSignalsAreInherited) {
  const Words prepare = {"sh", "-c", "ulimit -Sn 500; umask 027; trap '' HUP; exec \"$@\"", "-"};
  EXPECT_TRUE(Printed(Execute(prepare + InWorld({"sh", "-c", "kill -HUP $$; ulimit -Sn; umask"})),
                      "500\n0027\n"));
}

TEST(Command, BrokenPipeKillsTheWriter) {
  const Words pipeline = {"bash", "-c", "\"$@\" | head -n 1; exit ${PIPESTATUS[0]}", "-"};
  EXPECT_TRUE(ExitedWith(Execute(pipeline + InWorld({"yes"})), 128 + SIGPIPE));
}

TEST(Command, Missing) {
  for (const char* name : {"no-such-command", "./no/such/file"}) {
    const Completed outcome = Execute(InWorld({name}));
    EXPECT_TRUE(ExitedWith(outcome, 127));
    EXPECT_TRUE(SaidOnce(outcome, {name}));
  }
}

TEST(Command, NotExecutable) {
  const Scratch scratch;
  for (const std::string& path : {scratch.Write("plain", "true\n"), scratch.path()}) {
    const Completed outcome = Execute(InWorld({path}));
    EXPECT_TRUE(ExitedWith(outcome, 126));
    EXPECT_TRUE(SaidOnce(outcome, {path}));
  }
}

TEST(Command, Script) {
  const Scratch scratch;
  const std::string script = scratch.Write("a script", "#!/bin/sh -e\nsleep 1h\necho $1\n", 0755);
  EXPECT_TRUE(Printed(Execute(InWorld({script, "word"})), "word\n"));
}

TEST(Command, NoneGiven) {
  for (const Words& words : {Words{"run"}, Words{"run", "--stats", "--"}}) {
    const Completed outcome = Lockstep(words);
    EXPECT_TRUE(ExitedWith(outcome, 125));
    EXPECT_TRUE(SaidOnce(outcome, {"command"}));
  }
}

TEST(Command, BadFlagIsNamedAndNothingRuns) {
  const std::vector<Words> bad_flags = {
      {"--frobnicate"},      {"--until", "soon"},     {"--until", "10"},
      {"--until", "-1s"},    {"--until", "9999999h"}, {"--start", "2030-13-01"},
      {"--start", "monday"}, {"--speed", "0"},        {"--speed", "nan"},
      {"--clock", "wall"},   {"--seed", "-1"},        {"--seed", "1.5"},
      {"--drift", "fast"},   {"--drift", "nanppm"},   {"--drift", "-1000000ppm"},
      {"--offset", "1"},     {"--cpus", "0"},         {"--busy-limit", "always"},
  };
  for (const Words& flag : bad_flags) {
    SCOPED_TRACE(testing::PrintToString(flag));
    const Completed outcome = Execute(InWorld({"echo", "ran"}, flag));
    EXPECT_TRUE(ExitedWith(outcome, 125));
    EXPECT_TRUE(SaidOnce(outcome, {flag[0]}));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(Command, BadPathIsNamedAndNothingRuns) {
  for (const char* flag : {"--trace", "--file-times"}) {
    const Completed outcome = Execute(InWorld({"echo", "ran"}, {flag, "/no/such/place"}));
    EXPECT_TRUE(ExitedWith(outcome, 125));
    EXPECT_TRUE(SaidOnce(outcome, {"/no/such/place"}));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(Command, HelpListsEveryFlag) {
  const Completed outcome = Lockstep({"run", "--help"});
  EXPECT_TRUE(ExitedWith(outcome, 0));
  for (const char* flag :
       {"--start", "--until", "--speed", "--clock", "--seed", "--drift", "--offset", "--cpus",
        "--busy-limit", "--file-times", "--stats", "--trace", "--debug", "--check-shortcuts"}) {
    EXPECT_TRUE(Contains(outcome.out, flag));
  }
}

TEST(End, TheRestOfTheWorldFinishesTheInstant) {
  EXPECT_TRUE(Printed(Shell("(seq 100000 | tail -n 1; sleep 1; echo late) & exit 0"), "100000\n"));
}

TEST(End, TheClockDoesNotOvershoot) {
  const Completed outcome = Execute(InWorld({"sh", "-c", "sleep 2h & sleep 1h"}, {"--stats"}));
  EXPECT_TRUE(Mentions(outcome, 0, {"virtual 3600.000000000 s"}));
}

TEST(End, NoProcessOrFileIsLeft) {
  const Scratch scratch;
  const std::string script =
      "sleep 2h & setsid sh -c 'trap \"\" TERM HUP; echo $$; exec sleep infinity' & sleep 1h";
  Process world(InWorld({"sh", "-c", script}),
                {.directory = scratch.path(),
                 .environment = {"TMPDIR=" + scratch.path(), "HOME=" + scratch.path(),
                                 "XDG_RUNTIME_DIR=" + scratch.path()}});
  const Completed outcome = world.Wait();
  ASSERT_TRUE(ExitedWith(outcome, 0));
  EXPECT_EQ(world.Session(), std::vector<pid_t>{});
  EXPECT_EQ(kill(std::stoi(outcome.out), 0), -1);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace lockstep::tests
