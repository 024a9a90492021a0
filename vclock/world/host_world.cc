// The same interface in real time, with no shim.
#include "vclock/world/host_world.h"

#include <cerrno>
#include <map>

#include "absl/strings/str_cat.h"
#include "vclock/daemon/proc.h"
#include "vclock/world/family.h"
#include "vclock/world/launch.h"

namespace lockstep::vclock {
namespace {

constexpr Duration kLongestStart = std::chrono::seconds(10);
constexpr Duration kLookInterval = std::chrono::milliseconds(1);

class HostWorld final : public World {
 public:
  explicit HostWorld(const WorldOptions& options) : family_(options.forward_signals, nullptr) {}

  Family& family() { return family_; }

  Instant Now() const override { return kWorldStart + (RealClock::now() - started_); }
  Wake WaitUntil(Instant deadline, std::span<pollfd> descriptors) override;
  Wake Settle() override;
  bool AnyWaitDue() override { return false; }
  void Signal(int number) override { family_.Signal(number); }

  std::optional<int> wait_status() const override { return family_.wait_status(); }
  int interrupting_signal() const override { return family_.interrupting_signal(); }
  std::string busy_thread() const override { return ""; }
  Statistics statistics() const override { return {Now() - kWorldStart, 0}; }

 private:
  const RealInstant started_ = RealClock::now();
  Family family_;
  bool starting_ = true;
};

// The threads' ids and context switches, or nothing if one of them is busy.
std::optional<std::map<int, uint64_t>> AtRest(const std::vector<int>& threads) {
  std::map<int, uint64_t> switches;
  for (const int tid : threads) {
    const Sighting::State state = ThreadProbe(tid, 0).Look().state;
    if (state == Sighting::State::kRunnable || state == Sighting::State::kInKernel)
      return std::nullopt;
    switches[tid] = ContextSwitches(tid);
  }
  return switches;
}

Wake HostWorld::Settle() {
  if (std::exchange(starting_, false)) {
    for (const Instant limit = Now() + kLongestStart; Now() < limit;) {
      const auto first_look = AtRest(family_.AllThreads());
      if (first_look && first_look == AtRest(family_.AllThreads())) break;
      if (WaitUntil(Now() + kLookInterval, {}) != Wake::kDone) break;
    }
  }
  return WaitUntil(kWorldStart, {});
}

Wake HostWorld::WaitUntil(Instant deadline, std::span<pollfd> descriptors) {
  std::vector<pollfd> all(descriptors.begin(), descriptors.end());
  all.push_back({family_.descriptor(), POLLIN});
  for (;;) {
    family_.Tend();
    const bool over =
        family_.wait_status() || family_.interrupting_signal() != 0 || Now() >= deadline;
    const timespec timeout = ToTimespec(over ? Duration::zero() : std::max(deadline - Now(), {}));
    if (ppoll(all.data(), all.size(), &timeout, nullptr) < 0 && errno == EINTR) continue;
    bool ready = false;
    for (size_t i = 0; i < descriptors.size(); ++i) {
      descriptors[i].revents = all[i].revents;
      ready |= all[i].revents != 0;
    }
    if (ready) return Wake::kReady;
    if (!over) continue;
    if (family_.wait_status()) return Wake::kExited;
    return family_.interrupting_signal() != 0 ? Wake::kInterrupted : Wake::kDone;
  }
}

}  // namespace

std::unique_ptr<World> World::StartEmpty(const WorldOptions& options) {
  return std::make_unique<HostWorld>(options);
}

absl::StatusOr<std::unique_ptr<World>> StartHostWorld(Invocation invocation, const Command& command,
                                                      const WorldOptions& options) {
  if (command.line_buffered) {
    // LD_PRELOAD cannot hold a path with a space in it, but the search path can.
    const auto prepend = [&](const std::string& name, const std::string& value) {
      const std::optional<std::string> old = invocation.Variable(name);
      invocation.SetVariable(absl::StrCat(name, "=", value, old ? ":" : "", old.value_or("")));
    };
    prepend("LD_LIBRARY_PATH", options.library_folder);
    prepend("LD_PRELOAD", kHooksFile);
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  }
  auto world = std::make_unique<HostWorld>(options);
  int error = world->family().Spawn(invocation, command);
  if (error == ENOEXEC) {
    invocation.RunThroughShell();
    error = world->family().Spawn(invocation, command);
  }
  if (error != 0) return CannotRun(invocation.path, error);
  return world;
}

}  // namespace lockstep::vclock
