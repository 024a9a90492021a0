// fmi/ joins FMUs to a test: as the program's environment, as its plant, or in its place. host/ is
// the separate program that runs them. This is the adapter, which keeps them and the program on one
// clock. Couplings turns actions into variables and back, PendingEvents holds those whose order is
// open, and Accuracy knows how late they may be. docs/fmi.md has the rules.
//
// The FMUs go first, as far as the program's next timeout or the tester's next plan, since nothing
// can set their inputs before that. They stop at their first event, and the world then catches up.
// So the tester is woken by events and not by steps, and no FMU needs to roll back for it.
#ifndef TESTER_ADAPTER_FMI_COSIMULATION_H_
#define TESTER_ADAPTER_FMI_COSIMULATION_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/precision.h"
#include "tester/adapter/system.h"
#include "tester/online/settings.h"
#include "tester/spec/spec.h"
#include "vclock/world/world.h"

namespace lockstep::fmi {

class Cosimulation : public adapter::System {
 public:
  // Of the run so far.
  virtual Precision precision() const = 0;
};

// Starts the spec's FMUs, and then its program unless one of them is under test. Returns at model
// time 0. `spec` has a co-simulation, and must outlive the result.
absl::StatusOr<std::unique_ptr<Cosimulation>> StartCosimulation(const spec::Spec& spec,
                                                                online::Settings& settings,
                                                                const vclock::WorldOptions& world,
                                                                const Fineness& fineness);

bool HasFmuUnderTest(const spec::Spec& spec);

// For a spec with an FMU under test. If it has been given a command, that names another file for
// the FMU, and takes its place.
absl::Status ReplaceFmuUnderTest(spec::Spec& spec);

std::vector<std::string> FmuFiles(const spec::Spec& spec);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_COSIMULATION_H_
