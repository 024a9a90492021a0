// A set of small numbers that many processes add to and one drains, without a lock.
#ifndef VCLOCK_PAGE_MARK_SET_H_
#define VCLOCK_PAGE_MARK_SET_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace lockstep::vclock {

// Unlike a queue, it cannot fill up, and a writer that is killed half-way wedges nothing.
template <size_t kSize>
class MarkSet {
 public:
  void Mark(size_t number) {
    words_[number / 64].fetch_or(Bit(number));
    summary_[number / 64 / 64].fetch_or(Bit(number / 64));
  }

  bool empty() const {
    return std::ranges::all_of(summary_,
                               [](const std::atomic<uint64_t>& word) { return word == 0; });
  }

  // Removes and visits every number, in ascending order.
  template <typename Visit>
  void Drain(Visit visit) {
    for (size_t group = 0; group < summary_.size(); ++group) {
      DrainWord(summary_, group, [&](size_t word) { DrainWord(words_, word, visit); });
    }
  }

 private:
  static_assert(kSize % (size_t{64} * 64) == 0);

  static uint64_t Bit(size_t number) { return uint64_t{1} << (number % 64); }

  template <typename Words, typename Visit>
  static void DrainWord(Words& words, size_t index, Visit visit) {
    if (words[index].load() == 0) return;
    for (uint64_t bits = words[index].exchange(0); bits != 0; bits &= bits - 1) {
      visit(index * 64 + std::countr_zero(bits));
    }
  }

  std::array<std::atomic<uint64_t>, kSize / 64 / 64> summary_;
  std::array<std::atomic<uint64_t>, kSize / 64> words_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_MARK_SET_H_
