// Drives an FMU through FMI 2.0, in which a boolean is an int.
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "tester/adapter/fmi/host/instance.h"
#include "vclock/base/errors.h"

namespace lockstep::fmi {
namespace {

constexpr int kForCoSimulation = 1;
constexpr int kWhetherTerminated = 3;

struct Callbacks {
  void (*log)(void* environment, const char* instance, int status, const char* category,
              const char* format, ...);
  void* (*allocate)(size_t count, size_t size);
  void (*free)(void* memory);
  void (*step_finished)(void* environment, int status);
  void* environment;
};

// Not every FMU hands the environment back, so the name is the one that it gives.
void LogFormatted(void* /*environment*/, const char* instance, int status, const char* /*category*/,
                  const char* format, ...) {
  std::array<char, 2048> message;  // NOLINT(*-member-init): an FMU may log at each call.
  message[0] = 0;
  va_list arguments;
  va_start(arguments, format);
  if (format != nullptr) std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  LogMessage(instance == nullptr ? "FMU" : instance, status, message.data());
}

std::string FileUri(const std::string& path) {
  std::string uri = "file://";
  for (const unsigned char letter : path) {
    if (absl::ascii_isalnum(letter) || std::string_view("/-._~").find(letter) != uri.npos) {
      uri += static_cast<char>(letter);
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", letter);
    }
  }
  return uri;
}

class Fmi2 final : public Instance {
 public:
  using Instance::Instance;
  ~Fmi2() override { Free(); }

  absl::Status Instantiate() override {
    const int visible = 0;
    const int logging = 1;
    return Make("fmi2Instantiate", fmu_.spec.name.c_str(), kForCoSimulation,
                description_.token.c_str(), resources_.c_str(), &callbacks_, visible, logging);
  }

  absl::Status BeginInitialisation() override {
    const std::optional<double> tolerance = description_.tolerance;
    RETURN_IF_ERROR(set_up_(instance_, tolerance ? 1 : 0, tolerance.value_or(0), 0, 0, 0));
    return enter_initialisation_(instance_);
  }

  absl::Status Set(const Variable& variable, double value) override {
    if (variable.type == Type::kFloat64) {
      return set_real_(instance_, &variable.reference, 1, &value);
    }
    const int whole = static_cast<int>(value);
    return (variable.type == Type::kBoolean ? set_boolean_ : set_integer_)(
        instance_, &variable.reference, 1, &whole);
  }

  absl::Status SetText(const Variable& variable, const std::string& text) override {
    const char* letters = text.c_str();
    return set_string_(instance_, &variable.reference, 1, &letters);
  }

  absl::StatusOr<double> Get(const Variable& variable) override {
    if (double real = 0; variable.type == Type::kFloat64) {
      RETURN_IF_ERROR(get_real_(instance_, &variable.reference, 1, &real));
      return real;
    }
    int whole = 0;
    const bool boolean = variable.type == Type::kBoolean;
    const Access<int>& get = boolean ? get_boolean_ : get_integer_;
    RETURN_IF_ERROR(get(instance_, &variable.reference, 1, &whole));
    return boolean && whole != 0 ? 1 : whole;
  }

  absl::StatusOr<Duration> Step(Duration from, Duration to) override {
    // The FMU's own sum must come to the next point, unless it wants the same length every time.
    const double length = fixed_step_ ? Seconds(to - from) : Seconds(to) - Seconds(from);
    const absl::Status status =
        step_(instance_, Seconds(from), length, fmu_.stepping.rolls_back ? 0 : 1);
    if (status.ok()) return to;
    int terminated = 0;
    if (absl::IsUnavailable(status) &&
        get_status_(instance_, kWhetherTerminated, &terminated).ok() && terminated != 0) {
      return absl::AbortedError("ended the simulation");
    }
    return status;
  }

 private:
  template <typename Value>
  using Access = Function<const uint32_t*, size_t, Value*>;

  const std::string resources_ = FileUri(fmu_.folder / "resources");
  const Callbacks callbacks_ = {LogFormatted, std::calloc, std::free, nullptr, this};

  // Whether there is a tolerance, the tolerance, the start, whether there is an end, the end.
  Function<int, double, double, int, double> set_up_{fmu_, "fmi2SetupExperiment"};
  Function<> enter_initialisation_{fmu_, "fmi2EnterInitializationMode"};
  // The time, the length, and whether no earlier state will be restored.
  Function<double, double, int> step_{fmu_, "fmi2DoStep"};
  Function<int, int*> get_status_{fmu_, "fmi2GetBooleanStatus"};
  Access<double> get_real_{fmu_, "fmi2GetReal"};
  Access<int> get_integer_{fmu_, "fmi2GetInteger"};
  Access<int> get_boolean_{fmu_, "fmi2GetBoolean"};
  Access<const double> set_real_{fmu_, "fmi2SetReal"};
  Access<const int> set_integer_{fmu_, "fmi2SetInteger"};
  Access<const int> set_boolean_{fmu_, "fmi2SetBoolean"};
  Access<const char* const> set_string_{fmu_, "fmi2SetString"};
};

}  // namespace

std::unique_ptr<Instance> MakeFmi2(const Unpacked& fmu) { return std::make_unique<Fmi2>(fmu); }

}  // namespace lockstep::fmi
