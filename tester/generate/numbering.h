#ifndef TESTER_GENERATE_NUMBERING_H_
#define TESTER_GENERATE_NUMBERING_H_

#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"

namespace lockstep::generate {

// Numbers values from 0, in the order in which they are first seen. References stay valid.
template <typename Value>
class Numbering {
 public:
  Numbering() = default;
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  int NumberOf(Value value) {
    const auto [entry, added] = numbers_.try_emplace(std::move(value), size());
    if (added) values_.push_back(&entry->first);
    return entry->second;
  }

  const Value& operator[](int number) const { return *values_[number]; }
  int size() const { return static_cast<int>(values_.size()); }

 private:
  absl::node_hash_map<Value, int> numbers_;
  std::vector<const Value*> values_;
};

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_NUMBERING_H_
