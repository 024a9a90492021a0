// How much memory a search may take.
#ifndef VCLOCK_BASE_MEMORY_LIMIT_H_
#define VCLOCK_BASE_MEMORY_LIMIT_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace lockstep::vclock {

// "500MiB", "2GiB".
absl::StatusOr<size_t> ParseSize(const std::string& text);

// The least limit of this process's cgroup and of those above it, in version 1 or 2. `root` comes
// before every path.
std::optional<size_t> CgroupMemoryLimit(const std::string& root = "");

// Half of what the machine, the cgroups and `ulimit` allow.
size_t DefaultMemoryLimit();

// A search counts only what it stores. This makes its working memory run out too, with
// std::bad_alloc, before the kernel would kill the process. Programs started later inherit it.
void CapAllocations(size_t memory_limit);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_MEMORY_LIMIT_H_
