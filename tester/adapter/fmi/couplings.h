// Translates between the model's actions and the FMUs' variables, as a spec ties them together.
#ifndef TESTER_ADAPTER_FMI_COUPLINGS_H_
#define TESTER_ADAPTER_FMI_COUPLINGS_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/protocol.h"
#include "tester/online/settings.h"
#include "tester/spec/spec.h"

namespace lockstep::fmi {

// Whether an FMU raises it at times that only the FMU can find.
inline bool IsWatch(const spec::Coupling& coupling) {
  return coupling.trigger && coupling.trigger->kind != spec::FmuTrigger::Kind::kEvery;
}

struct Couplings {
  // The variables that the tester has set in one FMU, and that no step has used yet.
  struct Unread {
    Duration until{};
    std::set<std::string> names;
  };

  // `steppings` has one for each FMU. Both must outlive this.
  Couplings(const spec::Spec& spec, const std::vector<Stepping>& steppings);

  const spec::Coupling& operator[](size_t action) const { return all[action]; }

  // Notes an input of the tester's. Refuses one that would overwrite a value before it is read.
  absl::Status Admit(const online::Event& input);

  // Appends a setting for each variable that the action is tied to.
  void AddSettings(const online::Action& action, Duration now, std::vector<Setting>& to) const;

  // An error is the FMU's fault, as a clause that follows its name.
  absl::StatusOr<online::Action> ActionOf(const Raised& raised) const;

  const spec::Spec& spec;
  const std::vector<Stepping>& steppings;
  std::vector<spec::Coupling> all;        // One for each action.
  std::vector<online::Sampler> samplers;  // By FMU: when it reads the variables that inputs set.
  std::vector<Unread> unread;             // By FMU.
  bool has_watches = false;
  bool fmus_give_outputs = false;

  // Some outputs are watches, and another FMU or the program gives outputs too.
  bool order_is_at_stake = false;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_COUPLINGS_H_
