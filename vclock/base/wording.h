// Phrases that many messages share, so that one fact always reads the same.
#ifndef VCLOCK_BASE_WORDING_H_
#define VCLOCK_BASE_WORDING_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace lockstep::vclock {

// "1 run", "2 runs" or "2 processes".
std::string Plural(uint64_t count, absl::string_view noun);

// "SIGSEGV", or "signal 40" for one that has no name.
std::string SignalName(int number);

// "SIGSEGV (Segmentation fault)".
std::string DescribeSignal(int number);

// "exited with status 3" or "crashed with SIGSEGV (Segmentation fault)", from waitpid(2)'s status.
std::string DescribeExit(int wait_status);

// Those of a command.
using Words = std::vector<std::string>;

Words operator+(Words left, const Words& right);

// A line that a POSIX shell splits into exactly these words.
std::string ShellLine(const Words& words);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_WORDING_H_
