#include "vclock/world/launch.h"

#include <fcntl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "vclock/base/status_macros.h"

namespace lockstep::vclock {
namespace {

template <size_t kSize>
void Store(const std::string& text, std::array<char, kSize>& field) {
  if (text.size() < kSize) text.copy(field.data(), text.size());
}

void StorePreloadPath(const std::string& path, std::array<char, 1024>& field) {
  if (path.find_first_of(" :$") == std::string::npos) Store(path, field);
}

// Nothing for a file or /dev/null, on which nobody blocks.
FileIdentity InheritedStream(const Command& command, int stream) {
  struct stat status;
  if (command.stdio[stream] != stream || fstat(stream, &status) != 0) return {};
  const bool blocks = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(stream) != 0;
  return blocks ? FileIdentity{status.st_dev, status.st_ino} : FileIdentity{};
}

// Inheritable copies, out of a program's way: beyond select's reach if the hard limit allows.
absl::StatusOr<std::vector<Descriptor>> CopyHigh(std::span<const int> descriptors) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  const auto lowest = static_cast<int>(std::min<rlim_t>(FD_SETSIZE, limit.rlim_max - kHiddenFds));
  std::vector<Descriptor> copies;
  int error = 0;
  for (const int descriptor : descriptors) {
    if (!copies.emplace_back(fcntl(descriptor, F_DUPFD, lowest)).valid()) error = errno;
  }
  setrlimit(RLIMIT_NOFILE, &limit);
  if (error == 0) return copies;
  return absl::InternalError(absl::StrCat("cannot set up descriptors: ", std::strerror(error)));
}

}  // namespace

void FillSettings(const Command& command, const WorldOptions& options, const cpu_set_t& cpus,
                  Settings& settings) {
  settings.magic = kPageMagic;
  settings.daemon_pid = getpid();
  settings.wall_at_start =
      options.start ? Duration(absl::ToUnixNanos(*options.start)) : HostWallTime();
  settings.first_skew = {kWorldStart, options.offset, options.drift};
  settings.seed = options.seed.value_or(0);
  settings.seeded = options.seed.has_value();
  settings.file_times = !options.file_times.empty();
  settings.wants_hooks = settings.seeded || settings.file_times || command.line_buffered;
  settings.fast_spins = options.fast_spins;
  settings.busy_limit = options.busy_limit.value_or(Duration::max());
  settings.checks_shortcuts = options.check_shortcuts;
  if (!options.speed) settings.input = InheritedStream(command, STDIN_FILENO);
  settings.outputs = {InheritedStream(command, STDOUT_FILENO),
                      InheritedStream(command, STDERR_FILENO)};
  settings.one_cpu = CPU_COUNT(&cpus) == 1;
  static_assert(sizeof settings.cpus == sizeof cpus);
  std::memcpy(settings.cpus.data(), &cpus, sizeof cpus);
  Store(options.program_to_debug, settings.program_to_debug);
  StorePreloadPath(absl::StrCat(options.library_folder, "/", kShimFile), settings.shim_path);
  StorePreloadPath(absl::StrCat(options.library_folder, "/", kHooksFile), settings.hooks_path);
}

absl::Status Launch(Invocation invocation, const Command& command, const WorldOptions& options,
                    Inheritance inheritance, Page& page, Family& family) {
  const std::string shim_path = absl::StrCat(options.library_folder, "/", kShimFile);
  const std::string hooks_path = absl::StrCat(options.library_folder, "/", kHooksFile);
  const Descriptor shim(open(shim_path.c_str(), O_PATH | O_CLOEXEC));
  const Descriptor hooks(open(hooks_path.c_str(), O_PATH | O_CLOEXEC));
  if (!shim.valid() || !hooks.valid()) {
    return absl::InternalError(absl::StrCat("cannot open ", shim.valid() ? hooks_path : shim_path,
                                            ": ", std::strerror(errno)));
  }
  const std::array<int, kHiddenFds> originals = {
      inheritance.page,        inheritance.wake_set, inheritance.common_wake_set,
      inheritance.attachments, shim.get(),           hooks.get()};
  ASSIGN_OR_RETURN(const std::vector<Descriptor> hidden, CopyHigh(originals));
  for (size_t i = 0; i < kHiddenFds; ++i) page.settings.hidden[i] = hidden[i].get();

  const Settings& settings = page.settings;
  invocation.environment.push_back(
      settings.segment == kNoSegment
          ? absl::StrCat(kWorldVariable, settings.hidden[kPageFd])
          : absl::StrCat(kWorldVariable, kSegmentPrefix, settings.segment));
  invocation.environment.push_back(absl::StrCat(kLaunchVariable, ":", invocation.path));
  invocation.path = shim_path;
  // Programs seed their hash tables from addresses. Containers may forbid this.
  const int persona = personality(0xffffffff);
  if (options.seed) personality(persona | ADDR_NO_RANDOMIZE);
  const int error = family.Spawn(invocation, command);
  if (options.seed) personality(persona);
  if (error != 0) {
    return absl::InternalError(
        absl::StrCat("cannot start ", shim_path, ": ", std::strerror(error)));
  }
  page.Enrol(family.pid());
  return absl::OkStatus();
}

}  // namespace lockstep::vclock
