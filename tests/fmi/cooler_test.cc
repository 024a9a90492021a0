// The cooler's FMUs in their three arrangements, and the manual's examples.
#include <cmath>
#include <filesystem>
#include <numbers>

#include "absl/strings/str_replace.h"
#include "tests/fmi/probe.h"
#include "tests/support/manual.h"

namespace lockstep::tests {
namespace {

class CoolerFmus : public testing::Test {
 protected:
  CoolerFmus() {
    std::filesystem::copy(DataPath("demos/cooler"), rig_.folder().path());
    std::filesystem::permissions(rig_.folder().path(), std::filesystem::perms::owner_all);
  }

  // Makes spec.toml from one of the demo's.
  void Use(const std::string& name, const std::string& keys_of_the_fmu = "") const {
    const std::string spec = ReadFile(rig_.folder().Path(name + ".toml"));
    rig_.folder().Write("spec.toml",
                        absl::StrReplaceAll(spec, {{"[[fmu]]", "[[fmu]]\n" + keys_of_the_fmu}}));
  }

  const Rig rig_;
};

TEST_F(CoolerFmus, TheGeneratorFillsEachIntervalWithASine) {
  Use("sine");
  ASSERT_TRUE(Says(rig_.Test("12h"), 0));
  ASSERT_GT(rig_.Events("weather").size(), 5U);
  ASSERT_EQ(rig_.Events("temperature").size(), 12U * 80);
  double low = 0;
  double high = 60;
  for (const Event& event : rig_.Events("")) {
    if (event.label.starts_with("weather")) {
      low = event.value();
      high = std::stod(event.label.substr(event.label.find(',') + 1));
    } else if (event.label.starts_with("temperature")) {
      const double share = (1 + std::sin(2 * std::numbers::pi * event.seconds() / 2400)) / 2;
      ASSERT_NEAR(event.value(), low + (share * (high - low)), 0.0501) << event.seconds();
    }
  }
  EXPECT_TRUE(Says(rig_.Run({"replay", "spec.toml", "log"}), 0));
}

TEST_F(CoolerFmus, AGeneratorThatLeavesItsBoundsIsInconclusive) {
  Use("sine", "parameters.gain = 1.2");
  EXPECT_TRUE(Says(rig_.Test("12h"), 3, {"the simulated environment gave temperature(6"}));
}

TEST_F(CoolerFmus, TheLoopRecoversFromEachVisitAndRepeatsExactly) {
  Use("room");
  ASSERT_TRUE(Says(rig_.Test("13h"), 0));
  EXPECT_GT(rig_.Events("warmed").size(), 1U);
  EXPECT_GT(rig_.Events("compressor(1)").size(), 10U);
  const std::string log = ReadFile(rig_.folder().Path("log"));
  ASSERT_TRUE(Says(rig_.Test("13h"), 0));
  EXPECT_EQ(ReadFile(rig_.folder().Path("log")), log);
  EXPECT_TRUE(Says(rig_.Run({"replay", "spec.toml", "log"}), 0));
}

TEST_F(CoolerFmus, AFaultyControllerFailsInBothAndIsShrunkAndDrawn) {
  for (const char* scenario : {"sine", "room"}) {
    Use(scenario);
    const Words faulty = {"--report", "page.html", "--", "./cooler", "--fault", "wide-band"};
    EXPECT_TRUE(Says(rig_.Test("12h", faulty), 1, {"compressor(1)", "Shrunk to"}));
    EXPECT_TRUE(Contains(ReadFile(rig_.folder().Path("page.html")), "sensor"));
  }
}

TEST_F(CoolerFmus, TheMonitorRefinesItsModelAndTheFaultyOneDoesNot) {
  const Words campaign = {"test", "monitor.toml", "--runs", "4", "--jobs", "2", "--no-shrink"};
  EXPECT_TRUE(Says(rig_.Run(campaign + Words{"--json"}), 0, {R"("never_taken":[])"}));
  EXPECT_TRUE(Says(rig_.Run(campaign + Words{"--", "faulty-monitor.fmu"}), 1,
                   {"4 of 4 runs failed", "alarm(1)"}));
}

TEST_F(CoolerFmus, NoSuiteOrProfileOrListChoosesWhatAnFmuRaises) {
  Use("sine");
  EXPECT_TRUE(SaidOnce(rig_.Run({"generate", "spec.toml", "-o", "suite", "--cover", "edges"}),
                       {"spec.toml:", "an FMU raises"}));
  EXPECT_TRUE(SaidOnce(rig_.Test("1h", {"--inputs", "1s temperature(3)"}), {"an FMU raises"}));
  rig_.folder().Write("spec.toml", ReadFile(rig_.folder().Path("sine.toml")) +
                                       "[[usage]]\ninputs = { temperature = 1 }\n");
  EXPECT_TRUE(SaidOnce(rig_.Test("1h"), {"spec.toml:", "an FMU raises 'temperature'"}));
}

TEST_F(CoolerFmus, TheManualWorksAsShown) {
  const std::string page = ReadFile(DataPath("docs/fmi.md"));
  EXPECT_TRUE(WorksAsShown(SectionOf(page, "## A first loop"), rig_.folder()));
}

}  // namespace
}  // namespace lockstep::tests
