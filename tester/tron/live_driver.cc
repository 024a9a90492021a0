#include "tester/tron/live_driver.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::tron {
namespace {

using online::Observation;
using vclock::RealClock;

constexpr Duration kPatience = std::chrono::milliseconds(20);

// A longer gap means that this process was stopped, which is not the program's fault.
constexpr Duration kLongestCountedGap = std::chrono::milliseconds(250);

// A thread that has the turn for this long may be waiting, outside the clock, for another one.
constexpr Duration kLongestTurn = std::chrono::seconds(3);

}  // namespace

void LiveDriver::Adjust(online::Settings& settings) {
  settings.timing.events_may_cross = settings.timing.events_may_cross || !clock_;

  // The driver log could not tell which of an input and an output at one instant was made first.
  settings.pace.order = online::Order::kProgramFirst;
}

Duration LiveDriver::SinceStart(vclock::RealInstant instant) const {
  return std::chrono::ceil<std::chrono::microseconds>(instant - start_);
}

Duration LiveDriver::Now() const {
  if (!clock_ && !at_an_output_) now_ = std::max(now_, SinceStart(RealClock::now()));
  return now_;
}

absl::Status LiveDriver::OpenClock(int port) {
  ASSIGN_OR_RETURN(Descriptor listener, Listen(options_.listen_address, port));
  clock_.emplace(std::move(listener));
  if (port == 0) Say(absl::StrCat("the clock is on port ", clock_->port()));
  return absl::OkStatus();
}

void LiveDriver::Begin() {
  begun_ = true;
  start_ = RealClock::now();
  if (clock_) origin_ = clock_->scheduler().now();
}

void LiveDriver::NoteOutput(online::Action output, vclock::RealInstant seen) {
  outputs_.push_back({std::move(output), seen});
}

absl::StatusOr<bool> LiveDriver::Pump(Duration patience) {
  std::vector<pollfd> watched = {{descriptor()}};
  if (clock_) clock_->Watch(watched);
  const bool ready = AwaitReadable(watched, patience);
  RETURN_IF_ERROR(Interrupts::Check());
  if (watched.front().revents != 0) RETURN_IF_ERROR(Receive());
  if (clock_) RETURN_IF_ERROR(clock_->Receive(std::span(watched).subspan(1)));

  const vclock::RealInstant now = RealClock::now();
  const Duration gap = std::min(now - std::exchange(counted_, now), kLongestCountedGap);
  waited_ += gap;
  silent_ = ready ? Duration::zero() : silent_ + gap;
  if (clock_ && clock_->TakeLoss()) held_until_ = now + std::exchange(grace_, grace_ / 2);
  return ready;
}

// One step towards stillness. It blocks only for a moment, and not if all is `still`.
absl::Status LiveDriver::Work(Duration limit, absl::string_view otherwise, bool& still) {
  still = false;
  if (waited_ > limit) return Stalled(limit, otherwise);
  const absl::StatusOr<bool> arrived = Pump(Duration::zero());
  if (!arrived.ok() || *arrived) return arrived.status();
  if (clock_) {
    Scheduler& scheduler = clock_->scheduler();
    const absl::StatusOr<bool> served = scheduler.Step(unacknowledged_ > 0);
    if (!served.ok() || *served) return served.status();
    still = scheduler.Still() && unacknowledged_ == 0 && counted_ >= held_until_ &&
            Unfinished().empty() && clock_->Unfinished().empty();
    if (still) return absl::OkStatus();
    if (scheduler.HoldsBack() && silent_ > std::min(kLongestTurn, limit / 2)) {
      Say(absl::StrCat("warning: ", scheduler.Culprits(),
                       " has not come back to the clock, so threads now run side by side, and "
                       "this run may not repeat"));
      scheduler.TakeTurns(false);
    }
  }
  return Pump(kPatience).status();
}

absl::Status LiveDriver::Stalled(Duration limit, absl::string_view otherwise) {
  const std::string after =
      absl::StrCat(" for ", vclock::FormatDuration(limit), " of real time (see --stall-limit)");
  for (const std::string& part : {Unfinished(), clock_ ? clock_->Unfinished() : ""}) {
    if (!part.empty()) return absl::InvalidArgumentError(part + ", and no more" + after);
  }
  const std::string culprits = clock_ ? clock_->scheduler().Culprits() : "";
  if (culprits.empty()) return absl::DeadlineExceededError(absl::StrCat(otherwise, after));
  return absl::DeadlineExceededError(absl::StrCat(
      begun_ ? "" : absl::StrCat(otherwise, ", and "), culprits, " kept the clock still", after,
      "; a thread must wait through the clock, deactivate itself or quit"));
}

absl::Status LiveDriver::Await(absl::FunctionRef<bool()> done, Duration limit,
                               absl::string_view otherwise, bool time_passes) {
  waited_ = {};
  counted_ = RealClock::now();
  while (!done()) {
    bool still = false;
    RETURN_IF_ERROR(Work(limit, otherwise, still));
    if (!still || done()) continue;
    Scheduler& scheduler = clock_->scheduler();
    if (const std::optional<Duration> next = scheduler.NextDeadline(); next && time_passes) {
      scheduler.MoveTo(*next);
      scheduler.Expire();
    } else {
      RETURN_IF_ERROR(Pump(kPatience).status());
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Observation> LiveDriver::Next(Duration time, bool settle) {
  waited_ = {};
  counted_ = RealClock::now();
  const absl::Status waited = clock_ ? WaitVirtually(time, settle) : WaitOnHost(time);
  if (clock_) now_ = clock_->scheduler().now() - origin_;
  if (!waited.ok()) Keep(waited).IgnoreError();

  // What came before an error is judged first.
  at_an_output_ = !outputs_.empty();
  if (!at_an_output_) return waited.ok() ? absl::StatusOr<Observation>(Observation()) : waited;
  Output output = std::move(outputs_.front());
  outputs_.pop_front();
  if (!clock_) now_ = std::max(now_, SinceStart(output.seen));
  return Observation{Observation::Kind::kOutput, std::move(output.action)};
}

absl::Status LiveDriver::WaitOnHost(Duration time) {
  while (error().ok() && outputs_.empty()) {
    const Duration left = start_ + time - RealClock::now();
    const absl::StatusOr<bool> arrived = Pump(std::min(left, online::Stalls::kLookInterval));
    stalls_.Look(SinceStart(RealClock::now()));
    RETURN_IF_ERROR(arrived.status());
    if (Unfinished().empty()) {
      if (left <= Duration::zero()) break;
    } else if (silent_ > options_.stall_limit) {
      return Stalled(options_.stall_limit, "");
    } else {
      RETURN_IF_ERROR(Pump(online::Stalls::kLookInterval / 4).status());
    }
  }
  return error();
}

absl::Status LiveDriver::WaitVirtually(Duration time, bool settle) {
  Scheduler& scheduler = clock_->scheduler();
  const Duration until = std::max(origin_ + time, scheduler.now());
  while (error().ok() && outputs_.empty()) {
    bool still = false;
    RETURN_IF_ERROR(Work(options_.stall_limit, "the adapter has not acknowledged an input", still));
    if (!still) continue;
    if (std::exchange(unsettled_, false)) scheduler.TakeTurns(true);
    const std::optional<Duration> next = scheduler.NextDeadline();
    if (!next || *next > until || (*next == until && !settle)) {
      scheduler.MoveTo(until);
      break;
    }
    if (*next > scheduler.now()) waited_ = {};
    scheduler.MoveTo(*next);
    scheduler.Expire();
  }
  return error();
}

}  // namespace lockstep::tron
