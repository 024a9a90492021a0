// Text on its way to a person at a terminal.
#ifndef VCLOCK_BASE_TERMINAL_H_
#define VCLOCK_BASE_TERMINAL_H_

#include <string>

#include "absl/strings/string_view.h"

namespace lockstep::vclock {

// Prints "lockstep: MESSAGE" on standard error.
void Warn(const std::string& message);

// Has a space for each control character, so that a name from a user's file cannot move the cursor
// or begin a line.
std::string OnOneLine(absl::string_view text);

// For what a program has printed, where the bytes matter: each control character but the tab
// becomes an escape, as in C.
std::string EscapeControls(absl::string_view text);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_TERMINAL_H_
