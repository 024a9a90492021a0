// The FMUs' log, which is standard error. Logging is on for all categories, since an FMU need not
// say why it failed otherwise, and some give that under none that they declare. So that this floods
// nothing, only warnings and errors are written.
#ifndef TESTER_ADAPTER_FMI_HOST_LOG_H_
#define TESTER_ADAPTER_FMI_HOST_LOG_H_

#include <string_view>

namespace lockstep::fmi {

// Takes what an FMU gives its logger. A line that repeats the one before is dropped.
void LogMessage(std::string_view fmu, int status, const char* message);

// After a call has failed: writes the last message, if the FMU had not marked it as trouble.
void LogLastRemark();

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_LOG_H_
