// Packs probe.c as an FMU with any capabilities, and runs specs that use it.
#ifndef TESTS_FMI_PROBE_H_
#define TESTS_FMI_PROBE_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/support/support.h"
#include "tests/tester/project.h"

namespace lockstep::tests {

// Inputs: rate, count. Parameters: leak, period, mark, mishap, onset, pulse_at, pulse_length.
// Outputs: level, wave, echo, full, steps, pulse, and the distance in time from its start.
struct Probe {
  std::string name;  // For the names of tests.
  int version = 2;
  std::string capabilities;  // Attributes of <CoSimulation>.
};

inline std::string NameOf(const testing::TestParamInfo<Probe>& test) { return test.param.name; }

Probe RollingBack(int version);
Probe ReturningEarly(bool with_event_mode);
Probe VariableStep();
Probe FixedStep();

using Entries = std::map<std::string, std::string>;

inline constexpr const char* kDescription = "modelDescription.xml";

Entries EntriesOf(const Probe& probe);

struct Event {
  int64_t nanoseconds = 0;
  std::string label;

  double seconds() const { return static_cast<double>(nanoseconds) / 1e9; }
  double value() const { return std::stod(label.substr(label.find('(') + 1)); }
};

// A folder with probe.fmu, and then model.xta, spec.toml and the log of the last run.
class Rig {
 public:
  explicit Rig(const Probe& probe = RollingBack(2)) { Pack(EntriesOf(probe)); }

  const Scratch& folder() const { return folder_; }

  void Pack(const Entries& entries, const std::string& name = "probe.fmu") const;

  // The spec has its model and a unit of 1 s already.
  void Write(const std::string& model, const std::string& spec) const;

  // Runs `lockstep WORDS` in the folder, and expects it to leave nothing in TMPDIR.
  Completed Run(const Words& words) const;
  Completed Test(const std::string& duration, const Words& flags = {"--no-shrink"}) const;

  // The inputs and outputs in the log whose labels start like this.
  std::vector<Event> Events(const std::string& start) const;

 private:
  Scratch folder_;
};

}  // namespace lockstep::tests

#endif  // TESTS_FMI_PROBE_H_
