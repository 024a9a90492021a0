#include "tester/adapter/fmi/host/log.h"

#include <cstdio>
#include <mutex>
#include <string>

#include "tester/adapter/fmi/host/library.h"

namespace lockstep::fmi {
namespace {

struct Lines {
  std::mutex mutex;  // An FMU may log from threads of its own.
  std::string latest;
  std::string written;

  void WriteLatest() {
    if (latest == written) return;
    std::fputs(latest.c_str(), stderr);
    written = latest;
  }
};

Lines& TheLines() {
  static Lines& lines = *new Lines();
  return lines;
}

}  // namespace

void LogMessage(std::string_view fmu, int status, const char* message) {
  Lines& lines = TheLines();
  const std::scoped_lock lock(lines.mutex);
  const char* level = status == kOk ? ": " : status == kWarning ? ": warning: " : ": error: ";
  lines.latest.assign(fmu).append(level).append(message == nullptr ? "" : message).append("\n");
  if (status != kOk) lines.WriteLatest();
}

void LogLastRemark() {
  Lines& lines = TheLines();
  const std::scoped_lock lock(lines.mutex);
  lines.WriteLatest();
}

}  // namespace lockstep::fmi
