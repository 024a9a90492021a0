// A command to run, and what exec is given for it once PATH has been searched.
#ifndef VCLOCK_BASE_COMMAND_H_
#define VCLOCK_BASE_COMMAND_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace lockstep::vclock {

struct Command {
  std::vector<std::string> arguments;  // The first is looked up on PATH unless it has a slash.
  std::vector<std::string> extra_environment;  // NAME=VALUE, over the inherited environment.
  std::string directory;                       // Empty: ours. Entered before the lookup.
  std::vector<int> stdio = {0, 1, 2};          // Become its descriptors 0, 1, 2 and so on.
  bool line_buffered = false;      // C's standard output is line-buffered, and Python's unbuffered.
  bool own_process_group = false;  // Keeps the terminal's Ctrl-C from reaching the command.
};

struct Invocation : Command {
  static absl::StatusOr<Invocation> Prepare(const Command& command);

  std::optional<std::string> Variable(const std::string& name) const;
  void SetVariable(const std::string& entry);

  std::string path;
  std::vector<std::string> environment;  // All of it.
};

// In the form that exec takes. Valid as long as `words` is.
std::vector<char*> Pointers(const std::vector<std::string>& words);

// NotFound for ENOENT, and otherwise PermissionDenied.
absl::Status CannotRun(const std::string& name, int error);

// Executes the command's program in place of this process. Returns only on failure.
absl::Status ExecInPlace(const Command& command);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_COMMAND_H_
