#include "vclock/world/world.h"

#include <sys/prctl.h>

#include <cstring>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/wording.h"
#include "vclock/world/host_world.h"
#include "vclock/world/launch.h"
#include "vclock/world/virtual_world.h"

namespace lockstep::vclock {

absl::StatusOr<std::unique_ptr<World>> World::Start(const Command& command,
                                                    const WorldOptions& options) {
  ASSIGN_OR_RETURN(Invocation invocation, Invocation::Prepare(command));
  if (options.clock == ClockKind::kHost) {
    return StartHostWorld(std::move(invocation), command, options);
  }
  if (InsideWorld()) {
    return absl::FailedPreconditionError(
        "cannot start a world inside another; --clock host uses the outer world's clock");
  }
  return StartVirtualWorld(std::move(invocation), command, options);
}

std::string Describe(const Crash& crash) {
  return absl::StrCat(absl::Utf8SafeCEscape(crash.program), " (process ", crash.pid, ") died of ",
                      SignalName(crash.signal));
}

bool InsideWorld() { return prctl(kServiceOption, static_cast<long>(Service::kInWorld)) == 1; }

void SetOwnSkew(Duration offset, int64_t drift) {
  prctl(kServiceOption, static_cast<long>(Service::kSetSkew), offset.count(), drift);
}

absl::Status Become(const Command& command) {
  ASSIGN_OR_RETURN(const Invocation invocation, Invocation::Prepare(command));
  execvpe(invocation.path.c_str(), Pointers(invocation.arguments).data(),
          Pointers(invocation.environment).data());
  return CannotRun(invocation.path, errno);
}

absl::StatusOr<std::string> FindLibraryFolder() {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  const fs::path installed = program.parent_path().parent_path() / "lib/lockstep";
  if (fs::exists(installed / kShimFile, error)) return installed;
  // In Bazel's output tree, the root is the folder named bin.
  for (fs::path folder = program; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder.filename() == "bin" && fs::exists(folder / "interpose" / kShimFile, error)) {
      return folder / "interpose";
    }
  }
  return absl::FailedPreconditionError(absl::StrCat("the installation is incomplete: there is no ",
                                                    (installed / kShimFile).string()));
}

}  // namespace lockstep::vclock
