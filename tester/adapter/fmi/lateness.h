// How far the events of a spec's FMUs can be from their true times.
#ifndef TESTER_ADAPTER_FMI_LATENESS_H_
#define TESTER_ADAPTER_FMI_LATENESS_H_

#include <algorithm>
#include <vector>

#include "tester/adapter/fmi/protocol.h"
#include "tester/spec/cosimulation.h"

namespace lockstep::fmi {

inline bool IsWatch(const spec::Coupling& coupling) {
  return coupling.trigger && coupling.trigger->kind != spec::Trigger::Kind::kEvery;
}

struct Lateness {
  Duration input{};  // From an input until it acts on an FMU that raises outputs.

  // The rest is by action, and zero unless that is an FMU's output. Its age includes that of the
  // outputs that drive its FMU.
  std::vector<Duration> ages;

  // An output that drives its own FMU, directly or not, shifts all that follows anew each time.
  std::vector<bool> loops;

  Duration Oldest() const { return ages.empty() ? Duration() : std::ranges::max(ages); }
};

// `manners` has one for each FMU.
Lateness LatenessOf(const std::vector<spec::Coupling>& couplings,
                    const std::vector<Manner>& manners);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_LATENESS_H_
