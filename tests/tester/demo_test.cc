// The lamp and the train gate, run from an install as a user would.
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

class Demo : public testing::Test {
 protected:
  Completed Run(const Words& arguments) const {
    return Execute(Words{prefix_.lockstep(), "demo"} + arguments, {.directory = "/"});
  }

  std::string Log(const std::string& seed) const {
    EXPECT_TRUE(Passes(Run({"lamp", "--seed", seed, "--log", prefix_.Path("log")})));
    return ReadFile(prefix_.Path("log"));
  }

  Completed TestAnyTrains(const Words& flags, const Words& gate_flags) const {
    const std::string folder = prefix_.Path("share/lockstep/demos/train-gate");
    return Execute(Words{prefix_.lockstep(), "test", "any-trains.toml", "--json"} + flags +
                       Words{"--", "./gate"} + gate_flags,
                   {.directory = folder});
  }

 private:
  Installed prefix_;
};

TEST_F(Demo, TheCorrectLampPassesOnAHundredSeeds) {
  for (int seed = 1; seed <= 100; ++seed) {
    EXPECT_TRUE(Says(Run({"lamp", "--seed", std::to_string(seed)}), 0, {"PASS", "for 1h."}));
  }
}

TEST_F(Demo, EachFaultIsListedAndFails) {
  const Completed list = Run({});
  for (const std::string fault : {"twitchy", "slow-step", "forgetful", "one-way", "overshoot"}) {
    EXPECT_TRUE(Says(list, 0, {"--fault " + fault}));
    for (const std::string seed : {"1", "2", "3", "4", "5"}) {
      EXPECT_TRUE(Fails(Run({"lamp", "--fault", fault, "--seed", seed, "--no-shrink"}),
                        {"demo lamp --fault " + fault + " --seed " + seed}));
    }
  }
}

TEST_F(Demo, TheSameSeedGivesTheSameLog) {
  const std::string log = Log("7");
  EXPECT_GT(Lines(log).size(), 500U);
  EXPECT_EQ(Log("7"), log);
  EXPECT_NE(Lines(Log("8")).at(100), Lines(log).at(100));
}

TEST_F(Demo, TheTrainGatePassesOnAThousandSeeds) {
  const Completed outcome =
      Run({"train-gate", "--runs", "1000", "--for", LongForm() ? "1h" : "5m", "--json"});
  EXPECT_TRUE(Says(outcome, 0, {R"("passed":1000,)", R"("never_taken":[])"}));
  EXPECT_TRUE(Says(TestAnyTrains({"--runs", "20"}, {}), 0, {R"("passed":20,)"}));
}

TEST_F(Demo, EachMutantOfTheGateIsKilledInFifteenInputsOnAverage) {
  for (const std::string fault :
       {"late-stop", "wrong-track", "no-stop", "short-queue", "last-first", "deaf"}) {
    const Completed outcome = TestAnyTrains({"--runs", "100", "--no-shrink"}, {"--fault", fault});
    ASSERT_TRUE(Says(outcome, 1, {R"("failed":100,)"})) << fault;
    const std::string key = R"("inputs":)";  // The first is the campaign's total.
    const int inputs = std::stoi(outcome.out.substr(outcome.out.find(key) + key.size()));
    EXPECT_GE(inputs, 2 * 100) << fault;
    EXPECT_LE(inputs, 15 * 100) << fault;
  }
}

TEST_F(Demo, NamesWhatThereIs) {
  EXPECT_TRUE(IsRefused(Run({"torch"}), {"no demo 'torch'", "lamp"}));
  EXPECT_TRUE(IsRefused(Run({"lamp", "--fault", "dim"}), {"no fault 'dim'", "twitchy"}));
}

}  // namespace
}  // namespace lockstep::tests
