// Who waits for what, as in the kernel's table of futexes: a queue for each key, in hash buckets.
#ifndef VCLOCK_PAGE_WAIT_QUEUES_H_
#define VCLOCK_PAGE_WAIT_QUEUES_H_

#include <array>
#include <cstdint>

#include "vclock/page/mix.h"
#include "vclock/page/slot.h"

namespace lockstep::vclock {

// Names a futex, a file, or one of the groups below.
using Key = uint64_t;
inline constexpr size_t kMaxKeys = 20;

enum Group : uint8_t {
  kSpinners = 1,
  kInputReaders,   // Of the world's inherited standard input.
  kOutputWriters,  // To its inherited standard output or error.
  kTerminalWatchers,
  kSharedFutexWaiters,
  kUnixSenders,  // A one-way shutdown ends their calls, and shows in no poll.
  kRetriers,     // They try again whenever nobody else is ready, and now and then.
};

// The top bit keeps these apart from the groups, and from the wake set's other tags.
constexpr Key HashedKey(uint64_t where, uint64_t what) { return Mix(where, what) | Key{1} << 63; }
constexpr bool IsHashed(Key key) { return key >> 63 != 0; }

// Starts as zeros.
class WaitQueues {
 public:
  // A key may change only while it is not linked.
  Key& KeyOf(SlotIndex slot, size_t position) { return nodes_[slot * kMaxKeys + position].key; }
  Key KeyOf(SlotIndex slot, size_t position) const {
    return nodes_[slot * kMaxKeys + position].key;
  }

  // Behind all whose tickets are no higher.
  void Link(SlotIndex slot, size_t key_count, uint64_t ticket) {
    tickets_[slot] = ticket;
    const auto is_later = [&](uint32_t id) { return tickets_[id / kMaxKeys] > ticket; };
    for (uint32_t id = slot * kMaxKeys; key_count-- > 0; ++id) {
      Node& node = nodes_[id];
      uint32_t& head = HeadOf(node.key);
      if (head == 0) head = node.previous = id;
      node.next = head;
      if (is_later(head)) {
        head = id;
      } else {
        while (is_later(nodes_[node.next].previous)) node.next = nodes_[node.next].previous;
      }
      node.previous = nodes_[node.next].previous;
      nodes_[node.previous].next = nodes_[node.next].previous = id;
    }
  }

  void Unlink(SlotIndex slot, size_t key_count) {
    for (uint32_t id = slot * kMaxKeys; key_count-- > 0; ++id) {
      const Node& node = nodes_[id];
      nodes_[node.previous].next = node.next;
      nodes_[node.next].previous = node.previous;
      if (uint32_t& head = HeadOf(node.key); head == id) head = node.next == id ? 0 : node.next;
    }
  }

  // The longest waiter that `accepts` takes, or kNoSlot. That must not link or unlink.
  template <typename Accepts>
  SlotIndex Find(Key key, Accepts accepts) {
    const uint32_t head = HeadOf(key);
    for (uint32_t id = head; id != 0; id = nodes_[id].next == head ? 0 : nodes_[id].next) {
      const auto slot = static_cast<SlotIndex>(id / kMaxKeys);
      if (nodes_[id].key == key && accepts(slot)) return slot;
    }
    return kNoSlot;
  }

  SlotIndex First(Key key) {
    return Find(key, [](SlotIndex) { return true; });
  }

  template <typename Visit>
  void ForEach(Key key, Visit visit) {
    Find(key, [&](SlotIndex slot) {
      visit(slot);
      return false;
    });
  }

  void Clear() { heads_ = {}; }

 private:
  struct Node {
    Key key;
    uint32_t previous;
    uint32_t next;
  };

  uint32_t& HeadOf(Key key) { return heads_[key % heads_.size()]; }

  std::array<uint32_t, 16'384> heads_;
  std::array<uint64_t, kSlots> tickets_;
  std::array<Node, kSlots * kMaxKeys> nodes_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_WAIT_QUEUES_H_
