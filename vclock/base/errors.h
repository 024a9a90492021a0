// Makes errors, and passes them on to the caller as Google's code does. Debian's Abseil has no such
// macros.
#ifndef VCLOCK_BASE_ERRORS_H_
#define VCLOCK_BASE_ERRORS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace lockstep {

// The error for bad input. Its message is given in parts, as for absl::StrCat.
absl::Status Invalid(const auto&... message) {
  return absl::InvalidArgumentError(absl::StrCat(message...));
}

// The same code, with "PLACE: MESSAGE". One that is OK stays so.
inline absl::Status Prefixed(absl::string_view place, const absl::Status& status) {
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

template <typename Value>
absl::StatusOr<Value> Prefixed(absl::string_view place, absl::StatusOr<Value> result) {
  return result.ok() ? std::move(result) : Prefixed(place, result.status());
}

}  // namespace lockstep

// Returns the absl::Status unless it is OK.
#define RETURN_IF_ERROR(...)                                     \
  do {                                                           \
    if (absl::Status if_error = (__VA_ARGS__); !if_error.ok()) { \
      return if_error;                                           \
    }                                                            \
  } while (false)

// ASSIGN_OR_RETURN(const Spec spec, ReadSpec(path)) returns the error of an absl::StatusOr, or else
// moves its value into the target. It is several statements, so under an `if` it needs braces.
#define ASSIGN_OR_RETURN(target, ...) \
  LOCKSTEP_ASSIGN_THROUGH(LOCKSTEP_JOIN(or_error_, __COUNTER__), target, __VA_ARGS__)

#define LOCKSTEP_ASSIGN_THROUGH(holder, target, ...)   \
  auto holder = (__VA_ARGS__);                         \
  if (!holder.ok()) return std::move(holder).status(); \
  target = *std::move(holder)
#define LOCKSTEP_JOIN(first, second) LOCKSTEP_PASTE(first, second)
#define LOCKSTEP_PASTE(first, second) first##second

#endif  // VCLOCK_BASE_ERRORS_H_
