// What to execute for a command, once PATH has been searched.
#ifndef VCLOCK_WORLD_INVOCATION_H_
#define VCLOCK_WORLD_INVOCATION_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "vclock/world/command.h"

namespace lockstep::vclock {

struct Invocation : Command {
  static absl::StatusOr<Invocation> Prepare(const Command& command);

  // As execvp does for a file that the kernel does not know how to execute.
  void RunThroughShell();

  std::optional<std::string> Variable(const std::string& name) const;
  void SetVariable(const std::string& entry);

  std::string path;
  std::vector<std::string> environment;  // All of it.
};

// In the form that exec takes. Valid as long as `words` is.
std::vector<char*> Pointers(const std::vector<std::string>& words);

// NotFound or PermissionDenied, as World::Spawn promises.
absl::Status CannotRun(const std::string& name, int error);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_INVOCATION_H_
