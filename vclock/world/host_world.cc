// The same interface in real time, with no shim.
#include <fcntl.h>

#include <cerrno>
#include <map>

#include "absl/strings/str_cat.h"
#include "vclock/daemon/proc.h"
#include "vclock/world/device_set.h"
#include "vclock/world/family.h"
#include "vclock/world/launcher.h"

namespace lockstep::vclock {
namespace {

constexpr Duration kLongestStart = std::chrono::seconds(10);
constexpr Duration kLookInterval = std::chrono::milliseconds(1);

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

class HostWorld final : public World {
 public:
  explicit HostWorld(const WorldOptions& options)
      : World(&family_),
        library_folder_(options.library_folder),
        family_(options.forward_signals, nullptr) {}

  Instant Now() const override { return kWorldStart + real_time(); }

  Wake WaitUntil(Instant deadline, std::span<pollfd> descriptors) override {
    std::vector<pollfd> all(descriptors.begin(), descriptors.end());
    all.insert(all.end(), own_.begin(), own_.end());
    for (;;) {
      family_.Tend();
      const Instant next = std::min({deadline, BootThoseDue(), devices_.next()});
      const bool over =
          family_.has_exits() || family_.interrupting_signal() != 0 || Now() >= deadline;
      const timespec timeout = ToTimespec(over ? Duration::zero() : std::max(next - Now(), {}));
      if (ppoll(all.data(), all.size(), &timeout, nullptr) < 0 && errno == EINTR) continue;
      for (const pollfd& entry : std::span(all).subspan(descriptors.size() + 1)) {
        if (entry.revents != 0) devices_.NoteReadable(entry.fd);
      }
      bool ready = devices_.Read(Now());
      ready |= devices_.Step(Now());
      for (size_t i = 0; i < descriptors.size(); ++i) {
        descriptors[i].revents = all[i].revents;
        ready |= all[i].revents != 0;
      }
      if (ready) return Wake::kReady;
      if (!over) continue;
      if (family_.has_exits()) return Wake::kExited;
      return family_.interrupting_signal() != 0 ? Wake::kInterrupted : Wake::kDone;
    }
  }

  Wake Settle() override {
    if (std::exchange(starting_, false)) {
      for (const Instant limit = Now() + kLongestStart; Now() < limit;) {
        const auto first_look = AtRest(family_.AllThreads());
        if (first_look && first_look == AtRest(family_.AllThreads())) break;
        if (WaitUntil(Now() + kLookInterval, {}) != Wake::kDone) break;
      }
    }
    return WaitUntil(kWorldStart, {});
  }

  bool AnyWaitDue() override { return false; }
  void Signal(int number, CommandId command) override { family_.Signal(number, command); }

  void Attach(Device& device) override {
    for (const int descriptor : devices_.Add(device)) own_.push_back({descriptor, POLLIN});
  }

 private:
  // A command that has yet to boot, with our own copies of its streams.
  struct Sleeper {
    CommandId command;
    Invocation invocation;
    std::vector<Descriptor> streams;
  };

  absl::Status Launch(CommandId command, Invocation invocation, const NodeClock& clock) override {
    if (invocation.line_buffered) {
      // LD_PRELOAD cannot hold a path with a space in it, but the search path can.
      const auto prepend = [&](const std::string& name, const std::string& value) {
        const std::optional<std::string> old = invocation.Variable(name);
        invocation.SetVariable(absl::StrCat(name, "=", value, old ? ":" : "", old.value_or("")));
      };
      prepend("LD_LIBRARY_PATH", library_folder_);
      prepend("LD_PRELOAD", kHooksFile);
      prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    }
    if (clock.boot <= Duration::zero()) {
      const int error = Execute(command, invocation);
      return error == 0 ? absl::OkStatus() : CannotRun(invocation.path, error);
    }
    Sleeper sleeper = {command, std::move(invocation)};
    for (int& stream : sleeper.invocation.stdio) {
      stream = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      if (stream < 0) return absl::ErrnoToStatus(errno, "cannot keep a command's streams");
      sleeper.streams.emplace_back(stream);
    }
    sleepers_.emplace(Now() + clock.boot, std::move(sleeper));
    return absl::OkStatus();
  }

  int Execute(CommandId command, Invocation& invocation) {
    const int error = family_.Execute(command, invocation);
    if (error != ENOEXEC) return error;
    // It is a script, as for execvp.
    invocation.arguments.front() = std::exchange(invocation.path, "/bin/sh");
    invocation.arguments.insert(invocation.arguments.begin(), invocation.path);
    return family_.Execute(command, invocation);
  }

  // Returns when the next is due.
  Instant BootThoseDue() {
    for (; !sleepers_.empty(); sleepers_.erase(sleepers_.begin())) {
      auto& [boot, sleeper] = *sleepers_.begin();
      if (boot > Now()) return boot;
      const int error = Execute(sleeper.command, sleeper.invocation);
      if (error != 0) family_.FailLaunch(sleeper.command, error);
    }
    return kNever;
  }

  const std::string library_folder_;
  Family family_;
  DeviceSet devices_;
  std::vector<pollfd> own_ = {{family_.descriptor(), POLLIN}};  // And then the devices'.
  std::multimap<Instant, Sleeper> sleepers_;
  bool starting_ = true;
};

}  // namespace

std::unique_ptr<World> World::CreateOnHostClock(const WorldOptions& options) {
  return std::make_unique<HostWorld>(options);
}

}  // namespace lockstep::vclock
