// Stores zones with 8-bit bounds, and moves them all to a wider type when one does not fit.
#ifndef TESTER_MODELS_TIMED_SEARCH_ZONE_POOL_H_
#define TESTER_MODELS_TIMED_SEARCH_ZONE_POOL_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "tester/models/timed/search/records.h"
#include "tester/models/timed/zone/kernels.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::search {

// One zone at a time is the candidate, which is packed once and then compared with many.
template <typename Int>
class ZonePool {
 public:
  explicit ZonePool(int dimension)
      : dimension_(dimension), size_(dimension * dimension), storage_(Storage<int8_t>(size_)) {}

  // Returns whether the zone fits. If not, only CandidateIsIn may be used.
  bool SetCandidate(const zone::Zone<Int>& zone) {
    return std::visit(
        [&](auto& storage) {
          return zone::Pack(zone.bounds().data(), storage.candidate.data(), size_);
        },
        storage_);
  }

  // Moves to the next wider type. Every zone fits in the last.
  void Widen() { storage_.index() == 0 ? Repack<int16_t>() : Repack<Int>(); }

  size_t BytesOnceWidened() const {
    return storage_.index() == 0 ? 2 * bytes() : sizeof(Int) / 2 * bytes();
  }

  bool CandidateIsIn(Id id) const {
    return std::visit(
        [&](const auto& storage) {
          return zone::AllAtMost(storage.candidate.data(), storage.zones[id], size_);
        },
        storage_);
  }

  bool CandidateIncludes(Id id) const {
    return std::visit(
        [&](const auto& storage) {
          return zone::AllAtMost(storage.zones[id], storage.candidate.data(), size_);
        },
        storage_);
  }

  Id AddCandidate() {
    return std::visit(
        [&](auto& storage) {
          if (unused_.empty()) unused_.push_back(storage.zones.Add());
          const Id id = unused_.back();
          unused_.pop_back();
          std::ranges::copy(storage.candidate, storage.zones[id]);
          return id;
        },
        storage_);
  }

  void Remove(Id id) { unused_.push_back(id); }

  // `zone` must have the right dimension.
  void Load(Id id, zone::Zone<Int>& zone) const {
    std::visit(
        [&](const auto& storage) {
          zone::Unpack(storage.zones[id], zone.mutable_bounds().data(), size_);
        },
        storage_);
  }

  size_t bytes() const {
    return std::visit([](const auto& storage) { return storage.zones.bytes(); }, storage_);
  }

 private:
  template <typename Narrow>
  struct Storage {
    explicit Storage(int size) : zones(size), candidate(size) {}

    Records<Narrow> zones;
    std::vector<Narrow> candidate;
  };

  template <typename Wider>
  void Repack() {
    Storage<Wider> wider(size_);
    zone::Zone<Int> zone(dimension_);
    std::visit(
        [&](auto& old) {
          for (Id id = 0; id < old.zones.size(); ++id) {
            Load(id, zone);
            zone::Pack(zone.bounds().data(), wider.zones[wider.zones.Add()], size_);
            old.zones.ReleaseUpTo(id);
          }
        },
        storage_);
    storage_ = std::move(wider);
  }

  int dimension_;
  int size_;
  std::variant<Storage<int8_t>, Storage<int16_t>, Storage<Int>> storage_;
  std::vector<Id> unused_;
};

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_ZONE_POOL_H_
