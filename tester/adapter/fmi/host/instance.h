// An unpacked FMU's shared library, and the instances that it makes, behind calls that are the same
// for FMI 2 and 3. fmi2.cc and fmi3.cc declare the standards' functions as they look them up.
#ifndef TESTER_ADAPTER_FMI_HOST_INSTANCE_H_
#define TESTER_ADAPTER_FMI_HOST_INSTANCE_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/host/description.h"
#include "vclock/page/instant.h"

namespace lockstep::fmi {

// It is never unloaded, which many FMUs do not survive.
class Library {
 public:
  // An error is a clause that follows the FMU's name.
  static absl::StatusOr<Library> Load(const std::filesystem::path& folder,
                                      const Description& description);

  // Null if it has no such function.
  void* Find(const std::string& name) const;

  const std::filesystem::path& folder() const { return folder_; }

 private:
  void* handle_ = nullptr;
  std::filesystem::path folder_;
  std::string prefix_;
};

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
  Function(const Library& library, std::string name)
      : name_(std::move(name)), pointer_(reinterpret_cast<Pointer>(library.Find(name_))) {}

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

inline double Seconds(vclock::Duration time) { return static_cast<double>(time.count()) / 1e9; }

// What an instance is told, or must keep to.
struct Usage {
  std::string name;
  vclock::Duration grain{1};
  bool fixed_step = false;
  bool rolls_back = false;
  bool returns_early = false;
  std::vector<Variable> clocked;  // The clocked variables that will be read.
};

// An error is a clause that follows the FMU's name. If the FMU is at fault it is Aborted, or
// Internal if no rollback may follow.
class Instance {
 public:
  virtual ~Instance() = default;

  // Parameters are set before the first of these, and inputs between them.
  virtual absl::Status BeginInitialisation() = 0;
  virtual absl::Status EndInitialisation() = 0;

  // The variable is a number, and the value fits it.
  virtual absl::Status Set(const Variable& variable, double value) = 0;
  virtual absl::Status SetText(const Variable& variable, const std::string& text) = 0;
  virtual absl::StatusOr<double> Get(const Variable& variable) = 0;

  // `from` is where the last step ended. Returns where this one did: at `to`, unless it was allowed
  // to return early, and always after `from`.
  virtual absl::StatusOr<vclock::Duration> Step(vclock::Duration from, vclock::Duration to) = 0;

  // The next event that is known beforehand, such as the tick of a clock, or else the greatest
  // time.
  virtual vclock::Duration NextEvent() const { return vclock::Duration::max(); }

  // There is one saved state, which can be restored any number of times.
  virtual absl::Status Save();
  virtual absl::Status Restore() { return set_state_(instance_, state_); }

 protected:
  Instance(const Library& library, const Description& description, Usage usage)
      : library_(library), description_(description), usage_(std::move(usage)) {}

  // Calls the function of that name, which returns an instance.
  template <typename... Arguments>
  absl::Status Make(const std::string& name, Arguments... arguments) {
    const auto make = reinterpret_cast<void* (*)(Arguments...)>(library_.Find(name));
    if (make == nullptr) return absl::UnimplementedError("has no function " + name);
    instance_ = make(arguments...);
    return instance_ != nullptr ? absl::OkStatus() : absl::AbortedError("failed in " + name);
  }

  absl::Status ExitInitialisationMode();

  // For the destructor of the class whose members the FMU may still point to.
  void Free();

  const Library& library_;
  const Description& description_;
  const Usage usage_;
  void* instance_ = nullptr;
  bool running_ = false;

 private:
  const std::string prefix_ = description_.version == 2 ? "fmi2" : "fmi3";
  const std::string state_name_ = description_.version == 2 ? "FMUstate" : "FMUState";
  void* state_ = nullptr;
  Function<> exit_initialisation_{library_, prefix_ + "ExitInitializationMode"};
  Function<> terminate_{library_, prefix_ + "Terminate"};
  Function<void**> get_state_{library_, prefix_ + "Get" + state_name_};
  Function<void*> set_state_{library_, prefix_ + "Set" + state_name_};
  Function<void**> free_state_{library_, prefix_ + "Free" + state_name_};
};

// The library and the description must outlive the instance.
absl::StatusOr<std::unique_ptr<Instance>> InstantiateFmi2(const Library& library,
                                                          const Description& description,
                                                          const Usage& usage);
absl::StatusOr<std::unique_ptr<Instance>> InstantiateFmi3(const Library& library,
                                                          const Description& description,
                                                          const Usage& usage);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_INSTANCE_H_
