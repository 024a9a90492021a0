// What crosses between the tester and the system under test, in the model's terms.
#ifndef TESTER_ONLINE_ACTION_H_
#define TESTER_ONLINE_ACTION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace lockstep::online {

enum class Direction { kInput, kOutput };

// An index of a channel array: `appr[2]` is fixed, and in `appr[{i}]` it is one of the values.
struct ChannelIndex {
  enum class Kind { kFixed, kValue };
  Kind kind = Kind::kFixed;
  int number = 0;  // The index itself, or its position among the action's values.
};

// Both ends are included.
struct Interval {
  double low = 0;
  double high = 0;

  friend bool operator==(Interval, Interval) = default;
};

// A real-valued signal that the model tracks as the interval between two global integers.
struct BoundsDeclaration {
  std::string name;
  std::string low;
  std::string high;
  int64_t steps = 100;   // The tester picks an input's value as a multiple of 1 / steps.
  std::string variable;  // The model's clock or real variable, in place of `low` and `high`.
  double grain = 0.01;   // With `variable`: an input's value is rounded to a multiple of this.
  std::string sets;      // A clock that takes the signal's value where the action resets it.

  friend bool operator==(const BoundsDeclaration&, const BoundsDeclaration&) = default;
};

// Makes a channel of the model observable.
struct ActionDeclaration {
  Direction direction = Direction::kInput;
  std::string channel;  // Without indices.
  std::vector<ChannelIndex> indices;
  std::vector<std::string> values;  // Each names an index, or else a global integer.
  std::string place;                // "FILE:LINE", for errors.
  std::vector<BoundsDeclaration> bounds;
  bool simulated = false;  // A simulator raises it. The tester only checks such an input.

  bool IsGivenByTester() const { return direction == Direction::kInput && !simulated; }
  bool IsIndex(size_t value) const;

  // The names of the values, and then of the signals.
  std::vector<std::string> CarriedNames() const;
};

struct Action {
  int declaration = 0;          // A position in the list of declarations.
  std::vector<int64_t> values;  // One for each that is declared.

  // One for each of the declared bounds, in the model's units. A known value has equal ends.
  std::vector<Interval> signals;

  friend bool operator==(const Action&, const Action&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Action& action) {
    return Hash::combine(std::move(hash), action.declaration, action.values);
  }
};

// "7.5" or "7..8".
std::string Label(Interval signal);
std::optional<Interval> ParseSignal(absl::string_view text);

// Such as "grasp", "level(3)" or "move[2](10,-4)". Signals follow the values, as in "heat(1,7.5)"
// or "heat(1,7..8)". It never holds a space.
std::string Label(const std::vector<ActionDeclaration>& declarations, const Action& action);

// Reads what Label() writes. An error is a clause that names the text.
absl::StatusOr<Action> ParseLabel(const std::vector<ActionDeclaration>& declarations,
                                  absl::string_view label);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ACTION_H_
