#include "interpose/calls/terminal_mover.h"

#include <asm/ioctls.h>
#include <asm/termbits.h>

#include "vclock/page/devices.h"

namespace lockstep::shim {
namespace {

class TerminalReader final : public Mover {
 public:
  explicit TerminalReader(const Start& start) : Mover(start) {
    termios settings{};
    if (!is_slave_ || Sys(SYS_ioctl, descriptor_, TCGETS, &settings) != 0 ||
        (settings.c_lflag & ICANON) != 0) {
      return;
    }
    least_ = settings.c_cc[VMIN];
    between_bytes_ = std::chrono::milliseconds(settings.c_cc[VTIME] * 100);
  }

 private:
  bool CanAttempt() override {
    return has_blocked_ && facts_.buffers != vclock::Syscall::kOpaque &&
           facts_.flags_argument == 0 && call_.arguments[2] != 0 &&
           (least_ != 0 || between_bytes_ != Duration::zero());
  }

  long Attempt() override {
    const bool ready = PollsReady();
    // Poll waits for VMIN bytes, though the call may want fewer, or have some already.
    if (const int unread = least_ > 1 ? Unread() : 0) return CallThatMayBlock(Piece(unread));
    // A read of nothing stops a process that is in the background.
    if (!ready) return is_slave_ && Sys(SYS_read, descriptor_, 0, 0) == -EIO ? -EIO : -EAGAIN;
    const long result = CallThatMayBlock(Rest());
    // Only a read that begins after a hang-up gives 0.
    return result == 0 && has_waited_ && (Readiness(0) & POLLERR) != 0 ? -EIO : result;
  }

  bool IsComplete() override { return HasReached(least_) || HasMovedAll(); }

  void PrepareToWait() override {
    if (least_ > 1) waiter_.RetryAtRest();
  }

  Duration Timeout() override {
    return least_ == 0 || done_ > 0 ? between_bytes_ : Duration::zero();
  }

  bool IsTimeoutPerPiece() override { return true; }
  long TimeoutResult() override { return 0; }

  const bool is_slave_ = vclock::PtyEndOf(file_) == vclock::PtyEnd::kSlave;
  long least_ = 1;            // VMIN
  Duration between_bytes_{};  // VTIME
};

}  // namespace

Mover::End ReadTerminal(const Mover::Start& start) { return TerminalReader(start).Run(); }

}  // namespace lockstep::shim
