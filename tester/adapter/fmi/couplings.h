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

class Couplings {
 public:
  // `steppings` has one for each FMU. `spec` must outlive this.
  Couplings(const spec::Spec& spec, const std::vector<Stepping>& steppings);

  // One for each action.
  const std::vector<spec::Coupling>& all() const { return couplings_; }
  const spec::Coupling& operator[](size_t action) const { return couplings_[action]; }

  bool has_watches() const { return has_watches_; }
  bool fmus_give_outputs() const { return fmus_give_outputs_; }

  // Some outputs are watches, and another FMU or the program gives outputs too.
  bool order_is_at_stake() const { return order_is_at_stake_; }

  // By FMU: when it reads the variables that inputs set.
  const std::vector<online::Sampler>& samplers() const { return samplers_; }

  // Notes an input of the tester's. Refuses one that would overwrite a value before it is read.
  absl::Status Admit(const online::Event& input);

  // Appends a setting for each variable that the action is tied to.
  void AddSettings(const online::Action& action, Duration now, std::vector<Setting>& to) const;

  // An error is the FMU's fault, as a clause that follows its name.
  absl::StatusOr<online::Action> ActionOf(const Raised& raised) const;

 private:
  // The variables that the tester has set in one FMU, and that no step has used yet.
  struct Unread {
    Duration until{};
    std::set<std::string> names;
  };

  const spec::Spec& spec_;
  std::vector<spec::Coupling> couplings_;
  std::vector<online::Sampler> samplers_;
  std::vector<Unread> unread_;
  bool has_watches_ = false;
  bool fmus_give_outputs_ = false;
  bool order_is_at_stake_ = false;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_COUPLINGS_H_
