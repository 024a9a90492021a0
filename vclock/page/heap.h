// A priority queue that lives in the page: a binary heap with one entry for each owner at most.
#ifndef VCLOCK_PAGE_HEAP_H_
#define VCLOCK_PAGE_HEAP_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace lockstep::vclock {

// Starts as zeros.
template <size_t kOwners>
class Heap {
 public:
  struct Entry {
    bool Precedes(const Entry& other) const {
      return major != other.major ? major < other.major : minor < other.minor;
    }

    int64_t major;
    uint64_t minor;
    uint32_t owner;
  };

  bool empty() const { return size_ == 0; }
  const Entry& top() const { return entries_[0]; }

  void Clear() { size_ = 0; }

  void Set(const Entry& entry) { Sift(Has(entry.owner) ? places_[entry.owner] : size_++, entry); }

  void Remove(uint32_t owner) {
    if (Has(owner) && places_[owner] != --size_) Sift(places_[owner], Entry(entries_[size_]));
  }

 private:
  // A place is believed only if it points back, so Clear need not touch them.
  bool Has(uint32_t owner) const {
    return places_[owner] < size_ && entries_[places_[owner]].owner == owner;
  }

  void Put(uint32_t place, const Entry& entry) {
    entries_[place] = entry;
    places_[entry.owner] = place;
  }

  void Sift(uint32_t place, const Entry& entry) {
    for (; place > 0 && entry.Precedes(entries_[(place - 1) / 2]); place = (place - 1) / 2) {
      Put(place, entries_[(place - 1) / 2]);
    }
    for (uint32_t child = 0; (child = 2 * place + 1) < size_; place = child) {
      if (child + 1 < size_ && entries_[child + 1].Precedes(entries_[child])) ++child;
      if (!entries_[child].Precedes(entry)) break;
      Put(place, entries_[child]);
    }
    Put(place, entry);
  }

  uint32_t size_;
  std::array<Entry, kOwners> entries_;
  std::array<uint32_t, kOwners> places_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_HEAP_H_
