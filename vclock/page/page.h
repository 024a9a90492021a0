// vclock/page/ is all that the daemon and the shim share: the page, the memory that every member of
// a world maps, and the facts that both sides must agree on. The shim has no libc, so it is all in
// headers. Shared memory lets a thread read the clock and post a deadline with no system call.
//
// The page starts as all zeros. The daemon stops looking at a thread (the thread is *dormant*) once
// nothing can wake it unheard. So whoever does something that may wake a thread says so here first,
// while the daemon still counts the waker as running. A member can be killed between any two
// writes, so there are no locks.
#ifndef VCLOCK_PAGE_PAGE_H_
#define VCLOCK_PAGE_PAGE_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "vclock/page/instant.h"
#include "vclock/page/mark_set.h"
#include "vclock/page/mix.h"
#include "vclock/page/slot.h"

namespace lockstep::vclock {

// Changes with the layout, so that a shim and a daemon of different builds refuse each other.
inline constexpr uint64_t kPageMagic = 0x4c4f434b53540003;
inline constexpr const char* kPageName = "lockstep-world";

inline constexpr int kMaxThreads = 30'000;
inline constexpr size_t kSlots = 32'768;
inline constexpr size_t kMaxTimers = 65'536;
inline constexpr size_t kMaxCommands = 65'536;
inline constexpr size_t kMaxTid = size_t{4} << 20;
inline constexpr int kWakeSignal = 61;

// A new program's environment ends in two more entries, which the shim removes again. The first
// says where the page is: "DESCRIPTOR", or "segment:ID" (see shared_memory.h). The second is
// LD_PRELOAD or, when the shim itself is run, what it is to launch. That is ":COMMAND:PATH" for one
// of the world's commands, and "DESCRIPTOR:PATH" for a program to load.
inline constexpr const char* kWorldVariable = "LOCKSTEP_WORLD=";
inline constexpr const char* kLaunchVariable = "LOCKSTEP_LAUNCH=";
inline constexpr const char* kSegmentPrefix = "segment:";
inline constexpr int32_t kNoSegment = -1;

// The descriptors that every member inherits.
enum Hidden : uint8_t {
  kPageFd,
  kWakeSetFd,
  kCommonWakeSetFd,
  kAttachmentFd,
  kShimFd,
  kHooksFd,
  kHiddenFds
};

struct FileIdentity {
  bool operator==(const FileIdentity&) const = default;
  explicit operator bool() const { return inode != 0; }

  uint64_t device;
  uint64_t inode;
};

struct Settings {
  uint64_t magic;
  int32_t daemon_pid;
  int32_t segment;
  Duration wall_at_start;
  uint64_t seed;
  bool seeded;
  bool file_times;
  bool wants_hooks;  // Programs need the library that wraps parts of libc.
  bool checks_shortcuts;
  bool one_cpu;
  bool fast_spins;
  bool never_preloads;  // The command has failed the preload check.
  Duration busy_limit;
  FileIdentity input;  // Inherited streams on which a thread could block; otherwise zero.
  std::array<FileIdentity, 2> outputs;
  std::array<int32_t, kHiddenFds> hidden;
  std::array<uint64_t, 16> cpus;
  std::array<char, 256> program_to_debug;
  std::array<char, 1024> shim_path;  // Empty if LD_PRELOAD could not hold it.
  std::array<char, 1024> hooks_path;
};

// Writes the first of the two entries to anything that has operator<<.
template <typename Stream>
Stream& WriteWorldEntry(Stream& entry, const Settings& settings, int page_descriptor) {
  entry << kWorldVariable;
  if (settings.segment != kNoSegment) entry << kSegmentPrefix;
  entry << (settings.segment == kNoSegment ? page_descriptor : settings.segment);
  return entry;
}

// How the shim is to start one of the world's commands. The daemon fills it in beforehand.
struct LaunchRecord {
  Instant boot;
  Skew skew;
  uint64_t creation_order;  // These two as in Slot.
  uint64_t lineage;
  bool awaited;                // The daemon waits for the exec, and can start the command again.
  std::atomic<int32_t> error;  // Why the command could not be executed.
};

// Things that some member has done, after which the daemon must take more care for good.
enum Hazard : uint16_t {
  kAsksKernelForSignals = 1 << 0,  // O_ASYNC, mq_notify
  kOpensTerminals = 1 << 1,
  kStartsSessions = 1 << 2,
  kWatchesDeaths = 1 << 3,  // Others than its parent hear of a process's end.
  kRequeuesFutexes = 1 << 4,
  kLimitsReceives = 1 << 5,
  kLimitsSends = 1 << 6,
  kStampsPackets = 1 << 7,
};

// What an entry of the wake set, the epoll set that tells who may have woken, stands for.
struct WakeTag {
  enum class Kind : uint8_t {
    kMember,
    kCommonSet,
    kBucket,
    kTerminal,
    kParticipant,
    kDevice,
    kRandomStream,
    kFileTimes
  };

  Kind kind;
  uint8_t unused;
  SlotIndex slot;
  uint32_t detail;  // The member's State, a Bucket, or a descriptor.
};

inline constexpr size_t kBuckets = 16'384;
inline constexpr size_t kSharedBuckets = 1024;

inline Bucket FutexBucket(uint64_t address, bool is_private, uint64_t address_space) {
  // Processes map a shared futex at different addresses, but at the same offset in a page.
  if (!is_private) return address / 4 % kSharedBuckets;
  return kSharedBuckets + Scramble(address ^ address_space) % (kBuckets - kSharedBuckets);
}

inline Bucket FileBucket(FileIdentity file, int descriptor) {
  return FutexBucket(file.inode, true, Mix(file.device, descriptor));
}

struct SharedTimer {
  static constexpr int32_t kNoSignalPending = -1;

  std::atomic<int32_t> owner;  // A pid, or 0.
  std::atomic<TimerKind> kind;
  std::atomic<Instant> deadline;
  std::atomic<int32_t> pending_overruns;  // The shim takes these when it delivers the signal.
  std::atomic<int32_t> last_overruns;
};

// Lets the shim translate the kernel's time stamps on packets.
struct JumpLog {
  struct Entry {
    Duration host_wall_time;
    Instant left;
  };

  std::atomic<uint64_t> count;
  std::array<Entry, 65'536> ring;
};

struct Page {
  // Values of `calm`, besides the index of the one thread that may jump alone.
  static constexpr uint32_t kDisturbed = 0;
  static constexpr uint32_t kCalm = kSlots;

  SlotIndex IndexOf(const Slot& slot) const { return &slot - slots.data(); }

  void Disturb() { calm = kDisturbed; }

  // Asks the daemon to read the slot again.
  void Mark(SlotIndex index) {
    changed_slots.Mark(index);
    Disturb();
  }

  void AdvanceTo(Instant instant) {
    for (Instant seen = now; seen < instant && !now.compare_exchange_weak(seen, instant);) {
    }
  }

  // Threads that spin side by side take the same steps, which count once.
  void NoteSpinStep(Instant began, Instant ended) {
    const Duration fresh = ended - std::max(began, spun_until.load());
    if (fresh <= Duration::zero()) return;
    time_added = settings.fast_spins ? fresh : time_added.load() + fresh;
    spun_until = ended;
  }

  // The slot of thread `tid`, which both it and its parent may be the first to ask for.
  SlotIndex Enrol(int32_t tid) {
    SlotIndex index = slot_by_tid[tid];
    if (index == kNoSlot) {
      const SlotIndex fresh = TakeSlot();
      slots[fresh].tid = tid;
      if (slot_by_tid[tid].compare_exchange_strong(index, fresh)) {
        index = fresh;
      } else {
        ReturnSlot(fresh);
      }
    }
    Mark(index);
    return index;
  }

  void ReturnSlot(SlotIndex index) {
    slots[index].tid = 0;
    taken_slots[index / 64].fetch_and(~(uint64_t{1} << (index % 64)));
    --threads;
  }

  // New threads are refused well before the slots run out.
  SlotIndex TakeSlot() {
    ++threads;
    for (size_t word = 0;; word = (word + 1) % taken_slots.size()) {
      for (uint64_t taken = taken_slots[word]; ~taken != 0;) {
        const int bit = std::countr_one(taken);
        const size_t index = word * 64 + bit;
        taken = taken_slots[word].fetch_or(uint64_t{1} << bit);
        if ((taken >> bit & 1) == 0 && index != kNoSlot) return index;
      }
    }
  }

  std::atomic<Instant> now;
  std::atomic<uint32_t> calm;
  std::atomic<Instant> alone_until;  // Someone else is due then.
  std::atomic<bool> wake_set_in_use;
  std::atomic<uint32_t> daemon_asleep;  // A futex.
  std::atomic<uint16_t> hazards;
  std::atomic<bool> everyone_signalled;
  std::atomic<int32_t> threads;
  std::atomic<uint64_t> creations;
  std::atomic<uint64_t> jumps_alone;
  std::atomic<bool> polls_are_free;
  std::atomic<Instant> spun_until;
  std::atomic<Duration> time_added;  // See World::time_added().
  std::atomic<bool> command_before_shim;
  std::atomic<bool> ended;  // A new process that sees this has missed being killed.
  Settings settings;

  MarkSet<kSlots> changed_slots;
  MarkSet<kBuckets> woken_buckets;
  std::array<std::atomic<bool>, kBuckets> bucket_has_sleepers;
  std::array<std::atomic<uint64_t>, kSlots / 64> taken_slots;
  std::array<Slot, kSlots> slots;
  std::array<std::atomic<SlotIndex>, kMaxTid> slot_by_tid;
  std::array<SharedTimer, kMaxTimers> timers;
  std::array<std::atomic<uint64_t>, 4096> preload_checks;  // Their results, by program.
  std::array<LaunchRecord, kMaxCommands> launches;
  JumpLog jump_log;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_PAGE_H_
