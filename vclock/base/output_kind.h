// Tells the files that Lockstep has written from a user's own, by how they start.
#ifndef VCLOCK_BASE_OUTPUT_KIND_H_
#define VCLOCK_BASE_OUTPUT_KIND_H_

#include <optional>

#include "absl/strings/string_view.h"

namespace lockstep::vclock {

enum class OutputKind { kLog, kTrace, kCapture, kTranscript, kJunit, kPage, kResults };

// `start` is from StartOfFile(). Another tool's file of the same format is of no kind.
std::optional<OutputKind> KindOfOutput(absl::string_view start);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_OUTPUT_KIND_H_
