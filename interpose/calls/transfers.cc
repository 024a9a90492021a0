#include "interpose/calls/transfers.h"

#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/limits.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "interpose/calls/sockets.h"
#include "interpose/runtime/cancellation.h"
#include "interpose/runtime/times.h"
#include "interpose/runtime/waiter.h"
#include "interpose/runtime/wake_set.h"
#include "vclock/page/devices.h"
#include "vclock/page/syscalls.h"

namespace lockstep::shim {
namespace {

using vclock::FactsOf;
using vclock::Syscall;

// By descriptor: the file on which a call has last blocked. Calls on others go straight to the
// kernel, so that files on disk cost nothing.
std::array<std::atomic<vclock::Key>, 1024> blocked_files;

std::atomic<vclock::Key>& BlockedFile(int descriptor) {
  return blocked_files[static_cast<unsigned>(descriptor) % blocked_files.size()];
}

long Restart(Call& call) {
  if (CancellationFlag(call) != nullptr) return CallCancellable(call);
  call.resume = RestartAddress(call.resume);
  return call.number;
}

int FlagsOf(const Call& call) {
  const size_t index = FactsOf(call.number).flags_argument;
  return index == 0 ? 0 : call.Int(index);
}

bool IsAccept(const Call& call) { return call.number == SYS_accept || call.number == SYS_accept4; }

// Which argument counts what a call with no plain buffers is to move in all; 0 if it may stop
// early.
size_t CountArgumentOf(const Call& call) {
  if (call.number == SYS_sendfile) return 3;
  const bool all_messages = call.number == SYS_sendmmsg ||
                            (call.number == SYS_recvmmsg && (FlagsOf(call) & MSG_WAITFORONE) == 0);
  return all_messages ? 2 : 0;
}

// The first stretch of the call's buffers that follows `done` bytes; empty at their end. The kernel
// has read their list by now.
iovec Remainder(const Call& call, size_t done) {
  const iovec single{call.Pointer<void>(1), static_cast<size_t>(call.arguments[2])};
  std::span<const iovec> buffers;
  const Syscall::Buffers form = FactsOf(call.number).buffers;
  if (form == Syscall::kIovecs) {
    buffers = {call.Pointer<const iovec>(1), single.iov_len};
  } else if (form == Syscall::kMsghdr) {
    buffers = {call.Pointer<msghdr>(1)->msg_iov, call.Pointer<msghdr>(1)->msg_iovlen};
  } else if (form == Syscall::kBytes) {
    buffers = {&single, 1};
  }
  for (const iovec& buffer : buffers) {
    if (done < buffer.iov_len) {
      return {static_cast<char*>(buffer.iov_base) + done, buffer.iov_len - done};
    }
    done -= buffer.iov_len;
  }
  return {};
}

short Readiness(int descriptor, short events) {
  pollfd entry{descriptor, events};
  Sys(SYS_poll, &entry, 1, 0);
  return entry.revents;
}

bool IsReady(int descriptor, short events) { return Readiness(descriptor, events) != 0; }

// One blocking transfer, as attempts that do not block with waits in between. So the kernel moves
// data only on the thread's own turn.
class Mover {
 public:
  Mover(Call& call, const struct stat& file, bool adopted, long done)
      : call_(call),
        file_(file),
        descriptor_(call.Int(0)),
        receives_(FactsOf(call.number).direction == Syscall::kReceive),
        adopted_(adopted),
        done_(done) {}

  long Run() {
    if (is_terminal() && receives_) ReadTerminalTiming();
    if (done_ > 0 && IsComplete()) return done_;
    if (!CanAttempt())
      return adopted_ || has_low_water_ ? FinishInKernel() : CallCancellable(call_);
    const long first = Proceed();
    if (first != kWouldBlock) return first;
    if (!adopted_ && (Sys(SYS_fcntl, descriptor_, F_GETFL) & O_NONBLOCK) != 0) {
      return done_ > 0 ? done_ : polls_first_ ? CallKernel(call_) : -EAGAIN;
    }
    if (IsShutDown()) return done_;
    // A socket may be writable while the one that it sends to is full.
    if ((is_socket() && !receives_ && IsReady(descriptor_, POLLOUT) && !IsStream()) ||
        !waiter_.Watch(descriptor_, events(), file_)) {
      return FinishInKernel();
    }
    StartTimeout();
    if (!receives_) waiter_.IgnoreInput();
    if (!receives_ && is_socket() && World().settings.order.seeded) NoteIfTcpIsFull();
    if (S_ISFIFO(file_.st_mode) && call_.number == SYS_read && call_.arguments[2] >= 8) {
      waiter_.ReadsTimer();
    }
    adopted_ = false;
    return Conclude(waiter_.Retry([&] {
      const long result = Proceed();
      return result == kWouldBlock && IsShutDown() ? done_ : result;
    }));
  }

  // Whether the call is to be made again, as after a handler with SA_RESTART.
  bool restarts() const { return restarts_; }

 private:
  bool is_socket() const { return S_ISSOCK(file_.st_mode); }
  bool is_terminal() const { return vclock::PtyEndOf(file_) != vclock::PtyEnd::kNone; }
  short events() const { return receives_ ? POLLIN : POLLOUT; }
  bool IsStream() const { return SocketOption(descriptor_, SOL_SOCKET, SO_TYPE) == SOCK_STREAM; }

  // A datagram socket then gives 0, but only to a call that may block.
  bool IsShutDown() const {
    return receives_ && is_socket() && HasHazard(vclock::kShutsDownReceives) && !IsAccept(call_) &&
           (Readiness(descriptor_, POLLRDHUP) & POLLRDHUP) != 0;
  }

  bool CanAttempt() {
    const Syscall& facts = FactsOf(call_.number);
    if (facts.buffers == Syscall::kOpaque) return IsAccept(call_);
    if (facts.buffers == Syscall::kBytes && call_.arguments[2] == 0 && facts.flags_argument == 0) {
      return false;
    }
    if (!is_socket()) {
      if (facts.flags_argument != 0) return false;
      return is_terminal() ? receives_ && (least_ != 0 || between_bytes_ != Duration::zero())
                           : S_ISFIFO(file_.st_mode) || IsAnonymous(file_);
    }
    has_low_water_ = receives_ && HasHazard(vclock::kSetsLowWater) &&
                     SocketOption(descriptor_, SOL_SOCKET, SO_RCVLOWAT) > 1;
    // A second attempt would have no room for descriptors.
    if (call_.number == SYS_recvmsg && (FlagsOf(call_) & MSG_WAITALL) != 0) return false;
    constexpr int kPeekAtAll = MSG_PEEK | MSG_WAITALL;
    return !has_low_water_ && (FlagsOf(call_) & kPeekAtAll) != kPeekAtAll &&
           (FlagsOf(call_) & MSG_FASTOPEN) == 0;
  }

  // Linux sizes its buffers by real time.
  void NoteIfTcpIsFull() const {
    if (HasHazard(vclock::kFillsTcp)) return;
    if (SocketOption(descriptor_, SOL_SOCKET, SO_PROTOCOL) != IPPROTO_TCP) return;
    NoteHazard(vclock::kFillsTcp);
    Ask({.kind = vclock::Request::Kind::kTcpIsFull});
  }

  void ReadTerminalTiming() {
    termios settings{};
    if (Sys(SYS_ioctl, descriptor_, TCGETS, &settings) != 0 || (settings.c_lflag & ICANON) != 0 ||
        vclock::PtyEndOf(file_) == vclock::PtyEnd::kMaster) {
      return;
    }
    least_ = settings.c_cc[VMIN];
    between_bytes_ = std::chrono::milliseconds(settings.c_cc[VTIME] * 100);
  }

  void StartTimeout() {
    Duration timeout = least_ == 0 || done_ > 0 ? between_bytes_ : Duration::zero();
    if (is_socket() && HasHazard(receives_ ? vclock::kLimitsReceives : vclock::kLimitsSends)) {
      timeout = SocketTimeout(descriptor_, receives_ ? SO_RCVTIMEO : SO_SNDTIMEO);
    }
    // With input at hand, it is the pipe at its other end that a splice waits for.
    if (call_.number == SYS_splice && IsReady(descriptor_, POLLIN)) return;
    timed_ = timeout != Duration::zero();
    if (timed_) waiter_.set_deadline(InWorld(After(timeout)));
  }

  // After some bytes. A stream's call goes on until it has moved all, and a terminal's read until
  // it has VMIN.
  bool IsComplete() const {
    if (const size_t count = CountArgumentOf(call_)) return done_ >= call_.arguments[count];
    if (!receives_) {
      return Remainder(call_, done_).iov_len == 0 || IsAnonymous(file_) ||
             (is_socket() && !IsStream());
    }
    if (is_socket() ? (FlagsOf(call_) & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL
                    : done_ >= least_) {
      return true;
    }
    return Remainder(call_, done_).iov_len == 0 || (is_socket() && !IsStream());
  }

  // As the kernel does once it has moved something. recvmmsg also leaves its own interruption
  // there.
  bool LeavesErrorToNextCall() const {
    if (done_ == 0 || !is_socket() || (Readiness(descriptor_, 0) & POLLERR) == 0) return false;
    constexpr int kToBeRestarted = 512;
    if (call_.number != SYS_recvmmsg) return true;
    const int error = SocketOption(descriptor_, SOL_SOCKET, SO_ERROR);
    return error != kToBeRestarted && error != EINTR;
  }

  // Moves all that can be moved now. Gives the call's result, or kWouldBlock.
  long Proceed() {
    if (const int64_t expiries = waiter_.TakeExpiries()) {
      const long error = CopyOut(expiries, call_.Pointer<int64_t>(1));
      return error != 0 ? error : static_cast<long>(sizeof expiries);
    }
    for (;;) {
      if (LeavesErrorToNextCall()) return done_;
      const long moved = Attempt();
      if (moved == -EAGAIN) return kWouldBlock;
      if (moved <= 0 || IsAccept(call_)) return done_ > 0 ? done_ : Conclude(moved);
      done_ += moved;
      if (IsComplete()) return done_;
      waiter_.NoteProgress();
      if (is_terminal()) StartTimeout();
    }
  }

  // The call for what is left, of at most so many bytes.
  Call Rest(size_t most = SIZE_MAX) const {
    if (done_ == 0 && most == SIZE_MAX) return call_;
    if (const size_t count = CountArgumentOf(call_)) {
      const Call fewer = call_.With(count, call_.arguments[count] - done_);
      return call_.number == SYS_sendfile ? fewer
                                          : fewer.With(1, call_.Pointer<mmsghdr>(1) + done_);
    }
    const iovec rest = Remainder(call_, done_);
    const size_t size = std::min(rest.iov_len, most);
    if (!is_socket())
      return MakeCall(receives_ ? SYS_read : SYS_write, descriptor_, rest.iov_base, size);
    return MakeCall(receives_ ? SYS_recvfrom : SYS_sendto, descriptor_, rest.iov_base, size,
                    FlagsOf(call_) | MSG_NOSIGNAL);
  }

  long Attempt() {
    if (IsAccept(call_) || is_terminal() || polls_first_) return AttemptIfReady();
    const Call rest = Rest();
    const Syscall& facts = FactsOf(rest.number);
    if (facts.flags_argument != 0) {
      return CallKernel(rest.With(facts.flags_argument, FlagsOf(rest) | MSG_DONTWAIT));
    }
    const bool plain = facts.buffers == Syscall::kBytes;
    if (is_socket() && plain) {
      return Sys(receives_ ? SYS_recvfrom : SYS_sendto, descriptor_, rest.arguments[1],
                 rest.arguments[2], MSG_DONTWAIT);
    }
    const iovec single{rest.Pointer<void>(1), static_cast<size_t>(rest.arguments[2])};
    const long result =
        Sys(receives_ ? SYS_preadv2 : SYS_pwritev2, descriptor_, plain ? &single : single.iov_base,
            plain ? 1 : single.iov_len, -1, -1, RWF_NOWAIT);
    return result == -EOPNOTSUPP ? AttemptIfReady() : result;
  }

  // For a call that has no form that never blocks. If it blocks after all, it is adopted.
  long AttemptIfReady() {
    polls_first_ = true;
    // Poll does not tell of every error, so it is believed only of a file that has blocked.
    const bool has_blocked =
        BlockedFile(descriptor_) == vclock::FileKey({file_.st_dev, file_.st_ino});
    if (has_blocked && !IsReady(descriptor_, events())) {
      // Of a pipe it tells neither of room in the last page, nor that there never was a writer.
      const bool unshared =
          World().sole_runner != vclock::kNoSlot &&
          vclock::FileIdentity{file_.st_dev, file_.st_ino} != World().settings.input;
      return S_ISFIFO(file_.st_mode) && unshared ? CallWithoutBlocking(Rest()) : -EAGAIN;
    }
    size_t most = SIZE_MAX;
    if (has_blocked && !receives_ && Remainder(call_, done_ + PIPE_BUF).iov_len > 0)
      most = PIPE_BUF;
    if (int unread = 0;
        has_blocked && least_ > 1 && Sys(SYS_ioctl, descriptor_, FIONREAD, &unread) == 0) {
      most = std::max(unread, 1);
    }
    return adopted_ ? waiter_.Block(Rest(most)) : CallCancellable(Rest(most));
  }

  long FinishInKernel() {
    waiter_.NoteStream({file_.st_dev, file_.st_ino}, events());
    StartTimeout();
    for (;;) {
      if (LeavesErrorToNextCall()) return done_;
      const long moved = waiter_.Block(Rest());
      if (moved <= 0) return Conclude(moved);
      done_ += moved;
      if (IsComplete() || waiter_.expired() || waiter_.interrupted()) return done_;
    }
  }

  long Conclude(long result) {
    if (result != kTimedOut && result != -EINTR) return done_ > 0 && result <= 0 ? done_ : result;
    if (done_ > 0) return done_;
    restarts_ = result == -EINTR && !timed_ && waiter_.Restarts();
    if (result == -EINTR) return result;
    const bool goes_on_connecting =
        call_.number == SYS_connect && SocketOption(descriptor_, SOL_SOCKET, SO_DOMAIN) != AF_UNIX;
    return is_terminal() ? 0 : goes_on_connecting ? -EINPROGRESS : -EAGAIN;
  }

  Call& call_;
  const struct stat& file_;
  const int descriptor_;
  const bool receives_;
  bool adopted_;  // The call has just been seen to block, whatever poll says.
  long done_;
  Waiter waiter_{call_, kNever};
  long least_ = 1;            // A terminal's VMIN,
  Duration between_bytes_{};  // and its VTIME.
  bool has_low_water_ = false;
  bool polls_first_ = false;
  bool timed_ = false;
  bool restarts_ = false;
};

}  // namespace

long CallWithoutBlocking(const Call& call) {
  const uint64_t mask = BlockProgramSignals();
  const long flags = Sys(SYS_fcntl, call.Int(0), F_GETFL);
  Sys(SYS_fcntl, call.Int(0), F_SETFL, flags | O_NONBLOCK);
  const long result = CallKernel(call);
  Sys(SYS_fcntl, call.Int(0), F_SETFL, flags);
  SetSignalMask(mask);
  return result;
}

long Transfer(Call& call) {
  constexpr int kNeverBlocks = MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB;
  std::atomic<vclock::Key>& blocked = BlockedFile(call.Int(0));
  for (struct stat file; blocked != 0 && (FlagsOf(call) & kNeverBlocks) == 0;) {
    // While a slow reader holds up our output, the thread keeps its turn.
    if (Sys(SYS_fstat, call.Int(0), &file) != 0 || S_ISREG(file.st_mode) ||
        (FactsOf(call.number).direction == Syscall::kSend &&
         IsOutput({file.st_dev, file.st_ino}))) {
      blocked = 0;
      break;
    }
    Mover mover(call, file, false, 0);
    if (const long result = mover.Run(); !mover.restarts()) return result;
  }
  return CallCancellable(call);
}

long Adopt(Call& call) {
  const long done = DataOf(Self()).progress_before_adoption;
  struct stat file;
  if (FactsOf(call.number).direction == Syscall::kNoTransfer ||
      Sys(SYS_fstat, call.Int(0), &file) != 0) {
    const long result = done > 0 ? done : Waiter(call, kNever).BlockOnce(call);
    return result == kCutShort ? Restart(call) : result;
  }
  BlockedFile(call.Int(0)) = vclock::FileKey({file.st_dev, file.st_ino});
  Mover mover(call, file, true, done);
  const long result = mover.Run();
  return mover.restarts() ? Restart(call) : result;
}

}  // namespace lockstep::shim
