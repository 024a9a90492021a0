// Reads files into memory. Every read has a bound, since a user may name a pipe or /dev/zero.
#ifndef VCLOCK_BASE_FILES_H_
#define VCLOCK_BASE_FILES_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace lockstep::vclock {

// The first `count` bytes, or all of a shorter file. The error is NotFound whatever its cause, and
// says "PATH: cannot be read: CAUSE", or "FAILURE: CAUSE" if `failure` is given.
absl::StatusOr<std::string> ReadStart(const std::string& path, size_t count,
                                      absl::string_view failure = "");

// The whole file, with the errors of ReadStart() and CheckFileSize().
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit,
                                     absl::string_view failure = "");

// "PATH: too large: more than 16 MiB". `limit` is a whole number of MiB.
absl::Status CheckFileSize(absl::string_view bytes, absl::string_view path, size_t limit);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_FILES_H_
