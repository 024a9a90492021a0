#include "vclock/base/wording.h"

#include <sys/wait.h>

#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace lockstep::vclock {

std::string Plural(uint64_t count, absl::string_view noun) {
  const char* ending = absl::EndsWith(noun, "s") ? "es" : "s";
  return absl::StrCat(count, " ", noun, count == 1 ? "" : ending);
}

std::string SignalName(int number) {
  const char* name = sigabbrev_np(number);
  return name == nullptr ? absl::StrCat("signal ", number) : absl::StrCat("SIG", name);
}

std::string DescribeSignal(int number) {
  const char* meaning = sigdescr_np(number);
  return SignalName(number) + (meaning == nullptr ? "" : absl::StrCat(" (", meaning, ")"));
}

std::string DescribeExit(int wait_status) {
  if (WIFEXITED(wait_status)) return absl::StrCat("exited with status ", WEXITSTATUS(wait_status));
  return "crashed with " + DescribeSignal(WTERMSIG(wait_status));
}

}  // namespace lockstep::vclock
