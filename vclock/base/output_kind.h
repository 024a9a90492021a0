// Tells the files that Lockstep has written from a user's own, by how they start.
#ifndef VCLOCK_BASE_OUTPUT_KIND_H_
#define VCLOCK_BASE_OUTPUT_KIND_H_

#include "absl/strings/string_view.h"

namespace lockstep::vclock {

enum class OutputKind {
  kUnknown,  // No file is taken for one.
  kLog,
  kTrace,
  kCapture,
  kTranscript,
  kJunit,
  kPage,
  kResults,
  kTronLog,
  kTronBenchmark,
  kTronVerbose,  // TRON's formats have only weak signs.
};

// `start` is from StartOfFile(). Another tool's file of the same format is not taken for ours.
bool IsOutput(absl::string_view start, OutputKind kind);

// Of any kind but TRON's, which a user's own file could pass for.
bool IsSurelyOutput(absl::string_view start);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_OUTPUT_KIND_H_
