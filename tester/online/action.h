// What crosses between the tester and the system under test, in the model's terms.
#ifndef TESTER_ONLINE_ACTION_H_
#define TESTER_ONLINE_ACTION_H_

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::online {

enum class Direction { kInput, kOutput };

// An index of a channel array: `appr[2]` is fixed, and in `appr[{i}]` it is one of the values.
struct ChannelIndex {
  enum class Kind { kFixed, kValue };
  Kind kind = Kind::kFixed;
  int number = 0;  // The index itself, or its position among the action's values.
};

// Makes a channel of the model observable.
struct ActionDeclaration {
  Direction direction = Direction::kInput;
  std::string channel;  // Without indices.
  std::vector<ChannelIndex> indices;
  std::vector<std::string> values;  // Each names an index, or else a global integer.
  std::string place;                // "FILE:LINE", for errors.

  bool IsIndex(size_t value) const;
};

struct Action {
  int declaration = 0;          // A position in the list of declarations.
  std::vector<int64_t> values;  // One for each that is declared.

  friend bool operator==(const Action&, const Action&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Action& action) {
    return Hash::combine(std::move(hash), action.declaration, action.values);
  }
};

// Such as "grasp", "level(3)" or "move[2](10,-4)". It never holds a space.
std::string Label(const std::vector<ActionDeclaration>& declarations, const Action& action);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ACTION_H_
