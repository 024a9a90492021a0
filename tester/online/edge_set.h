// The edges of a run that leads to a state, from the start of the test. Coverage comes from these.
#ifndef TESTER_ONLINE_EDGE_SET_H_
#define TESTER_ONLINE_EDGE_SET_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "tester/models/timed/model/outline.h"
#include "tester/online/result.h"

namespace lockstep::online {

// A set of edges, numbered through all shown processes.
class EdgeSet {
 public:
  void Add(size_t edge) {
    if (edge / kBits >= words_.size()) words_.resize((edge / kBits) + 1);
    words_[edge / kBits] |= uint64_t{1} << (edge % kBits);
  }
  void Add(const EdgeSet& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  }
  bool Contains(size_t edge) const {
    return edge / kBits < words_.size() && ((words_[edge / kBits] >> (edge % kBits)) & 1) != 0;
  }

 private:
  static constexpr size_t kBits = 64;

  absl::InlinedVector<uint64_t, 3> words_;
};

// By shown process: the number of its first edge.
inline std::vector<size_t> FirstEdges(const model::Model& model) {
  std::vector<size_t> first;
  for (size_t edges = 0; const model::Process& process : model::ShownProcesses(model)) {
    first.push_back(std::exchange(edges, edges + process.edges.size()));
  }
  return first;
}

// The edges on the runs that lead to `states`.
template <typename State>
Coverage CoverageOf(const model::Model& model, const std::vector<State>& states) {
  EdgeSet all;
  for (const State& state : states) all.Add(state.taken);
  Coverage coverage;
  size_t number = 0;
  for (const model::Process& process : model::ShownProcesses(model)) {
    std::vector<bool>& edges = coverage.edges.emplace_back();
    while (edges.size() < process.edges.size()) edges.push_back(all.Contains(number++));
  }
  return coverage;
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_EDGE_SET_H_
