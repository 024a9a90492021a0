#include "vclock/base/command.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"
#include "vclock/page/request.h"

namespace lockstep::vclock {
namespace {

namespace fs = std::filesystem;

int ErrorOfExecuting(const fs::path& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) return errno;
  if (S_ISDIR(status.st_mode)) return EISDIR;
  return access(path.c_str(), X_OK) == 0 ? 0 : errno;
}

// Leaves the first executable match in `name`, relative to `directory`. Returns 0 or an errno.
int Search(std::string& name, absl::string_view search_path, const fs::path& directory) {
  if (absl::StrContains(name, '/')) return ErrorOfExecuting(directory / name);
  int error = ENOENT;
  for (const absl::string_view folder : absl::StrSplit(search_path, ':')) {
    const fs::path candidate = fs::path(folder.empty() ? "." : std::string(folder)) / name;
    const int result = ErrorOfExecuting(directory / candidate);
    if (result == 0) {
      name = candidate;
      return 0;
    }
    if (result == EACCES && access((directory / candidate).c_str(), F_OK) == 0) error = EACCES;
  }
  return error;
}

}  // namespace

std::vector<char*> Pointers(const std::vector<std::string>& words) {
  auto pointers = Map(words, [](const auto& word) { return const_cast<char*>(word.c_str()); });
  pointers.push_back(nullptr);
  return pointers;
}

absl::Status CannotRun(const std::string& name, int error) {
  const bool searched = error == ENOENT && !absl::StrContains(name, '/');
  const std::string message = absl::StrCat(
      "cannot run '", name, "': ", searched ? "command not found" : std::strerror(error));
  return error == ENOENT ? absl::NotFoundError(message) : absl::PermissionDeniedError(message);
}

absl::StatusOr<Invocation> Invocation::Prepare(const Command& command) {
  if (command.arguments.empty()) return Invalid("there is no command to run");
  if (std::error_code error;
      !command.directory.empty() && !fs::is_directory(command.directory, error)) {
    return Invalid("there is no folder '", command.directory, "'");
  }
  Invocation invocation{command, command.arguments.front()};
  for (char** entry = environ; *entry != nullptr; ++entry)
    invocation.environment.emplace_back(*entry);
  if (command.line_buffered) {
    invocation.SetVariable(absl::StrCat(kLineBufferedVariable, "=1"));
    invocation.SetVariable("PYTHONUNBUFFERED=1");
  }
  for (const std::string& entry : command.extra_environment) invocation.SetVariable(entry);
  const std::string search_path = invocation.Variable("PATH").value_or("/usr/bin:/bin");
  if (const int error = Search(invocation.path, search_path, command.directory)) {
    return CannotRun(invocation.path, error);
  }
  return invocation;
}

std::optional<std::string> Invocation::Variable(const std::string& name) const {
  for (const std::string& entry : environment) {
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void Invocation::SetVariable(const std::string& entry) {
  const std::string prefix = entry.substr(0, entry.find('=')) + "=";
  std::erase_if(environment, [&](const std::string& old) { return old.starts_with(prefix); });
  environment.push_back(entry);
}

absl::Status ExecInPlace(const Command& command) {
  ASSIGN_OR_RETURN(const Invocation invocation, Invocation::Prepare(command));
  execvpe(invocation.path.c_str(), Pointers(invocation.arguments).data(),
          Pointers(invocation.environment).data());
  return CannotRun(invocation.path, errno);
}

}  // namespace lockstep::vclock
