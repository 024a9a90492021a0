// vclock/ keeps virtual time. A world is one command, all its threads and descendants, and one
// clock. Whoever starts a world is its daemon and its participant: the clock moves only inside that
// caller's waits, so a tester pays no context switch to talk to the clock. docs/clock.md has the
// contract and the design.
#ifndef VCLOCK_WORLD_WORLD_H_
#define VCLOCK_WORLD_WORLD_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "vclock/page/instant.h"
#include "vclock/world/participant.h"

namespace lockstep::vclock {

struct Command {
  std::vector<std::string> arguments;  // The first is looked up on PATH unless it has a slash.
  std::vector<std::string> extra_environment;  // NAME=VALUE, over the inherited environment.
  std::string directory;                       // Empty: ours. Entered before the lookup.
  std::array<int, 3> stdio = {0, 1, 2};
  bool line_buffered = false;      // C's standard output is line-buffered, and Python's unbuffered.
  bool own_process_group = false;  // Keeps the terminal's Ctrl-C from reaching the command.
};

enum class ClockKind { kVirtual, kHost };

inline constexpr Duration kDefaultBusyLimit = std::chrono::seconds(2);

struct WorldOptions {
  ClockKind clock = ClockKind::kVirtual;
  std::optional<absl::Time> start;  // The wall clock at the start; by default, the host's.
  std::optional<uint64_t> seed;     // Decides ties, and the programs' random numbers.
  std::optional<double> speed;      // At most this many times real time.
  std::optional<Duration> busy_limit = kDefaultBusyLimit;
  bool fast_spins = false;       // Loops that poll are waits for the clock, and are sped up.
  bool free_polls = false;       // Polls cost no time, so such a loop ends in kBusy.
  bool stop_at_crash = false;    // Waits return kCrashed, instead of printing a notice.
  bool stop_when_busy = false;   // Waits return kBusy, instead of letting time flow.
  bool forward_signals = true;   // Otherwise waits return kInterrupted.
  std::optional<int> cpus = 1;   // Nothing: all that we may use.
  Duration offset{};             // Of the command's clock from the world's.
  int64_t drift = 0;             // The same for its rate, in parts per billion.
  std::string file_times;        // Files that change under this folder get virtual times.
  std::string trace;             // A file for the timeline of waits.
  std::string program_to_debug;  // Programs of this name wait for a debugger before they start.
  bool check_shortcuts = false;  // Look at every thread before every jump; exit 125 on a surprise.
  std::string library_folder;    // Where the shim is; see FindLibraryFolder().

  // While a speed holds the clock back, this hears each of its steps, milliseconds apart at most.
  std::function<void(Instant)> on_paced_step;
};

struct Statistics {
  Duration real_time{};
  uint64_t jumps = 0;
};

// A process other than the command has died of a fault, such as SIGSEGV or SIGABRT. Only the
// virtual clock notices that, and only once for each program and signal.
struct Crash {
  std::string program;
  int pid = 0;
  int branch = 0;  // The child of the command's that this process is, or descends from.
  int signal = 0;
  Instant time;
};

// "worker (process 4242) died of SIGSEGV"
std::string Describe(const Crash& crash);

// A process has at most one world at a time, and starts no other children meanwhile. Destroying the
// world kills and reaps all that is left in it. SIGPIPE is ignored while it lives.
class World : public Participant {
 public:
  // NotFound if there is no such command, and PermissionDenied if it cannot be executed.
  static absl::StatusOr<std::unique_ptr<World>> Start(const Command& command,
                                                      const WorldOptions& options);

  // A world with no command, on the host's clock, for talking to programs that run already.
  static std::unique_ptr<World> StartEmpty(const WorldOptions& options);

  // Sends a signal to the command, unless it has ended. The next wait lets it react.
  virtual void Signal(int /*number*/) {}

  // For each end of a pseudo-terminal that the caller shares with the world: no time then passes
  // while the kernel carries its data. Wait for it directly, and not through an epoll set.
  virtual void ShareTerminal(int /*descriptor*/) {}

  // Like Settle(), but a thread that polls does so for free until it really waits. If it has not by
  // the busy limit, it is waiting for the clock: that gives kBusy, and the world can go on.
  virtual Wake SettleSpins() { return Settle(); }

  // After Settle(): when to look again for a change that no descriptor tells of.
  virtual Instant NextChange() { return Now() + std::chrono::milliseconds(1); }

  // Makes waits for this descriptor to be readable cheaper. It must stay open while the world
  // lives. Without this, each wait for an epoll set takes time in proportion to the set's size.
  virtual void KeepWatching(int /*descriptor*/) {}

  // As waitpid(2) gives it. Set once a wait has returned kExited.
  virtual std::optional<int> wait_status() const = 0;

  // After kInterrupted: the signal's number.
  virtual int interrupting_signal() const = 0;

  // After kBusy: the thread, such as "worker (thread 4242)".
  virtual std::string busy_thread() const = 0;

  // After kCrashed.
  virtual Crash crash() const { return {}; }

  // All the time that polls have cost so far, for which no program is to blame. With `fast_spins`
  // that time is the programs' own, and this is the last step, by which a spin may have overshot.
  virtual Duration time_added() const { return {}; }

  virtual Statistics statistics() const = 0;
};

// Whether this process is itself a member of a world. Such a process can start a world only on the
// "host" clock, which for it is the virtual one.
bool InsideWorld();

// For a member: sets the clock of this process, and of its future children, against the world's.
void SetOwnSkew(Duration offset, int64_t drift);

// For a member: executes the command in place of this process. Returns only on failure.
absl::Status Become(const Command& command);

// The folder with the shim, found from the running executable, in an install or a build tree.
absl::StatusOr<std::string> FindLibraryFolder();

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_WORLD_H_
