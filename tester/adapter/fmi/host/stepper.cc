#include "tester/adapter/fmi/host/stepper.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::fmi {
namespace {

using Stage = Heartbeat::Stage;
using TriggerKind = spec::FmuTrigger::Kind;

// So many events, each as soon after the last as can be told, will never end.
constexpr int kLongestChatter = 1000;

// Saving a state costs more than a step, so a rollback takes up to this many steps again.
constexpr size_t kStepsBetweenSaves = 16;

// An FMU whose own time is less ahead than this has only summed its steps inexactly.
constexpr Duration kLeastLead = std::chrono::microseconds(1);

}  // namespace

bool FmuStepper::Watch::Holds() const {
  const double value = after + overshoot;
  const double threshold = source.trigger.threshold;
  switch (source.trigger.kind) {
    case TriggerKind::kAbove:
      return value > threshold;
    case TriggerKind::kAtLeast:
      return value >= threshold;
    case TriggerKind::kBelow:
      return value < threshold;
    case TriggerKind::kAtMost:
      return value <= threshold;
    case TriggerKind::kUnequal:
      return after != threshold;
    case TriggerKind::kEqual:
      return after == threshold;
    default:
      return false;
  }
}

bool FmuStepper::Watch::Fires() const {
  const spec::FmuTrigger& trigger = source.trigger;
  if (trigger.kind == TriggerKind::kChanges) return before != after;
  if (held) return false;

  // A curve cannot get to the other side without reaching it.
  return Holds() || (trigger.kind == TriggerKind::kEqual && !source.watched.discrete &&
                     (before < trigger.threshold) != (after < trigger.threshold));
}

FmuStepper::FmuStepper(const Unpacked& fmu, std::unique_ptr<Instance> instance,
                       Heartbeat& heartbeat)
    : instance_(std::move(instance)),
      stepping_(fmu.stepping),
      own_time_(fmu.description.time),
      heartbeat_(heartbeat),
      step_end_(stepping_.step),
      step_control_(stepping_, fmu.brackets) {
  for (const EventSource& source : fmu.sources) {
    const spec::FmuTrigger& trigger = source.trigger;
    if (source.is_sample()) {
      periodics_.push_back({source, trigger.first});
      continue;
    }
    Watch& watch = watches_.emplace_back(Watch{source});
    if (!source.CanPulseInAStep(stepping_)) continue;
    watch.track = {source.watched.discrete ? std::nullopt : std::optional(trigger.threshold)};
    controls_steps_ = stepping_.resolution < stepping_.step;
  }
}

absl::Status FmuStepper::Start() {
  absl::Status status = ReadWatched();
  for (Watch& watch : watches_) watch.before = watch.after;
  PlanLook();
  if (MustStop()) look_ = time_;
  return status;
}

void FmuStepper::PlanLook() {
  look_ = controls_steps_ ? step_control_.NextLook(time_) : kNever;
  if (watches_.empty()) return;
  if (const Duration event = instance_->NextEvent(); event > time_ && event < look_) {
    look_ = std::min(look_, RoundedUp(event, stepping_.grain));
  }
}

bool FmuStepper::watches_outputs() const {
  return std::ranges::any_of(watches_, [](const Watch& watch) { return watch.source.is_output; });
}

bool FmuStepper::SeesOutput() const {
  return ahead_ && std::ranges::any_of(watches_, [](const Watch& watch) {
           return watch.source.is_output && watch.Fires();
         });
}

bool FmuStepper::MustStop() const {
  return !step_error_.ok() || std::ranges::any_of(watches_, &Watch::Fires);
}

Duration FmuStepper::Next() const {
  if (ahead_) return *ahead_;
  Duration next = std::min(step_end_, look_);
  for (const Periodic& periodic : periodics_) next = std::min(next, periodic.next);
  if (points_.empty()) return next;
  const auto later = std::ranges::upper_bound(points_, time_, {}, &Point::time);
  return later == points_.end() ? next : std::min(next, later->time);
}

Duration FmuStepper::Due() const {
  if (!watches_.empty()) {
    const bool stops_anywhere = !ahead_ && (stepping_.rolls_back || stepping_.returns_early);
    return stops_anywhere ? std::min(time_ + stepping_.grain, Next()) : Next();
  }
  Duration due = kNever;
  for (const Periodic& periodic : periodics_) due = std::min(due, periodic.next);
  return due;
}

absl::Status FmuStepper::Add(Point point) {
  if (ahead_ && point.time < *ahead_ && stepping_.rolls_back) {
    ahead_.reset();
    RETURN_IF_ERROR(RollBack());
  }
  point.time = std::max(point.time, ahead_.value_or(time_));
  points_.insert(std::ranges::upper_bound(points_, point.time, {}, &Point::time), point);
  return absl::OkStatus();
}

absl::Status FmuStepper::Interrupt(Duration time) {
  const Duration stop = RoundedUp(time, stepping_.grain);
  return stop > time_ ? Add({stop}) : absl::OkStatus();
}

absl::StatusOr<bool> FmuStepper::Schedule(Duration time, const Variable& variable, double value) {
  const std::optional<double> fitted = variable.Fit(value);
  if (!fitted) {
    return absl::OutOfRangeError(absl::StrCat("cannot hold ", value, " in ", variable.name));
  }
  time += stepping_.delay;
  Point point = {RoundedUp(time, stepping_.grain), &variable, *fitted, time};
  const Duration earliest = stepping_.rolls_back ? time_ : ahead_.value_or(time_);
  if (point.time < earliest) {
    return absl::FailedPreconditionError(absl::StrCat(
        "had gone past ", vclock::FormatDuration(time), " when ", variable.name, " was to be set"));
  }
  if (stepping_.lead > Duration::zero())
    point.time = std::max(RoundedDown(time, stepping_.grain), earliest);
  bool replaces = false;

  // A curve is sampled, but each value of a discrete variable is held for the FMU to see.
  for (auto last = points_.rbegin(); last != points_.rend() && last->time >= point.time; ++last) {
    if (last->variable == nullptr || last->variable->name != variable.name) continue;
    const bool differs = last->asked < time && last->value != point.value;
    replaces = differs && !variable.discrete;
    point.time =
        differs && variable.discrete ? NextMultiple(last->time, stepping_.resolution) : last->time;
    break;
  }
  if (point.time - time >= stepping_.step + stepping_.grain) {
    return absl::ResourceExhaustedError(absl::StrCat("cannot follow ", variable.name,
                                                     ", which changes more than once in each ",
                                                     vclock::FormatDuration(stepping_.resolution)));
  }
  RETURN_IF_ERROR(Add(point));

  // A reaction shows only after a step, so the first one is short.
  if (!watches_.empty()) RETURN_IF_ERROR(Add({NextMultiple(point.time, stepping_.resolution)}));
  return replaces;
}

absl::Status FmuStepper::SetWhatIsDue() {
  for (; !points_.empty() && points_.front().time <= time_; points_.pop_front()) {
    const Point& point = points_.front();
    if (point.variable == nullptr) continue;
    step_control_.NoteInput(time_);
    since_saved_.clear();
    heartbeat_.Beat(Stage::kVariables);
    RETURN_IF_ERROR(instance_->Set(*point.variable, point.value));
  }
  return absl::OkStatus();
}

absl::StatusOr<double> FmuStepper::Read(const Variable& variable) {
  heartbeat_.Beat(Stage::kVariables);
  absl::StatusOr<double> value = instance_->Get(variable);
  if (!value.ok() || std::isfinite(*value)) return value;
  return absl::AbortedError(
      absl::StrCat("gave ", std::isnan(*value) ? "NaN" : "infinity", " for ", variable.name));
}

absl::Status FmuStepper::ReadWatched() {
  for (Watch& watch : watches_) {
    ASSIGN_OR_RETURN(watch.after, Read(watch.source.watched));
    if (stepping_.lead > Duration::zero() && ahead_ && watch.source.steers &&
        !watch.source.watched.discrete) {
      watch.overshoot =
          (watch.after - watch.before) * Seconds(stepping_.lead) / Seconds(*ahead_ - time_);
    }
  }
  return absl::OkStatus();
}

absl::Status FmuStepper::StepTo(Duration to) {
  heartbeat_.Beat(Stage::kStep);
  ASSIGN_OR_RETURN(ahead_, instance_->Step(time_, to));
  return ReadWatched();
}

absl::Status FmuStepper::TryStepTo(Duration to) {
  absl::Status status = StepTo(to);
  if (status.ok() || absl::IsInternal(status)) return status;
  step_error_ = std::move(status);
  ahead_ = to;
  for (Watch& watch : watches_) {
    watch.after = watch.before;
    watch.overshoot = 0;
  }
  return absl::OkStatus();
}

absl::Status FmuStepper::Save() {
  heartbeat_.Beat(Stage::kState);
  since_saved_ = {time_};
  return instance_->Save();
}

absl::Status FmuStepper::RollBack() {
  heartbeat_.Beat(Stage::kState);
  const absl::Status step_error = std::exchange(step_error_, absl::OkStatus());
  absl::Status restored = instance_->Restore();
  for (size_t i = 1; i < since_saved_.size() && restored.ok(); ++i) {
    heartbeat_.Beat(Stage::kState);
    restored = instance_->Step(since_saved_[i - 1], since_saved_[i]).status();
  }
  if (restored.ok() && since_saved_.size() > 1) restored = Save();
  return restored.ok() || step_error.ok() ? restored : step_error;
}

absl::Status FmuStepper::StepAgain(Duration to) {
  RETURN_IF_ERROR(RollBack());
  return TryStepTo(to);
}

absl::Status FmuStepper::LookAhead(Duration to) {
  if (to == time_) {  // A sample at time 0, or a condition that holds there.
    ahead_ = to;
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(SetWhatIsDue());
  if (!stepping_.rolls_back) return StepTo(to);

  // A step that returned early may not stop at the same event if it is asked to end there.
  if (since_saved_.empty() || since_saved_.size() >= kStepsBetweenSaves ||
      stepping_.returns_early) {
    RETURN_IF_ERROR(Save());
  } else if (since_saved_.back() != time_) {
    since_saved_.push_back(time_);
  }
  RETURN_IF_ERROR(TryStepTo(to));
  return MustStop() && !catching_up_ ? Locate() : absl::OkStatus();
}

// FMI 2 cannot declare an internal step. An FMU that has one may take it when it is asked for a
// time just short of its end. What it shows then belongs to its own time, so that is waited for.
bool FmuStepper::MustCatchUp() {
  if (std::exchange(catching_up_, false) || !own_time_ || !MustStop()) return false;
  const absl::StatusOr<double> seconds = Read(*own_time_);
  if (!seconds.ok()) {
    own_time_.reset();  // The spec has not asked for it.
    return false;
  }
  const double lead = *seconds - Seconds(time_);
  if (lead < Seconds(std::max(kLeastLead, stepping_.grain)) || lead >= Seconds(stepping_.step))
    return false;
  look_ = RoundedDown(time_ + Duration(std::llround(lead * 1e9)), stepping_.grain);
  return catching_up_ = true;
}

// Bisects on multiples of the resolution, so that a stamp does not depend on where its step began.
absl::Status FmuStepper::Locate() {
  const Duration resolution = stepping_.resolution;
  Duration found = *ahead_;
  int64_t first = (time_ / resolution) + 1;
  int64_t last = (found - Duration(1)) / resolution;
  while (first <= last) {
    const int64_t middle = std::midpoint(first, last);
    RETURN_IF_ERROR(StepAgain(middle * resolution));
    if (MustStop()) {
      found = middle * resolution;
      last = middle - 1;
    } else {
      first = middle + 1;
    }
  }
  if (ahead_ == found) return absl::OkStatus();
  if (absl::Status stepped = StepAgain(found); !stepped.ok() || MustStop()) return stepped;
  return absl::DataLossError("did not repeat a step after a rollback; give it rollback = false");
}

absl::Status FmuStepper::Raise(const EventSource& source, Duration lateness,
                               std::vector<Raised>& raised) {
  Raised event = {.action = source.action, .lateness = lateness};
  for (const Variable& variable : source.readings) {
    ASSIGN_OR_RETURN(event.readings.emplace_back(), Read(variable));
  }
  raised.push_back(std::move(event));
  return absl::OkStatus();
}

// At the end of the step that began at `from`.
absl::Status FmuStepper::Check(Watch& watch, Duration from, std::vector<Raised>& raised) {
  const bool fires = watch.Fires();
  const bool holds = watch.Holds();
  if (controls_steps_ && watch.track && from < time_) {
    step_control_.NoteStep(*watch.track, from, time_, watch.before, watch.after,
                           fires || holds != watch.held);
  }
  watch.before = watch.after;
  watch.held = holds;
  if (!fires) return absl::OkStatus();
  const bool at_once = time_ - std::exchange(watch.last_raised, time_) <= 2 * stepping_.resolution;
  watch.in_a_row = at_once && 2 * stepping_.resolution < stepping_.step ? watch.in_a_row + 1 : 0;
  if (watch.in_a_row >= kLongestChatter) {
    return absl::ResourceExhaustedError(
        absl::StrCat("raises events without end, since ", watch.source.watched.name,
                     " never rests; sample it with every, or use a threshold that it leaves"));
  }
  const bool located =
      stepping_.rolls_back || (stepping_.sees_events && watch.source.watched.discrete);
  return Raise(watch.source, located ? std::min(time_ - from, stepping_.resolution) : time_ - from,
               raised);
}

absl::Status FmuStepper::Arrive(std::vector<Raised>& raised) {
  if (!ahead_) RETURN_IF_ERROR(LookAhead(Next()));
  RETURN_IF_ERROR(step_error_);
  const Duration from = std::exchange(time_, *std::exchange(ahead_, std::nullopt));
  if (time_ == step_end_) step_end_ += stepping_.step;
  if (!MustCatchUp()) {
    for (Watch& watch : watches_) RETURN_IF_ERROR(Check(watch, from, raised));
    PlanLook();
  }
  for (Periodic& periodic : periodics_) {
    if (periodic.next != time_) continue;
    RETURN_IF_ERROR(Raise(periodic.source, {}, raised));
    periodic.next += periodic.source.trigger.period;
  }
  return absl::OkStatus();
}

}  // namespace lockstep::fmi
