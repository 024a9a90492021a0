// An unpacked FMU's shared library, and the instances that it makes, behind calls that are the same
// for FMI 2 and 3. fmi2.cc and fmi3.cc declare the standards' functions as they look them up.
#ifndef TESTER_ADAPTER_FMI_HOST_INSTANCE_H_
#define TESTER_ADAPTER_FMI_HOST_INSTANCE_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/host/unpacked.h"
#include "vclock/base/duration_text.h"

namespace lockstep::fmi {

// An error is a clause that follows the FMU's name.
absl::Status LoadLibrary(Unpacked& fmu);

// Null if its library has no such function.
void* FindFunction(const Unpacked& fmu, const std::string& name);

enum CallStatus { kOk, kWarning, kDiscard, kError, kFatal };

// Takes what an FMU gives its logger. Logging is on for all categories, since an FMU need not say
// why it failed otherwise, and some give that under none that they declare. So that this floods
// nothing, only warnings and errors go to standard error, and a line that repeats is dropped.
void LogMessage(std::string_view fmu, int status, const char* message);

// After a call has failed: writes the last message, if the FMU had not marked it as trouble.
void LogLastRemark();

// The standards' status as ours. `function` names the call that gave it.
absl::Status StatusOfCall(int status, const std::string& function);

// A function that takes an instance and returns a status. If it is missing, calling it is an error.
template <typename... Arguments>
class Function {
 public:
  Function(const Unpacked& fmu, std::string name)
      : name_(std::move(name)), pointer_(reinterpret_cast<Pointer>(FindFunction(fmu, name_))) {}

  absl::Status operator()(void* instance, Arguments... arguments) const {
    if (pointer_ == nullptr) return absl::UnimplementedError("has no function " + name_);
    const int status = pointer_(instance, arguments...);
    return status == kOk ? absl::OkStatus() : StatusOfCall(status, name_);
  }

 private:
  using Pointer = int (*)(void*, Arguments...);

  std::string name_;
  Pointer pointer_;
};

using vclock::Seconds;

// An error is a clause that follows the FMU's name. If the FMU is at fault it is Aborted, or
// Internal if no rollback may follow.
class Instance {
 public:
  // `fmu` must outlive this, and not change meanwhile.
  explicit Instance(const Unpacked& fmu) : fmu_(fmu) {}
  virtual ~Instance() = default;

  // Parameters are set after the first of these, and inputs after the second.
  virtual absl::Status Instantiate() = 0;
  virtual absl::Status BeginInitialisation() = 0;
  virtual absl::Status EndInitialisation();

  // The variable is a number, and the value fits it.
  virtual absl::Status Set(const Variable& variable, double value) = 0;
  virtual absl::Status SetText(const Variable& variable, const std::string& text) = 0;
  virtual absl::StatusOr<double> Get(const Variable& variable) = 0;

  // `from` is where the last step ended. Returns where this one did: at `to`, unless it was allowed
  // to return early, and always after `from`.
  virtual absl::StatusOr<Duration> Step(Duration from, Duration to) = 0;

  // The next event that is known beforehand, such as the tick of a clock.
  virtual Duration NextEvent() const { return kNever; }

  // There is one saved state, which can be restored any number of times.
  virtual absl::Status Save();
  virtual absl::Status Restore() { return set_state_(instance_, state_); }

 protected:
  // Calls the function of that name, which returns an instance.
  template <typename... Arguments>
  absl::Status Make(const std::string& name, Arguments... arguments) {
    const auto make = reinterpret_cast<void* (*)(Arguments...)>(FindFunction(fmu_, name));
    if (make == nullptr) return absl::UnimplementedError("has no function " + name);
    instance_ = make(arguments...);
    return instance_ != nullptr ? absl::OkStatus() : absl::AbortedError("failed in " + name);
  }

  // For the destructor of the class whose members the FMU may still point to.
  void Free();

  const Unpacked& fmu_;
  const Description& description_ = fmu_.description;
  const bool fixed_step_ = fmu_.stepping.grain == fmu_.stepping.step;
  void* instance_ = nullptr;
  bool running_ = false;

 private:
  const std::string prefix_ = description_.version == 2 ? "fmi2" : "fmi3";
  const std::string state_name_ = description_.version == 2 ? "FMUstate" : "FMUState";
  void* state_ = nullptr;
  Function<> exit_initialisation_{fmu_, prefix_ + "ExitInitializationMode"};
  Function<> terminate_{fmu_, prefix_ + "Terminate"};
  Function<void**> get_state_{fmu_, prefix_ + "Get" + state_name_};
  Function<void*> set_state_{fmu_, prefix_ + "Set" + state_name_};
  Function<void**> free_state_{fmu_, prefix_ + "Free" + state_name_};
};

std::unique_ptr<Instance> MakeFmi2(const Unpacked& fmu);
std::unique_ptr<Instance> MakeFmi3(const Unpacked& fmu);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_INSTANCE_H_
