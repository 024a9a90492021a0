#include "tester/adapter/fmi/host/clocks.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/status_macros.h"

namespace lockstep::fmi {
namespace {

enum Qualifier { kNotYetKnown, kUnchanged, kChanged };

}  // namespace

Clocks::Clocks(const Library& library, const Description& description, std::optional<double> step)
    : clocks_(description.clocks),
      step_(step),
      schedules_(clocks_.size()),
      set_clock_(library, "fmi3SetClock"),
      get_clock_(library, "fmi3GetClock"),
      get_interval_(library, "fmi3GetIntervalDecimal"),
      get_shift_(library, "fmi3GetShiftDecimal") {}

absl::Status Clocks::Check(size_t index) const {
  const Clock& clock = clocks_[index];
  const Schedule& schedule = schedules_[index];
  const auto refuse = [&](const auto&... why) {
    return absl::FailedPreconditionError(
        absl::StrCat("has the clock '", clock.name, "', ", why...));
  };
  if (!(schedule.interval >= (clock.IsPeriodic() ? 1e-9 : 0))) {
    return refuse("whose interval is ", schedule.interval, "s");
  }
  if (!(schedule.origin >= 0)) return refuse("whose shift is ", schedule.origin, "s");
  for (const double tick : {schedule.next(), schedule.next() + schedule.interval}) {
    if (!step_ || std::isinf(tick)) break;
    const double nearest = std::round(tick / *step_) * *step_;
    if (IsBefore(nearest, tick) || IsBefore(tick, nearest)) {
      return refuse("which ticks at ", tick, "s, between two of its steps; choose another step");
    }
  }
  return absl::OkStatus();
}

absl::Status Clocks::AskInterval(void* instance, size_t index, double now) {
  const Clock& clock = clocks_[index];
  Schedule& schedule = schedules_[index];
  double interval = 0;
  int qualifier = kNotYetKnown;
  RETURN_IF_ERROR(get_interval_(instance, &clock.reference, 1, &interval, &qualifier));
  if (qualifier == kChanged && (!clock.IsPeriodic() || interval != schedule.interval)) {
    schedule = {now, interval, 1};
  } else if (!clock.IsPeriodic() && (qualifier == kNotYetKnown || schedule.active)) {
    const bool repeats = qualifier == kUnchanged && clock.kind == Clock::Kind::kChanging;
    if (!repeats) schedule = {};
  }
  return absl::OkStatus();
}

absl::Status Clocks::Start(void* instance) {
  absl::Status status;
  for (size_t i = 0; i < clocks_.size() && status.ok(); ++i) {
    const Clock& clock = clocks_[i];
    if (clock.kind == Clock::Kind::kOwn) continue;
    if (clock.IsPeriodic() && clock.interval) {
      schedules_[i] = {clock.shift, *clock.interval};
    } else {
      status = AskInterval(instance, i, 0);
      if (status.ok() && clock.IsPeriodic()) {
        schedules_[i].ticks = 0;
        status = get_shift_(instance, &clock.reference, 1, &schedules_[i].origin);
      }
    }
    if (!status.ok()) {
      return {status.code(), absl::StrCat(status.message(), " for the clock '", clock.name, "'")};
    }
    status = Check(i);
  }
  return status;
}

double Clocks::Next() const {
  double next = HUGE_VAL;
  for (const Schedule& schedule : schedules_) next = std::min(next, schedule.next());
  return next;
}

absl::Status Clocks::Activate(void* instance, double now) {
  for (size_t i = 0; i < clocks_.size(); ++i) {
    Schedule& schedule = schedules_[i];
    if (IsBefore(now, schedule.next())) continue;
    schedule.active = true;
    ++schedule.ticks;
    RETURN_IF_ERROR(set_clock_(instance, &clocks_[i].reference, 1, &schedule.active));
  }
  for (size_t i = 0; i < clocks_.size(); ++i) {
    if (clocks_[i].kind != Clock::Kind::kOwn) continue;
    RETURN_IF_ERROR(get_clock_(instance, &clocks_[i].reference, 1, &schedules_[i].active));
  }
  return absl::OkStatus();
}

bool Clocks::IsActive(const Variable& variable) const {
  for (size_t i = 0; i < clocks_.size(); ++i) {
    if (schedules_[i].active && std::ranges::count(variable.clocks, clocks_[i].reference) > 0) {
      return true;
    }
  }
  return false;
}

absl::Status Clocks::Reschedule(void* instance, double now) {
  for (size_t i = 0; i < clocks_.size(); ++i) {
    const Clock& clock = clocks_[i];
    if (clock.kind == Clock::Kind::kCountdown ||
        (clock.kind == Clock::Kind::kChanging && schedules_[i].active) ||
        (clock.kind == Clock::Kind::kTunable && !clock.interval)) {
      RETURN_IF_ERROR(AskInterval(instance, i, now));
      RETURN_IF_ERROR(Check(i));
    }
    schedules_[i].active = false;
  }
  return absl::OkStatus();
}

}  // namespace lockstep::fmi
