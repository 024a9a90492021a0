// One of a spec's FMUs, with all that the host knows of it before it makes an instance.
#ifndef TESTER_ADAPTER_FMI_HOST_UNPACKED_H_
#define TESTER_ADAPTER_FMI_HOST_UNPACKED_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/adapter/fmi/host/description.h"
#include "tester/adapter/fmi/protocol.h"

namespace lockstep::fmi {

// An action that the FMU raises.
struct EventSource {
  size_t action = 0;
  bool is_output = false;
  bool steers = false;
  spec::FmuTrigger trigger;
  Variable watched;  // Unless it is a sample.
  std::vector<Variable> readings;

  bool is_sample() const { return trigger.kind == spec::FmuTrigger::Kind::kEvery; }

  // Whether its condition can turn and turn back between two points.
  bool CanPulseInAStep(const Stepping& stepping) const {
    if (is_sample()) return false;

    // A curve that is watched for changes has one in each step, however short.
    return watched.discrete ? !stepping.sees_events
                            : trigger.kind != spec::FmuTrigger::Kind::kChanges;
  }
};

struct Unpacked {
  spec::Fmu spec;
  std::filesystem::path folder;
  bool under_test = false;
  Description description;
  std::vector<EventSource> sources;
  std::vector<Bracket> brackets;  // Its own, of those in the Fineness.
  Stepping stepping;
  std::string remark;       // Why the stepping's width is a whole step, as a clause.
  void* library = nullptr;  // It is never unloaded, which many FMUs do not survive.
};

// Writes only folders and plain files, all inside `folder`, and nothing if the zip archive's list
// breaks a rule. An error is a clause about the archive.
absl::Status Unpack(const std::string& archive, const std::filesystem::path& folder,
                    absl::FunctionRef<void()> on_progress);

// Decides how an FMU is driven, from what it can do and what the spec asks of it.
// `alone` means that no other FMU may return early: of two, one would pass the other's event. An
// error starts with its place.
absl::Status ChooseStepping(Unpacked& fmu, bool alone, const HostSetup& setup);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_UNPACKED_H_
