#include "tester/tron/live_driver.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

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
  if (clock_) origin_ = clock_->now();
}

void LiveDriver::NoteSending(const online::Event& input) {
  ++unacknowledged_;
  if (input.order == online::Order::kAtOnce) clock_->BeginBurst();
}

absl::StatusOr<bool> LiveDriver::Pump(Duration patience) {
  std::vector<pollfd> watched = {{descriptor()}};
  if (clock_) clock_->Watch(watched);
  const bool ready = AwaitReadable(watched, patience);
  RETURN_IF_ERROR(CheckInterrupts());
  if (watched.front().revents != 0) RETURN_IF_ERROR(Receive());
  if (clock_) RETURN_IF_ERROR(clock_->Receive(std::span(watched).subspan(1)));

  const vclock::RealInstant now = RealClock::now();
  const Duration gap = std::min(now - std::exchange(counted_, now), kLongestCountedGap);
  waited_ += gap;
  silent_ = ready ? Duration::zero() : silent_ + gap;
  if (clock_ && clock_->TakeLoss()) held_until_ = now + std::exchange(grace_, grace_ / 2);
  return ready;
}

// One step towards stillness, which returns whether all is still. Otherwise it may block a moment.
absl::StatusOr<bool> LiveDriver::Work(Duration limit, absl::string_view otherwise) {
  if (waited_ > limit) return Stalled(limit, otherwise);
  ASSIGN_OR_RETURN(const bool arrived, Pump(Duration::zero()));
  if (arrived) return false;
  if (clock_) {
    ASSIGN_OR_RETURN(const bool served, clock_->Step(unacknowledged_ > 0));
    if (served) return false;
    if (clock_->Still() && unacknowledged_ == 0 && counted_ >= held_until_ &&
        Unfinished().empty() && clock_->Unfinished().empty()) {
      return true;
    }
    if (clock_->HoldsBack() && silent_ > std::min(kLongestTurn, limit / 2)) {
      Say(absl::StrCat("warning: ", clock_->Culprits(),
                       " has not come back to the clock, so threads now run side by side, and "
                       "this run may not repeat"));
      clock_->TakeTurns(false);
    }
  }
  RETURN_IF_ERROR(Pump(kPatience).status());
  return false;
}

absl::Status LiveDriver::Stalled(Duration limit, absl::string_view otherwise) {
  const std::string after =
      absl::StrCat(" for ", vclock::FormatDuration(limit), " of real time (see --stall-limit)");
  for (const std::string& part : {Unfinished(), clock_ ? clock_->Unfinished() : ""}) {
    if (!part.empty()) return Invalid(part + ", and no more" + after);
  }
  const std::string culprits = clock_ ? clock_->Culprits() : "";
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
    ASSIGN_OR_RETURN(const bool still, Work(limit, otherwise));
    if (!still || done()) continue;
    if (const std::optional<Duration> next = clock_->NextDeadline(); next && time_passes) {
      clock_->MoveTo(*next);
      clock_->Expire();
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
  if (clock_) now_ = clock_->now() - origin_;
  Keep(waited).IgnoreError();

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
  const Duration until = std::max(origin_ + time, clock_->now());
  while (error().ok() && outputs_.empty()) {
    ASSIGN_OR_RETURN(const bool still,
                     Work(options_.stall_limit, "the adapter has not acknowledged an input"));
    if (!still) continue;
    if (std::exchange(unsettled_, false)) clock_->TakeTurns(true);
    const std::optional<Duration> next = clock_->NextDeadline();
    if (!next || *next > until || (*next == until && !settle)) {
      clock_->MoveTo(until);
      break;
    }
    if (*next > clock_->now()) waited_ = {};
    clock_->MoveTo(*next);
    clock_->Expire();
  }
  return error();
}

}  // namespace lockstep::tron
