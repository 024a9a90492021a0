// adapter/ has the ways to reach a system under test, a folder for each: process/ starts a program
// or finds it running, fmi/ joins FMUs to one, net/ runs many, object/ simulates the world of a C++
// object, and log/ plays back a run. Each turns its own traffic into the model's actions, so the
// tester above knows none of them. codec/ has the patterns that several share.
//
// A folder whose system a spec describes offers two functions, for its row in the table of run/:
//
//   absl::Status CheckX(const spec::Spec&);
//   absl::StatusOr<std::unique_ptr<System>> StartX(const spec::Spec&, online::Settings&,
//                                                  const vclock::WorldOptions&);
//
// The first starts nothing, and refuses what is wrong in the spec, with its place. The second
// returns at model time 0. It writes into the settings what the system asks of the tester, such as
// wider stamps for events that it sees late. The spec must outlive the system.
#ifndef TESTER_ADAPTER_SYSTEM_H_
#define TESTER_ADAPTER_SYSTEM_H_

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/online/adapter.h"
#include "vclock/base/wording.h"
#include "vclock/world/ids.h"

namespace lockstep::adapter {

// What a report says about the system, beside the verdict.
struct Diagnosis {
  std::vector<std::string> hints;        // What about the connection might explain a silence.
  std::vector<std::string> caveats;      // Why a fault may have passed. The hints include these.
  std::vector<std::string> error_lines;  // The end of its standard error, escaped for printing.
  int interrupting_signal = 0;           // What cut the test short, if anything did.
  std::string unrepeatable;              // Why the seed may not repeat the run, as a clause.
};

class System : public online::Adapter {
 public:
  virtual Diagnosis Diagnose() const { return {}; }

  // After Settle() has found it quiet: without an input, it does nothing before this time.
  virtual online::Duration NextChange() { return Now(); }
};

// For a system whose programs run in this world. Empty if the seed will repeat them.
inline std::string WhyUnrepeatable(const vclock::World& world) {
  const std::string why = world.why_unrepeatable();
  const absl::Status ids = vclock::IdsRepeat();
  if (!why.empty() || ids.ok()) return why;
  return absl::StrCat("process ids differ from run to run (", ids.message(), ")");
}

// For a system in a world, one of whose threads has kept time from passing.
inline online::Observation BusyObstacle(const std::string& thread) {
  const char* why =
      " reached the busy limit: it kept computing, and never waited (--busy-limit allows more)";
  return {.kind = online::Observation::Kind::kObstacle, .text = thread + why, .busy = true};
}

inline online::Observation SignalObstacle(int signal) {
  return {.kind = online::Observation::Kind::kObstacle,
          .text = "the test was stopped by " + vclock::DescribeSignal(signal)};
}

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_SYSTEM_H_
