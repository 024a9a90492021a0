// Drives an FMU through FMI 3.0. Event Mode is used only for clocks, and together with early
// return; otherwise the FMU handles its events by itself.
#include <cmath>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/adapter/fmi/host/clocks.h"
#include "tester/adapter/fmi/host/library.h"
#include "tester/adapter/fmi/host/log.h"
#include "tester/adapter/fmi/protocol.h"
#include "vclock/base/status_macros.h"

namespace lockstep::fmi {
namespace {

constexpr int kMostEventsAtOneInstant = 1000;

// In nanoseconds. Times that differ by less are the same but for rounding.
constexpr double kRoundingNoise = 0.25;

// The first nanosecond that is not before it.
Duration NanosecondOf(double seconds) {
  return Duration(std::llround(std::ceil((seconds * 1e9) - kRoundingNoise)));
}

// Calls `use` with a zero of the C type that holds such a number.
absl::Status WithZeroOf(Type type, const auto& use) {
  switch (type) {
    case Type::kFloat32:
      return use(float{});
    case Type::kInt8:
      return use(int8_t{});
    case Type::kUInt8:
      return use(uint8_t{});
    case Type::kInt16:
      return use(int16_t{});
    case Type::kUInt16:
      return use(uint16_t{});
    case Type::kInt32:
      return use(int32_t{});
    case Type::kUInt32:
      return use(uint32_t{});
    case Type::kInt64:
      return use(int64_t{});
    case Type::kUInt64:
      return use(uint64_t{});
    case Type::kBoolean:
      return use(bool{});
    default:
      return use(double{});
  }
}

class Fmi3 final : public Instance {
 public:
  Fmi3(const Library& library, const Description& description, Usage usage)
      : library_(library), description_(description), usage_(std::move(usage)) {
    for (const char* type : kTypeNames) {
      getters_.emplace_back(library, absl::StrCat("fmi3Get", type));
      setters_.emplace_back(library, absl::StrCat("fmi3Set", type));
    }
  }

  ~Fmi3() override {
    if (instance_ == nullptr) return;
    if (state_ != nullptr) free_state_(instance_, &state_).IgnoreError();
    if (running_) terminate_(instance_).IgnoreError();
    using Free = void (*)(void*);
    if (const auto free = reinterpret_cast<Free>(library_.Find("fmi3FreeInstance")))
      free(instance_);
  }

  absl::Status Instantiate() {
    using Log = void (*)(void* environment, int status, const char* category, const char* message);
    using Make =
        void* (*)(const char* name, const char* token, const char* resources, bool visible,
                  bool logging, bool event_mode, bool early_return, const uint32_t* intermediates,
                  size_t intermediate_count, void* environment, Log log, void* intermediate_update);
    constexpr const char* kName = "fmi3InstantiateCoSimulation";
    const auto make = reinterpret_cast<Make>(library_.Find(kName));
    if (make == nullptr) return absl::UnimplementedError(absl::StrCat("has no function ", kName));
    const Log log = [](void* self, int status, const char* /*category*/, const char* message) {
      LogMessage(self == nullptr ? "FMU" : static_cast<Fmi3*>(self)->usage_.name.c_str(), status,
                 message);
    };
    instance_ = make(usage_.name.c_str(), description_.token.c_str(), resources_.c_str(), false,
                     true, uses_event_mode_, usage_.returns_early, nullptr, 0, this, log, nullptr);
    if (instance_ == nullptr) return absl::AbortedError(absl::StrCat("failed in ", kName));
    return absl::OkStatus();
  }

  absl::Status BeginInitialisation() override {
    const std::optional<double> tolerance = description_.tolerance;
    return enter_initialisation_(instance_, tolerance.has_value(), tolerance.value_or(0), 0, false,
                                 0);
  }

  absl::Status EndInitialisation() override {
    absl::Status status = clocks_.Start(instance_);
    for (const Variable& variable : usage_.clocked) {
      if (status.ok()) status = ReadFrom(variable, held_.readings[variable.reference]);
    }
    if (status.ok()) status = exit_initialisation_(instance_);
    running_ = status.ok();
    in_event_mode_ = uses_event_mode_;
    return status.ok() ? FinishEvent() : status;
  }

  absl::Status Set(const Variable& variable, double value) override {
    if (running_ && !variable.clocks.empty()) {
      held_.inputs[variable.reference] = {&variable, value};
      return absl::OkStatus();
    }
    if (running_ && variable.discrete) {
      RETURN_IF_ERROR(BeginEvent());
    }
    return WriteTo(variable, value);
  }

  absl::Status SetText(const Variable& variable, const std::string& text) override {
    const char* letters = text.c_str();
    return Access(setters_, variable, static_cast<void*>(&letters));
  }

  absl::StatusOr<double> Get(const Variable& variable) override {
    if (!variable.clocks.empty()) return held_.readings[variable.reference];
    double value = 0;
    RETURN_IF_ERROR(ReadFrom(variable, value));
    return value;
  }

  absl::StatusOr<Duration> Step(Duration from, Duration to) override {
    absl::Status status = in_event_mode_ ? FinishEvent() : absl::OkStatus();
    for (int tries = 0; status.ok() && tries < kMostEventsAtOneInstant; ++tries) {
      const bool timed =
          !usage_.fixed_step && next_event_ > time_ && !IsBefore(Seconds(to), next_event_);
      const double end = timed ? next_event_ : Seconds(to);
      if (end <= time_) return to;
      const double start = time_;
      status = StepUntil(end, usage_.fixed_step ? Seconds(to - from) : end - time_);
      if (!status.ok()) break;
      if (time_ >= Seconds(to)) return to;
      if (time_ > start) tries = 0;
      const Duration reached = NanosecondOf(time_);
      if (reached <= from || (!usage_.returns_early && reached < to)) continue;

      // Left between two multiples of the grain, it would take the next input too early.
      to = std::min(RoundedUp(reached, usage_.grain), to);
      if (to <= reached) return to;
    }
    return status.ok() ? absl::AbortedError("keeps returning early without letting time pass")
                       : status;
  }

  Duration NextEvent() const override {
    constexpr double kBeyondAnyRun = 4e9;
    return next_event_ < kBeyondAnyRun ? NanosecondOf(next_event_) : kNever;
  }

  absl::Status Save() override {
    if (uses_event_mode_) {
      // A state need not hold the mode, so all are saved and restored in Step Mode.
      RETURN_IF_ERROR(FinishEvent());
      saved_next_event_ = next_event_;
      saved_schedules_ = clocks_.schedules();
      saved_held_ = held_;
    }
    // Some FMUs leak a state that they are given to overwrite.
    if (state_ != nullptr) free_state_(instance_, &state_).IgnoreError();
    state_ = nullptr;
    saved_time_ = time_;
    return get_state_(instance_, &state_);
  }

  absl::Status Restore() override {
    time_ = saved_time_;
    if (uses_event_mode_) {
      next_event_ = saved_next_event_;
      clocks_.schedules() = saved_schedules_;
      held_ = saved_held_;
    }
    return set_state_(instance_, state_);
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

  absl::Status ReadFrom(const Variable& variable, double& value) {
    return WithZeroOf(variable.type, [&](auto number) {
      absl::Status got = Access(getters_, variable, &number);
      value = static_cast<double>(number);
      return got;
    });
  }

  absl::Status StepUntil(double end, double length) {
    bool has_event = false;
    bool terminates = false;
    bool early = false;
    double reached = end;
    absl::Status status = step_(instance_, time_, length, !usage_.rolls_back, &has_event,
                                &terminates, &early, &reached);
    RETURN_IF_ERROR(status);
    if (terminates) return absl::AbortedError("ended the simulation");
    if (early && !(usage_.returns_early && reached >= time_)) {
      return absl::AbortedError("returned early from fmi3DoStep where it may not");
    }
    time_ = early ? std::min(reached, end) : end;
    if (has_event && !uses_event_mode_) {
      return absl::FailedPreconditionError("asks for Event Mode, though it was told to do without");
    }
    if (!has_event && IsBefore(time_, next_event_)) return status;
    status = BeginEvent();
    return status.ok() ? FinishEvent() : status;
  }

  // Activates the clocks that are due, and sets and reads their variables.
  absl::Status Tick() {
    if (description_.clocks.empty()) return absl::OkStatus();
    absl::Status status = clocks_.Activate(instance_, time_);
    for (const auto& [reference, input] : held_.inputs) {
      if (status.ok() && clocks_.IsActive(*input.first))
        status = WriteTo(*input.first, input.second);
    }
    if (status.ok() && description_.evaluates_discrete_states) status = evaluate_(instance_);
    for (const Variable& variable : usage_.clocked) {
      if (!status.ok() || !clocks_.IsActive(variable)) continue;
      status = ReadFrom(variable, held_.readings[variable.reference]);
    }
    return status;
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
      absl::Status status = Tick();
      if (status.ok())
        status = update_(instance_, &again, &terminates, &unused, &unused, &has_next, &next);
      if (status.ok() && terminates) return absl::AbortedError("ended the simulation");
      if (status.ok()) status = clocks_.Reschedule(instance_, time_);
      RETURN_IF_ERROR(status);
      next_event_ = std::min(has_next ? next : HUGE_VAL, clocks_.Next());
      if (!again && IsBefore(time_, clocks_.Next())) return enter_step_mode_(instance_);
    }
    return absl::AbortedError("never finishes updating its discrete states");
  }

  const Library& library_;
  const Description& description_;
  const Usage usage_;
  const bool uses_event_mode_ =
      description_.has_event_mode && (usage_.returns_early || !description_.clocks.empty());
  const std::string resources_ = library_.folder() / "resources/";
  void* instance_ = nullptr;
  void* state_ = nullptr;
  bool running_ = false;
  bool in_event_mode_ = false;
  double time_ = 0;  // After an early return, it may lie between two nanoseconds.
  double next_event_ = HUGE_VAL;
  Clocks clocks_{library_, description_,
                 usage_.fixed_step ? std::optional(Seconds(usage_.grain)) : std::nullopt};
  Held held_;

  double saved_time_ = 0;
  double saved_next_event_ = HUGE_VAL;
  std::vector<Clocks::Schedule> saved_schedules_;
  Held saved_held_;

  std::vector<Accessor> getters_;
  std::vector<Accessor> setters_;
  // Whether there is a tolerance, the tolerance, the start, whether there is an end, the end.
  Function<bool, double, double, bool, double> enter_initialisation_{library_,
                                                                     "fmi3EnterInitializationMode"};
  Function<> exit_initialisation_{library_, "fmi3ExitInitializationMode"};
  Function<> terminate_{library_, "fmi3Terminate"};
  // The time, the length, whether no earlier state will be restored, and then the results.
  Function<double, double, bool, bool*, bool*, bool*, double*> step_{library_, "fmi3DoStep"};
  Function<> enter_event_mode_{library_, "fmi3EnterEventMode"};
  Function<bool*, bool*, bool*, bool*, bool*, double*> update_{library_,
                                                               "fmi3UpdateDiscreteStates"};
  Function<> evaluate_{library_, "fmi3EvaluateDiscreteStates"};
  Function<> enter_step_mode_{library_, "fmi3EnterStepMode"};
  Function<void**> get_state_{library_, "fmi3GetFMUState"};
  Function<void*> set_state_{library_, "fmi3SetFMUState"};
  Function<void**> free_state_{library_, "fmi3FreeFMUState"};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Instance>> InstantiateFmi3(const Library& library,
                                                          const Description& description,
                                                          const Usage& usage) {
  auto instance = std::make_unique<Fmi3>(library, description, usage);
  RETURN_IF_ERROR(instance->Instantiate());
  return instance;
}

}  // namespace lockstep::fmi
