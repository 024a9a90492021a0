// The command and its descendants, as processes: starting, signalling, reaping and ending them.
// Both clocks use it.
#ifndef VCLOCK_WORLD_FAMILY_H_
#define VCLOCK_WORLD_FAMILY_H_

#include <csignal>
#include <functional>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "vclock/base/system.h"
#include "vclock/page/page.h"
#include "vclock/world/invocation.h"
#include "vclock/world/world.h"

namespace lockstep::vclock {

class Family {
 public:
  // `page`, if there is one, is disturbed whenever a signal arrives, and outlives the family.
  Family(bool forward_signals, Page* page);
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;

  // Kills and reaps every descendant.
  ~Family();

  // Returns 0 or an errno.
  int Spawn(const Invocation& invocation, const Command& command);

  // Passes on the signals that we have got, and returns whether there were any. Reaps children.
  bool Tend();
  void Reap();

  void Signal(int number) const {
    if (pid_ > 0 && !wait_status_) kill(pid_, number);
  }

  // `listener` hears the id and the signal when such an orphan is reaped by Tend() or Reap().
  void OnOrphanKilled(std::function<void(int, int)> listener) {
    on_orphan_killed_ = std::move(listener);
  }

  // For a child of ours that is no part of the world.
  void Disown(int child) { strangers_.insert(child); }

  std::vector<int> AllThreads() const;

  int pid() const { return pid_; }
  std::optional<int> wait_status() const { return wait_status_; }
  int interrupting_signal() const { return interrupting_signal_; }

  // Ready when there is something to tend.
  int descriptor() const { return bell_.get(); }

 private:
  std::vector<int> OwnChildren() const;

  bool forward_signals_;
  Descriptor bell_;
  absl::flat_hash_set<int> strangers_;  // Children from before, such as a shell's >(...).
  absl::flat_hash_map<int, struct sigaction> old_actions_;
  std::function<void(int, int)> on_orphan_killed_ = [](int, int) {};
  sigset_t old_mask_;
  int pid_ = 0;
  std::optional<int> wait_status_;
  int interrupting_signal_ = 0;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FAMILY_H_
