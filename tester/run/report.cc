#include "tester/run/report.h"

#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"

namespace lockstep::run {

std::string PulseProviso(vclock::Duration unseen_pulse) {
  if (unseen_pulse == vclock::Duration::zero()) return "";
  return absl::StrCat(", but an FMU's pulse of less than ", vclock::FormatDuration(unseen_pulse),
                      " may have gone unseen");
}

}  // namespace lockstep::run
