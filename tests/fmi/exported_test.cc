// FMUs from other exporters, against FMPy's simulation of them. See docs/fmi.md.
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/fmi/probe.h"

namespace lockstep::tests {
namespace {

class Exported : public testing::Test {
 protected:
  static std::string Prefix() {
    const char* prefix = std::getenv("LOCKSTEP_FMI_TOOLS");
    return prefix == nullptr ? "" : prefix;
  }

  static bool Has(const std::string& tool) {
    return !Prefix().empty() && std::filesystem::exists(Prefix() + "/bin/" + tool);
  }

  Completed Tool(const Words& command) const {
    const std::string path = absl::StrCat("PATH=", Prefix(), "/bin:/usr/bin:/bin");
    return Execute(Words{"env", path, "HOME=" + rig_.folder().path()} + command,
                   {.directory = rig_.folder().path(), .limit_seconds = 900});
  }

  // The angle after each step of 10 ms. The torque changes at 2 s and at 5 s.
  void SimulateWithFmpy() {
    // FMPy takes the value before a jump that is at the very start of a step.
    rig_.folder().Write("in.csv", "time,torque\n0,0\n1.995,0\n1.995,2\n4.995,2\n4.995,-1\n10,-1\n");
    ASSERT_TRUE(ExitedWith(
        Tool({"fmpy", "simulate", "Pendulum.fmu", "--stop-time", "10", "--output-interval", "0.01",
              "--input-file", "in.csv", "--output-variables", "angle", "--output-file", "out.csv"}),
        0));
    const Words rows = Lines(ReadFile(rig_.folder().Path("out.csv")));
    for (size_t i = 1; i < rows.size(); ++i) {
      const Words cells = absl::StrSplit(rows[i], ',');
      angles_[std::lround(std::stod(cells.at(0)) * 100)] = std::stod(cells.at(1));
    }
  }

  void ExpectTheSameTrajectory(const std::string& keys) {
    ASSERT_NO_FATAL_FAILURE(SimulateWithFmpy());
    rig_.Write(R"(int[-9, 9] low = -9, high = 9, torque; broadcast chan sample, push;
                  process P() { state A; init A; trans A -> A { sync sample!; assign low = -9, high = 9; }; }
                  system P;)",
               R"(sut.fmu = 'Pendulum'
input = [{ channel = 'push', values = ['torque'], set.Pendulum.torque = 'torque' }]
[[output]]
channel = 'sample'
bounds = [{ name = 'angle', low = 'low', high = 'high' }]
every = '50ms'
get.angle = 'Pendulum.angle'
[[fmu]]
file = 'Pendulum.fmu'
step = '10ms'
)" + keys);
    ASSERT_TRUE(Says(rig_.Test("10s", {"--inputs", "2s push(2); +3s push(-1)"}), 0));
    const std::vector<Event> samples = rig_.Events("sample");
    ASSERT_EQ(samples.size(), 200U);
    for (const Event& sample : samples) {
      // FMPy writes six digits.
      ASSERT_NEAR(sample.value(), angles_.at(sample.nanoseconds / 10'000'000), 1e-5)
          << sample.seconds();
    }
  }

  const Rig rig_;
  std::map<int64_t, double> angles_;
};

TEST_F(Exported, ByPythonFmu) {
  if (!Has("pythonfmu")) GTEST_SKIP() << "LOCKSTEP_FMI_TOOLS has no pythonfmu";
  rig_.folder().Write("pendulum.py", R"(
import math
from pythonfmu import Fmi2Causality, Fmi2Slave, Real

class Pendulum(Fmi2Slave):
    def __init__(self, **arguments: object) -> None:
        super().__init__(**arguments)
        self.torque, self.angle, self.speed = 0.0, 1.0, 0.0
        self.register_variable(Real("torque", causality=Fmi2Causality.input))
        self.register_variable(Real("angle", causality=Fmi2Causality.output))

    def do_step(self, time: float, length: float) -> bool:
        self.speed += length * (self.torque - 9.81 * math.sin(self.angle) - 0.5 * self.speed)
        self.angle += length * self.speed
        return True
)");
  ASSERT_TRUE(ExitedWith(Tool({"pythonfmu", "build", "-f", "pendulum.py"}), 0));
  rig_.Write("broadcast chan c; process P() { state A; init A; } system P;",
             R"(sut.fmu = 'Pendulum'
fmu = [{ file = 'Pendulum.fmu', step = '1s' }]
output = [{ channel = 'c', when = 'Pendulum.angle > 9' }])");
  EXPECT_TRUE(SaidOnce(rig_.Test("1s"), {"undefined symbol", "LD_PRELOAD"}));
  const Completed library = Tool({"sh", "-c", R"(ls "$0"/lib/libpython3.*.so)", Prefix()});
  ExpectTheSameTrajectory(absl::StrCat("env.LD_PRELOAD = '", Lines(library.out).at(0), "'"));
}

TEST_F(Exported, ByOpenModelica) {
  if (!Has("omc")) GTEST_SKIP() << "LOCKSTEP_FMI_TOOLS has no omc";
  rig_.folder().Write("export.mos", R"mos(
loadString("model Pendulum
  input Real torque(start = 0);
  output Real angle(start = 1, fixed = true);
  Real speed(start = 0, fixed = true);
equation
  der(angle) = speed;
  der(speed) = torque - 9.81 * sin(angle) - 0.5 * speed;
end Pendulum;");
buildModelFMU(Pendulum, fmuType = "cs");
getErrorString();
)mos");
  const Completed exported = Tool({"omc", "export.mos"});
  ASSERT_TRUE(Contains(exported.out, "Pendulum.fmu")) << exported;
  ExpectTheSameTrajectory("");
}

}  // namespace
}  // namespace lockstep::tests
