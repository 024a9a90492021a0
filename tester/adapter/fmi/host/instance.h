// One running FMU, behind calls that are the same for FMI 2 and 3.
#ifndef TESTER_ADAPTER_FMI_HOST_INSTANCE_H_
#define TESTER_ADAPTER_FMI_HOST_INSTANCE_H_

#include <string>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/host/description.h"
#include "vclock/page/instant.h"

namespace lockstep::fmi {

// An error is a clause that follows the FMU's name. If the FMU is at fault it is Aborted, or
// Internal if no rollback may follow.
class Instance {
 public:
  virtual ~Instance() = default;

  // Parameters are set before the first of these, and inputs between them.
  virtual absl::Status BeginInitialisation() = 0;
  virtual absl::Status EndInitialisation() = 0;

  // The variable is a number, and the value fits it.
  virtual absl::Status Set(const Variable& variable, double value) = 0;
  virtual absl::Status SetText(const Variable& variable, const std::string& text) = 0;
  virtual absl::StatusOr<double> Get(const Variable& variable) = 0;

  // `from` is where the last step ended. Returns where this one did: at `to`, unless it was allowed
  // to return early, and always after `from`.
  virtual absl::StatusOr<vclock::Duration> Step(vclock::Duration from, vclock::Duration to) = 0;

  // The next event that is known beforehand, such as the tick of a clock, or else the greatest
  // time.
  virtual vclock::Duration NextEvent() const { return vclock::Duration::max(); }

  // There is one saved state, which can be restored any number of times.
  virtual absl::Status Save() = 0;
  virtual absl::Status Restore() = 0;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_INSTANCE_H_
