// Gives the files that change under a folder the virtual time of the change, as make expects.
#ifndef VCLOCK_DAEMON_FILE_TIMES_H_
#define VCLOCK_DAEMON_FILE_TIMES_H_

#include <filesystem>
#include <string>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "vclock/base/descriptor.h"
#include "vclock/daemon/notices.h"

namespace lockstep::vclock {

class FileTimes {
 public:
  explicit FileTimes(Notices& notices) : notices_(notices) {}

  absl::Status Watch(const std::string& folder);

  // Ready when something has changed.
  int descriptor() const { return events_.get(); }

  // Call before the clock moves, so that all changes so far were made at `wall_time`.
  void Stamp(Duration wall_time);

 private:
  using Paths = absl::btree_set<std::string>;

  void WatchTree(const std::filesystem::path& folder, Paths& found);
  Paths ReadEvents();
  void StampOne(const std::string& path, Duration wall_time);

  Notices& notices_;
  Descriptor events_;
  std::filesystem::path root_;
  absl::flat_hash_map<int, std::filesystem::path> folders_;
  Duration watched_since_{};              // By the host's clock.
  absl::btree_set<Duration> own_stamps_;  // Those that could be taken for the kernel's.
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_FILE_TIMES_H_
