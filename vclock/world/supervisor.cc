#include "vclock/world/supervisor.h"

#include <utility>

namespace lockstep::vclock {
namespace {

using namespace std::chrono_literals;

// Where no run is to be repeated, a thread that has computed for this long runs beside the others.
constexpr Duration kTimeSlice = 3ms;

}  // namespace

void Supervisor::ShowToWatchers() {
  std::optional<SchedulerLock::Hold> hold;
  if (page_.settings.logs_turns) hold.emplace(daemon_.lock());
  for (Watcher* each : options_.watchers) each->OnLook(page_);
}

Motion Supervisor::Look() {
  page_.bell = Bell::kQuiet;  // First, so that a signal that comes after Tend() rings it.
  if (family_.Tend()) {
    repeatability_.End("lockstep", "has passed on a signal");
    page_.everyone_suspected = page_.pause = true;
  }
  ShowToWatchers();
  const uint64_t surprises = daemon_.surprises();
  const Motion motion = daemon_.Look(turn_.overdue);
  if (daemon_.TakeProcessEnded()) family_.Reap();
  if (daemon_.surprises() != surprises ||
      (page_.expect_surprise && page_.expect_surprise.exchange(false))) {
    idler_.NoteSurprise();
  }
  if (std::exchange(awaited_outside_, false) && motion == Motion::kReady &&
      repeatability_.holds()) {
    const Slot& first = page_.slots[page_.index.ready.top().owner];
    if (first.outcome == Outcome::kWoken) repeatability_.End(ThreadName(first.tid), kFromOutside);
  }
  return motion;
}

Motion Supervisor::Step(Motion motion, bool over_limit) {
  if (motion == Motion::kStill || motion == Motion::kChanged) return motion;
  if (motion == Motion::kReady || motion == Motion::kHandingOver) {
    if (motion == Motion::kReady) daemon_.Dispatch(!page_.settings.one_cpu);
    turn_ = {};
    if (page_.settings.one_cpu) {
      idler_.AwaitTurns();
      return motion;
    }
  }
  const RealInstant real = RealClock::now();
  if (turn_.handovers != page_.handovers || turn_.began == RealInstant()) {
    turn_ = {page_.handovers, real};
    idler_.NoteProgress();
  }
  const Duration so_far = real - turn_.began;
  turn_.overdue = turn_.overdue || over_limit || !page_.settings.one_cpu ||
                  (so_far > kTimeSlice / 3 && IsOverdue());
  if (turn_.overdue) Overlap();
  if (turn_.overdue && page_.index.file_waiters > 0 && page_.for_daemon == 0 && so_far > 100us) {
    Listen(std::min<Duration>(so_far, 1ms));
  } else if (motion == Motion::kHeld) {
    idler_.AwaitHeld(so_far);
  } else {
    idler_.AwaitRunnable(over_limit ? 8ms : so_far);
  }
  return motion;
}

// Whether the thread that has the turn has computed for too long to keep others waiting.
bool Supervisor::IsOverdue() {
  if (daemon_.runners().size() != 1) return daemon_.runners().size() > 1;
  const int pid = daemon_.roster()[daemon_.runners().front()].pid;
  const std::optional<Duration> used = pid == 0 ? std::nullopt : CpuTime(pid);
  if (!turn_.cpu_time) turn_.cpu_time = used;
  const Duration most =
      repeatability_.holds() ? options_.busy_limit.value_or(kDefaultBusyLimit) : kTimeSlice;
  return used && *used - *turn_.cpu_time >= most;
}

void Supervisor::Overlap() {
  const SlotIndex busy = page_.sole_runner;
  if (daemon_.frozen() || page_.index.running == 0 || !daemon_.Dispatch(true)) return;
  if (repeatability_.holds()) repeatability_.End(ThreadName(page_.slots[busy].tid), kPastBusyLimit);
  turn_.handovers = page_.handovers;
}

void Supervisor::Listen(Duration span) {
  Attachments& bell = daemon_.attachments();
  // Nobody empties it while no member waits for a file.
  const bool drained = page_.index.file_waiters > 0 || page_.daemon_watches;
  const int wake_set = drained && page_.for_daemon == 0 ? daemon_.wake_set().descriptor() : -1;
  if (idler_.Listen(span, wake_set, bell.own_end())) bell.Receive();
}

void Supervisor::AwaitOutside(Duration span) {
  Listen(span);
  awaited_outside_ = true;
}

}  // namespace lockstep::vclock
