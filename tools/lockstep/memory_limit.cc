#include "tools/lockstep/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace lockstep::cli {

absl::StatusOr<size_t> ParseSize(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  absl::string_view number = lower;
  if (!absl::ConsumeSuffix(&number, "ib")) absl::ConsumeSuffix(&number, "b");
  const bool mebibytes = absl::ConsumeSuffix(&number, "m");
  double count = 0;
  if ((mebibytes || absl::ConsumeSuffix(&number, "g")) && absl::SimpleAtod(number, &count)) {
    const double bytes = count * (mebibytes ? 1 << 20 : 1 << 30);
    if (bytes >= 1 << 20 && bytes < 1e18) return static_cast<size_t>(bytes);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("'", text, "' is not a size of at least 1MiB, such as 500MiB or 2GiB"));
}

size_t DefaultMemoryLimit() {
  size_t memory = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (size_t allowed = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> allowed) {
    memory = std::min(memory, allowed);
  }
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      memory = std::min<size_t>(memory, limit.rlim_cur);
  }
  return memory / 2;
}

}  // namespace lockstep::cli
