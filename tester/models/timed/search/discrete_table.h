// Numbers the discrete states, each packed into as few bits as its ranges allow.
#ifndef TESTER_MODELS_TIMED_SEARCH_DISCRETE_TABLE_H_
#define TESTER_MODELS_TIMED_SEARCH_DISCRETE_TABLE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/search/records.h"
#include "tester/models/timed/semantics/state.h"

namespace lockstep::search {

class DiscreteTable {
 public:
  explicit DiscreteTable(const model::Model& model);
  DiscreteTable(const DiscreteTable&) = delete;
  DiscreteTable& operator=(const DiscreteTable&) = delete;

  // A new state gets the next number.
  Id Intern(const semantics::Discrete& discrete);

  void Load(Id id, semantics::Discrete& discrete) const;

  Id size() const { return records_.size(); }

  // Counts the room that the index needs while it doubles.
  size_t bytes() const { return records_.bytes() + (3 * index_.capacity() * (sizeof(Id) + 1)); }

 private:
  struct Field {
    int32_t lower = 0;
    uint32_t word = 0;
    uint32_t shift = 0;
    uint64_t mask = 0;
  };

  // Lets the index hold numbers, and yet be searched by content.
  struct ByContent {
    using is_transparent = void;

    const uint64_t* Words(Id id) const { return (*records)[id]; }
    static const uint64_t* Words(const uint64_t* words) { return words; }

    template <typename Key>
    size_t operator()(Key key) const {
      return absl::HashOf(absl::MakeConstSpan(Words(key), records->length()));
    }

    template <typename Left, typename Right>
    bool operator()(Left left, Right right) const {
      return std::equal(Words(left), Words(left) + records->length(), Words(right));
    }

    const Records<uint64_t>* records = nullptr;
  };

  static std::vector<Field> Layout(const model::Model& model);

  std::vector<Field> fields_;
  Records<uint64_t> records_;
  std::vector<uint64_t> packed_;
  absl::flat_hash_set<Id, ByContent, ByContent> index_;
};

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_DISCRETE_TABLE_H_
