// Forked processes that each do one task at a time. A process has at most one world, so this is
// how worlds run side by side.
#ifndef TESTER_RUN_CAMPAIGN_WORKERS_H_
#define TESTER_RUN_CAMPAIGN_WORKERS_H_

#include <csignal>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/run/campaign/campaign.h"
#include "vclock/base/descriptor.h"

namespace lockstep::campaign {

struct Task {
  enum class Kind : uint64_t { kRun, kShrink, kRepeat };
  Kind kind = Kind::kRun;
  uint64_t seed = 0;
  Repetition repetition;
};

struct Reply {
  size_t worker = 0;
  Task task;
  std::string loss;  // Unless it is empty, why there is no more: "was killed by SIGKILL".

  // How the run went wrong, as "KIND: DETAILS" without numbers, so that many runs share it. Empty
  // if it passed, or if only the tester's imprecision is in doubt.
  std::string symptom;
  vclock::Duration last_event{};

  Results findings;   // Only its runs, coverage and detail. Empty for a repetition.
  std::string error;  // The run could not be made, or its log could not be written.
};

// While it lives, an ending signal (vclock/base/ending.h) is passed on to the workers.
// The process must have no other thread.
class Workers {
 public:
  // `work` runs in the workers, each of which has its own copy of all that it refers to. It
  // fills in a reply from `symptom` on.
  Workers(size_t count, std::function<Reply(Task)> work);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();  // Ends the workers, and whatever one that died has left behind.

  // Requires that the worker is idle. Starts it if it is not alive.
  absl::Status Give(size_t worker, Task task);

  bool AnyBusy() const;

  // Returns within a tenth of a second, with or without a reply.
  std::optional<Reply> Await();

 private:
  struct Worker {
    int pid = 0;
    vclock::Descriptor socket;
    std::optional<Task> task;
  };

  absl::Status Start(Worker& worker);
  [[noreturn]] void Serve(int socket) noexcept;  // Must not unwind into its copy of the parent.
  Reply Collect(size_t index);

  std::function<Reply(Task)> work_;
  std::vector<Worker> workers_;
  std::vector<int> strangers_;  // Children that this process had before.
  sighandler_t old_child_handler_;
  bool passed_on_ = false;
};

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_WORKERS_H_
