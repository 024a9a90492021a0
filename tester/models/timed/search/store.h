// The states that a search has found, in the order found, with the way to each. Of the zones for
// one discrete state it keeps only those that no other includes.
#ifndef TESTER_MODELS_TIMED_SEARCH_STORE_H_
#define TESTER_MODELS_TIMED_SEARCH_STORE_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/search/trace.h"
#include "tester/models/timed/semantics/state.h"
#include "tester/models/timed/zone/kernels.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::search {

using Id = uint32_t;
inline constexpr Id kNoId = UINT32_MAX;

// Numbered records of `length` items each. They lie in blocks, so growing never copies, never moves
// a record, and never needs more memory than bytes() says.
template <typename Item>
class RecordPool {
 public:
  explicit RecordPool(size_t length = 1)
      : length_(length), shift_(std::bit_width(kBlockBytes / (length * sizeof(Item)) / 2)) {}

  Id Add() {
    if ((size_ >> shift_) == blocks_.size()) blocks_.emplace_back(length_ << shift_);
    return size_++;
  }

  Item* operator[](Id id) { return &blocks_[id >> shift_][(id & ((1U << shift_) - 1)) * length_]; }
  const Item* operator[](Id id) const { return const_cast<RecordPool&>(*this)[id]; }

  // Gives up the block that record `id` completes, if any. Its records must not be used again.
  void ReleaseUpTo(Id id) {
    if (((id + 1) >> shift_) != (id >> shift_)) blocks_[id >> shift_] = std::vector<Item>();
  }

  Id size() const { return size_; }
  size_t length() const { return length_; }
  size_t bytes() const { return blocks_.size() * (length_ << shift_) * sizeof(Item); }

 private:
  static constexpr size_t kBlockBytes = 1 << 16;

  size_t length_;
  unsigned shift_;  // A block holds 2^shift_ records.
  Id size_ = 0;
  std::vector<std::vector<Item>> blocks_;
};

// Numbers the discrete states, each packed into as few bits as its ranges allow.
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

    size_t operator()(auto key) const {
      return absl::HashOf(absl::MakeConstSpan(Words(key), records->length()));
    }

    bool operator()(auto left, auto right) const {
      return std::equal(Words(left), Words(left) + records->length(), Words(right));
    }

    const RecordPool<uint64_t>* records = nullptr;
  };

  static std::vector<Field> Layout(const model::Model& model);

  std::vector<Field> fields_;
  RecordPool<uint64_t> records_;
  std::vector<uint64_t> packed_;
  absl::flat_hash_set<Id, ByContent, ByContent> index_;
};

// Zones whose bounds are packed into a narrower type. One zone at a time is the candidate, which is
// packed once and then compared with many.
template <typename Narrow>
struct ZonePool {
  explicit ZonePool(int size) : size(size), zones(size), candidate(size) {}

  // Returns whether the zone fits. If not, only CandidateIsIn may be used.
  bool SetCandidate(const auto& zone) {
    return zone::Pack(zone.bounds().data(), candidate.data(), size);
  }

  bool CandidateIsIn(Id id) const { return zone::AllAtMost(candidate.data(), zones[id], size); }
  bool CandidateIncludes(Id id) const { return zone::AllAtMost(zones[id], candidate.data(), size); }

  // `zone` must have the right dimension.
  void Load(Id id, auto& zone) const {
    zone::Unpack(zones[id], zone.mutable_bounds().data(), size);
  }

  int size;  // The number of bounds in a zone.
  RecordPool<Narrow> zones;
  std::vector<Narrow> candidate;
};

// How a state was reached.
struct Predecessor {
  Id parent = kNoId;
  uint32_t transition = 0;  // Its fingerprint.
};

// Zones start with 8-bit bounds, and all move to a wider type when one does not fit.
template <typename Int>
class Store {
 public:
  Store(const model::Model& model, size_t memory_limit)
      : discretes_(model),
        dimension_(static_cast<int>(model.clocks.size())),
        pool_(ZonePool<int8_t>(dimension_ * dimension_)),
        memory_limit_(memory_limit) {}

  Id Intern(const semantics::Discrete& discrete) {
    const Id id = discretes_.Intern(discrete);
    if (id == first_nodes_.size()) *first_nodes_[first_nodes_.Add()] = kNoId;
    return id;
  }

  bool Covers(Id discrete, const zone::Zone<Int>& zone) {
    Id id = *first_nodes_[discrete];
    const auto find = [&](auto& pool) {
      pool.SetCandidate(zone);
      while (id != kNoId && !pool.CandidateIsIn(nodes_[id]->zone)) id = nodes_[id]->next;
      return id != kNoId;
    };
    return id != kNoId && std::visit(find, pool_);
  }

  // Adds a zone that is not covered, and drops those that it covers. Returns false, having done
  // nothing, if the memory is used up.
  bool Add(Id discrete, const zone::Zone<Int>& zone, Predecessor from) {
    if (bytes() > memory_limit_ || nodes_.size() == kNoId) return false;
    while (!std::visit([&](auto& pool) { return pool.SetCandidate(zone); }, pool_)) {
      if (!(pool_.index() == 0 ? Widen<int8_t, int16_t>() : Widen<int16_t, Int>())) return false;
    }
    std::visit([&](auto& pool) { AddCandidate(pool, discrete, from); }, pool_);
    return true;
  }

  // Returns false if the node has been dropped.
  bool Load(Id id, semantics::State<Int>& state) const {
    const Node& node = *nodes_[id];
    if (node.zone == kNoId) return false;
    discretes_.Load(node.discrete, state.discrete);
    std::visit([&](const auto& pool) { pool.Load(node.zone, state.zone); }, pool_);
    return true;
  }

  // The steps after the initial state. Dropped nodes still count.
  Path PathTo(Id id) const {
    Path path;
    for (; nodes_[id]->from.parent != kNoId; id = nodes_[id]->from.parent) {
      path.push_back({.transition = nodes_[id]->from.transition});
      discretes_.Load(nodes_[id]->discrete, path.back().target);
    }
    std::ranges::reverse(path);
    return path;
  }

  Id node_count() const { return nodes_.size(); }
  Id discrete_count() const { return discretes_.size(); }
  Id zone_count() const { return zone_count_; }
  size_t bytes() const {
    const size_t zones = std::visit([](const auto& pool) { return pool.zones.bytes(); }, pool_);
    return discretes_.bytes() + zones + nodes_.bytes() + first_nodes_.bytes();
  }

 private:
  struct Node {
    Id discrete = kNoId;
    Id zone = kNoId;
    Id next = kNoId;  // With the same discrete state.
    Predecessor from;
  };

  // Returns false if the memory would not do. Every zone fits in the last type.
  template <typename Narrow, typename Wider>
  bool Widen() {
    auto& old = std::get<ZonePool<Narrow>>(pool_);
    const size_t growth = (sizeof(Wider) / sizeof(Narrow) - 1) * old.zones.bytes();
    if (bytes() + growth > memory_limit_) return false;
    ZonePool<Wider> wider(old.size);
    zone::Zone<Int> zone(dimension_);
    for (Id id = 0; id < old.zones.size(); ++id) {
      old.Load(id, zone);
      zone::Pack(zone.bounds().data(), wider.zones[wider.zones.Add()], wider.size);
      old.zones.ReleaseUpTo(id);
    }
    pool_ = std::move(wider);
    return true;
  }

  void AddCandidate(auto& pool, Id discrete, Predecessor from) {
    for (Id* link = first_nodes_[discrete]; *link != kNoId;) {
      Node& node = *nodes_[*link];
      if (pool.CandidateIncludes(node.zone)) {
        unused_zones_.push_back(std::exchange(node.zone, kNoId));
        --zone_count_;
        *link = node.next;
      } else {
        link = &node.next;
      }
    }
    if (unused_zones_.empty()) unused_zones_.push_back(pool.zones.Add());
    std::ranges::copy(pool.candidate, pool.zones[unused_zones_.back()]);
    const Id id = nodes_.Add();
    *nodes_[id] = {discrete, unused_zones_.back(), std::exchange(*first_nodes_[discrete], id),
                   from};
    unused_zones_.pop_back();
    ++zone_count_;
  }

  DiscreteTable discretes_;
  int dimension_;
  std::variant<ZonePool<int8_t>, ZonePool<int16_t>, ZonePool<Int>> pool_;
  std::vector<Id> unused_zones_;
  RecordPool<Node> nodes_;
  RecordPool<Id> first_nodes_;  // For each discrete state.
  Id zone_count_ = 0;
  size_t memory_limit_;
};

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_STORE_H_
