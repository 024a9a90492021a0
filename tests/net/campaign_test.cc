// `lockstep net` takes what `lockstep test` takes: campaigns, shrinking and any format of model.
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

// The node boots at a time that the seed picks, and prints a second later.
class NetCampaign : public testing::Test {
 protected:
  NetCampaign() {
    folder_.Write("net.toml",
                  "nodes = 1\nduration = '5s'\ncommand = ['sh', '-c', 'sleep 1; echo beat']\n"
                  "clocks.boot = '0s..2s'\n");
    folder_.Write("soon.xta",
                  "chan beat; clock x; process P() { state A { x <= 2 }, B; init A;"
                  " trans A -> B { sync beat!; }; } system P;");
    WriteMonitor("soon.xta");
  }

  void WriteMonitor(const std::string& model) const {
    folder_.Write("monitor.toml", "model = '" + model +
                                      "'\nunit = '1s'\n"
                                      "output = [{ channel = 'beat', match = 'prints: beat' }]\n");
  }

  Completed Run(const Words& words) const { return Lockstep(words, {.directory = folder_.path()}); }
  Completed Net(const Words& flags) const { return Run(Words{"net", "net.toml"} + flags); }
  Completed Judged(const Words& flags) const {
    return Net(Words{"--monitor", "monitor.toml"} + flags);
  }

  // Of a node that boots at once, and prints after so many seconds.
  Completed BeatAfter(const std::string& seconds) const {
    folder_.Write("net.toml", "nodes = 1\nduration = '5s'\n");
    return Judged({"--", "sh", "-c", "sleep " + seconds + "; echo beat; sleep 9"});
  }

  std::string File(const std::string& name) const { return ReadFile(folder_.Path(name)); }

  // The verdict and the groups of runs, which have no real times in them.
  static std::string Summary(const Completed& outcome) {
    return outcome.out.substr(0, outcome.out.find("----"));
  }

  Scratch folder_;
};

TEST_F(NetCampaign, FindsTheSeedsThatFailAloneWithAnyJobs) {
  std::string seeds;
  int failures = 0;
  for (int seed = 1; seed <= 6; ++seed) {
    if (Judged({"--seed", absl::StrCat(seed)}).exit_code != 1) continue;
    absl::StrAppend(&seeds, failures++ == 0 ? "" : ", ", seed);
  }
  ASSERT_GT(failures, 1);
  ASSERT_LT(failures, 6);
  const Completed one = Judged({"--runs", "6", "--jobs", "1"});
  EXPECT_TRUE(ExitedWith(one, 1));
  for (const std::string& part :
       {absl::StrCat(failures, " of 6 runs failed"), "seeds " + seeds + "\n",
        "net net.toml --monitor monitor.toml --seed " + seeds.substr(0, 1) + "\n",
        std::string("Nodes: 1. Frames: 0 sent"), std::string("Coverage: 1 of 1 edge")}) {
    EXPECT_TRUE(Contains(one.out, part));
  }
  EXPECT_EQ(Summary(Judged({"--runs", "6", "--jobs", "3"})), Summary(one));
}

TEST_F(NetCampaign, NeedsNoMonitor) {
  const Completed passed = Net({"--runs", "3", "--report", "page.html", "--junit", "junit.xml"});
  EXPECT_TRUE(ExitedWith(passed, 0));
  EXPECT_TRUE(passed.out.starts_with("PASS: all 3 runs passed.\n")) << passed.out;
  EXPECT_TRUE(Contains(File("junit.xml"), R"(<testcase name="seed 3" classname="net")"));
  const Completed failed = Net({"--runs", "2", "--json", "--", "sh", "-c", "exit 7"});
  EXPECT_TRUE(ExitedWith(failed, 1));
  EXPECT_TRUE(Contains(failed.out, R"("failed_node":0)"));
  EXPECT_TRUE(Contains(failed.out, R"("kind":"program-fault","seeds":[1,2])"));
  EXPECT_TRUE(SaidOnce(Net({"--guide", "edges"}), {"--guide", "a network without a monitor"}));
}

TEST_F(NetCampaign, RefusesAMonitorWhoseModelIsBlank) {
  WriteMonitor("");
  EXPECT_TRUE(SaidOnce(Judged({}), {"monitor.toml: the name of the model is empty"}));
}

TEST_F(NetCampaign, ShardsMergeOnlyIfTheirTopologiesAreTheSame) {
  const auto shard = [&](const std::string& number) {
    Judged({"--runs", "6", "--shard", number + "/2", "--results", number + ".json"});
  };
  shard("1");
  shard("2");
  const Completed merged = Run({"merge", "1.json", "2.json"});
  EXPECT_TRUE(ExitedWith(merged, 1));
  EXPECT_EQ(Summary(merged), Summary(Judged({"--runs", "6"})));
  folder_.Write("net.toml", File("net.toml") + "radio.loss = 0.5\n");
  shard("2");
  EXPECT_TRUE(SaidOnce(Run({"merge", "1.json", "2.json"}), {"of different campaigns"}));
}

TEST_F(NetCampaign, WritesEachRunsFilesUnderItsSeed) {
  for (const std::string flag : {"--pcap", "--transcript", "--log"}) {
    EXPECT_TRUE(SaidOnce(Judged({"--runs", "2", flag, "file"}), {flag + " needs {seed}"}));
    Judged({"--runs", "2", "--shrink", flag, "file-{seed}"});
    Judged({"--seed", "2", flag, "alone"});
    EXPECT_FALSE(File("file-1").empty()) << flag;
    EXPECT_EQ(File("file-2"), File("alone")) << flag;
    for (const char* name : {"file-1", "file-2", "alone"})
      std::filesystem::remove(folder_.Path(name));
  }
}

TEST_F(NetCampaign, ShrinkingLeavesTheFirstRunsFiles) {
  const Words counts_its_starts = {"--", "sh", "-c", "echo >>starts; wc -l <starts; exit 7"};
  const Completed outcome = Net(Words{"--shrink", "--transcript", "all.txt"} + counts_its_starts);
  EXPECT_TRUE(ExitedWith(outcome, 1));
  EXPECT_TRUE(Contains(outcome.out, "Shrunk to 0 inputs in 2 reruns"));
  EXPECT_TRUE(Contains(outcome.out, "net net.toml --seed 1 --inputs none -- sh"));
  EXPECT_EQ(File("starts"), "\n\n\n");
  EXPECT_TRUE(File("all.txt").ends_with(" node 0 prints: 1\n")) << File("all.txt");
  EXPECT_TRUE(ExitedWith(Net(Words{"--inputs", "none"} + counts_its_starts), 1));
}

TEST_F(NetCampaign, AMonitorsInputsAreShrunkUnasked) {
  folder_.Write("net.toml", "nodes = 1\nduration = '1h'\n");
  folder_.Write("echo.xta",
                "chan ask, idle, answer; clock x; process P() { state A, B { x <= 0 }; init A;"
                " trans A -> B { sync ask?; assign x = 0; }, B -> A { sync answer!; },"
                " A -> A { sync idle?; }; } system P;");
  folder_.Write("monitor.toml",
                "model = 'echo.xta'\nunit = '1s'\noutput = [{ channel = 'answer' }]\n"
                "input = [{ channel = 'ask', node = 0 }, { channel = 'idle', node = 0 }]\n");
  const Words answers_twice = {
      "--", "sh", "-c",
      "while read w; do [ $w = ask ] && [ $((n += 1)) -le 2 ] && echo answer; done"};
  for (const Words& flags : {Words(), Words{"--runs", "2"}}) {
    const Completed outcome = Judged(flags + answers_twice);
    EXPECT_TRUE(ExitedWith(outcome, 1));
    EXPECT_TRUE(Contains(outcome.out, "Shrunk to 3 inputs"));
  }
}

TEST_F(NetCampaign, TheFilesAreThoseOfARerunWithFreePolls) {
  folder_.Write("net.toml", "nodes = 1\nduration = '5s'\n");
  const std::string polls_and_sleeps =
      "import time\nfor _ in range(300000): time.monotonic()\ntime.sleep(2); print('beat')";
  EXPECT_TRUE(ExitedWith(Judged({"--transcript", "all.txt", "--pcap", "air.pcapng", "--", "python3",
                                 "-S", "-c", polls_and_sleeps}),
                         0));
  EXPECT_TRUE(File("all.txt").starts_with("2.000000000 node 0 prints: beat\n")) << File("all.txt");
  EXPECT_TRUE(File("air.pcapng").starts_with("\n\r\r\n"));
}

TEST_F(NetCampaign, AStatechartCanBeTheMonitor) {
  folder_.Write("beat.scxml", R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" name="Beat">
    <state id="Waiting">
      <onentry><send event="due" delay="2s"/></onentry>
      <transition event="due" target="Done"><send event="beat" target="#_parent"/></transition>
    </state>
    <state id="Done"/>
  </scxml>)");
  WriteMonitor("beat.scxml");
  const Completed punctual = BeatAfter("2");
  EXPECT_TRUE(ExitedWith(punctual, 0));
  EXPECT_TRUE(Contains(punctual.out, "2 of 2 states"));
  const Completed early = BeatAfter("1.5");
  EXPECT_TRUE(ExitedWith(early, 1));
  EXPECT_TRUE(Contains(early.out, "500ms too early"));
}

TEST_F(NetCampaign, AHybridAutomatonCanBeTheMonitor) {
  folder_.Write("fill.xml", R"(<sspaceex version="0.2" math="SpaceEx"><component id="tank">
    <param name="level" type="real" dynamics="any"/><param name="beat" type="label"/>
    <location id="1" name="filling">
      <invariant>level &lt;= 6</invariant><flow>2 &lt;= level' &lt;= 3</flow>
    </location>
    <location id="2" name="full"><flow>level' == 0</flow></location>
    <transition source="1" target="2"><label>beat</label><guard>level &gt;= 6</guard></transition>
  </component></sspaceex>)");
  folder_.Write("fill.cfg", "system = tank\ninitially = \"level == 0 & loc(tank) == filling\"\n");
  WriteMonitor("fill.xml");
  EXPECT_TRUE(ExitedWith(BeatAfter("2.5"), 0));
  EXPECT_TRUE(ExitedWith(BeatAfter("1.9"), 1));
  EXPECT_TRUE(ExitedWith(BeatAfter("3.1"), 1));
}

TEST_F(NetCampaign, ADemosNetworkMakesOneToo) {
  const Installed prefix;
  const Completed outcome =
      Execute({prefix.lockstep(), "demo", "gmac", "--scenario", "median-line", "--runs", "2"});
  EXPECT_TRUE(ExitedWith(outcome, 1));
  EXPECT_TRUE(Contains(outcome.out, "2 of 2 runs failed"));
  EXPECT_TRUE(Contains(outcome.out, "demo gmac --scenario median-line --seed 1\n"));
}

}  // namespace
}  // namespace lockstep::tests
