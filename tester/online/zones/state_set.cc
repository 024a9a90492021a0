#include "tester/online/zones/state_set.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/online/zones/stopwatches.h"

namespace lockstep::online {

bool Includes(const State& outer, const State& inner) {
  return outer.zone.Includes(inner.zone) && outer.discrete == inner.discrete &&
         outer.approximate <= inner.approximate && outer.met_purpose >= inner.met_purpose &&
         (!outer.shape || LiesIn(inner, *outer.shape));
}

StateSet::Sums StateSet::SumsOf(const zone::Zone<int64_t>& zone) {
  Sums sums = {0, 0};
  for (zone::Clock x = 0; x < zone.dimension(); ++x) {
    for (zone::Clock y = 0; y < x; ++y) {
      sums.upper += zone.at(y, x).raw();
      sums.lower += zone.at(x, y).raw();
    }
  }
  return sums;
}

void StateSet::Add(State&& state) {
  auto& members = by_hash_[absl::Hash<semantics::Discrete>()(state.discrete)];
  const Sums sums = SumsOf(state.zone);
  for (size_t i = members.size(); i-- > 0;) {
    const Member& member = members[i];
    Entry& other = entries_[member.entry];
    if (member.sums.Cover(sums) && Includes(other.state, state)) {
      if (sums.Cover(member.sums)) other.state.taken.Add(state.taken);  // The zones are equal.
      return;
    }
    if (sums.Cover(member.sums) && Includes(state, other.state)) {
      other.dropped = true;
      members[i] = members.back();
      members.pop_back();
    }
  }
  const auto has_shape = [&](const Member& one) {
    return entries_[one.entry].state.shape != nullptr;
  };
  if (state.shape &&
      std::cmp_greater_equal(std::ranges::count_if(members, has_shape), kMostShapesOfOneState)) {
    GiveUpShape(state);
  }
  members.push_back({sums, entries_.size()});
  most_zones_ = std::max(most_zones_, members.size());
  entries_.push_back({std::move(state)});
}

const State* StateSet::Next() {
  while (handed_out_ < entries_.size()) {
    const Entry& entry = entries_[handed_out_++];
    if (!entry.dropped) return &entry.state;
  }
  return nullptr;
}

States StateSet::Take() {
  States states;
  states.reserve(entries_.size());
  for (Entry& entry : entries_) {
    if (!entry.dropped) states.push_back(std::move(entry.state));
  }
  entries_.clear();
  by_hash_.clear();
  handed_out_ = 0;
  most_zones_ = 0;
  return states;
}

bool IsCommitted(const model::Model& model, const State& state, const std::vector<bool>* among) {
  for (int i = 0; i < std::ssize(model.processes); ++i) {
    if (among != nullptr && !(*among)[i]) continue;
    const int location = semantics::LocationOf(model, state.discrete, i);
    if (model.processes[i].locations[location].kind == model::Location::Kind::kCommitted)
      return true;
  }
  return false;
}

std::string DescribeVariety(const model::Model& model, const States& states) {
  constexpr size_t kNamed = 3;
  std::vector<std::pair<size_t, std::string>> varied;
  const auto count = [&](const std::string& name, const char* what, const auto& read) {
    absl::flat_hash_set<int64_t> seen;
    for (const State& state : states) seen.insert(read(state));
    if (seen.size() < 2) return;
    varied.emplace_back(seen.size(), absl::StrCat(name, " (", seen.size(), " ", what, ")"));
  };
  for (size_t i = 0; i < model.variables.size(); ++i) {
    count(model.variables[i].name, "values", [i](const State& state) { return state.discrete[i]; });
  }
  for (int i = 0; i < std::ssize(model.processes); ++i) {
    count(model.processes[i].name, "locations",
          [&](const State& state) { return semantics::LocationOf(model, state.discrete, i); });
  }
  for (int i = 1; i < std::ssize(model.clocks); ++i) {
    count(model.clocks[i].name, "ranges",
          [i](const State& state) { return state.zone.at(i, state.zone.dimension() - 1).raw(); });
  }
  std::ranges::sort(varied, std::greater());
  varied.resize(std::min(varied.size(), kNamed));
  return absl::StrJoin(varied, ", ", [](std::string* out, const auto& one) { *out += one.second; });
}

}  // namespace lockstep::online
