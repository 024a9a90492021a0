#include "interpose/calls/socket_mover.h"

#include <sys/socket.h>

#include "interpose/calls/sockets.h"

namespace lockstep::shim {
namespace {

using vclock::Syscall;

// A read of a stream ends with the first descriptors that are passed.
bool PassesDescriptors(const msghdr& message) {
  bool found = (message.msg_flags & MSG_CTRUNC) != 0;
  ForEachControlMessage(message, [&](const cmsghdr& header) {
    found |= header.cmsg_level == SOL_SOCKET && header.cmsg_type == SCM_RIGHTS;
  });
  return found;
}

class SocketMover final : public Mover {
 public:
  explicit SocketMover(const Start& start) : Mover(start) {
    if (Has(MSG_PEEK) && call_.number != SYS_recvmmsg) done_ = 0;  // It has taken nothing.
    // recvmmsg leaves its interruption for the next call to report.
    if (call_.number == SYS_recvmmsg && done_ > 0 && !IsComplete()) Option(SO_ERROR);
    const bool may_continue =
        call_.number == SYS_recvmsg && (Has(MSG_WAITALL) || HasHazard(vclock::kSetsLowWater));
    if (msghdr given; may_continue && CopyIn(call_.Pointer<msghdr>(1), &given)) {
      control_room_ = given.msg_controllen;
    }
  }

 private:
  bool Has(int flags) const { return (FlagsOf(call_) & flags) != 0; }
  int Option(int name) const { return SocketOption(descriptor_, SOL_SOCKET, name); }
  bool IsAccept() const { return call_.number == SYS_accept || call_.number == SYS_accept4; }
  int Type() { return type_ != 0 ? type_ : type_ = Option(SO_TYPE); }
  bool IsStream() { return Type() == SOCK_STREAM; }
  bool IsUnix() { return (domain_ != 0 ? domain_ : domain_ = Option(SO_DOMAIN)) == AF_UNIX; }
  bool IsUnixSend() { return !receives_ && call_.number != SYS_connect && IsUnix(); }

  long LowWaterMark() {
    return receives_ && HasHazard(vclock::kSetsLowWater) && IsStream() ? Option(SO_RCVLOWAT) : 1;
  }

  bool CanAttempt() override {
    if (call_.number == SYS_recvmmsg) return !Has(MSG_WAITALL);
    if (facts_.buffers == Syscall::kOpaque) return IsAccept();
    if (facts_.buffers == Syscall::kBytes && facts_.flags_argument == 0) {
      return call_.arguments[2] != 0;
    }
    return !Has(MSG_FASTOPEN) && !(Has(MSG_PEEK) && (Has(MSG_WAITALL) || LowWaterMark() > 1));
  }

  long Attempt() override {
    if (IsAccept()) return PollsReady() ? CallThatMayBlock(call_) : -EAGAIN;
    // A fresh call would raise SIGPIPE.
    if (has_waited_ && done_ == 0 && IsUnixSend() && IsStream() &&
        Sys(SYS_sendto, descriptor_, 0, 0, MSG_DONTWAIT | MSG_NOSIGNAL) == -EPIPE) {
      const int error = Option(SO_ERROR);
      return error > 0 ? -error : -EPIPE;
    }
    if (call_.number == SYS_recvmsg && done_ > 0) return ContinueMessage();
    const Call rest = Rest();
    const Syscall& facts = vclock::FactsOf(rest.number);
    if (facts.flags_argument != 0) {
      return CallKernel(rest.With(facts.flags_argument, FlagsOf(rest) | MSG_DONTWAIT));
    }
    if (facts.buffers == Syscall::kIovecs) return Mover::Attempt();
    return Sys(receives_ ? SYS_recvfrom : SYS_sendto, descriptor_, rest.arguments[1],
               rest.arguments[2], MSG_DONTWAIT);
  }

  long ContinueMessage() {
    msghdr& given = *call_.Pointer<msghdr>(1);
    iovec rest = Remainder(done_);
    msghdr next{nullptr, 0, &rest, 1, given.msg_control, control_room_};
    const long result = Sys(SYS_recvmsg, descriptor_, &next, FlagsOf(call_) | MSG_DONTWAIT);
    if (result > 0) {
      given.msg_controllen = next.msg_controllen;
      given.msg_flags |= next.msg_flags;
    }
    return result;
  }

  Call Rest() override {
    if (done_ == 0 || call_.number == SYS_sendfile) return Mover::Rest();
    if (facts_.buffers == Syscall::kOpaque) {
      return call_.With(1, call_.Pointer<mmsghdr>(1) + done_).With(2, call_.arguments[2] - done_);
    }
    const iovec rest = Remainder(done_);
    return MakeCall(receives_ ? SYS_recvfrom : SYS_sendto, descriptor_, rest.iov_base, rest.iov_len,
                    FlagsOf(call_) | MSG_NOSIGNAL);
  }

  bool IsComplete() override {
    if (call_.number == SYS_recvmmsg) return Has(MSG_WAITFORONE) || done_ >= call_.Int(2);
    if (facts_.buffers == Syscall::kOpaque) return Mover::IsComplete();
    if (receives_ && (Has(MSG_PEEK) || (!Has(MSG_WAITALL) && HasReached(LowWaterMark()))))
      return true;
    return HasMovedAll() || !IsStream() ||
           (call_.number == SYS_recvmsg && PassesDescriptors(*call_.Pointer<msghdr>(1)));
  }

  bool MustStop() override {
    if (done_ > 0 && HasErrorForNextCall()) return true;
    // A datagram socket that is shut down gives 0, but only to a call that may block.
    return receives_ && !IsAccept() && HasHazard(vclock::kShutsDownReceives) &&
           (Readiness(POLLRDHUP) & POLLRDHUP) != 0 && Unread() == 0;
  }

  // The kernel leaves it there once it has moved something. A stream that has failed has also hung
  // up, which tells its error from a report in the error queue.
  bool HasErrorForNextCall() {
    const short state = Readiness(0);
    if ((state & POLLERR) == 0) return false;
    return !IsStream() || ((state & POLLHUP) != 0 && !(receives_ && Unread() > 0));
  }

  void PrepareToWait() override {
    if (receives_) {
      if (LowWaterMark() > 1) waiter_.RetryAtRest();  // Poll does not count what it has taken.
    } else if (!IsUnix()) {
      if (World().settings.order.seeded) NoteIfTcpIsFull();
    } else if (Type() == SOCK_DGRAM) {
      // Poll does not always tell of room in the receiver's queue, and tells of each attempt.
      waiter_.Ignore(EPOLLOUT);
      waiter_.RetryAtRest();
    } else {
      waiter_.HearShutdowns();
    }
  }

  // Linux sizes its buffers by real time.
  void NoteIfTcpIsFull() const {
    if (HasHazard(vclock::kFillsTcp) || !IsTcp(descriptor_)) return;
    NoteHazard(vclock::kFillsTcp);
    Ask({.kind = vclock::Request::Kind::kTcpIsFull});
  }

  Duration Timeout() override {
    // With input at hand, it is the pipe at its other end that a splice waits for.
    if (!HasHazard(receives_ ? vclock::kLimitsReceives : vclock::kLimitsSends) ||
        (call_.number == SYS_splice && Readiness(POLLIN) != 0)) {
      return Duration::zero();
    }
    return SocketTimeout(descriptor_, receives_ ? SO_RCVTIMEO : SO_SNDTIMEO);
  }

  bool IsTimeoutPerPiece() override {
    return timed_ && (facts_.buffers == Syscall::kOpaque || IsUnixSend());
  }

  bool LooksAtTimeout() override { return IsUnixSend(); }
  bool MayRestart() override { return !timed_; }

  long TimeoutResult() override {
    return call_.number == SYS_connect && !IsUnix() ? -EINPROGRESS : -EAGAIN;
  }

  int type_ = 0;
  int domain_ = 0;
  size_t control_room_ = 0;  // The kernel overwrites it with each piece.
};

// The kernel counts a message that it was interrupted in, which on a stream would leave a hole.
Mover::End SendEachMessage(const Mover::Start& start) {
  Call send = start.call.With(2, FlagsOf(start.call));
  send.number = SYS_sendmsg;
  const long count = std::min(static_cast<uint32_t>(start.call.Int(2)), uint32_t{UIO_MAXIOV});
  for (long sent = std::max(start.done - 1, 0L); sent < count; ++sent) {
    mmsghdr& message = start.call.Pointer<mmsghdr>(1)[sent];
    if (!Readable(&message, sizeof message)) return {sent > 0 ? sent : -EFAULT};
    const Call call = send.With(1, &message.msg_hdr);
    const bool begun = sent < start.done;
    if (begun && message.msg_len == 0) continue;
    SocketMover mover({call, start.file, true, true, begun ? message.msg_len : 0});
    const Mover::End end = mover.Run();
    if (end.result < 0) return sent > 0 ? Mover::End{sent} : end;
    message.msg_len = end.result;
    if (!mover.HasMovedAll()) return {sent + 1};
  }
  return {count};
}

}  // namespace

Mover::End MoveOnSocket(const Mover::Start& start) {
  return start.call.number == SYS_sendmmsg && start.adopted ? SendEachMessage(start)
                                                            : SocketMover(start).Run();
}

}  // namespace lockstep::shim
