// --memory-limit, for the subcommands that search.
#ifndef TOOLS_LOCKSTEP_MEMORY_LIMIT_H_
#define TOOLS_LOCKSTEP_MEMORY_LIMIT_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"

namespace lockstep::cli {

// "500MiB", "2GiB".
absl::StatusOr<size_t> ParseSize(const std::string& text);

// Half of what the machine, the container and `ulimit` allow.
size_t DefaultMemoryLimit();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_MEMORY_LIMIT_H_
