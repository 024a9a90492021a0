#include "tester/adapter/fmi/host/runner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "tester/adapter/fmi/host/library.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::fmi {
namespace {

using Stage = Pulse::Stage;

// So many events, each as soon after the last as can be told, will never end.
constexpr int kLongestChatter = 1000;

// Saving a state costs more than a step, so a rollback takes up to this many steps again.
constexpr size_t kStepsBetweenSaves = 16;

// An FMU whose own time is less ahead than this has only summed its steps inexactly.
constexpr Duration kLeastLead = std::chrono::microseconds(1);

}  // namespace

bool Source::CanPulseInAStep(const Manner& manner) const {
  using Kind = spec::Trigger::Kind;
  if (trigger.kind == Kind::kEvery) return false;

  // A curve that is watched for changes has one in each step, however short.
  return watched.discrete ? !manner.sees_events : trigger.kind != Kind::kChanges;
}

bool Runner::Watch::Holds() const {
  using Kind = spec::Trigger::Kind;
  const double value = after + overshoot;
  const double threshold = source.trigger.threshold;
  switch (source.trigger.kind) {
    case Kind::kAbove:
      return value > threshold;
    case Kind::kAtLeast:
      return value >= threshold;
    case Kind::kBelow:
      return value < threshold;
    case Kind::kAtMost:
      return value <= threshold;
    case Kind::kUnequal:
      return after != threshold;
    case Kind::kEqual:
      return after == threshold;
    default:
      return false;
  }
}

bool Runner::Watch::Fires() const {
  using Kind = spec::Trigger::Kind;
  const spec::Trigger& trigger = source.trigger;
  if (trigger.kind == Kind::kChanges) return before != after;
  if (held) return false;

  // A curve cannot get to the other side without reaching it.
  return Holds() || (trigger.kind == Kind::kEqual && !source.watched.discrete &&
                     (before < trigger.threshold) != (after < trigger.threshold));
}

Runner::Runner(std::unique_ptr<Instance> instance, Manner manner,
               const std::vector<Source>& sources, std::optional<Variable> own_time,
               std::vector<Bracket> brackets, Pulse& pulse)
    : instance_(std::move(instance)),
      manner_(std::move(manner)),
      own_time_(std::move(own_time)),
      pulse_(pulse),
      step_end_(manner_.step),
      lookout_(manner_, std::move(brackets)) {
  for (const Source& source : sources) {
    const spec::Trigger& trigger = source.trigger;
    if (trigger.kind == spec::Trigger::Kind::kEvery) {
      samplers_.push_back({source, trigger.first});
      continue;
    }
    Watch& watch = watches_.emplace_back(Watch{source});
    if (!source.CanPulseInAStep(manner_)) continue;
    watch.track = {source.watched.discrete ? std::nullopt : std::optional(trigger.threshold)};
    looks_out_ = manner_.resolution < manner_.step;
  }
}

absl::Status Runner::Start() {
  absl::Status status = ReadWatched();
  for (Watch& watch : watches_) watch.before = watch.after;
  PlanLook();
  if (MustStop()) look_ = time_;
  return status;
}

void Runner::PlanLook() {
  look_ = looks_out_ ? lookout_.NextLook(time_) : kNever;
  if (watches_.empty()) return;
  if (const Duration event = instance_->NextEvent(); event > time_ && event < look_) {
    look_ = std::min(look_, RoundedUp(event, manner_.grain));
  }
}

bool Runner::watches_outputs() const {
  return std::ranges::any_of(watches_, [](const Watch& watch) { return watch.source.is_output; });
}

bool Runner::SeesOutput() const {
  return ahead_ && std::ranges::any_of(watches_, [](const Watch& watch) {
           return watch.source.is_output && watch.Fires();
         });
}

bool Runner::MustStop() const {
  return !mishap_.ok() || std::ranges::any_of(watches_, &Watch::Fires);
}

Duration Runner::Next() const {
  if (ahead_) return *ahead_;
  Duration next = std::min(step_end_, look_);
  for (const Sampler& sampler : samplers_) next = std::min(next, sampler.next);
  if (points_.empty()) return next;
  const auto later = std::ranges::upper_bound(points_, time_, {}, &Point::time);
  return later == points_.end() ? next : std::min(next, later->time);
}

Duration Runner::Due() const {
  if (!watches_.empty()) {
    const bool stops_anywhere = !ahead_ && (manner_.rolls_back || manner_.returns_early);
    return stops_anywhere ? std::min(time_ + manner_.grain, Next()) : Next();
  }
  Duration due = kNever;
  for (const Sampler& sampler : samplers_) due = std::min(due, sampler.next);
  return due;
}

absl::Status Runner::Add(Point point) {
  if (ahead_ && point.time < *ahead_ && manner_.rolls_back) {
    ahead_.reset();
    RETURN_IF_ERROR(RollBack());
  }
  point.time = std::max(point.time, ahead_.value_or(time_));
  points_.insert(std::ranges::upper_bound(points_, point.time, {}, &Point::time), point);
  return absl::OkStatus();
}

absl::Status Runner::Interrupt(Duration time) {
  const Duration stop = RoundedUp(time, manner_.grain);
  return stop > time_ ? Add({stop}) : absl::OkStatus();
}

absl::StatusOr<bool> Runner::Schedule(Duration time, const Variable& variable, double value) {
  const std::optional<double> fitted = variable.Fit(value);
  if (!fitted) {
    return absl::OutOfRangeError(absl::StrCat("cannot hold ", value, " in ", variable.name));
  }
  time += manner_.delay;
  Point point = {RoundedUp(time, manner_.grain), &variable, *fitted, time};
  const Duration earliest = manner_.rolls_back ? time_ : ahead_.value_or(time_);
  if (point.time < earliest) {
    return absl::FailedPreconditionError(absl::StrCat(
        "had gone past ", vclock::FormatDuration(time), " when ", variable.name, " was to be set"));
  }
  if (manner_.lead > Duration::zero())
    point.time = std::max(RoundedDown(time, manner_.grain), earliest);
  bool replaces = false;

  // A curve is sampled, but each value of a discrete variable is held for the FMU to see.
  for (auto last = points_.rbegin(); last != points_.rend() && last->time >= point.time; ++last) {
    if (last->variable == nullptr || last->variable->name != variable.name) continue;
    const bool differs = last->asked < time && last->value != point.value;
    replaces = differs && !variable.discrete;
    point.time =
        differs && variable.discrete ? NextMultiple(last->time, manner_.resolution) : last->time;
    break;
  }
  if (point.time - time >= manner_.step + manner_.grain) {
    return absl::ResourceExhaustedError(absl::StrCat("cannot follow ", variable.name,
                                                     ", which changes more than once in each ",
                                                     vclock::FormatDuration(manner_.resolution)));
  }
  absl::Status status = Add(point);

  // A reaction shows only after a step, so the first one is short.
  if (status.ok() && !watches_.empty())
    status = Add({NextMultiple(point.time, manner_.resolution)});
  RETURN_IF_ERROR(status);
  return replaces;
}

absl::Status Runner::SetWhatIsDue() {
  for (; !points_.empty() && points_.front().time <= time_; points_.pop_front()) {
    const Point& point = points_.front();
    if (point.variable == nullptr) continue;
    lookout_.NoteInput(time_);
    since_saved_.clear();
    pulse_.Beat(Stage::kVariables);
    RETURN_IF_ERROR(instance_->Set(*point.variable, point.value));
  }
  return absl::OkStatus();
}

absl::StatusOr<double> Runner::Read(const Variable& variable) {
  pulse_.Beat(Stage::kVariables);
  absl::StatusOr<double> value = instance_->Get(variable);
  if (!value.ok() || std::isfinite(*value)) return value;
  return absl::AbortedError(
      absl::StrCat("gave ", std::isnan(*value) ? "NaN" : "infinity", " for ", variable.name));
}

absl::Status Runner::ReadWatched() {
  for (Watch& watch : watches_) {
    ASSIGN_OR_RETURN(watch.after, Read(watch.source.watched));
    if (manner_.lead > Duration::zero() && ahead_ && watch.source.steers &&
        !watch.source.watched.discrete) {
      watch.overshoot =
          (watch.after - watch.before) * Seconds(manner_.lead) / Seconds(*ahead_ - time_);
    }
  }
  return absl::OkStatus();
}

absl::Status Runner::StepTo(Duration to) {
  pulse_.Beat(Stage::kStep);
  ASSIGN_OR_RETURN(ahead_, instance_->Step(time_, to));
  return ReadWatched();
}

absl::Status Runner::TryStepTo(Duration to) {
  absl::Status status = StepTo(to);
  if (status.ok() || absl::IsInternal(status)) return status;
  mishap_ = std::move(status);
  ahead_ = to;
  for (Watch& watch : watches_) {
    watch.after = watch.before;
    watch.overshoot = 0;
  }
  return absl::OkStatus();
}

absl::Status Runner::Save() {
  pulse_.Beat(Stage::kState);
  since_saved_ = {time_};
  return instance_->Save();
}

absl::Status Runner::RollBack() {
  pulse_.Beat(Stage::kState);
  const absl::Status mishap = std::exchange(mishap_, absl::OkStatus());
  absl::Status restored = instance_->Restore();
  for (size_t i = 1; i < since_saved_.size() && restored.ok(); ++i) {
    pulse_.Beat(Stage::kState);
    restored = instance_->Step(since_saved_[i - 1], since_saved_[i]).status();
  }
  if (restored.ok() && since_saved_.size() > 1) restored = Save();
  return restored.ok() || mishap.ok() ? restored : mishap;
}

absl::Status Runner::StepAgain(Duration to) {
  const absl::Status restored = RollBack();
  return restored.ok() ? TryStepTo(to) : restored;
}

absl::Status Runner::LookAhead(Duration to) {
  if (to == time_) {  // A sample at time 0, or a condition that holds there.
    ahead_ = to;
    return absl::OkStatus();
  }
  absl::Status status = SetWhatIsDue();
  RETURN_IF_ERROR(status);
  if (!manner_.rolls_back) return StepTo(to);

  // A step that returned early may not stop at the same event if it is asked to end there.
  if (since_saved_.empty() || since_saved_.size() >= kStepsBetweenSaves || manner_.returns_early) {
    status = Save();
  } else if (since_saved_.back() != time_) {
    since_saved_.push_back(time_);
  }
  if (status.ok()) status = TryStepTo(to);
  return status.ok() && MustStop() && !catching_up_ ? Locate() : status;
}

// FMI 2 cannot declare an internal step. An FMU that has one may take it when it is asked for a
// time just short of its end. What it shows then belongs to its own time, so that is waited for.
bool Runner::MustCatchUp() {
  if (std::exchange(catching_up_, false) || !own_time_ || !MustStop()) return false;
  const absl::StatusOr<double> seconds = Read(*own_time_);
  if (!seconds.ok()) {
    own_time_.reset();  // The spec has not asked for it.
    return false;
  }
  const double lead = *seconds - Seconds(time_);
  if (lead < Seconds(std::max(kLeastLead, manner_.grain)) || lead >= Seconds(manner_.step))
    return false;
  look_ = RoundedDown(time_ + Duration(std::llround(lead * 1e9)), manner_.grain);
  return catching_up_ = true;
}

// Bisects on multiples of the resolution, so that a stamp does not depend on where its step began.
absl::Status Runner::Locate() {
  const Duration resolution = manner_.resolution;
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

absl::Status Runner::Raise(const Source& source, Duration lateness, std::vector<Raised>& raised) {
  Raised event = {.action = source.action, .lateness = lateness};
  for (const Variable& variable : source.readings) {
    ASSIGN_OR_RETURN(const double value, Read(variable));
    event.readings.push_back(value);
  }
  raised.push_back(std::move(event));
  return absl::OkStatus();
}

// At the end of the step that began at `from`.
absl::Status Runner::Check(Watch& watch, Duration from, std::vector<Raised>& raised) {
  const bool fires = watch.Fires();
  const bool holds = watch.Holds();
  if (looks_out_ && watch.track && from < time_) {
    lookout_.NoteStep(*watch.track, from, time_, watch.before, watch.after,
                      fires || holds != watch.held);
  }
  watch.before = watch.after;
  watch.held = holds;
  if (!fires) return absl::OkStatus();
  const bool at_once = time_ - std::exchange(watch.last_raised, time_) <= 2 * manner_.resolution;
  watch.in_a_row = at_once && 2 * manner_.resolution < manner_.step ? watch.in_a_row + 1 : 0;
  if (watch.in_a_row >= kLongestChatter) {
    return absl::ResourceExhaustedError(
        absl::StrCat("raises events without end, since ", watch.source.watched.name,
                     " never rests; sample it with every, or use a threshold that it leaves"));
  }
  const bool located = manner_.rolls_back || (manner_.sees_events && watch.source.watched.discrete);
  return Raise(watch.source, located ? std::min(time_ - from, manner_.resolution) : time_ - from,
               raised);
}

absl::Status Runner::Arrive(std::vector<Raised>& raised) {
  absl::Status status = ahead_ ? absl::OkStatus() : LookAhead(Next());
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(mishap_);
  const Duration from = std::exchange(time_, *std::exchange(ahead_, std::nullopt));
  if (time_ == step_end_) step_end_ += manner_.step;
  if (!MustCatchUp()) {
    for (Watch& watch : watches_) {
      if (status.ok()) status = Check(watch, from, raised);
    }
    PlanLook();
  }
  for (Sampler& sampler : samplers_) {
    if (!status.ok() || sampler.next != time_) continue;
    status = Raise(sampler.source, {}, raised);
    sampler.next += sampler.source.trigger.period;
  }
  return status;
}

}  // namespace lockstep::fmi
