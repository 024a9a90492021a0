// Notices each process below a command that dies of a fault, which a parent may never mention.
// Only whoever reaps a process is sure to learn how it ended. So word comes from the parent's
// shim, from the daemon for an orphan, from /proc for a zombie that nobody reaps, or from a pidfd.
#ifndef VCLOCK_DAEMON_CRASHES_H_
#define VCLOCK_DAEMON_CRASHES_H_

#include <deque>
#include <optional>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "vclock/base/descriptor.h"
#include "vclock/daemon/crash.h"
#include "vclock/page/page.h"

namespace lockstep::vclock {

class Crashes {
 public:
  // It keeps no descriptor whose number is above the budget.
  Crashes(const Page& page, int descriptor_budget) : page_(page), budget_(descriptor_budget) {}

  // For a process whose status the kernel will throw away, since its parent ignores SIGCHLD.
  void Watch(int pid);

  // Before the process's slot is released.
  void NoteEnd(int pid);

  // The same death may be noted more than once.
  void NoteDeath(int pid, int signal);

  bool any() const { return !untaken_.empty(); }

  // Gives one crash for each command, program and signal.
  std::optional<Crash> Take();

 private:
  // Without the signal and the time. Nothing for a command's own process.
  std::optional<Crash> Identify(int pid) const;

  const Page& page_;
  int budget_;
  absl::flat_hash_map<int, Descriptor> watched_;
  std::deque<Crash> last_ended_;  // For a parent that has yet to report.
  absl::flat_hash_set<std::tuple<CommandId, std::string, int>> seen_;
  std::deque<Crash> untaken_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_CRASHES_H_
