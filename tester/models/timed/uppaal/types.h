// The types of the language, with their sizes and ranges worked out.
#ifndef TESTER_MODELS_TIMED_UPPAAL_TYPES_H_
#define TESTER_MODELS_TIMED_UPPAAL_TYPES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/timed/model/program.h"

namespace lockstep::uppaal {

inline constexpr model::Range kPlainInt = {INT16_MIN, INT16_MAX};

struct Type {
  enum class Kind : uint8_t {
    kInt,  // Also a scalar set.
    kBool,
    kClock,
    kChannel,
    kArray,
    kStruct,
    kIgnored,  // A double, a string or a hybrid clock. It takes no room and has no value.
    kVoid,
    kClockSum,  // Such as x - y + 1, on its way into a comparison.
  };

  // Variables, clocks and channels are numbered apart, so one object holds only one of these.
  enum class Storage : uint8_t { kVariables, kClocks, kChannels };

  struct Field {
    std::string name;
    const Type* type = nullptr;
    int32_t offset = 0;
  };

  Kind kind = Kind::kInt;
  const char* noun = "an integer";  // Unless it is an aggregate.
  model::Range range = kPlainInt;   // Of the values, or of an array's indices.
  bool bounded = false;             // Whether the range was written out.
  const Type* element = nullptr;
  std::vector<Field> fields;
  Storage storage = Storage::kVariables;
  int32_t size = 1;    // In cells.
  int32_t leaves = 1;  // The same, but counting ignored parts.
  int depth = 0;
  bool is_const = false;
  bool urgent = false;
  bool broadcast = false;

  bool is_number() const { return kind == Kind::kInt || kind == Kind::kBool; }
  bool is_aggregate() const { return kind == Kind::kArray || kind == Kind::kStruct; }
};

// What a cell of this number type may hold. A plain `const int` is not held to 16 bits.
inline model::Range CellRange(const Type& type, bool is_const) {
  return is_const && !type.bounded ? model::kAnyValue : type.range;
}

// Whether one can stand for the other cell by cell. Ranges are checked when a value is stored.
bool SameShape(const Type& a, const Type& b);

// Whether it is const, or any field in it is.
bool HasConstPart(const Type& type);

// "an integer", "an array of 3".
std::string Describe(const Type& type);

// Visits the cells of an object called `name` in order, with their own names, such as "a[2].id".
void ForEachCell(const Type& type, const std::string& name,
                 absl::FunctionRef<void(const Type&, const std::string&)> visit);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_TYPES_H_
