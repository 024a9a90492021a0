#include "tester/adapter/object/object.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lockstep::adapter {

using online::Duration;
using online::Observation;

Observation ObjectAdapter::WaitUntil(Duration time) {
  while (seen_.empty() && NextDue() < time) Fire();
  if (seen_.empty()) MoveTo(time);
  return seen_.Pop();
}

Observation ObjectAdapter::Settle() {
  while (seen_.empty() && TimeoutIsDue()) Fire();
  return seen_.Pop();
}

uint64_t ObjectAdapter::SetTimer(Duration delay, std::function<void()> callback) {
  const Duration due = now_ + std::clamp(delay, Duration::zero(), Duration::max() - now_);
  due_[++last_timer_] = due;
  timers_[{due, last_timer_}] = std::move(callback);
  return last_timer_;
}

std::function<void()> ObjectAdapter::RemoveTimer(uint64_t timer) {
  const auto due = due_.extract(timer);
  if (due.empty()) return nullptr;
  return std::move(timers_.extract({due.mapped(), timer}).mapped());
}

void ObjectAdapter::RemoveAllTimers() {
  while (!timers_.empty()) RemoveTimer(timers_.begin()->first.second);
}

void ObjectAdapter::Call(absl::FunctionRef<void()> code) {
  try {
    code();
  } catch (const std::exception& error) {
    NoteFault(absl::StrCat("threw \"", error.what(), "\""));
  } catch (...) {
    NoteFault("threw an exception");
  }
}

void ObjectAdapter::NoteOutput(online::Action output) {
  seen_.events.push_back({Observation::Kind::kOutput, std::move(output)});
}

void ObjectAdapter::NoteFault(const std::string& deed) {
  seen_.events.push_back({.kind = Observation::Kind::kFault, .text = "the object " + deed});
}

Duration ObjectAdapter::NextDue() const {
  return timers_.empty() ? Duration::max() : timers_.begin()->first.first;
}

void ObjectAdapter::MoveTo(Duration time) {
  if (time > now_) fired_now_ = 0;
  now_ = std::max(now_, time);
}

void ObjectAdapter::Fire() {
  constexpr int kMostAtOneInstant = 1'000'000;
  MoveTo(NextDue());
  if (++fired_now_ <= kMostAtOneInstant) return Call(RemoveTimer(timers_.begin()->first.second));
  seen_.End(Observation::Kind::kObstacle,
            "time stopped passing: a million timers fired at this one instant");
}

}  // namespace lockstep::adapter
