// The FMUs' log, which is standard error. Logging is on, since an FMU need not say why it failed
// otherwise. So that this floods nothing, only warnings and errors are written.
#ifndef TESTER_FMI_HOST_LOG_H_
#define TESTER_FMI_HOST_LOG_H_

#include <string_view>

#include "tester/fmi/host/description.h"
#include "tester/fmi/host/library.h"

namespace lockstep::fmi {

// Takes what an FMU gives its logger. A line that repeats the one before is dropped.
void LogMessage(std::string_view fmu, int status, const char* message);

// After a call has failed: writes the last message, if the FMU had not marked it as trouble.
void LogLastRemark();

// Spares the FMU the work of all other messages, if it has categories for trouble. `set_logging` is
// its SetDebugLogging, which has no say in the run if it fails.
template <typename Boolean>
void LogOnlyTrouble(const Function<Boolean, size_t, const char* const*>& set_logging,
                    void* instance, const Description& description) {
  std::vector<const char*> names;
  for (const std::string& name : description.trouble_categories) names.push_back(name.c_str());
  if (names.empty() || !set_logging(instance, false, 0, nullptr).ok()) return;
  if (set_logging(instance, true, names.size(), names.data()).ok()) return;
  set_logging(instance, true, 0, nullptr).IgnoreError();
}

}  // namespace lockstep::fmi

#endif  // TESTER_FMI_HOST_LOG_H_
