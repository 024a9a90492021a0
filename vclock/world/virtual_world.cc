// The clock's contract (docs/clock.md), as a loop over the daemon's steps.
#include <sys/wait.h>

#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/terminal.h"
#include "vclock/base/wording.h"
#include "vclock/daemon/daemon.h"
#include "vclock/daemon/shared_memory.h"
#include "vclock/world/cpus.h"
#include "vclock/world/device_set.h"
#include "vclock/world/launcher.h"
#include "vclock/world/pacing.h"
#include "vclock/world/world.h"

namespace lockstep::vclock {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSurveyInterval = 10ms;
constexpr Duration kIdleNap = 20ms;

// How long the rest of the world may go on computing after the main command has ended.
constexpr Duration kTimeToFinish = 1s;

constexpr Duration kInputNoticeAfter = 2s;

// What the participant waits for.
struct Goal {
  Instant deadline;
  bool settle;
  std::span<pollfd> descriptors;
};

bool AnyReady(std::span<pollfd> descriptors) {
  return !descriptors.empty() && poll(descriptors.data(), descriptors.size(), 0) > 0;
}

// A stretch of real time in which the world is not still.
struct Spell {
  RealInstant began = RealClock::now();
  RealInstant next_survey = began + kSurveyInterval;
  RealInstant finish_by = RealInstant::max();  // Set once the main command has ended.
  bool over_limit = false;
  bool frozen = false;
};

class VirtualWorld final : public World {
 public:
  VirtualWorld(SharedMemory memory, const WorldOptions& options)
      : World(&family_),
        options_(options),
        memory_(std::move(memory)),
        cpus_(options.cpus),
        family_(options.forward_signals, &page_,
                [this](int pid, int signal) { daemon_.crashes().NoteDeath(pid, signal); }),
        daemon_(
            page_, TieOrder(options.seed),
            {.list_all_threads = [this] { return family_.AllThreads(); },
             .on_device_ready = [this](int descriptor) { devices_.NoteReadable(descriptor); }}) {}

  // So that the launcher kills no id of a dead thread.
  ~VirtualWorld() override { daemon_.stillness().TakeSurvey(); }

  absl::Status Open() {
    page_.polls_are_free = options_.free_polls;
    RETURN_IF_ERROR(daemon_.OpenFiles(options_.file_times, options_.trace));
    return launcher_.Prepare(cpus_.cpus(), memory_.descriptor(), daemon_);
  }

  Instant Now() const override { return page_.now; }

  Wake WaitUntil(Instant deadline, std::span<pollfd> descriptors) override {
    const auto kept = [&](const pollfd& entry) {
      return std::ranges::count(kept_descriptors_, entry.fd) > 0;
    };
    // In the wake set, they keep a thread that has written to us from jumping alone.
    for (pollfd& entry : descriptors) {
      entry.revents = 0;
      if (!kept(entry)) daemon_.wake_set().Add(entry.fd, entry.events, WakeTag::Kind::kParticipant);
    }
    const Wake wake = Run({deadline, false, descriptors});
    for (const pollfd& entry : descriptors) {
      if (!kept(entry)) daemon_.wake_set().Remove(entry.fd);
    }
    return wake;
  }

  Wake Settle() override { return Run({Now(), true, {}}); }

  Wake SettleSpins() override {
    if (options_.fast_spins) return Settle();
    page_.polls_are_free = true;
    const Wake wake = Settle();
    page_.polls_are_free = options_.free_polls;
    busy_meter_.Reset();
    return wake;
  }

  bool AnyWaitDue() override { return NextChange() <= Now(); }
  Instant NextChange() override { return std::min(scheduler_.NextDeadline(), devices_.next()); }

  void Attach(Device& device) override {
    // The look that finds the world still also polls the wake set, so a device costs no other call.
    for (const int descriptor : devices_.Add(device)) {
      daemon_.wake_set().Add(descriptor, EPOLLIN, WakeTag::Kind::kDevice);
    }
  }

  void Signal(int number, CommandId command) override {
    family_.Signal(number, command);
    daemon_.roster().SuspectEveryone();
  }

  void ShareTerminal(int descriptor) override {
    page_.hazards |= kOpensTerminals;
    daemon_.wake_set().Add(descriptor, EPOLLIN | EPOLLOUT, WakeTag::Kind::kTerminal);
  }

  void KeepWatching(int descriptor) override {
    daemon_.wake_set().Add(descriptor, POLLIN, WakeTag::Kind::kParticipant);
    kept_descriptors_.push_back(descriptor);
  }

  absl::Status failure() const override { return daemon_.failure(); }
  std::string busy_thread() const override { return busy_thread_; }
  uint64_t jumps() const override { return daemon_.jumps(); }
  Crash crash() const override { return crash_; }
  Duration time_added() const override { return page_.time_added; }

 private:
  absl::Status Launch(CommandId command, Invocation invocation, const NodeClock& clock) override {
    RETURN_IF_ERROR(launcher_.Launch(command, invocation, clock));
    // Threads that have ended keep their slots until we look, and commands run while others start.
    if (page_.threads > kMaxThreads / 4) Look();
    if (page_.launches[command].awaited) {
      const Slot& slot = page_.slots[page_.slot_by_tid[family_.pid(command)]];
      for (const Spell spell; slot.programs_run == 0 && !family_.wait_status(command);) {
        Await(Look(), spell);
      }
      const int status = family_.wait_status(command).value_or(0);
      if (page_.command_before_shim.exchange(false) && WIFSIGNALED(status) &&
          WTERMSIG(status) == SIGSYS) {
        page_.settings.never_preloads = true;
        return Launch(command, std::move(invocation), clock);
      }
      RETURN_IF_ERROR(family_.LaunchError(command));
    }
    daemon_.BeginTimeline();
    return absl::OkStatus();
  }

  Wake Run(const Goal& goal) {
    scheduler_.GiveSpinnersATurn();
    for (Spell spell;;) {
      const Motion motion = Look();
      std::optional<Wake> wake;
      if (motion == Motion::kStill) {
        idler_.NoteProgress();
        busy_meter_.Reset();
        wake = WhileStill(goal);
        spell = {};
      } else {
        wake = WhileBusy(goal, spell);
        if (!wake) Await(motion, spell);
      }
      if (wake) {
        page_.calm = Page::kCalm;  // Nobody may jump alone while the participant acts.
        return *wake;
      }
    }
  }

  Motion Look() {
    page_.calm = Page::kCalm;  // First, so that a signal that comes after Tend() disturbs it.
    if (family_.Tend()) daemon_.roster().SuspectEveryone();
    const Motion motion = daemon_.Look();
    if (daemon_.TakeProcessEnded()) family_.Reap();
    return motion;
  }

  void Await(Motion motion, const Spell& spell) {
    if (motion == Motion::kChanged) return;
    const Duration so_far =
        spell.over_limit && !spell.frozen ? 8ms : RealClock::now() - spell.began;
    if (motion == Motion::kRunnable) {
      idler_.AwaitRunnable(so_far);
    } else {
      idler_.AwaitHeld(so_far);
    }
  }

  std::optional<Wake> WhileStill(const Goal& goal) {
    if (!daemon_.failure().ok()) return Wake::kInterrupted;
    if (devices_.any_readable() && family_.interrupting_signal() == 0) {
      return AfterDevice(devices_.Read(Now()));
    }
    if (const std::optional<Wake> wake = OtherReason(goal)) return wake;
    const Instant next_wait = scheduler_.NextDeadline();
    const Instant next_step = devices_.next();
    const Instant next = std::min(next_wait, next_step);
    if (goal.settle ? next > Now() : goal.deadline <= Now()) return Wake::kDone;

    const Instant target = goal.settle ? Now() : std::min(next, goal.deadline);
    const double speed = SpeedWhileStill(target);
    if (std::isinf(speed)) {
      pacer_.Release();
    } else if (const Instant limit = pacer_.Limit(Now(), speed); limit < target) {
      // The clock moves in small steps, so that a thread woken from outside reads the right time.
      daemon_.MoveClock(limit);
      if (options_.on_paced_step) options_.on_paced_step(Now());
      idler_.Nap(Pacer::NextStep(Now(), target, speed));
      return std::nullopt;
    }
    if (target == kNever) {
      idler_.Nap(kIdleNap);
      return std::nullopt;
    }
    const bool moves = target > Now();
    daemon_.MoveClock(target);
    if (!std::isinf(speed) && options_.on_paced_step) options_.on_paced_step(Now());
    if (!goal.settle && goal.deadline <= Now()) return Wake::kDone;
    // A move of the clock ends the steps of spinning threads, which come before a device.
    if (next_wait > Now()) return moves ? std::nullopt : AfterDevice(devices_.Step(Now()));
    scheduler_.FireNext(std::isinf(speed) ? std::min(goal.deadline, next_step) : kWorldStart);
    if (page_.calm != Page::kDisturbed) idler_.AwaitRunnable({});
    return std::nullopt;
  }

  double SpeedWhileStill(Instant target) {
    const Member* reader = daemon_.reader_of_input();
    if (reader == nullptr) {
      reading_input_since_.reset();
      return options_.speed.value_or(INFINITY);
    }
    if (!reading_input_since_ || target == kNever) reading_input_since_ = Now();
    if (Now() - *reading_input_since_ >= kInputNoticeAfter) {
      reading_input_since_ = Now();
      daemon_.notices().SayOnce(ThreadName(reader->pid),
                                "waits for standard input, so time flows at real speed; "
                                "use </dev/null or --speed max to go on at full speed");
    }
    return 1;
  }

  std::optional<Wake> WhileBusy(const Goal& goal, Spell& spell) {
    if (family_.interrupting_signal() != 0) return Wake::kInterrupted;
    const RealInstant real = RealClock::now();
    if (real >= spell.next_survey) Survey(spell);
    if (family_.main_has_ended()) {
      if (spell.frozen || spell.finish_by == RealInstant::max()) {
        spell.finish_by = real + kTimeToFinish;
      }
      return real < spell.finish_by ? std::nullopt : OtherReason(goal);
    }
    const bool someone_has_a_deadline = std::min(NextChange(), goal.deadline) != kNever;
    if (!spell.over_limit || spell.frozen || !someone_has_a_deadline) return std::nullopt;
    if (options_.stop_when_busy || page_.polls_are_free) return Wake::kBusy;
    daemon_.notices().SayOnce(
        busy_program_, absl::StrCat("has computed for ", FormatDuration(*options_.busy_limit),
                                    " at one instant, so time flows at real speed until it waits "
                                    "(see --busy-limit)"));
    return Flow(goal);
  }

  void Survey(Spell& spell) {
    const RealInstant began = RealClock::now();
    const Stillness::Survey survey = daemon_.stillness().TakeSurvey();
    spell.frozen = survey.frozen;
    if (spell.frozen) pacer_.Release();
    // A thread that waits for the clock would poll for free for ever.
    const std::optional<Duration> limit = page_.polls_are_free
                                              ? options_.busy_limit.value_or(kDefaultBusyLimit)
                                              : options_.busy_limit;
    for (const SlotIndex index : survey.active) {
      const Member& member = daemon_.roster()[index];
      if (!limit || spell.over_limit || member.pid == 0) continue;
      if (busy_meter_.Used(member.pid) < *limit) continue;
      if (member.sighting.state != Sighting::State::kRunnable) continue;
      spell.over_limit = true;
      pacer_.Release();
      busy_program_ = ThreadName(member.pid);
      busy_thread_ = absl::StrCat(ThreadName(member.tid), " (thread ", member.tid, ")");
    }
    const RealInstant ended = RealClock::now();
    spell.next_survey = ended + std::max<Duration>(kSurveyInterval, 50 * (ended - began));
  }

  // Past the busy limit, deadlines fire in order although the world is not still.
  std::optional<Wake> Flow(const Goal& goal) {
    if (devices_.any_readable()) return AfterDevice(devices_.Read(Now()));
    if (const std::optional<Wake> wake = OtherReason(goal)) return wake;
    const Instant limit = pacer_.Limit(Now(), std::min(options_.speed.value_or(1), 1.0));
    const Instant next_wait = scheduler_.NextDeadline();
    const Instant next = std::min(next_wait, devices_.next());
    daemon_.MoveClock(std::min({limit, next, goal.deadline}));
    if (goal.settle ? next > Now() : goal.deadline <= Now()) return Wake::kDone;
    if (next_wait <= Now()) {
      scheduler_.FireNext(kWorldStart);
    } else if (next <= Now()) {
      return AfterDevice(devices_.Step(Now()));
    }
    // More may be due already.
    if (NextChange() <= limit) page_.Disturb();
    return std::nullopt;
  }

  // Why a wait ends before its time, if it does.
  std::optional<Wake> OtherReason(const Goal& goal) {
    if (AnyReady(goal.descriptors)) return Wake::kReady;
    if (StopsAtCrash()) return Wake::kCrashed;
    if (family_.has_exits()) return Wake::kExited;
    if (family_.interrupting_signal() != 0) return Wake::kInterrupted;
    return std::nullopt;
  }

  bool StopsAtCrash() {
    while (std::optional<Crash> crash = daemon_.crashes().Take()) {
      crash_ = *std::move(crash);
      if (options_.stop_at_crash) return true;
      Warn(absl::StrCat(absl::Utf8SafeCEscape(crash_.program), " (process ", crash_.pid,
                        ") died of ", SignalName(crash_.signal), " at ",
                        FormatDuration(crash_.time - kWorldStart)));
    }
    return false;
  }

  std::optional<Wake> AfterDevice(bool wakes) {
    scheduler_.GiveSpinnersATurn();
    return wakes ? std::optional(Wake::kReady) : std::nullopt;
  }

  const WorldOptions options_;
  SharedMemory memory_;
  Page& page_ = memory_.page();
  CpuClaim cpus_;
  Family family_;
  DeviceSet devices_;
  Daemon daemon_;
  Scheduler& scheduler_ = daemon_.scheduler();
  Launcher launcher_{options_, page_, family_};
  Idler idler_{page_};
  Pacer pacer_;
  BusyMeter busy_meter_;
  std::vector<int> kept_descriptors_;
  Crash crash_;
  std::string busy_thread_;
  std::string busy_program_;
  std::optional<Instant> reading_input_since_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<World>> World::Create(const WorldOptions& options) {
  if (options.clock == ClockKind::kHost) return CreateOnHostClock(options);
  if (InsideWorld()) {
    return absl::FailedPreconditionError(
        "cannot start a world inside another; --clock host uses the outer world's clock");
  }
  ASSIGN_OR_RETURN(SharedMemory memory, SharedMemory::Create());
  auto world = std::make_unique<VirtualWorld>(std::move(memory), options);
  RETURN_IF_ERROR(world->Open());
  return world;
}

}  // namespace lockstep::vclock
