// What reports and logs say of a run that its seed may not repeat.
#include <sys/stat.h>

#include "absl/strings/match.h"
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

const std::string kHostIds = "process ids differ from run to run (--host-ids was given)";
constexpr const char* kOnlyPong = "[[output]]\nchannel = 'pong'\n";

TEST(Unrepeatable, IsNotSaidOfARunThatRepeats) {
  const Project project(Responder());
  const Words mute = Words{"--log", project.Path("log")} + Shell("exec sleep 9");
  const Completed outcome = project.Test(mute);
  EXPECT_TRUE(Fails(outcome, {"To repeat this run: "}));
  EXPECT_FALSE(absl::StrContains(outcome.out + outcome.err, "may not repeat")) << outcome.out;
  EXPECT_FALSE(absl::StrContains(ReadFile(project.Path("log")), "unrepeatable"));
  EXPECT_TRUE(Says(project.Test(Words{"--json"} + mute), 1, {R"("unrepeatable":null)"}));
}

TEST(Unrepeatable, IdsOfTheHostAreInTheReportTheLogAndItsReplay) {
  const Project project(Responder());
  const std::string log = project.Path("log");
  const std::string line = "\nThis run may not repeat: " + kHostIds + ".\n";
  EXPECT_TRUE(
      Fails(project.Test(Words{"--host-ids", "--log", log} + Shell("exec sleep 9")), {line}));
  EXPECT_TRUE(Contains(ReadFile(log), "\nunrepeatable " + kHostIds + "\n"));
  EXPECT_TRUE(Fails(project.Replay(log), {line}));
}

TEST(Unrepeatable, TheHostsClockIsInTheJsonOfAPass) {
  const Project project(kChaos, kOnlyPong);
  EXPECT_TRUE(Says(project.Test(Words{"--clock", "host", "--for", "50ms", "--json"} +
                                Shell("echo pong; exec cat >/dev/null")),
                   0, {R"("unrepeatable":"it is on the host's clock")"}));
}

TEST(Unrepeatable, ANetworkSaysSoToo) {
  const Scratch folder;
  const std::string topology = folder.Write("net.toml", "nodes = 2\ncommand = ['sleep', '9']\n");
  const Words words = {"net", topology, "--for", "1s", "--json"};
  EXPECT_TRUE(Says(Lockstep(words), 0, {R"("unrepeatable":null)"}));
  EXPECT_TRUE(Says(Lockstep(words + Words{"--host-ids"}), 0, {kHostIds}));
}

// The program reads a pipe that something outside keeps writing to.
class FedFromOutside : public testing::Test {
 protected:
  static constexpr const char* kWhy = "cat got a signal or an answer from outside the world";

  Completed Run(const Words& flags) const {
    const std::string pipe = project_.Path("pipe");
    EXPECT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const Process feeder({"sh", "-c", "while echo; do sleep 0.02; done 1<>" + pipe});
    return project_.Test(Words{"--speed", "1"} + flags +
                         Shell("echo pong; exec cat <>" + pipe + " >/dev/null"));
  }

  const Project project_{kChaos, kOnlyPong};
};

TEST_F(FedFromOutside, ASingleRunSaysSoAtOnce) {
  const Completed outcome = Run({"--json"});
  EXPECT_TRUE(Says(outcome, 0, {std::string(R"("unrepeatable":")") + kWhy}));
  EXPECT_TRUE(SaidOnce(outcome, {"may not repeat", kWhy}));
}

TEST_F(FedFromOutside, ACampaignSaysSoOnlyInItsSummary) {
  const Completed outcome = Run({"--runs", "2", "--jobs", "1"});
  EXPECT_TRUE(Says(outcome, 0, {std::string("The runs of seeds 1, 2 may not repeat: ") + kWhy}));
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace lockstep::tests
