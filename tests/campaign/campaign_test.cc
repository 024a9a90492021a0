// Campaigns, shards and merges, as a user runs them.
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "nlohmann/json.hpp"
#include "pugixml.hpp"
#include "tests/support/confined.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

using Json = nlohmann::json;

// The program is a script that gets the seed. It should answer each ping at once.
class Campaign : public testing::Test {
 protected:
  static constexpr const char* kAnswer = "while read -r line; do echo pong; done";

  // Seeds 3, 8, 13... exit, and seeds 4, 9, 14... fall silent.
  static constexpr const char* kFaulty =
      "case $(($1 % 5)) in 3) exit 7;; 4) exec sleep 100;; esac\n";

  void Program(const std::string& start, const std::string& sut = "") {
    folder_.Write("model.xta", R"(chan ping, pong; clock x;
        process P() { state Idle, Busy { x <= 0 }, Lost; init Idle; trans
          Idle -> Busy { sync ping?; assign x = 0; }, Busy -> Idle { sync pong!; },
          Lost -> Idle { }; }
        system P;)");
    folder_.Write("program.sh", start + "\n" + kAnswer);
    folder_.Write("spec.toml",
                  "model = 'model.xta'\nunit = '100ms'\nduration = '2s'\n"
                  "[[input]]\nchannel = 'ping'\n[[output]]\nchannel = 'pong'\n"
                  "[sut]\ncommand = ['sh', 'program.sh', '{seed}']\n" +
                      sut);
  }

  Options Here() const { return {.directory = folder_.path()}; }
  Completed Test(const Words& flags) {
    return Lockstep(Words{"test", "spec.toml"} + flags, Here());
  }
  Completed Merge(const Words& words) { return Lockstep(Words{"merge"} + words, Here()); }
  std::string Read(const std::string& name) const { return ReadFile(folder_.Path(name)); }

  void Shard(const std::string& shard, const std::string& file, const Words& flags = {}) {
    ASSERT_LT(Test(Words{"--runs", "10", "--shard", shard, "--results", file} + flags).exit_code,
              2);
  }

  // Without what depends on the host's speed.
  static Json Timeless(const Completed& outcome) {
    Json json = Json::parse(outcome.out);
    json.erase("real_seconds");
    for (Json& run : json["runs"]) run.erase("real_seconds");
    return json;
  }

  Scratch folder_;
};

testing::AssertionResult IsRefused(const Completed& outcome, const Words& parts) {
  const testing::AssertionResult result = ExitedWith(outcome, 2);
  return result ? SaidOnce(outcome, parts) : result;
}

TEST_F(Campaign, PassesQuietlyAndListsTheEdgesNeverTaken) {
  Program("");
  const Completed outcome = Test({"--runs", "4", "--seed", "10"});
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_EQ(outcome.err, "");
  for (const char* part : {"PASS: all 4 runs passed.",
                           "2 of 3 edges. Never taken:\n  P: Lost -> Idle", "seeds 10 to 13"}) {
    EXPECT_TRUE(Contains(outcome.out, part));
  }
}

TEST_F(Campaign, EachRunIsTheRunOfItsSeedWhateverTheJobs) {
  Program(kFaulty);
  const Completed outcome = Test({"--runs", "10", "--jobs", "3", "--json"});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  const Json json = Timeless(outcome);
  EXPECT_EQ(json, Timeless(Test({"--runs", "10", "--jobs", "1", "--json"})));
  EXPECT_EQ(json["seed"], 3);
  EXPECT_EQ(json["coverage"]["edges"], 2);
  EXPECT_EQ(json["coverage"]["edges_total"], 3);
  EXPECT_EQ(json["groups"][0]["seeds"], Json({3, 8}));
  EXPECT_EQ(json["groups"][1]["seeds"], Json({4, 9}));
  EXPECT_EQ(json["groups"][1]["kind"], "silence");
  ASSERT_EQ(json["runs"].size(), 10U);
  for (const Json& run : json["runs"]) {
    const Json alone = Json::parse(Test({"--seed", run["seed"].dump(), "--json"}).out);
    for (const char* key : {"verdict", "inputs", "outputs", "virtual_seconds"}) {
      EXPECT_EQ(run[key], alone[key]) << run;
    }
  }
  const Completed again = Execute({"sh", "-c", json["groups"][1]["repeat"]}, Here());
  EXPECT_TRUE(Contains(again.out, json["runs"][3]["reason"]));
}

TEST_F(Campaign, ShrinksTheFirstFailureAsASingleRunWould) {
  Program("[ $1 -gt 2 ] && { read -r a; echo pong; read -r b; exit 7; }");
  const Json alone = Json::parse(Test({"--seed", "3", "--json"}).out);
  ASSERT_TRUE(alone.contains("shrunk"));
  EXPECT_EQ(Timeless(Test({"--runs", "6", "--json"}))["shrunk"], alone["shrunk"]);
  EXPECT_FALSE(Timeless(Test({"--runs", "6", "--json", "--no-shrink"})).contains("shrunk"));
}

TEST_F(Campaign, WritesALogForEachSeed) {
  Program("");
  EXPECT_TRUE(IsRefused(Test({"--runs", "2", "--log", "log"}), {"{seed}"}));
  EXPECT_TRUE(ExitedWith(Test({"--runs", "2", "--log", "{seed}.log"}), 0));
  EXPECT_TRUE(Contains(Read("2.log"), "\nseed 2\n"));
}

TEST_F(Campaign, RefusesWhatMakesNoSense) {
  Program("");
  EXPECT_TRUE(IsRefused(Test({"--runs", "0"}), {"--runs: '0' is not"}));
  EXPECT_TRUE(IsRefused(Test({"--runs", "2", "--jobs", "0"}), {"--jobs: '0' is not"}));
  EXPECT_TRUE(IsRefused(Test({"--runs", "2", "--shard", "3/2"}), {"I/N"}));
  EXPECT_TRUE(IsRefused(Test({"--shard", "1/2"}), {"needs --runs"}));
  EXPECT_TRUE(IsRefused(Test({"--runs", "2", "--seed", "18446744073709551615"}), {"largest seed"}));
  EXPECT_TRUE(IsRefused(Test({"--runs", "9", "--", "./absent"}), {"absent"}));
  EXPECT_TRUE(IsRefused(Test({"--report", "./model.xta"}), {"would overwrite"}));
  EXPECT_TRUE(IsRefused(Test({"--junit", "program.sh"}), {"would overwrite"}));
  EXPECT_TRUE(IsRefused(Test({"--junit", "a", "--report", "a"}), {"would overwrite"}));
  EXPECT_TRUE(IsRefused(Test({"--results", "absent/file"}), {"cannot write absent/file"}));
}

TEST_F(Campaign, AWorkerThatDiesIsNoPass) {
  Program("[ $1 = 2 ] && kill -KILL $PPID");
  const Completed outcome = Test({"--runs", "4", "--jobs", "1"});
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_TRUE(Contains(outcome.out, "1 of 4 runs was inconclusive"));
  EXPECT_TRUE(
      Contains(outcome.out, "Seed 2: the worker process of this run was killed by SIGKILL"));
}

TEST_F(Campaign, CtrlCGivesTheSummarySoFarAndLeavesNothing) {
  Program("[ $1 -gt 2 ] && echo >started-$1 && while :; do :; done");
  Process process(
      {LockstepPath(), "test", "spec.toml", "--runs", "9", "--jobs", "2", "--busy-limit", "never"},
      Here());
  ASSERT_TRUE(
      process.Await([&] { return !Read("started-3").empty() && !Read("started-4").empty(); }));
  kill(process.pid(), SIGINT);
  const Completed outcome = process.Wait();
  EXPECT_TRUE(ExitedWith(outcome, 128 + SIGINT));
  EXPECT_TRUE(
      Contains(outcome.out, "INCONCLUSIVE: 2 runs passed; the campaign was interrupted with 7"));
  EXPECT_EQ(process.Session(), std::vector<pid_t>());
}

TEST_F(Campaign, ShowsProgressOnATerminal) {
  Program("");
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_EQ(unlockpt(terminal), 0);
  const int screen = open(ptsname(terminal), O_RDWR | O_NOCTTY);
  Options options = Here();
  options.before_exec = [screen] { dup2(screen, STDERR_FILENO); };
  EXPECT_TRUE(ExitedWith(Lockstep({"test", "spec.toml", "--runs", "3"}, options), 0));
  close(screen);
  std::string shown;
  for (char byte = 0; read(terminal, &byte, 1) == 1;) shown += byte;
  close(terminal);
  EXPECT_TRUE(Contains(shown, "/3"));
  EXPECT_TRUE(shown.ends_with("\r\033[K"));
}

// Each run's server binds the same address.
class FixedAddress : public Campaign {
 protected:
  void Server(const std::string& family, const std::string& address, const std::string& url) {
    folder_.Write("server.py",
                  "import socket\n"
                  "server = socket.create_server(" +
                      address + ", family=socket." + family +
                      ")\n"
                      "client = server.accept()[0]\n"
                      "for line in client.makefile(): client.send(b'pong\\n')\n");
    Program("rm -f socket; exec python3 -IS server.py", "connect = '" + url + "'\n");
  }

  // Returns a socket that holds the port in our own network.
  int ServerAtAFreePort() {
    const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(holder, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(holder, reinterpret_cast<sockaddr*>(&address), &size);
    const std::string port = std::to_string(ntohs(address.sin_port));
    Server("AF_INET", "('127.0.0.1', " + port + ")", "tcp://127.0.0.1:" + port);
    return holder;
  }

  const Words flags_ = {"test", "spec.toml", "--runs", "4", "--jobs", "4"};
};

TEST_F(FixedAddress, APortIsPrivateToEachRunForRootAndForOthers) {
  const PublicCopies copies;
  const int holder = ServerAtAFreePort();
  for (const bool ordinary : {false, true}) {
    Options options = Here();
    if (ordinary) options.before_exec = BecomeOrdinaryUser;
    if (Execute({"unshare", "-Urn", "true"}, options).exit_code != 0) {
      GTEST_SKIP() << "this system allows no network namespace";
    }
    const Completed outcome = Execute(Words{copies.lockstep()} + flags_, options);
    EXPECT_TRUE(ExitedWith(outcome, 0));
    EXPECT_EQ(outcome.err, "");
  }
  close(holder);
}

TEST_F(FixedAddress, WithoutNamespacesTheRunsTakeTurns) {
  close(ServerAtAFreePort());
  Options options = Here();
  options.before_exec = DenyWhatContainersDeny;
  const Completed outcome = Lockstep(flags_, options);
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(SaidOnce(outcome, {"one at a time", "fixed port"}));
}

TEST_F(FixedAddress, SoTheyDoAtASocketsPath) {
  Server("AF_UNIX", "'socket'", "unix://socket");
  const Completed outcome = Lockstep(flags_, Here());
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(SaidOnce(outcome, {"one at a time", "{dir}"}));
}

TEST_F(FixedAddress, AProgramThatIsAlreadyRunningCannotBeShared) {
  Program("");
  const std::string spec = Read("spec.toml");
  folder_.Write("spec.toml", spec.substr(0, spec.find("command")) + "connect = 'unix://socket'");
  EXPECT_TRUE(IsRefused(Lockstep(flags_, Here()), {"--jobs must be 1"}));
}

TEST_F(Campaign, RunsThatCollideOnWhatTheSpecDoesNotNameTakeTurns) {
  folder_.Write("bind.py",
                "import os, socket, sys\n"
                "held = socket.socket(socket.AF_UNIX); held.bind('\\0' + os.getcwd())\n"
                "for line in sys.stdin: print('pong')\n");
  for (const char* start : {"exec 9>lock; flock 9", "exec python3 -uIS bind.py"}) {
    Program(start);
    Options options = Here();
    options.before_exec = DenyWhatContainersDeny;
    const Completed outcome =
        Lockstep({"test", "spec.toml", "--runs", "6", "--jobs", "3", "--speed", "10"}, options);
    EXPECT_TRUE(ExitedWith(outcome, 0));
    EXPECT_TRUE(Contains(outcome.out, "all 6 runs passed"));
    EXPECT_TRUE(SaidOnce(outcome, {"one at a time", "only beside another run"}));
  }
}

TEST_F(Campaign, SoDoRunsThatHoldALockOnlyForAMoment) {
  // The first pair is made to meet. After that, each run has the lock for one virtual nanosecond.
  Program(
      "read -r line; echo pong; exec 9>lock\n"
      "if [ $1 = 1 ] && mkdir first; then flock 9; >held; until [ -e met ]; do :; done\n"
      "elif [ $1 = 2 ] && mkdir second; then until [ -e held ]; do :; done; >met; exit 1\n"
      "else flock -n 9 || exit 1; sleep 0.000000001; fi; flock -u 9");
  const Completed outcome = Test({"--runs", "2", "--jobs", "2", "--busy-limit", "never"});
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(SaidOnce(outcome, {"seed 2 goes wrong only beside another run"}));
}

TEST_F(Campaign, SoDoShardsOnOneMachine) {
  Program("exec 9>lock; flock -n 9 || exit 1");
  const Words shard = {LockstepPath(), "test", "spec.toml", "--runs", "6",
                       "--jobs",       "1",    "--speed",   "10",     "--shard"};
  Process first(shard + Words{"1/2"}, Here());
  EXPECT_TRUE(ExitedWith(Execute(shard + Words{"2/2"}, Here()), 0));
  EXPECT_TRUE(ExitedWith(first.Wait(), 0));
}

TEST_F(Campaign, AFaultIsStillFoundAmongCollisions) {
  Program(std::string("exec 9>lock; flock -n 9 || exit 1\n") + kFaulty);
  const Json json = Timeless(Test({"--runs", "5", "--jobs", "2", "--speed", "20", "--json"}));
  EXPECT_EQ(json["passed"], 3);
  EXPECT_EQ(json["groups"][0]["seeds"], Json::array({3}));
  EXPECT_EQ(json["groups"][1]["seeds"], Json::array({4}));
}

TEST_F(Campaign, AFailureThatNeverRecursIsNoCollision) {
  Program("[ $1 = 2 ] && mkdir once && exit 1");
  const Completed outcome = Test({"--runs", "4", "--jobs", "2"});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  EXPECT_TRUE(Contains(outcome.out, "1 of 4 runs failed"));
}

TEST_F(Campaign, AMergeRefusesTwoBuildsOfTheProgram) {
  const Words command = {"--", "sh", "program.sh", "diary"};
  folder_.Write("diary", "");
  Program("echo ran >>$1");
  Shard("1/2", "a", command);
  Shard("2/2", "b", command);
  EXPECT_TRUE(ExitedWith(Merge({"a", "b"}), 0));
  Program("echo ran again >>$1");
  Shard("2/2", "b", command);
  EXPECT_TRUE(IsRefused(Merge({"a", "b"}), {"different builds", "program.sh"}));
}

TEST_F(Campaign, ShardsMergeIntoTheWholeCampaign) {
  Program(kFaulty);
  for (const std::string shard : {"0", "1", "2"}) Shard(shard + "/3", shard);
  const Completed merged = Merge({"2", "0", "1", "--json", "--report", "page"});
  EXPECT_TRUE(ExitedWith(merged, 1));
  EXPECT_EQ(Timeless(merged), Timeless(Test({"--runs", "10", "--json"})));
  EXPECT_TRUE(Contains(Read("page"), R"("marks":"ppffpppffp")"));
}

TEST_F(Campaign, AMergeThatLacksAShardIsNoPass) {
  Program("");
  Shard("1/3", "1");
  Shard("3/3", "3");
  folder_.Write("2", "");  // As a shard that was killed leaves it.
  const Completed outcome = Merge({"1", "2", "3", "--junit", "xml"});
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_TRUE(Contains(outcome.out, "7 runs passed; shard 2 of 3 is missing"));
  EXPECT_TRUE(Contains(Read("xml"), R"(errors="1")"));
}

TEST_F(Campaign, AMergeRefusesWhatDoesNotBelong) {
  Program("");
  Shard("2/2", "a");
  Shard("0/2", "same");
  Shard("1/2", "seed", {"--seed", "5"});
  Shard("1/2", "flag", {"--for", "1s"});
  folder_.Write("model.xta", Read("model.xta") + "// changed");
  Shard("1/2", "model");
  folder_.Write("cut", Read("a").substr(0, 200));
  EXPECT_TRUE(IsRefused(Merge({"a", "same"}), {"a and same both hold shard 2/2"}));
  EXPECT_TRUE(IsRefused(Merge({"a", "seed"}), {"different campaigns", "--seed was 1 and 5"}));
  EXPECT_TRUE(IsRefused(Merge({"a", "flag"}), {"different campaigns", "--for 1s"}));
  EXPECT_TRUE(IsRefused(Merge({"a", "model"}), {"specs or models differ"}));
  EXPECT_TRUE(IsRefused(Merge({"cut"}), {"cut: it is not a whole results file"}));
  EXPECT_TRUE(IsRefused(Merge({"absent"}), {"cannot read absent"}));
  EXPECT_TRUE(IsRefused(Merge({"a", "--junit", "a"}), {"would overwrite a"}));
  EXPECT_TRUE(IsRefused(Merge({"--report", "a", "seed"}), {"would overwrite a"}));
}

TEST_F(Campaign, JunitHasACaseForEachRun) {
  Program(std::string(R"(printf '<a>]]>&"' >&2; )") + kFaulty);
  EXPECT_TRUE(ExitedWith(Test({"--runs", "5", "--junit", "all.xml"}), 1));
  pugi::xml_document all;
  ASSERT_TRUE(all.load_string(Read("all.xml").c_str()));
  EXPECT_EQ(all.select_nodes("//testcase").size(), 5U);
  EXPECT_EQ(all.select_nodes("//testsuite[@failures=2]/testcase/failure").size(), 2U);
  EXPECT_TRUE(Contains(all.select_node("//testcase[@name='seed 3']/failure").node().child_value(),
                       "<a>]]>&"));
  EXPECT_TRUE(ExitedWith(Test({"--seed", "4", "--junit", "one.xml"}), 1));
  EXPECT_TRUE(Contains(Read("one.xml"), R"(<failure type="silence")"));
}

// Under this model a program may ring or not. A run in which it does not is empty.
class EmptyRuns : public Campaign {
 protected:
  void RingFor(const std::string& seeds) {
    folder_.Write("model.xta", R"(broadcast chan ring;
        process P() { state A; init A; trans A -> A { sync ring!; }; } system P;)");
    folder_.Write("program.sh", "case $1 in " + seeds + ") echo ring;; esac; sleep 9");
    folder_.Write("spec.toml", R"(model = 'model.xta'
        unit = '1s'
        duration = '2s'
        output = [{ channel = 'ring' }]
        sut.command = ['sh', 'program.sh', '{seed}'])");
  }

  size_t CountInJunit(const char* path) const {
    pugi::xml_document document;
    EXPECT_TRUE(document.load_string(Read("j.xml").c_str()));
    return document.select_nodes(path).size();
  }
};

TEST_F(EmptyRuns, AreSkippedCasesUnlessThereIsNoOther) {
  RingFor("2");
  EXPECT_TRUE(ExitedWith(Test({"--runs", "4", "--junit", "j.xml"}), 0));
  EXPECT_EQ(CountInJunit("//testsuite[@tests=4 and @errors=0 and @skipped=3]/testcase/skipped"),
            3U);
  RingFor("none");
  EXPECT_TRUE(ExitedWith(Test({"--runs", "4", "--junit", "j.xml"}), 3));
  EXPECT_EQ(CountInJunit("//testcase/error[@type='empty-run']"), 4U);
}

TEST_F(EmptyRuns, GiveAShardTheVerdictOfTheWholeCampaign) {
  for (const auto& [seeds, code] : {std::pair("5", 0), {"none", 3}}) {
    RingFor(seeds);
    for (const std::string shard : {"1", "2", "3"}) {
      EXPECT_TRUE(ExitedWith(Test({"--runs", "6", "--shard", shard + "/3", "--results",
                                   shard + ".json", "--log", shard + "-{seed}.log"}),
                             code));
    }
    EXPECT_TRUE(ExitedWith(Merge({"1.json", "2.json", "3.json"}), code));
    EXPECT_EQ(Read("1-2.log"), "");
  }
}

}  // namespace
}  // namespace lockstep::tests
