#include "interpose/runtime/member.h"

#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cstring>

namespace lockstep::shim {

constinit Globals globals{};

namespace {

long SendAttachment(Slot& self, int descriptor) {
  vclock::SlotIndex sender = World().IndexOf(self);
  iovec body{&sender, sizeof sender};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptor)> control{};
  msghdr message{.msg_iov = &body,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return Sys(SYS_sendmsg, ProcessOf(self).hidden[vclock::kAttachmentFd], &message, MSG_NOSIGNAL);
}

}  // namespace

Slot& LookUpSelf() {
  if (globals.only_thread != nullptr) return *globals.only_thread;
  const vclock::SlotIndex index = World().slot_by_tid[Sys(SYS_gettid)];
  if (index == vclock::kNoSlot) Die("a thread is running that the world has not seen start");
  return World().slots[index];
}

void NoteHazard(vclock::Hazard hazard) {
  if (HasHazard(hazard)) return;
  World().hazards |= hazard;
  World().pause = true;
}

uint64_t ChangeSignalMask(int how, uint64_t mask) {
  uint64_t previous = 0;
  Sys(SYS_rt_sigprocmask, how, &mask, &previous, 8);
  return previous;
}

void RingDaemon(Slot& self) {
  const vclock::Bell before = World().bell.exchange(vclock::Bell::kRung);
  if (before == vclock::Bell::kAwaitedOnFutex) Sys(SYS_futex, &World().bell, FUTEX_WAKE, 1);
  if (before == vclock::Bell::kAwaitedInPoll) {
    Sys(SYS_sendto, ProcessOf(self).hidden[vclock::kAttachmentFd], "", 0,
        MSG_DONTWAIT | MSG_NOSIGNAL);
  }
}

long Ask(vclock::Request& request, int attachment) {
  const uint64_t mask = BlockProgramSignals();
  Slot& self = LookUpSelf();
  request.result = attachment < 0 ? 0 : SendAttachment(self, attachment);
  if (request.result >= 0) {
    self.request = request;
    self.asking = 1;
    World().askers.Mark(World().IndexOf(self));
    RingDaemon(self);
    while (self.asking != 0) Sys(SYS_futex, &self.asking, FUTEX_WAIT, 1, 0);
    request = self.request;
  }
  SetSignalMask(mask);
  return request.result;
}

long AskToFeed(vclock::Request request, std::array<int, 2> ends) {
  const long result = Ask(request, ends[1]);
  Sys(SYS_close, ends[1]);
  if (result >= 0) return ends[0];
  Sys(SYS_close, ends[0]);
  return result;
}

void Say(vclock::Notice notice, std::string_view program) {
  vclock::Request request{.kind = vclock::Request::Kind::kNotice, .notice = notice};
  Text(request.name) << BaseName(program);
  Ask(request);
}

vclock::FileIdentity IdentityOf(int descriptor) {
  struct stat status;
  if (Sys(SYS_fstat, descriptor, &status) != 0) return {};
  return vclock::IdentityOf(status);
}

}  // namespace lockstep::shim
