// `lockstep net` with small nodes in Python and the shell, and the gMAC demo from an install.
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tests/support/manual.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

constexpr const char* kPrelude = R"(import os, socket, sys, time
me = int(os.environ["LOCKSTEP_NODE"])
path = os.environ["LOCKSTEP_RADIO"]
radio = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
def tune():
    radio.bind("")
    radio.connect(path)
)";

double NumberAt(const std::string& json, const std::string& key) {
  const size_t place = json.find('"' + key + "\":");
  return place == std::string::npos ? -1 : std::stod(json.substr(place + key.size() + 3));
}

class Net : public testing::Test {
 protected:
  Completed Run(const std::string& topology, const Words& words, Options options = {}) const {
    folder_.Write("net.toml", topology);
    options.directory = folder_.path();
    return Lockstep(Words{"net", "net.toml"} + words, options);
  }

  Completed Python(const std::string& topology, const std::string& code, const Words& flags = {}) {
    return Run(topology, flags + Words{"--", "python3", "-S", "-c", kPrelude + code});
  }

  Scratch folder_;
};

TEST_F(Net, TheManualIsRight) {
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/net.md")), folder_));
}

TEST_F(Net, FramesTakeTheirTimeAndHiddenTerminalsCollide) {
  ASSERT_TRUE(
      Mentions(Python("nodes = 3\nshape = 'line'\n[radio]\nbit_rate = 8000\ndelay = '5us'", R"(
tune()
if me != 1: radio.send(bytes([me, 9]))
if me == 2: radio.send(b"A")
print(radio.recv(9))
)",
                      {"--transcript", "all.txt"}),
               0, {"the network ran for 1m"}));
  EXPECT_EQ(ReadFile(folder_.Path("all.txt")),
            "0.000000000 node 0 sends: 0 9\n"
            "0.000000000 node 2 sends: 2 9\n"
            "0.002000000 node 2 sends: 65\n"
            "0.002005000 node 1 misses from 0 (collision): 0 9\n"
            "0.002005000 node 1 misses from 2 (collision): 2 9\n"
            "0.003005000 node 1 receives from 2: 65\n"
            "0.003005000 node 1 prints: b'A'\n"
            "0.003005000 node 1 exits\n");
}

TEST_F(Net, EachNodeHasItsOwnClock) {
  EXPECT_TRUE(
      Mentions(Python("nodes = 2\n[clocks]\ndrift = ['25%', '0ppm']\noffset = ['0s', '-2s']\n"
                      "boot = ['0s', '7s']",
                      "time.sleep(10); print(round(time.time()) % 100)"),
               0, {"8.000000000 node 0 prints: 10\n", "17.000000000 node 1 prints: 15\n"}));
}

// The kernel would keep it for the node's life, and for thousands of nodes that is half a gigabyte.
TEST_F(Net, ANodeGetsNoRoomForTheDescriptorsOfAllOthers) {
  const std::string last = "[ $LOCKSTEP_NODE != 699 ] || exec grep FDSize /proc/self/status";
  EXPECT_TRUE(Mentions(Run("nodes = 700\nshape = 'line'", {"--", "sh", "-c", last}), 0, {"2048"}));
}

TEST_F(Net, ABurstPassesTheShortQueueOfASocketAndOnlyALazyNodeLosesIt) {
  EXPECT_TRUE(Mentions(Python("nodes = 3", R"(
radio.bind("")
radio.sendto(b"", path)
if me == 0: [radio.sendto(bytes([i % 256]), path) for i in range(1000)]
if me == 1: print(all(radio.recv(9)[0] == i % 256 for i in range(1000)))
time.sleep(1)
)"),
                       0, {"node 1 prints: True", "1000 sent", "missed (overrun)"}));
}

TEST_F(Net, ANamelessSocketSendsAndIsToldWhyItHearsNothing) {
  EXPECT_TRUE(
      Mentions(Python("nodes = 2", "time.sleep(me); radio.sendto(b'x', path); time.sleep(5)"), 0,
               {"2 sent, 0 received", "node 0 never listened"}));
}

TEST_F(Net, ACrashNamesTheNode) {
  const Words crash = {"--", "sh", "-c",
                       "sleep 3; [ $LOCKSTEP_NODE = 2 ] || exec sleep 99; printf oops >&2; exit 7"};
  EXPECT_TRUE(Mentions(Run("nodes = 4", crash), 1,
                       {"FAIL: at 3s node 2 exited with status 7", "ended with:\n  oops"}));
  EXPECT_TRUE(Mentions(Run("nodes = 1", {"--json", "--", "sh", "-c", "kill -SEGV $$"}), 1,
                       {"node 0 crashed with SIGSEGV", R"("failed_node":0)"}));
}

TEST_F(Net, WhatANodeDidBeforeTheBusyLimitIsKept) {
  EXPECT_TRUE(
      Mentions(Python("nodes = 1", "tune(); radio.send(b'x'); print('hello')\nwhile True: pass",
                      {"--busy-limit", "1s"}),
               3, {"node 0 prints: hello", "1 sent", "reached the busy limit"}));
}

class Monitored : public Net {
 protected:
  // Whatever matches the pattern is a beat.
  Completed Watch(const std::string& pattern, const std::string& code,
                  const std::string& due = "") {
    folder_.Write("beat.xta", "chan beat; clock x; process P() { state A" + due +
                                  ", B; init A; trans A -> B { sync beat!; }; } system P;");
    folder_.Write("beat.toml",
                  "model = 'beat.xta'\nunit = '1ms'\n[[output]]\nchannel = 'beat'\n"
                  "match = '" +
                      pattern + "'");
    return Python("nodes = 1", code, {"--monitor", "beat.toml"});
  }
};

TEST_F(Monitored, ByPatternsThatMatchNothingIsInconclusive) {
  for (const std::string rest : {"", "time.sleep(99)"}) {
    const std::string code = "tune(); radio.send(b'x'); " + rest;
    EXPECT_TRUE(Mentions(Watch("sends", code), 0, {"PASS"}));
    EXPECT_TRUE(Mentions(Watch("transmits", code), 3, {"nothing that the model describes"}));
  }
}

TEST_F(Monitored, BlamesNoNodeForThePriceOfItsPolls) {
  const std::string stamps = "for _ in range(300000): time.monotonic()\n";
  EXPECT_TRUE(Mentions(Watch("beat", stamps + "print('beat')", "{ x <= 0 }"), 0, {"PASS"}));
  EXPECT_TRUE(
      Mentions(Watch("beat", stamps + "time.sleep(0.005); print('beat')", "{ x <= 5 }"), 0, {}));
  EXPECT_TRUE(Mentions(Watch("beat", stamps + "time.sleep(0.0051); print('beat')", "{ x <= 5 }"), 1,
                       {"came 100us later"}));
  const std::string spins = "end = time.monotonic() + 0.001\nwhile time.monotonic() < end: pass\n";
  EXPECT_TRUE(Mentions(Watch("beat", spins + "time.sleep(0.005); print('beat')", "{ x <= 5 }"), 3,
                       {"spins on the clock"}));
}

TEST_F(Net, ACrashBelowANodeNamesBoth) {
  const Completed outcome = Python("nodes = 3", R"(
if me == 2 and os.fork() == 0:
    time.sleep(7)
    os.abort()
time.sleep(99))");
  EXPECT_TRUE(Mentions(outcome, 1, {"FAIL: at 7s node 2's process python3 crashed with SIGABRT"}));
}

TEST_F(Monitored, WithALineLeftUnfinishedIsInconclusive) {
  EXPECT_TRUE(Mentions(Watch("beat", "print('beat\\nbeat', end=''); time.sleep(99)"), 3,
                       {"unfinished: node 0 prints: beat"}));
}

class TypedMonitor : public Net {
 protected:
  Completed Judge(const std::string& model, const std::string& actions, const std::string& code,
                  const Words& flags = {}, const std::string& file = "m.xta") {
    folder_.Write(file, model);
    folder_.Write("m.toml", absl::StrCat("model = '", file, "'\nunit = '1ms'\n", actions));
    return Python("nodes = 3\nshape = 'line'\nduration = '1s'\nradio.air_time = '2ms'", code,
                  Words{"--monitor", "m.toml", "--log", "m.log"} + flags);
  }

  // A model whose outputs come in just this order. Each is a channel and assignments.
  static std::string Sequence(const std::vector<std::pair<std::string, std::string>>& outputs) {
    std::string states = "S0";
    std::string edges;
    for (int i = 0; const auto& [channel, assign] : outputs) {
      absl::StrAppend(&states, ", S", i + 1);
      absl::StrAppend(&edges, i == 0 ? "" : ", ", "S", i, " -> S", i + 1, " { sync ", channel,
                      "!; assign ", assign, "; }");
      ++i;
    }
    return absl::StrCat("chan sent, got, lost, said, warned, gone; int node, sender, who, n;",
                        "process P() { state ", states, "; init S0; trans ", edges,
                        "; } system P;");
  }

  // The user presses a node's button, which it must confirm at once.
  static constexpr const char* kButton = R"(chan press, done; int[0,3] node, who; clock x;
process User() { state A, B; init A;
  trans A -> B { select i : int[0,2]; sync press!; assign node = i; }, B -> A { sync done?; }; }
process Nodes() { state A, B { x <= 0 }; init A;
  trans A -> B { sync press?; assign x = 0; }, B -> A { sync done!; assign who = node; }; }
system User, Nodes;)";
  static constexpr const char* kButtonActions =
      "output = [{ channel = 'done', values = ['who'], on = 'prints', node = 'who' }]\n"
      "[[input]]\nchannel = 'press'\nvalues = ['node']\n";
};

TEST_F(TypedMonitor, PicksEachKindOfEventWithItsNodesAndFields) {
  const std::string actions = R"(output = [
  { channel = "sent", values = ["n"], on = "sends", node = 2, match_bytes = "{n:u16} ..." },
  { channel = "lost", values = ["sender", "node"], on = "misses", causes = ["collision"] },
  { channel = "got", values = ["who", "n"], on = "receives", sender = "who", match_bytes = "{n:u16}" },
  { channel = "said", values = ["n", "node"], on = "prints", match = '^is (\d+)$' },
  { channel = "warned", on = "warns", node = 1, match = "^oh$" },
  { channel = "gone", values = ["node"], on = "exits" }])";
  const std::string code = R"(
tune()
if me != 1: radio.send(bytes([1, me, 7]))
if me == 2: radio.send(bytes([0, 5]))
print("is", radio.recv(9)[1])
print("oh", file=sys.stderr))";
  const auto model = [](int last) {
    return Sequence({{"sent", "n = 258"},
                     {"lost", "sender = 0, node = 1"},
                     {"lost", "sender = 2"},
                     {"sent", "n = 5"},
                     {"got", "who = 2"},
                     {"said", "n = 5"},
                     {"warned", "n = 0"},
                     {"gone", absl::StrCat("node = ", last)}});
  };
  EXPECT_TRUE(Mentions(Judge(model(1), actions, code), 0, {"8 outputs"}));
  EXPECT_TRUE(Mentions(Judge(model(0), actions, code), 1, {"gone(1)"}));
}

TEST_F(TypedMonitor, LeavesOtherEventsToPatternsAndUnknownLinesFail) {
  const std::string actions = R"(output = [
  { channel = "got", values = ["n"], match = 'sends: (\d+)' },
  { channel = "sent", on = "sends", match_bytes = "01" },
  { channel = "said", values = ["n"] }])";
  const std::string model = Sequence({{"said", "n = 4"}, {"sent", "n = 0"}, {"got", "n = 2"}});
  const std::string code =
      "if me == 0: tune(); print('said 4'); radio.send(b'\\1'); radio.send(b'\\2')";
  EXPECT_TRUE(Mentions(Judge(model, actions, code), 0, {"3 outputs"}));
  EXPECT_TRUE(Mentions(Judge(model, actions, "print('other')"), 1, {"node 0 prints: other"}));
}

TEST_F(TypedMonitor, GivesInputsToTheNodesThatTheModelPicks) {
  const std::string code = "for line in sys.stdin:\n  assert line == 'press\\n'\n  ";
  EXPECT_TRUE(Mentions(Judge(kButton, kButtonActions, code + "print('done')"), 0, {"PASS"}));
  const std::string log = ReadFile(folder_.Path("m.log"));
  for (const std::string node : {"0", "1", "2"}) EXPECT_TRUE(Contains(log, "done(" + node + ")"));
  EXPECT_TRUE(Mentions(Judge(kButton, kButtonActions, code + "print('done')"), 0, {"PASS"}));
  EXPECT_EQ(ReadFile(folder_.Path("m.log")), log);

  EXPECT_TRUE(Mentions(Judge(kButton, kButtonActions, code + "if me != 2: print('done')"), 1,
                       {"FAIL", "press(2)"}));
  EXPECT_TRUE(Mentions(Lockstep({"replay", "m.toml", "m.log"}, {.directory = folder_.path()}), 1,
                       {"FAIL", "press(2)"}));
}

TEST_F(TypedMonitor, AnInputCanBeASignal) {
  const std::string code = R"(import signal
signal.signal(signal.SIGUSR1, lambda *_: print("done"))
while True: signal.pause())";
  EXPECT_TRUE(Mentions(Judge(kButton, absl::StrCat(kButtonActions, "signal = 'SIGUSR1'"), code), 0,
                       {"PASS"}));
}

TEST_F(TypedMonitor, WithoutInputsStandardInputIsEmpty) {
  EXPECT_TRUE(
      Mentions(Judge(Sequence({{"said", "n = 0"}}), "output = [{ channel = 'said' }]",
                     "if me == 0 and os.readlink('/proc/self/fd/0') == '/dev/null': print('said')"),
               0, {"PASS"}));
}

TEST_F(TypedMonitor, CanBeAStatechart) {
  const std::string chart = R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" initial="idle">
  <state id="idle"><transition event="press" target="busy"/></state>
  <state id="busy">
    <onentry><send event="over" delay="2ms"/></onentry>
    <transition event="over" target="idle"><send event="beep" target="#_parent"/></transition>
  </state>
</scxml>)";
  const std::string actions = "output = [{ channel = 'beep', on = 'receives', node = 1 }]\n";
  const std::string input = "input = [{ channel = 'press', node = 0 }]";
  const auto code = [](const std::string& pause) {
    return R"(tune()
busy_until = -1
while me == 0:
    os.read(0, 6)
    if time.monotonic_ns() < busy_until: continue
    busy_until = time.monotonic_ns() + 2_000_000
    )" + pause +
           R"(radio.send(b"x")
while True: radio.recv(9))";
  };
  EXPECT_TRUE(Mentions(Judge(chart, actions + input, code(""), {}, "m.scxml"), 0, {"PASS"}));
  EXPECT_TRUE(Mentions(Judge(chart, actions + input, code("time.sleep(0.001); "), {}, "m.scxml"), 1,
                       {"FAIL", "beep"}));
  EXPECT_TRUE(
      Mentions(Judge(chart, actions, code(""), {}, "m.scxml"), 2, {"press must say which node"}));
}

TEST_F(TypedMonitor, RefusesKeysThatDoNotFit) {
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"on = 'shouts'", "m.toml:5: on can only be"},
           {"on = 'recieves'\nnode = 1", "m.toml:5: on can only be"},
           {"on = 'exit'", R"(a node's end is on = "exits")"},
           {"node = 1", "m.toml:5: node goes with on ="},
           {"on = 'sends'\nsender = 1", "m.toml:6: sender goes with"},
           {"on = 'sends'\nmatch = 'x'", "m.toml:6: match goes with"},
           {"on = 'prints'\nmatch_bytes = '00'", "m.toml:6: match_bytes goes with"},
           {"match_bytes = '00'", "match_bytes needs on ="},
           {"on = 'misses'\ncauses = ['received']", "m.toml:6: there is no cause 'received'"},
           {"on = 'sends'\nnode = 'who'", "'who' is neither"},
           {"on = 'sends'\nnode = -1", "node must be a whole number from 0 to 4095"},
           {"on = 'sends'\nnode = 3", "m.toml:4: there is no node 3"},
           {"on = 'sends'\nvalues = ['n']", "needs a field such as {n:u8}"},
       }) {
    EXPECT_TRUE(
        Mentions(Judge(Sequence({{"sent", "n = 0"}}), "[[output]]\nchannel = 'sent'\n" + keys, ""),
                 2, {message}));
  }
  folder_.Write("m.toml",
                "model = 'm.xta'\nunit = '1ms'\n[[output]]\nchannel = 'sent'\non = 'sends'");
  EXPECT_TRUE(
      Mentions(Lockstep({"test", folder_.Path("m.toml"), "--", "true"}), 2, {"lockstep net"}));
}

TEST_F(Net, ANodeCanBeAScriptWithNoInterpreterLine) {
  const std::string script = folder_.Write("node", "echo $LOCKSTEP_NODE $1\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  EXPECT_TRUE(Mentions(Run("nodes = 2\nclocks.boot = '1s'", {"--", script, "word"}), 0,
                       {"1.000000000 node 1 prints: 1 word"}));
}

TEST_F(Net, RunawayNodesAreInconclusive) {
  EXPECT_TRUE(Mentions(Run("nodes = 1", {"--json", "--", "yes"}), 3, {"node 0 kept printing"}));
  EXPECT_TRUE(
      Mentions(Python("nodes = 1", "tune(); radio.send(bytes(70000))"), 3, {"65535 bytes"}));
  EXPECT_TRUE(Mentions(Python("nodes = 1", "tune(); [radio.send(b'x') for _ in range(5000)]"), 3,
                       {"faster than its radio"}));
}

TEST_F(Net, RefusesWhatCannotWorkAndOverwritesNoInput) {
  EXPECT_TRUE(Mentions(Run("nodes = 2", {}), 2, {"no node program"}));
  EXPECT_TRUE(Mentions(Run("nodes = 2", {"--", "./absent"}), 2, {"cannot run './absent'"}));
  EXPECT_TRUE(Mentions(Run("nodes = 2", {"--pcap", "./net.toml", "--", "true"}), 2, {"overwrite"}));
  EXPECT_EQ(ReadFile(folder_.Path("net.toml")), "nodes = 2");
  const auto lower_limit = [] {
    const rlimit limit = {256, 256};
    setrlimit(RLIMIT_NOFILE, &limit);
  };
  EXPECT_TRUE(
      Mentions(Run("nodes = 33", {"--", "true"}, {.before_exec = lower_limit}), 2, {"-Hn"}));
  EXPECT_TRUE(Mentions(Run("nodes = 32", {"--", "true"}, {.before_exec = lower_limit}), 0, {}));
}

TEST_F(Net, CtrlCReportsAndLeavesNothing) {
  const Scratch temporary;
  Process run({LockstepPath(), "net", folder_.Write("net.toml", "nodes = 2\nduration = '1h'"),
               "--speed", "1", "--", "sh", "-c", "echo up; exec sleep 9999"},
              {.environment = {"TMPDIR=" + temporary.path()}});
  ASSERT_TRUE(run.AwaitOut("node 1 prints: up"));
  kill(run.pid(), SIGINT);
  EXPECT_TRUE(Mentions(run.Wait(), 128 + SIGINT, {"stopped by SIGINT"}));
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

// The node that is being started then is not yet known to the process that ends the others.
TEST_F(Net, SigkillWhileNodesStartLeavesNoneRunning) {
  const std::string topology =
      folder_.Write("net.toml", "nodes = 100\nduration = '1h'\n[clocks]\nboot = '30m'");
  for (int round = 0; round < 100; ++round) {
    const Scratch temporary;
    Process run({LockstepPath(), "net", topology, "--speed", "1", "--", "sleep", "9999"},
                {.environment = {"TMPDIR=" + temporary.path()}});
    ASSERT_TRUE(run.Await([&] { return run.Session().size() > 4; }));
    kill(run.pid(), SIGKILL);
    for (int tries = 0; tries < 2000 && !run.Session().empty(); ++tries) usleep(10'000);
    ASSERT_EQ(run.Session(), std::vector<pid_t>{});
  }
}

TEST_F(Net, TsharkReadsBothFormats) {
  if (Execute({"sh", "-c", "command -v tshark"}).exit_code != 0) GTEST_SKIP() << "no tshark";
  for (const std::string file : {"air.pcap", "air.pcapng"}) {
    ASSERT_TRUE(Mentions(Python("nodes = 2\n[clocks]\nboot = ['1.000000007s', '5ms']",
                                "radio.sendto(bytes([me, 255, 3]), path)", {"--pcap", file}),
                         0, {}));
    const bool named = file.ends_with("ng");
    EXPECT_EQ(Execute({"tshark", "-r", folder_.Path(file), "-Tfields", "-eframe.time_epoch",
                       "-edata", named ? "-eframe.interface_name" : "-eframe.len"})
                  .out,
              absl::StrCat("1893456000.005000000\t01ff03\t", named ? "node1" : "3",
                           "\n1893456001.000000007\t00ff03\t", named ? "node0" : "3", "\n"));
  }
}

class Gmac : public Net {
 protected:
  static void SetUpTestSuite() { prefix_ = new Installed; }
  static void TearDownTestSuite() { delete prefix_; }

  static Words DemoCommand() { return {prefix_->lockstep(), "demo"}; }
  static Completed Demo(const Words& flags) {
    return Execute(DemoCommand() + Words{"gmac"} + flags);
  }
  static std::string File(const std::string& name) {
    return prefix_->Path("share/lockstep/demos/gmac/" + name);
  }

  // The clique of ten, under reset-on-message.
  static Completed Clique(const std::string& guard, const std::string& tail, int seed) {
    return Lockstep({"net", File("clique.toml"), "--for", "30s", "--seed", absl::StrCat(seed), "--",
                     File("gmac"), "--trace", "--guard", guard, "--tail", tail});
  }

  static inline Installed* prefix_ = nullptr;
};

TEST_F(Gmac, TheCorrectNodeConformsOnManySeeds) {
  for (int seed = 1; seed <= 20; ++seed) {
    EXPECT_TRUE(Mentions(Demo({"--for", "20s", "--seed", absl::StrCat(seed)}), 0, {"PASS"}));
  }
}

TEST_F(Gmac, EachFaultFails) {
  for (const std::string fault : {"short-guard", "missed-sync", "wrong-slot"}) {
    for (const std::string seed : {"1", "2", "3"}) {
      EXPECT_TRUE(Mentions(Demo({"--fault", fault, "--seed", seed, "--no-shrink"}), 1, {"FAIL"}));
    }
  }
}

// For these parameters the published constraints are 2.3 < guard < 25.7, and tail > 1.001.
TEST_F(Gmac, SafeGuardTimesStaySynchronised) {
  for (const auto& [guard, tail] : {std::pair("3", "2"), {"9", "9"}, {"25", "2"}}) {
    for (const int seed : {1, 2}) EXPECT_TRUE(Mentions(Clique(guard, tail, seed), 0, {"PASS"}));
  }
}

TEST_F(Gmac, AGuardOfOneDoesNot) {
  EXPECT_TRUE(Mentions(Demo({"--scenario", "guard-1"}), 1, {"FAIL", "heard("}));
}

TEST_F(Gmac, UnderMedianTheLineDriftsApartAndTheCliqueHolds) {
  const Completed line = Demo({"--scenario", "median-line", "--json"});
  EXPECT_TRUE(Mentions(line, 1, {"heard("}));
  // The pairs part by 1.31 ticks a frame, and so pass the guard of 9 in frame 7.
  EXPECT_NEAR(NumberAt(line.out, "virtual_seconds"), 7, 0.1);
  const Completed free =
      Demo({"--scenario", "median-line", "--no-monitor", "--for=100s", "--json"});
  EXPECT_NEAR(NumberAt(free.out, "beat_spread_seconds"), 100 * 40e-6, 2e-4);

  const Completed clique = Demo({"--scenario", "median-clique", "--json"});
  EXPECT_TRUE(ExitedWith(clique, 0));
  EXPECT_NEAR(NumberAt(clique.out, "beat_spread_seconds"), 0, 9.0 / 32'768);
}

TEST_F(Gmac, TheReportPlotsEachNodesClockError) {
  const std::string page = folder_.Path("line.html");
  ASSERT_TRUE(ExitedWith(Demo({"--scenario", "median-line", "--report", page}), 1));
  for (const std::string part : {"Clock error", R"("node 0")", R"("node 3")"}) {
    EXPECT_NE(ReadFile(page).find(part), std::string::npos) << part;
  }
}

// Two thirds of the nodes have perfect clocks, so many frames start together.
TEST_F(Gmac, TheSameSeedGivesTheSameCaptureTwentyTimesAtOnce) {
  const std::string topology = folder_.Write("grid.toml", R"(nodes = 12
shape = "grid"
columns = 4
duration = "20s"
radio = { bit_rate = 262144, loss = 0.2, delay = "1us" }
clocks.drift = ["0ppm", "0ppm", "-20ppm..20ppm", "0ppm", "0ppm", "-20ppm..20ppm",
                "0ppm", "0ppm", "-20ppm..20ppm", "0ppm", "0ppm", "-20ppm..20ppm"])");
  const auto capture = [&](int run) { return folder_.Path(absl::StrCat(run, ".pcapng")); };
  std::vector<std::unique_ptr<Process>> runs;
  for (int run = 0; run <= 20; ++run) {
    runs.push_back(std::make_unique<Process>(
        Words{LockstepPath(), "net", topology, "--pcap", capture(run), "--seed",
              run == 20 ? "8" : "7", "--", File("gmac"), "--slots", "0,1,2"},
        Options{.limit_seconds = 240}));
  }
  for (const auto& run : runs) ASSERT_TRUE(Mentions(run->Wait(), 0, {"(collision)", "(loss)"}));
  const std::string first = ReadFile(capture(0));
  EXPECT_GT(first.size(), 240U * 44);
  for (int run = 1; run <= 20; ++run) EXPECT_EQ(ReadFile(capture(run)) == first, run < 20) << run;
}

TEST_F(Gmac, ASpeedGivesPlainLinesOrOnATerminalAPicture) {
  const Words clique = {"gmac", "--scenario", "median-clique", "--for", "3s", "--speed", "20"};
  const Completed plain = Execute(DemoCommand() + clique);
  EXPECT_TRUE(Mentions(plain, 0, {"  0:00:00.001  node 1 sends: 1 0"}));
  EXPECT_EQ(plain.out.find('\x1b'), std::string::npos);

  const auto on_terminal = [](const Words& words) {
    return Execute(
        Words{"python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])"} + DemoCommand() + words,
        {.environment = {"TERM=xterm"}});
  };
  EXPECT_TRUE(
      Mentions(on_terminal(clique), 0,
               {"0:00:03.000  [####", "clock error", "-20.0ppm", "[Synchronised]", "PASS"}));
  EXPECT_TRUE(Mentions(on_terminal({"lamp", "--for", "1m", "--speed", "500"}), 0,
                       {"0:01:00.000  [####", "Pad", "brightness=", "input   grasp", "PASS"}));
}

TEST_F(Gmac, ADemoCanNeedAPackageAndChangeItsModelOrCommand) {
  const std::string demo = "share/lockstep/demos/own/";
  std::filesystem::create_directory(prefix_->Path(demo));
  const auto model = [](const std::string& time) {
    return absl::StrCat("chan done; clock x; process P() { state A { x <= ", time,
                        " }, B; init A; trans A -> B { guard x >= ", time,
                        "; sync done!; }; } system P;");
  };
  prefix_->Write(demo + "right.xta", model("2"));
  prefix_->Write(demo + "wrong.xta", model("3"));
  prefix_->Write(demo + "own.toml",
                 "model = 'right.xta'\nunit = '1s'\nsut.command = ['sleep', '2']\n"
                 "output = [{ channel = 'done', on = 'exit' }]");
  const std::string text =
      "Sleeps\nabout: For two seconds.\nfault: model  it is wrong\n  model: wrong.xta\n"
      "scenario: longer  it sleeps on\n  command: sleep 3\n";
  prefix_->Write(demo + "demo.txt", text);
  const auto run = [](const Words& flags) { return Execute(DemoCommand() + Words{"own"} + flags); };
  EXPECT_TRUE(Mentions(run({}), 0, {"Sleeps.\nFor two seconds.\n"}));
  EXPECT_TRUE(Mentions(run({"--fault", "model"}), 1, {"1s too early"}));
  EXPECT_TRUE(Mentions(run({"--fault", "model", "--scenario", "longer"}), 0, {"it sleeps on"}));
  prefix_->Write(demo + "demo.txt", text + "needs: no-such-server its-package\n");
  EXPECT_TRUE(Mentions(run({}), 2, {"no-such-server", "apt-get install its-package"}));
}

}  // namespace
}  // namespace lockstep::tests
