// What an importer needs from an FMU's modelDescription.xml, for FMI 2 and 3 alike.
#ifndef TESTER_ADAPTER_FMI_HOST_DESCRIPTION_H_
#define TESTER_ADAPTER_FMI_HOST_DESCRIPTION_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace lockstep::fmi {

// As FMI 3 names them. FMI 2 has only kFloat64, kInt32, kBoolean and kString.
enum class Type {
  kFloat32,
  kFloat64,
  kInt8,
  kUInt8,
  kInt16,
  kUInt16,
  kInt32,
  kUInt32,
  kInt64,
  kUInt64,
  kBoolean,
  kString,
  kOther,
};

inline constexpr std::array<const char*, 12> kTypeNames = {
    "Float32", "Float64", "Int8",  "UInt8",  "Int16",   "UInt16",
    "Int32",   "UInt32",  "Int64", "UInt64", "Boolean", "String"};

// Calls `use` with a zero of the C type that holds such a number.
auto WithZeroOf(Type type, const auto& use) {
  using Number = std::variant<float, double, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t,
                              int64_t, uint64_t, bool>;
  static constexpr std::array<Number, std::variant_size_v<Number>> kZeros = {
      float{},   double{},   int8_t{},  uint8_t{},  int16_t{}, uint16_t{},
      int32_t{}, uint32_t{}, int64_t{}, uint64_t{}, bool{}};
  return std::visit(use, kZeros[static_cast<size_t>(type)]);
}

struct Variable {
  std::string name;
  uint32_t reference = 0;
  Type type = Type::kOther;
  std::string causality;
  bool discrete = false;
  bool set_at_start = false;     // It may be.
  bool set_in_the_run = false;   // Likewise.
  std::string unusable;          // What it is, if Lockstep cannot use that: "an array".
  std::vector<uint32_t> clocks;  // If any, it can be read and set only while one of them is active.

  bool IsNumber() const { return type < Type::kString && unusable.empty(); }

  // The value as this variable holds it. Nothing if it is out of the type's range.
  std::optional<double> Fit(double value) const;
};

struct Clock {
  enum class Kind {
    kFixed,  // Or constant. This and the next are periodic.
    kTunable,
    kChanging,   // The FMU gives the next interval at each tick,
    kCountdown,  // or at any event.
    kOwn,        // An output or a local one, which the FMU activates.
  };

  std::string name;
  uint32_t reference = 0;
  Kind kind = Kind::kOwn;
  std::optional<double> interval;  // In seconds, as is the next.
  double shift = 0;

  bool IsPeriodic() const { return kind == Kind::kFixed || kind == Kind::kTunable; }
};

struct Description {
  int version = 2;
  std::string identifier;  // Names the library.
  std::string token;
  bool variable_step = false;
  bool saves_state = false;
  bool has_event_mode = false;
  bool returns_early = false;
  bool evaluates_discrete_states = false;
  std::optional<double> step;  // In seconds, as is the next.
  std::optional<double> internal_step;
  std::optional<double> tolerance;
  std::map<std::string, Variable> variables;
  std::optional<Variable> time;  // The independent one, in FMI 2.
  std::vector<Clock> clocks;
};

// `path` is only used in errors, which start with it. Refuses what is not for co-simulation, and
// clocks that cannot be served.
absl::StatusOr<Description> ParseDescription(absl::string_view bytes, const std::string& path);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_DESCRIPTION_H_
