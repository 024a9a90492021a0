// Drives an FMU through FMI 3.0. Event Mode is used only for clocks, and together with early
// return; otherwise the FMU handles its events by itself.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/adapter/fmi/host/instance.h"
#include "vclock/base/errors.h"

namespace lockstep::fmi {
namespace {

constexpr int kMostEventsAtOneInstant = 1000;

// In nanoseconds. Times that differ by less are the same but for rounding.
constexpr double kRoundingNoise = 0.25;

// The first nanosecond that is not before it.
Duration NanosecondOf(double seconds) {
  return Duration(std::llround(std::ceil((seconds * 1e9) - kRoundingNoise)));
}

// Whether two times of an FMU differ by more than rounding, the first being the earlier.
bool IsBefore(double first, double second) {
  constexpr double kQuarterNanosecond = 0.25e-9;
  return second - first >= std::max(kQuarterNanosecond, 4e-16 * first);
}

// The clocks of one instance. Its time-based input clocks tick only if the importer activates them,
// in Event Mode, at the times that the description or the FMU gives. Times are in seconds, and
// errors are those of Instance.
class Clocks {
 public:
  // All that a rollback must restore about one clock. It ticks at origin + ticks * interval, which
  // keeps rounding from adding up.
  struct Schedule {
    double origin = HUGE_VAL;
    double interval = 0;
    int64_t ticks = 0;
    bool active = false;

    double next() const { return origin + (static_cast<double>(ticks) * interval); }
  };

  // `fmu` must outlive this, and has no triggered input clock.
  explicit Clocks(const Unpacked& fmu) : fmu_(fmu) {}

  // In Initialization Mode.
  absl::Status Start(void* instance) {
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

  // The next tick of any clock, or infinity.
  double Next() const {
    double next = HUGE_VAL;
    for (const Schedule& schedule : schedules_) next = std::min(next, schedule.next());
    return next;
  }

  // In Event Mode, before each update of the discrete states: activates the input clocks that are
  // due, and finds out which others are active.
  absl::Status Activate(void* instance, double now) {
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

  // Whether the variable's clock is among those.
  bool IsActive(const Variable& variable) const {
    for (size_t i = 0; i < clocks_.size(); ++i) {
      if (schedules_[i].active && std::ranges::count(variable.clocks, clocks_[i].reference) > 0) {
        return true;
      }
    }
    return false;
  }

  // After that update.
  absl::Status Reschedule(void* instance, double now) {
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

  std::vector<Schedule>& schedules() { return schedules_; }

 private:
  enum Qualifier { kNotYetKnown, kUnchanged, kChanged };

  absl::Status AskInterval(void* instance, size_t index, double now) {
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

  absl::Status Check(size_t index) const {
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

    // An FMU that takes only whole steps can have no tick between two of them.
    const double step = Seconds(fmu_.stepping.step);
    for (const double tick : {schedule.next(), schedule.next() + schedule.interval}) {
      if (fmu_.stepping.grain != fmu_.stepping.step || std::isinf(tick)) break;
      const double nearest = std::round(tick / step) * step;
      if (IsBefore(nearest, tick) || IsBefore(tick, nearest)) {
        return refuse("which ticks at ", tick, "s, between two of its steps; choose another step");
      }
    }
    return absl::OkStatus();
  }

  const Unpacked& fmu_;
  const std::vector<Clock>& clocks_ = fmu_.description.clocks;
  std::vector<Schedule> schedules_ = std::vector<Schedule>(clocks_.size());  // By clock.

  // Each takes references and their count first.
  Function<const uint32_t*, size_t, const bool*> set_clock_{fmu_, "fmi3SetClock"};
  Function<const uint32_t*, size_t, bool*> get_clock_{fmu_, "fmi3GetClock"};
  Function<const uint32_t*, size_t, double*, int*> get_interval_{fmu_, "fmi3GetIntervalDecimal"};
  Function<const uint32_t*, size_t, double*> get_shift_{fmu_, "fmi3GetShiftDecimal"};
};

class Fmi3 final : public Instance {
 public:
  explicit Fmi3(const Unpacked& fmu) : Instance(fmu) {
    for (const char* type : kTypeNames) {
      getters_.emplace_back(fmu, absl::StrCat("fmi3Get", type));
      setters_.emplace_back(fmu, absl::StrCat("fmi3Set", type));
    }
    const auto is_clocked = [](const Variable& variable) { return !variable.clocks.empty(); };
    for (const EventSource& source : fmu.sources) {
      if (is_clocked(source.watched)) clocked_.push_back(source.watched);
      std::ranges::copy_if(source.readings, std::back_inserter(clocked_), is_clocked);
    }
  }

  ~Fmi3() override { Free(); }

  absl::Status Instantiate() override {
    using Log = void (*)(void* environment, int status, const char* category, const char* message);
    const Log log = [](void* self, int status, const char* /*category*/, const char* message) {
      LogMessage(self == nullptr ? "FMU" : static_cast<Fmi3*>(self)->fmu_.spec.name.c_str(), status,
                 message);
    };
    const bool visible = false;
    const bool logging = true;
    const uint32_t* intermediates = nullptr;
    void* intermediate_update = nullptr;
    return Make("fmi3InstantiateCoSimulation", fmu_.spec.name.c_str(), description_.token.c_str(),
                resources_.c_str(), visible, logging, uses_event_mode_, fmu_.stepping.returns_early,
                intermediates, size_t{0}, static_cast<void*>(this), log, intermediate_update);
  }

  absl::Status BeginInitialisation() override {
    const std::optional<double> tolerance = description_.tolerance;
    return enter_initialisation_(instance_, tolerance.has_value(), tolerance.value_or(0), 0, false,
                                 0);
  }

  absl::Status EndInitialisation() override {
    RETURN_IF_ERROR(clocks_.Start(instance_));
    for (const Variable& variable : clocked_) {
      ASSIGN_OR_RETURN(held_.readings[variable.reference], ReadFrom(variable));
    }
    RETURN_IF_ERROR(Instance::EndInitialisation());
    in_event_mode_ = uses_event_mode_;
    return FinishEvent();
  }

  absl::Status Set(const Variable& variable, double value) override {
    if (running_ && !variable.clocks.empty()) {
      held_.inputs[variable.reference] = {&variable, value};
      return absl::OkStatus();
    }
    if (running_ && variable.discrete) RETURN_IF_ERROR(BeginEvent());
    return WriteTo(variable, value);
  }

  absl::Status SetText(const Variable& variable, const std::string& text) override {
    const char* letters = text.c_str();
    return Access(setters_, variable, static_cast<void*>(&letters));
  }

  absl::StatusOr<double> Get(const Variable& variable) override {
    if (!variable.clocks.empty()) return held_.readings[variable.reference];
    return ReadFrom(variable);
  }

  absl::StatusOr<Duration> Step(Duration from, Duration to) override {
    RETURN_IF_ERROR(FinishEvent());
    for (int tries = 0; tries < kMostEventsAtOneInstant; ++tries) {
      const bool timed = !fixed_step_ && next_event_ > time_ && !IsBefore(Seconds(to), next_event_);
      const double end = timed ? next_event_ : Seconds(to);
      if (end <= time_) return to;
      const double start = time_;
      RETURN_IF_ERROR(StepUntil(end, fixed_step_ ? Seconds(to - from) : end - time_));
      if (time_ >= Seconds(to)) return to;
      if (time_ > start) tries = 0;
      const Duration reached = NanosecondOf(time_);
      if (reached <= from || (!fmu_.stepping.returns_early && reached < to)) continue;

      // Left between two multiples of the grain, it would take the next input too early.
      to = std::min(RoundedUp(reached, fmu_.stepping.grain), to);
      if (to <= reached) return to;
    }
    return absl::AbortedError("keeps returning early without letting time pass");
  }

  Duration NextEvent() const override {
    constexpr double kBeyondAnyRun = 4e9;
    return next_event_ < kBeyondAnyRun ? NanosecondOf(next_event_) : kNever;
  }

  absl::Status Save() override {
    // A state need not hold the mode, so all are saved and restored in Step Mode.
    RETURN_IF_ERROR(FinishEvent());
    saved_ = std::tie(time_, next_event_, clocks_.schedules(), held_);
    return Instance::Save();
  }

  absl::Status Restore() override {
    std::tie(time_, next_event_, clocks_.schedules(), held_) = saved_;
    return Instance::Restore();
  }

 private:
  // The references and their count, and the values and theirs.
  using Accessor = Function<const uint32_t*, size_t, void*, size_t>;

  // Clocked variables between two ticks, by reference.
  struct Held {
    std::map<uint32_t, double> readings;
    std::map<uint32_t, std::pair<const Variable*, double>> inputs;
  };

  absl::Status Access(const std::vector<Accessor>& by_type, const Variable& variable, void* value) {
    return by_type[static_cast<size_t>(variable.type)](instance_, &variable.reference, 1, value, 1);
  }

  absl::Status WriteTo(const Variable& variable, double value) {
    return WithZeroOf(variable.type, [&](auto number) {
      number = static_cast<decltype(number)>(value);
      return Access(setters_, variable, &number);
    });
  }

  absl::StatusOr<double> ReadFrom(const Variable& variable) {
    return WithZeroOf(variable.type, [&](auto number) -> absl::StatusOr<double> {
      RETURN_IF_ERROR(Access(getters_, variable, &number));
      return static_cast<double>(number);
    });
  }

  absl::Status StepUntil(double end, double length) {
    bool has_event = false;
    bool terminates = false;
    bool early = false;
    double reached = end;
    RETURN_IF_ERROR(step_(instance_, time_, length, !fmu_.stepping.rolls_back, &has_event,
                          &terminates, &early, &reached));
    if (terminates) return absl::AbortedError("ended the simulation");
    if (early && !(fmu_.stepping.returns_early && reached >= time_)) {
      return absl::AbortedError("returned early from fmi3DoStep where it may not");
    }
    time_ = early ? std::min(reached, end) : end;
    if (has_event && !uses_event_mode_) {
      return absl::FailedPreconditionError("asks for Event Mode, though it was told to do without");
    }
    if (!has_event && IsBefore(time_, next_event_)) return absl::OkStatus();
    RETURN_IF_ERROR(BeginEvent());
    return FinishEvent();
  }

  // Activates the clocks that are due, and sets and reads their variables.
  absl::Status Tick() {
    if (description_.clocks.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(clocks_.Activate(instance_, time_));
    for (const auto& [reference, input] : held_.inputs) {
      if (clocks_.IsActive(*input.first)) RETURN_IF_ERROR(WriteTo(*input.first, input.second));
    }
    if (description_.evaluates_discrete_states) RETURN_IF_ERROR(evaluate_(instance_));
    for (const Variable& variable : clocked_) {
      if (!clocks_.IsActive(variable)) continue;
      ASSIGN_OR_RETURN(held_.readings[variable.reference], ReadFrom(variable));
    }
    return absl::OkStatus();
  }

  absl::Status BeginEvent() {
    if (!uses_event_mode_ || std::exchange(in_event_mode_, true)) return absl::OkStatus();
    return enter_event_mode_(instance_);
  }

  absl::Status FinishEvent() {
    if (!std::exchange(in_event_mode_, false)) return absl::OkStatus();
    for (int round = 0; round < kMostEventsAtOneInstant; ++round) {
      bool again = false;
      bool terminates = false;
      bool unused = false;
      bool has_next = false;
      double next = 0;
      RETURN_IF_ERROR(Tick());
      RETURN_IF_ERROR(update_(instance_, &again, &terminates, &unused, &unused, &has_next, &next));
      if (terminates) return absl::AbortedError("ended the simulation");
      RETURN_IF_ERROR(clocks_.Reschedule(instance_, time_));
      next_event_ = std::min(has_next ? next : HUGE_VAL, clocks_.Next());
      if (!again && IsBefore(time_, clocks_.Next())) return enter_step_mode_(instance_);
    }
    return absl::AbortedError("never finishes updating its discrete states");
  }

  const bool uses_event_mode_ =
      description_.has_event_mode && (fmu_.stepping.returns_early || !description_.clocks.empty());
  const std::string resources_ = fmu_.folder / "resources/";
  bool in_event_mode_ = false;
  double time_ = 0;  // After an early return, it may lie between two nanoseconds.
  double next_event_ = HUGE_VAL;
  Clocks clocks_{fmu_};
  std::vector<Variable> clocked_;  // The clocked variables that will be read.
  Held held_;
  std::tuple<double, double, std::vector<Clocks::Schedule>, Held> saved_;

  std::vector<Accessor> getters_;
  std::vector<Accessor> setters_;
  // Whether there is a tolerance, the tolerance, the start, whether there is an end, the end.
  Function<bool, double, double, bool, double> enter_initialisation_{fmu_,
                                                                     "fmi3EnterInitializationMode"};
  // The time, the length, whether no earlier state will be restored, and then the results.
  Function<double, double, bool, bool*, bool*, bool*, double*> step_{fmu_, "fmi3DoStep"};
  Function<> enter_event_mode_{fmu_, "fmi3EnterEventMode"};
  Function<bool*, bool*, bool*, bool*, bool*, double*> update_{fmu_, "fmi3UpdateDiscreteStates"};
  Function<> evaluate_{fmu_, "fmi3EvaluateDiscreteStates"};
  Function<> enter_step_mode_{fmu_, "fmi3EnterStepMode"};
};

}  // namespace

std::unique_ptr<Instance> MakeFmi3(const Unpacked& fmu) { return std::make_unique<Fmi3>(fmu); }

}  // namespace lockstep::fmi
