// Pooled storage for the many small things that a search keeps.
#ifndef TESTER_MODELS_TIMED_SEARCH_RECORDS_H_
#define TESTER_MODELS_TIMED_SEARCH_RECORDS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lockstep::search {

using Id = uint32_t;
inline constexpr Id kNoId = UINT32_MAX;

// Numbered records of `length` items each. They lie in blocks, so growing never copies, never moves
// a record, and never needs more memory than bytes() says.
template <typename Item>
class Records {
 public:
  explicit Records(size_t length = 1)
      : length_(length), shift_(std::bit_width(kBlockBytes / (length * sizeof(Item)) / 2)) {}

  Id Add() {
    if ((size_ >> shift_) == blocks_.size()) blocks_.emplace_back(length_ << shift_);
    return size_++;
  }

  Item* operator[](Id id) { return &blocks_[id >> shift_][(id & ((1U << shift_) - 1)) * length_]; }
  const Item* operator[](Id id) const { return const_cast<Records&>(*this)[id]; }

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

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_RECORDS_H_
