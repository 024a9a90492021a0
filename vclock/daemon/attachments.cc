#include "vclock/daemon/attachments.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace lockstep::vclock {

Attachments::Attachments() {
  std::array<int, 2> ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends.data());
  own_end_ = Descriptor(ends[0]);
  members_end_ = Descriptor(ends[1]);
}

void Attachments::Receive() {
  for (;;) {
    SlotIndex from = kNoSlot;
    iovec body{&from, sizeof from};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{.msg_iov = &body,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
    if (recvmsg(own_end_.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0) break;
    int descriptor = -1;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
      std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    }
    received_[from] = Descriptor(descriptor);
  }
}

Descriptor Attachments::Take(SlotIndex sender) {
  Receive();
  auto entry = received_.extract(sender);
  return entry ? std::move(entry.mapped()) : Descriptor();
}

}  // namespace lockstep::vclock
