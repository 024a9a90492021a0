// Forked processes that each do one task at a time. A process has at most one world, so this is
// how worlds run side by side.
#ifndef TESTER_RUN_CAMPAIGN_WORKER_POOL_H_
#define TESTER_RUN_CAMPAIGN_WORKER_POOL_H_

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "vclock/base/descriptor.h"

namespace lockstep::campaign {

// A task or its answer, as it goes from one process to the other.
using Texts = std::vector<std::string>;

// For a plain value among them.
std::string BytesOf(const auto& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Value>
Value FromBytes(const std::string& bytes) {
  Value value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// While it lives, an ending signal (vclock/base/ending.h) is passed on to the workers.
// The process must have no other thread.
class WorkerPool {
 public:
  struct Answer {
    size_t worker = 0;
    Texts task;
    Texts texts;
    std::string loss;  // Unless it is empty, why there are none: "was killed by SIGKILL".
  };

  // `work` runs in the workers, each of which has its own copy of all that it refers to.
  WorkerPool(size_t count, std::function<Texts(const Texts&)> work);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();  // Ends the workers, and whatever one that died has left behind.

  // Requires that the worker is idle. Starts it if it is not alive.
  absl::Status Give(size_t worker, Texts task);

  // Sends an ending signal to the worker, if it is busy.
  void Interrupt(size_t worker, int signal) const;

  bool AnyBusy() const;

  // Returns within a tenth of a second, with or without an answer.
  std::optional<Answer> Await();

 private:
  struct Worker {
    int pid = 0;
    vclock::Descriptor socket;
    std::optional<Texts> task;
  };

  absl::Status Start(Worker& worker);
  [[noreturn]] void Serve(int socket) noexcept;  // Must not unwind into its copy of the parent.
  Answer Collect(size_t index);

  std::function<Texts(const Texts&)> work_;
  std::vector<Worker> workers_;
  std::vector<int> strangers_;  // Children that this process had before.
  sighandler_t old_child_handler_;
  bool passed_on_ = false;
};

// For `work`: a run that a signal has cut short is no result.
void DieIfInterrupted();

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_WORKER_POOL_H_
