#include "vclock/daemon/triage.h"

#include <linux/futex.h>
#include <sys/socket.h>

#include "vclock/daemon/stillness.h"
#include "vclock/page/devices.h"
#include "vclock/page/syscalls.h"

namespace lockstep::vclock {
namespace {

// A takeover costs about as much as this many looks.
constexpr int kLooksBeforeTakeover = 6;

// Elsewhere poll may not tell when a read would return. Event descriptors have no file type.
bool PollMatchesRead(const struct stat& file) {
  return S_ISSOCK(file.st_mode) || S_ISFIFO(file.st_mode) || (file.st_mode & S_IFMT) == 0 ||
         PtyEndOf(file) != PtyEnd::kNone;
}

}  // namespace

Triage::Result Triage::Run(bool keep_everyone_unsure) {
  Result result;
  ++round_;
  std::vector<Member*> to_take_over;
  for (const SlotIndex index : roster_.unsure()) {
    Member& member = roster_[index];
    if (member.tid == 0) continue;
    if (ReadsInput(member, page_.settings)) result.reads_input = &member;
    result.output_blocked |= WritesOutput(member, page_.settings);
    if (member.waiting()) continue;
    roster_.SlotOf(member).seen_in_call = static_cast<int32_t>(member.sighting.call);
    if (WantsTakeover(member)) to_take_over.push_back(&member);
  }
  for (Member* member : to_take_over) {
    member->takeover_tried = page_.now;
    member->taken_over_in_round = round_;
    member->looks_in_same_read = 0;
    roster_.AskToTakeOver(*member);
    result.taking_over = true;
  }
  if (result.taking_over || result.output_blocked) return result;
  roster_.KeepUnsure([&](Member& member) { return keep_everyone_unsure || !MakeDormant(member); });
  return result;
}

bool Triage::WantsTakeover(Member& member) {
  const Sighting& seen = member.sighting;
  const uint16_t hazards = page_.hazards;
  if (seen.call == Sighting::kHiddenCall && (hazards & (kLimitsReceives | kLimitsSends)) != 0) {
    notices_.SayOnce(ThreadName(member.tid),
                     "is not dumpable, so its socket timeouts, if it has any, never fire");
  }
  const Syscall& facts = FactsOf(seen.call);
  if (facts.direction == Syscall::kNoTransfer || member.takeover_tried == page_.now.load())
    return false;
  if (member.taken_over_in_round != 0) {
    member.takeover_pays =
        round_ - std::exchange(member.taken_over_in_round, 0) > kLooksBeforeTakeover;
  }
  const bool receives = facts.direction == Syscall::kReceive;
  const size_t flags = facts.flags_argument;
  const bool can_be_polled = facts.wakeup == Syscall::kReadable &&
                             (flags == 0 || (seen.arguments[flags] & MSG_WAITALL) == 0);
  const bool saves_looks = can_be_polled && (member.takeover_pays ||
                                             ++member.looks_in_same_read == kLooksBeforeTakeover);
  const bool may_time_out = (hazards & (receives ? kLimitsReceives : kLimitsSends)) != 0;
  const bool may_be_terminal = receives && (hazards & kOpensTerminals) != 0;
  if (!saves_looks && !may_time_out && !may_be_terminal) return false;
  const auto file = StatDescriptor(member.tid, static_cast<int>(seen.arguments[0]));
  return file &&
         ((saves_looks && PollMatchesRead(*file)) || (may_time_out && S_ISSOCK(file->st_mode)) ||
          (may_be_terminal && PtyEndOf(*file) != PtyEnd::kNone));
}

// Returns whether we will hear of everything that can end the member's wait.
bool Triage::MakeDormant(Member& member) {
  const Sighting& seen = member.sighting;
  if (seen.state == Sighting::State::kStopped) return false;
  if (member.waiting()) {
    if (member.wait.reads_input) return false;
    if (member.wait.parked()) return true;
    if (member.in_wake_set()) {
      if (member.already_reported == member.state) return false;
      for (size_t i = 0; i < member.wait.bucket_count; ++i) {
        roster_.SleepsOn(member, member.wait.buckets[i]);
      }
      return true;
    }
  }
  const Syscall::Wakeup wakeup = FactsOf(seen.call).wakeup;
  if (wakeup != Syscall::kFutexWake) return wakeup == Syscall::kNothing;
  const int operation = static_cast<int>(seen.arguments[1]) & FUTEX_CMD_MASK;
  if ((operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) ||
      (page_.hazards & kRequeuesFutexes) != 0) {
    return false;
  }
  const bool is_private = (seen.arguments[1] & FUTEX_PRIVATE_FLAG) != 0;
  roster_.SleepsOn(
      member, FutexBucket(seen.arguments[0], is_private, roster_.SlotOf(member).address_space));
  return true;
}

}  // namespace lockstep::vclock
