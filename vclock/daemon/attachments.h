// Descriptors that members hand to the daemon along with a request.
#ifndef VCLOCK_DAEMON_ATTACHMENTS_H_
#define VCLOCK_DAEMON_ATTACHMENTS_H_

#include "absl/container/flat_hash_map.h"
#include "vclock/base/descriptor.h"
#include "vclock/page/slot.h"

namespace lockstep::vclock {

class Attachments {
 public:
  Attachments();

  int members_end() const { return members_end_.get(); }

  // Readable when a member has sent something, or an empty datagram to ring us.
  int own_end() const { return own_end_.get(); }
  void Receive();

  // What that member has sent last; invalid if we had no room for it.
  Descriptor Take(SlotIndex sender);

 private:
  Descriptor own_end_;
  Descriptor members_end_;
  absl::flat_hash_map<SlotIndex, Descriptor> received_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_ATTACHMENTS_H_
