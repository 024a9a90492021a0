// What docs/files.md promises of the files that Lockstep writes, and of standard output.
#include <csignal>

#include "tests/outputs/workbench.h"

namespace lockstep::tests {
namespace {

// Each takes a file's name and a command.
const Words kWriters = {"test spec.toml --log",     "test spec.toml --junit",
                        "test spec.toml --report",  "test spec.toml --runs 1 --log",
                        "test spec.toml --results", "run --trace",
                        "net net.toml --pcap",      "net net.toml --transcript"};

testing::AssertionResult IsAnError(const Completed& outcome, const std::string& part) {
  if (outcome.exit_code != 2 && outcome.exit_code != 125) return ExitedWith(outcome, 2);
  return Contains(outcome.err, part);
}

TEST(Outputs, NeverReplaceAFileThatTheCommandNames) {
  const Workbench bench;
  ASSERT_TRUE(
      Printed(bench.Run("ln program hard; ln -s program soft; mkdir in; ln program 'in/a b'"), ""));
  for (const std::string& writer : kWriters) {
    for (const char* rest :
         {"program -- ./program", "hard -- sh program", "soft -- true --script=program",
          "program -- true -fprogram", "program -- sh -c 'true;./program|cat'",
          R"('in/a b' -- sh -c 'cd in && sh "a b"')", "hard -- program",
          "program -- cat <program"}) {
      const Completed outcome = bench.Run("PATH=$PATH:$PWD lockstep " + writer + " " + rest);
      EXPECT_TRUE(IsAnError(outcome, "would overwrite")) << writer << " " << rest;
      ASSERT_EQ(bench.Read("program"), Workbench::kProgram);
    }
  }
}

TEST(Outputs, NeverReplaceAFileThatTheSpecNames) {
  const Workbench bench;
  bench.Write("spec.toml", bench.Read("spec.toml") + "cwd = 'in'\nenv = { SETTINGS = 'settings' }");
  EXPECT_TRUE(IsRefused(
      bench.Run("mkdir in; echo 1 >in/settings; lockstep test spec.toml --log in/settings"),
      {"would overwrite"}));
}

TEST(Outputs, NeverReplaceAFileThatTheProgramOpensByItself) {
  for (const std::string& writer : kWriters) {
    const Workbench bench;
    bench.Write("wrapper", "sleep 0.001; exec ./program", 0755);
    const Completed outcome = bench.Run("lockstep " + writer + " program -- sh wrapper");
    EXPECT_TRUE(IsAnError(outcome, "will not overwrite program")) << writer;
    EXPECT_EQ(bench.Read("program"), Workbench::kProgram);
    EXPECT_TRUE(Printed(bench.Run("test -s program.*.part"), ""));
  }
}

TEST(Outputs, ReplaceAnEarlierOneThatAWordNamesUnlessItIsOpened) {
  for (const std::string& writer : kWriters + Words{"test spec.toml --results r --junit"}) {
    const Workbench bench;
    const std::string command = "lockstep " + writer + " pong -- sh -c ";
    for (int round = 0; round < 2; ++round) {
      EXPECT_TRUE(ExitedWith(bench.Run(command + "'./program pong'"), 0)) << writer;
    }
    const std::string earlier = bench.Read("pong");
    EXPECT_TRUE(IsAnError(bench.Run(command + "': <pong; ./program'"), "will not overwrite pong"))
        << writer;
    EXPECT_EQ(bench.Read("pong"), earlier);
  }
}

TEST(Outputs, NeverReplaceAnotherToolsReportThatTheCommandNames) {
  const Workbench bench;
  bench.Write("j", "<testsuites><testsuite/></testsuites>");
  EXPECT_TRUE(IsRefused(bench.Run("lockstep test spec.toml --junit j -- ./program j"),
                        {"would overwrite"}));
  EXPECT_TRUE(bench.Has("j"));
}

TEST(Outputs, NeverReplaceLockstep) {
  const Workbench bench;
  EXPECT_TRUE(IsRefused(bench.Run("cp $(type -P lockstep) copy; ./copy test spec.toml --log copy"),
                        {"would overwrite"}));
}

TEST(Outputs, NeverReplaceOneAnother) {
  const Workbench bench;
  for (const char* words :
       {"test spec.toml --log new --junit link", "net net.toml --pcap new --report ./new",
        "test spec.toml --runs 3 --log '{seed}.out' --results 2.out"}) {
    EXPECT_TRUE(IsRefused(bench.Run(std::string("ln -sf new link; lockstep ") + words),
                          {"would overwrite"}));
  }
}

TEST(Outputs, ReplaceAnyOtherFileAndFollowLinks) {
  for (const std::string& writer : kWriters) {
    const Workbench bench;
    const std::string command = "lockstep " + writer + " link -- ./program";
    ASSERT_TRUE(ExitedWith(bench.Run("ln -s file link; " + command + " && test -s file"), 0));
    bench.Write("file", "notes");
    EXPECT_TRUE(ExitedWith(bench.Run(command + " && " + command + " && test -L link"), 0));
    EXPECT_NE(bench.Read("file"), "notes");
    EXPECT_TRUE(Printed(bench.Run("find . -name '*.part'"), ""));
  }
}

TEST(Outputs, GoToStreamsAndPipes) {
  const Workbench bench;
  ASSERT_TRUE(ExitedWith(
      bench.Run("mkfifo fifo; cat fifo >copy & lockstep test spec.toml --log /dev/stdout "
                "--junit fifo --report /dev/fd/3 >all 3>page && wait"),
      0));
  EXPECT_TRUE(bench.Read("all").starts_with("lockstep-log 1"));
  EXPECT_TRUE(Contains(bench.Read("all"), "\nPASS: "));
  EXPECT_TRUE(Contains(bench.Read("copy"), "</testsuites>"));
  EXPECT_TRUE(Contains(bench.Read("page"), "</html>"));
  const Completed traced = bench.Run("lockstep run --trace /dev/stdout -- echo first");
  EXPECT_TRUE(Says(traced, 0, {"first\n", "traceEvents", "]}"}));
}

TEST(Outputs, ARunThatCannotStartLeavesTheEarlierRecord) {
  const Workbench bench;
  bench.Write("broken", "#!/no/such/shell\n", 0755);
  for (const std::string writer : {"test spec.toml --log", "run --trace", "net net.toml --pcap",
                                   "net net.toml --transcript"}) {
    ASSERT_TRUE(ExitedWith(bench.Run("lockstep " + writer + " record" +
                                     (writer.starts_with("run") ? " -- sleep 1" : "")),
                           0));
    const std::string earlier = bench.Read("record");
    ASSERT_NE(earlier, "");
    for (const char* command : {"./absent", "./broken"}) {
      EXPECT_TRUE(
          Contains(bench.Run("lockstep " + writer + " record -- " + command).err, "cannot run"));
      EXPECT_EQ(bench.Read("record"), earlier) << writer << " " << command;
    }
  }
}

TEST(Outputs, NoEarlierVerdictSurvivesAnError) {
  const Workbench bench;
  bench.Write("bad.toml", "model = ");
  ASSERT_TRUE(Passes(
      bench.Run("lockstep test spec.toml --junit old.xml --report old.html --results old.json")));
  const auto after = [&](const std::string& words) {
    return bench.Run("cp old.xml j; cp old.html h; cp old.json r; lockstep " + words);
  };
  for (const std::string words :
       {"test bad.toml", "test spec.toml --for never", "test spec.toml --no-such-flag", "test",
        "test spec.toml --log spec.toml", "demo absent", "replay spec.toml absent", "merge absent",
        "net bad.toml", "verify bad.toml"}) {
    EXPECT_TRUE(ExitedWith(after(words + " --junit j --report=h"), 2));
    EXPECT_FALSE(bench.Has("j") || bench.Has("h")) << words;
  }
  EXPECT_TRUE(ExitedWith(after("test bad.toml --results r"), 2));
  EXPECT_EQ(bench.Read("r"), "");

  EXPECT_TRUE(ExitedWith(after("test bad.toml --junit model.xta --report h -- cat h"), 2));
  EXPECT_TRUE(bench.Has("model.xta"));
  EXPECT_FALSE(bench.Has("h"));
  EXPECT_TRUE(ExitedWith(after("test spec.toml --junit j --results r -- ./absent j r"), 2));
  EXPECT_FALSE(bench.Has("j"));
  EXPECT_EQ(bench.Read("r"), "");
}

TEST(Outputs, AnErrorAfterAPassShowsInJunit) {
  const Workbench bench;
  for (const std::string rest : {">/dev/full", "--report /dev/full"}) {
    EXPECT_TRUE(ExitedWith(bench.Run("lockstep test spec.toml --junit j " + rest), 2));
    EXPECT_TRUE(
        Contains(bench.Read("j"), R"(<testsuite name="spec" tests="2" failures="0" errors="1")"));
  }
}

TEST(Outputs, AFailedWriteIsAnError) {
  const Workbench bench;
  for (const std::string& writer : kWriters) {
    EXPECT_TRUE(IsAnError(bench.Run("lockstep " + writer + " /dev/full -- ./program"),
                          "cannot write /dev/full: No space left"))
        << writer;
  }
}

TEST(Outputs, AFailedLogDoesNotHideTheVerdict) {
  const Workbench bench;
  const std::string crash = " --log /dev/full --junit j -- sh -c 'exit 7'";
  const Completed alone = bench.Run("lockstep test spec.toml" + crash);
  EXPECT_TRUE(IsAnError(alone, "cannot write /dev/full"));
  EXPECT_TRUE(Contains(alone.out, "FAIL: at 0s the program exited with status 7"));
  EXPECT_TRUE(Contains(bench.Read("j"), R"(tests="2" failures="1" errors="1")"));

  const Completed campaign = bench.Run("lockstep test spec.toml --runs 1" + crash);
  EXPECT_TRUE(ExitedWith(campaign, 1));
  EXPECT_TRUE(Contains(campaign.err, "cannot write /dev/full"));
  EXPECT_TRUE(Contains(campaign.out, "FAIL: 1 of 1 run failed"));
}

TEST(Outputs, TheLimitOnFileSizeIsAnErrorButStillKillsAProgram) {
  const Workbench bench;
  EXPECT_TRUE(
      IsAnError(bench.Run("ulimit -f 1; lockstep verify chart.scxml --no-check --promela out"),
                "cannot write out: File too large"));
  EXPECT_TRUE(Printed(bench.Run("find . -name 'out*'"), ""));
  EXPECT_TRUE(
      ExitedWith(bench.Run("ulimit -f 1; lockstep run --clock host -- head -c 9999 /dev/zero >big"),
                 128 + SIGXFSZ));
}

TEST(Memory, ThatRunsOutIsAnErrorAndLeavesNoScratch) {
  const Workbench bench;
  bench.Write("model.xta", kEndlessModel);
  EXPECT_TRUE(IsRefused(bench.Run("ulimit -d 60000; lockstep test spec.toml -- cat {dir}/x -"),
                        {"out of memory"}));
  EXPECT_TRUE(bench.LeftNoScratch());
}

TEST(Memory, ThatOneStepOfASearchUsesUpLeavesItsQueryUnknown) {
  const Workbench bench;
  bench.Write("wide.xta", R"(process Q(const int[0,599] i) { clock c; state A { c <= 1 }; init A;
      trans A -> A { guard c == 1; assign c = 0; }; } system Q;)");
  const Completed outcome =
      bench.Run("ulimit -v 150000; lockstep check wide.xta --query 'A[] not deadlock'");
  EXPECT_TRUE(Says(outcome, 3, {"unknown", "memory limit"}));
}

const Words kPrinters = {"--help",
                         "--version",
                         "test --help",
                         "test spec.toml --json",
                         "test spec.toml --runs 2",
                         "replay spec.toml log",
                         "learn spec.toml log",
                         "merge results",
                         "demo",
                         "check model.xta --query 'E<> P.Idle'",
                         "generate spec.toml --cover edges -o suite",
                         "net net.toml",
                         "net net.toml --speed 1000",
                         "simulate chart.scxml go",
                         "verify chart.scxml --no-check"};

// Descriptor 3 is then a pipe whose reader has gone.
constexpr char kClosedPipe[] = "exec 3> >(:); wait $!; ";

TEST(StandardOutput, ThatIsFullOrClosedIsAnErrorUnlessItsReaderHasGone) {
  const Workbench bench;
  ASSERT_TRUE(Passes(bench.Run("lockstep test spec.toml --log log --results results")));
  for (const std::string& words : kPrinters) {
    for (const char* target : {" >/dev/full", " >&-"}) {
      EXPECT_TRUE(
          IsAnError(bench.Run("lockstep " + words + target), "cannot write to standard output"))
          << words;
    }
    EXPECT_TRUE(ExitedWith(bench.Run(kClosedPipe + ("lockstep " + words) + " >&3"), 0)) << words;
  }
  EXPECT_TRUE(ExitedWith(bench.Run("lockstep tron -h >/dev/full"), 1));
}

TEST(StandardOutput, ThatIsFullStopsNoLiveView) {
  const Workbench bench;
  const std::string watched = "lockstep net net.toml --speed 1000 --transcript t";
  ASSERT_TRUE(Mentions(bench.Run(watched), 0, {"  0:00:00.000  node 1 "}));
  const std::string whole = bench.Read("t");
  EXPECT_TRUE(IsAnError(bench.Run("rm t; " + watched + " >/dev/full"),
                        "cannot write to standard output: No space left"));
  EXPECT_EQ(bench.Read("t"), whole);
}

TEST(StandardOutput, ThatNobodyReadsCostsNoFile) {
  const Workbench bench;
  EXPECT_TRUE(ExitedWith(
      bench.Run(std::string(kClosedPipe) + "lockstep test spec.toml --junit j --report h "
                                           "--log /dev/stdout -- sleep 9 >&3 2>&3"),
      1));
  EXPECT_TRUE(Contains(bench.Read("j"), "To repeat the shrunk run"));
  EXPECT_TRUE(Contains(bench.Read("h"), "</html>"));
  EXPECT_TRUE(ExitedWith(bench.Run("lockstep simulate chart.scxml < <(yes go) | head -n 1"), 0));
}

}  // namespace
}  // namespace lockstep::tests
