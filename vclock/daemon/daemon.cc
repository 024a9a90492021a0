#include "vclock/daemon/daemon.h"

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "vclock/base/children.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/daemon/shared_memory.h"
#include "vclock/page/syscalls.h"

namespace lockstep::vclock {
namespace {

using namespace std::chrono_literals;

// Descriptors that members cannot make us use up, since looking at threads needs some.
constexpr int kSpareDescriptors = 32;

}  // namespace

Daemon::Daemon(Page& page, TieOrder order, Listeners listeners)
    : page_(page),
      listeners_(std::move(listeners)),
      descriptor_limit_(HardDescriptorLimit()),
      agenda_(order),
      roster_(
          page, agenda_, std::min(descriptor_limit_ / 4, 4096),
          {
              .on_request =
                  [this](Member& member) {
                    Request& request = roster_.SlotOf(member).request;
                    request.result = Answer(member, request);
                  },
              .on_exec =
                  [this](const Member& member) { timers_.OnExec(member.pid, member.programs_run); },
              .on_thread_end = [this](const Member& member) { timeline_.Ends(member, page_.now); },
              .on_process_end =
                  [this](int pid) {
                    timers_.OnExit(pid);
                    crashes_.NoteEnd(pid);
                    process_ended_ = true;
                  },
              .list_all_threads = listeners_.list_all_threads,
          }),
      stillness_(page, roster_, wake_set_, [this](WakeTag tag) { return Serve(tag); }) {}

absl::Status Daemon::OpenFiles(const std::string& file_times, const std::string& trace) {
  if (!file_times.empty()) {
    RETURN_IF_ERROR(file_times_.Watch(file_times));
    // So that a thread that has changed a file does not jump alone.
    wake_set_.Add(file_times_.descriptor(), EPOLLIN, WakeTag::Kind::kFileTimes);
  }
  if (trace.empty()) return absl::OkStatus();
  scheduler_.ForbidJumpingAlone();
  return timeline_.Open(trace);
}

Motion Daemon::Look() {
  roster_.Absorb();
  AuditNowAndThen();
  const Motion motion = stillness_.Check();
  if (motion != Motion::kStill) {
    if (!random_.empty()) stillness_.PollWakeSet();  // A reader must not wait for others to finish.
    return motion;
  }
  if (page_.settings.checks_shortcuts) CheckShortcuts();
  if (timeline_.is_open()) {
    for (const SlotIndex index : roster_.unsure()) {
      if (roster_[index].tid != 0) timeline_.Rests(roster_[index], page_.now);
    }
  }
  const Triage::Result found = triage_.Run(stillness_.must_look_at_everyone());
  reader_of_input_ = found.reads_input;
  if (found.taking_over) return Motion::kRunnable;
  return found.output_blocked ? Motion::kHeld : Motion::kStill;
}

// Something outside the world can wake, stop or kill a dormant thread. This takes about 1% of the
// time.
void Daemon::AuditNowAndThen() {
  const RealInstant now = RealClock::now();
  if (now - last_audit_ < 100ms + 2ms * page_.threads.load()) return;
  last_audit_ = now;
  if (!page_.settings.checks_shortcuts) roster_.SuspectEveryone();
}

void Daemon::CheckShortcuts() {
  const Member* surprise = stillness_.FindSurprise();
  bool would_have_jumped = false;
  for (const SlotIndex index : roster_.unsure()) {
    would_have_jumped |= page_.slots[index].would_jump_alone.exchange(false);
  }
  // Whoever has run since a thread was fired is listed, and nobody should have if it jumps alone.
  for (const SlotIndex index : roster_.unsure()) {
    if (would_have_jumped && index != scheduler_.last_fired()) surprise = &roster_[index];
  }
  if (surprise == nullptr) return;
  failure_ = absl::InternalError(absl::StrCat(
      "a shortcut was wrong: at ", FormatDuration(page_.now.load() - kWorldStart), ", ",
      ThreadName(surprise->tid), " (thread ", surprise->tid, ") was woken unheard from ",
      CallName(surprise->waiting() ? surprise->wait.call : surprise->sighting.call),
      would_have_jumped ? " by a thread that would have jumped alone" : ""));
}

void Daemon::MoveClock(Instant instant) {
  if (instant > page_.now.load()) Jump(instant);
  for (const Timers::Index index : timers_.RestoreIdle()) scheduler_.FireTimer(index);
}

void Daemon::Jump(Instant instant) {
  const Instant now = page_.now;
  if (page_.settings.file_times) StampFiles();
  if ((page_.hazards & kStampsPackets) != 0) {
    JumpLog& log = page_.jump_log;
    log.ring[log.count % log.ring.size()] = {HostWallTime(), now};
    ++log.count;
  }
  page_.AdvanceTo(instant);
  agenda_.EndSpinSteps(instant);
  ++jumps_;
}

void Daemon::StampFiles() {
  file_times_.Stamp(page_.settings.wall_at_start + page_.now.load().time_since_epoch());
}

bool Daemon::Serve(WakeTag tag) {
  if (tag.kind == WakeTag::Kind::kDevice) listeners_.on_device_ready(static_cast<int>(tag.detail));
  if (tag.kind == WakeTag::Kind::kFileTimes) StampFiles();
  if (tag.kind == WakeTag::Kind::kRandomStream) random_.Refill(static_cast<int>(tag.detail));
  return tag.kind == WakeTag::Kind::kRandomStream;
}

int64_t Daemon::Answer(Member& member, Request& request) {
  Descriptor attachment;
  if (request.kind == Request::Kind::kFeedRandom ||
      (request.kind == Request::Kind::kCreateTimer && request.timer == TimerKind::kDescriptor)) {
    attachment = attachments_.Take(member.index);
    if (!attachment.valid() || attachment.get() >= descriptor_limit_ - kSpareDescriptors) {
      notices_.SayOnce(ThreadName(member.pid),
                       "was refused a timerfd or /dev/urandom: the clock daemon needs a descriptor "
                       "for each, so raise ulimit -Hn");
      return -EMFILE;
    }
  }
  switch (request.kind) {
    case Request::Kind::kNotice: {
      const std::string name = TextOf(request.name);
      notices_.SayOnce(name.empty() ? ThreadName(member.pid) : name,
                       Explain(request.notice, member.pid));
      return 0;
    }
    case Request::Kind::kFeedRandom:
      random_.Open(std::move(attachment), request.value);
      return 0;
    case Request::Kind::kDrawPort:
      return ports_.Draw(page_.settings.seed, request.value != 0);
    case Request::Kind::kIsChosenPort:
      return ports_.IsChosen(request.value) ? 1 : 0;
    case Request::Kind::kStampFiles:
      StampFiles();
      return 0;
    case Request::Kind::kWatchSelf:
      crashes_.Watch(member.pid);
      return 0;
    case Request::Kind::kWatchChildren:
      for (const int child : ChildrenOf(member.pid)) crashes_.Watch(child);
      return 0;
    case Request::Kind::kCrash:
      crashes_.NoteDeath(static_cast<int>(request.id % kMaxTid), request.signal);
      return 0;
    default:
      break;
  }
  const int64_t index =
      timers_.Serve(request, {member.pid, roster_.SlotOf(member).lineage}, std::move(attachment));
  if (index < 0 || request.kind == Request::Kind::kCreateTimer) return index;
  // A time that has passed expires before the call returns.
  if (request.kind == Request::Kind::kSetTimer &&
      page_.timers[index].deadline.load() <= page_.now.load()) {
    scheduler_.FireTimer(index);
  }
  return 0;
}

}  // namespace lockstep::vclock
