// What one thread shares with the daemon. All-zero bytes are a free slot.
#ifndef VCLOCK_PAGE_SLOT_H_
#define VCLOCK_PAGE_SLOT_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "vclock/page/instant.h"
#include "vclock/page/request.h"

namespace lockstep::vclock {

using SlotIndex = uint16_t;
inline constexpr SlotIndex kNoSlot = 0;

// A world's commands are numbered from 0, in the order in which they were spawned.
using CommandId = int32_t;

enum class Phase : uint8_t {
  kRunning,  // Or blocked in a call that the shim has not seen.
  kWaiting,  // Slot::wait is valid.
  kFired,    // The daemon has ended the wait.
  kAsking,   // Slot::request is valid.
};

// A phase and a serial number in one futex word, so that nobody acts on a wait that is over.
struct State {
  constexpr Phase phase() const { return static_cast<Phase>(word & 3); }
  constexpr State In(Phase phase) const { return {(word & ~3U) | static_cast<uint32_t>(phase)}; }
  constexpr State Next() const { return {(word & ~3U) + 4}; }
  bool operator==(const State&) const = default;

  uint32_t word;
};

// As in the kernel's table of futexes: a hash of what several threads may be asleep on, a futex's
// address or a file. A collision costs only a needless look.
using Bucket = uint16_t;

struct Wait {
  enum class Kind : uint8_t {
    kSleep,      // Parked on Slot::state: only the clock or a signal ends it.
    kSpinStep,   // The same, and it ends whenever the clock moves.
    kInWakeSet,  // In poll or select, and all its descriptors are in the wake set.
    kOther,      // Only the kernel knows whether it has ended.
  };

  bool parked() const { return kind == Kind::kSleep || kind == Kind::kSpinStep; }

  Instant deadline;
  int32_t call;  // The program's system call.
  Kind kind;
  bool reads_input;  // On the world's inherited standard input.
  bool writes_output;
  bool may_watch_terminal;
  bool rechecked;  // The daemon has poked the thread, and it has found nothing to read.

  // For the descriptors that others wait for too, and that are in the common wake set instead.
  uint8_t bucket_count;
  std::array<Bucket, 4> buckets;
};

// The daemon found the thread blocked in a call that is too frequent to trap, such as read, and
// asks the shim to take it over.
struct Takeover {
  uint64_t return_address;  // 0: no such request.
  int32_t call;
};

enum class Cloning : uint8_t {
  kNo,
  kChildUnknown,    // If the thread dies now, the daemon must search for its child.
  kVforkChildRuns,  // The thread shows as busy (state D), but only waits.
};

struct alignas(64) Slot {
  std::atomic<int32_t> tid;
  std::atomic<int32_t> pid;  // 0 until the thread has introduced itself with the fields below.
  int32_t parent_pid;        // 0 in a command's own process.
  CommandId command;         // That this process is, or descends from.
  bool launching;            // It is still the shim, which has yet to execute the command.
  uint32_t programs_run;     // Counts exec.
  uint64_t creation_order;   // In the whole world, from Page::creations.
  uint64_t lineage;          // Names the thread by its ancestry, which no race changes.
  uint64_t address_space;    // Tells private futexes at the same address apart.
  Name program;              // Its file's name.

  std::atomic<State> state;
  Wait wait;
  std::atomic<bool> signal_due;  // kWakeSignal is on its way, and must not hit a later call.
  std::atomic<bool> dormant;     // The daemon has stopped looking at this thread.
  std::atomic<bool> thread_signalled;
  std::atomic<bool> process_signalled;
  std::atomic<bool> sleeps_briefly;    // As in an expired wait, so it is not at rest.
  std::atomic<bool> would_jump_alone;  // Only while shortcuts are being checked.
  std::atomic<Cloning> cloning;
  std::atomic<int32_t> holds;
  std::atomic<int32_t> seen_in_call;  // For `lockstep status`, which may not ask the kernel.
  Takeover takeover;
  Request request;

  alignas(8) std::array<std::byte, 384> shim_data;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_SLOT_H_
