#include "vclock/daemon/file_times.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>

#include "vclock/base/errors.h"
#include "vclock/base/real_time.h"

namespace lockstep::vclock {
namespace {

namespace fs = std::filesystem;

// A stamp further ahead of the host's clock than this is not remembered.
constexpr Duration kMemory = std::chrono::hours(1);

}  // namespace

absl::Status FileTimes::Watch(const std::string& folder) {
  std::error_code error;
  root_ = fs::canonical(folder, error);
  if (!error && !fs::is_directory(root_)) error = std::make_error_code(std::errc::not_a_directory);
  events_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (!events_.valid()) error.assign(errno, std::generic_category());
  if (error) {
    return Invalid("cannot watch file times in '", folder, "': ", error.message());
  }
  timespec coarse{};  // The kernel stamps files from this clock, which lags.
  clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
  watched_since_ = FromTimespec(coarse);
  Paths existing;
  WatchTree(root_, existing);
  return absl::OkStatus();
}

void FileTimes::WatchTree(const fs::path& folder, Paths& found) {
  constexpr uint32_t kChanges = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE |
                                IN_CLOSE_WRITE | IN_ONLYDIR | IN_DONT_FOLLOW;
  const int watch = inotify_add_watch(events_.get(), folder.c_str(), kChanges);
  if (watch < 0 && errno == ENOSPC) {
    notices_.SayOnce(root_,
                     "has more folders than fs.inotify.max_user_watches; some keep real times");
  }
  if (watch < 0) return;
  folders_[watch] = folder;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    found.insert(entry->path());
    if (std::error_code gone; entry->is_directory(gone)) WatchTree(entry->path(), found);
  }
}

FileTimes::Paths FileTimes::ReadEvents() {
  Paths changed;
  alignas(inotify_event) std::array<char, 16'384> buffer;
  for (ssize_t size = 0; (size = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(at);
      at += sizeof event + event.len;
      if ((event.mask & IN_Q_OVERFLOW) != 0) WatchTree(root_, changed);
      if ((event.mask & IN_IGNORED) != 0) folders_.erase(event.wd);
      const auto folder = folders_.find(event.wd);
      if (folder == folders_.end()) continue;
      const fs::path path = folder->second / (event.len > 0 ? event.name : "");
      changed.insert(folder->second);
      changed.insert(path);
      if ((event.mask & IN_ISDIR) != 0 && (event.mask & (IN_CREATE | IN_MOVED_TO)) != 0) {
        WatchTree(path, changed);
      }
    }
  }
  return changed;
}

void FileTimes::Stamp(Duration wall_time) {
  // Stamping is itself reported, and the second pass finds nothing to do.
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::string& path : ReadEvents()) StampOne(path, wall_time);
  }
}

// A time that a program set on purpose, as `cp -p` does, stays.
void FileTimes::StampOne(const std::string& path, Duration wall_time) {
  struct stat status;
  if (lstat(path.c_str(), &status) != 0) return;
  const Duration host_now = HostWallTime();
  const auto by_kernel = [&](timespec time) {
    const Duration stamp = FromTimespec(time);
    return stamp >= watched_since_ && stamp <= host_now && !own_stamps_.contains(stamp);
  };
  if (!by_kernel(status.st_mtim)) return;
  const timespec stamp = ToTimespec(wall_time);
  const std::array<timespec, 2> times = {by_kernel(status.st_atim) ? stamp : status.st_atim, stamp};
  if (wall_time < host_now + kMemory) own_stamps_.insert(wall_time);
  if (utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0 && errno == EPERM &&
      !S_ISDIR(status.st_mode)) {
    notices_.SayOnce(root_, "has files of another user's, which keep real times");
  }
}

}  // namespace lockstep::vclock
