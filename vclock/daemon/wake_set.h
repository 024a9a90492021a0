// The daemon's end of the wake set: one epoll set over all that the world's threads wait for.
#ifndef VCLOCK_DAEMON_WAKE_SET_H_
#define VCLOCK_DAEMON_WAKE_SET_H_

#include <sys/epoll.h>

#include <array>
#include <bit>

#include "vclock/base/descriptor.h"
#include "vclock/page/page.h"

namespace lockstep::vclock {

class WakeSet {
 public:
  WakeSet() {
    Add(common_.get(), EPOLLIN, WakeTag::Kind::kCommonSet);
    entries_ = 0;  // It matters only while members wait.
  }

  int common_descriptor() const { return common_.get(); }
  int descriptor() const { return set_.get(); }

  // Whether the daemon has entries of its own.
  bool in_use() const { return entries_ > 0; }

  bool Add(int descriptor, uint32_t events, WakeTag::Kind kind) {
    const WakeTag tag{kind, 0, kNoSlot, static_cast<uint32_t>(descriptor)};
    epoll_event event{events, {.u64 = std::bit_cast<uint64_t>(tag)}};
    const bool added = epoll_ctl(set_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0;
    entries_ += added ? 1 : 0;
    return added;
  }

  void Remove(int descriptor) {
    if (epoll_ctl(set_.get(), EPOLL_CTL_DEL, descriptor, nullptr) == 0) --entries_;
  }

  // Visits the tag and events of each entry that is ready.
  template <typename Visit>
  void Drain(Visit visit) {
    bool common_is_ready = false;
    Drain(set_, [&](WakeTag tag, uint32_t events) {
      common_is_ready |= tag.kind == WakeTag::Kind::kCommonSet;
      visit(tag, events);
    });
    while (common_is_ready && Drain(common_, visit) == kMostAtOnce) {
    }
  }

 private:
  template <typename Visit>
  int Drain(const Descriptor& set, Visit visit) {
    const int count = epoll_wait(set.get(), ready_.data(), kMostAtOnce, 0);
    for (int i = 0; i < count; ++i) {
      visit(std::bit_cast<WakeTag>(uint64_t{ready_[i].data.u64}), uint32_t{ready_[i].events});
    }
    return count;
  }

  // Terminals are always ready, so there is room for both ends of as many as Linux allows by
  // default.
  static constexpr int kMostAtOnce = 2 * 4096 + 1024;

  Descriptor set_{epoll_create1(EPOLL_CLOEXEC)};
  Descriptor common_{epoll_create1(EPOLL_CLOEXEC)};
  int entries_ = 0;
  std::array<epoll_event, kMostAtOnce> ready_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_WAKE_SET_H_
