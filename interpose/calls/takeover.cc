#include "interpose/calls/takeover.h"

#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "interpose/calls/signals.h"
#include "interpose/calls/sockets.h"
#include "interpose/runtime/cancellation.h"
#include "interpose/runtime/times.h"
#include "interpose/runtime/waiter.h"
#include "vclock/page/syscalls.h"

namespace lockstep::shim {
namespace {

using vclock::FactsOf;
using vclock::Syscall;

long Restart(Call& call) {
  if (CancellationFlag(call) != nullptr) return CallCancellable(call);
  call.resume = RestartAddress(call.resume);
  return call.number;
}

int FlagsOf(const Call& call) {
  const size_t index = FactsOf(call.number).flags_argument;
  return index == 0 ? 0 : call.Int(index);
}

// The first stretch of the call's buffers that follows `done` bytes; empty at their end.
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

// A stream call that our signal has cut short moves the rest as well.
long MoveTheRest(const Call& call, Waiter& waiter, long done) {
  const bool receives = FactsOf(call.number).direction == Syscall::kReceive;
  const int flags = FlagsOf(call);
  if (receives && (flags & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL) return done;
  if (SocketOption(call.Int(0), SOL_SOCKET, SO_TYPE) != SOCK_STREAM) return done;
  for (iovec rest = Remainder(call, done); rest.iov_len > 0; rest = Remainder(call, done)) {
    if (waiter.expired() || waiter.interrupted()) break;
    const long moved = waiter.Block(MakeCall(receives ? SYS_recvfrom : SYS_sendto, call.Int(0),
                                             rest.iov_base, rest.iov_len, flags | MSG_NOSIGNAL));
    if (moved <= 0) break;
    done += moved;
  }
  return done;
}

// The same call in a form that never blocks, if there is one.
std::optional<Call> WithoutBlocking(const Call& call) {
  if (call.number == SYS_read) {
    return MakeCall(SYS_recvfrom, call.Int(0), call.arguments[1], call.arguments[2], MSG_DONTWAIT);
  }
  const Syscall& facts = FactsOf(call.number);
  if (facts.wakeup != Syscall::kReadable || facts.flags_argument == 0 ||
      (FlagsOf(call) & MSG_WAITALL) != 0) {
    return std::nullopt;
  }
  return call.With(facts.flags_argument, FlagsOf(call) | MSG_DONTWAIT);
}

int ReadyEvents(int descriptor) {
  pollfd entry{descriptor, POLLIN};
  Sys(SYS_poll, &entry, 1, 0);
  return entry.revents;
}

long AwaitInput(Waiter& waiter, int descriptor) {
  pollfd entry{descriptor, POLLIN};
  return waiter.Watch(MakeCall(SYS_ppoll, &entry, 1), {&entry, 1});
}

// A terminal's VMIN and VTIME; zero for anything else.
struct TerminalTiming {
  explicit TerminalTiming(int descriptor) {
    termios settings{};
    if (Sys(SYS_ioctl, descriptor, TCGETS, &settings) != 0 || (settings.c_lflag & ICANON) != 0) {
      return;
    }
    least = settings.c_cc[VMIN];
    timeout = std::chrono::milliseconds(settings.c_cc[VTIME] * 100);
  }

  Instant Deadline() const {
    return timeout == Duration::zero() ? kNever : InWorld(After(timeout));
  }

  long least = 0;
  Duration timeout{};
};

// A terminal's read goes on until it has VMIN bytes, or VTIME passes between two.
long ReadTheRest(const Call& call, long done) {
  const TerminalTiming timing(call.Int(0));
  while (done < std::min(timing.least, call.arguments[2])) {
    Waiter waiter(call, timing.Deadline());
    int unread = 0;
    if (AwaitInput(waiter, call.Int(0)) < 0) break;
    Sys(SYS_ioctl, call.Int(0), FIONREAD, &unread);
    const long size = std::min<long>(unread, call.arguments[2] - done);
    const long more = CallKernel(call.With(1, call.arguments[1] + done).With(2, size));
    if (more <= 0) break;
    done += more;
  }
  return done;
}

// Waits where the wake set sees it, then lets the program make its call again.
long TakeOverPlainRead(Call& call) {
  const int descriptor = call.Int(0);
  // An error can be for poll alone. With no wait posted, the daemon does not ask again.
  if (ReadyEvents(descriptor) == POLLERR) return Restart(call);
  const TerminalTiming timing(descriptor);
  Waiter waiter(call, timing.least == 0 ? timing.Deadline() : kNever);
  waiter.NoteStream(descriptor, POLLIN);
  const long result = AwaitInput(waiter, descriptor);
  if (result == kTimedOut) return 0;
  return result == -EINTR && !LastHandlerRestarts() ? result : Restart(call);
}

long TimeoutError(const Call& call) {
  const bool goes_on_connecting =
      call.number == SYS_connect && SocketOption(call.Int(0), SOL_SOCKET, SO_DOMAIN) != AF_UNIX;
  return goes_on_connecting ? -EINPROGRESS : -EAGAIN;
}

}  // namespace

long TakeOver(Call& call) {
  long done = DataOf(Self()).progress_before_takeover;
  const int descriptor = call.Int(0);
  const bool receives = FactsOf(call.number).direction == Syscall::kReceive;
  const Duration timeout = SocketTimeout(descriptor, receives ? SO_RCVTIMEO : SO_SNDTIMEO);
  const bool timed = timeout != Duration::zero();
  // With input at hand, it was the pipe at its other end that a splice waited for.
  if (call.number == SYS_splice && done == 0 && (!timed || ReadyEvents(descriptor) != 0)) {
    return Restart(call);
  }
  if (receives && !timed && done == 0 && (FlagsOf(call) & MSG_WAITALL) == 0) {
    return TakeOverPlainRead(call);
  }
  if (call.number == SYS_read && done > 0) return ReadTheRest(call, done);
  Waiter waiter(call, timed ? InWorld(After(timeout)) : kNever);
  waiter.NoteStream(descriptor, receives ? POLLIN : POLLOUT);
  if (done > 0) return MoveTheRest(call, waiter, done);
  if (const std::optional<Call> take = WithoutBlocking(call)) {
    while (ReadyEvents(descriptor) == 0) {
      const long woken = AwaitInput(waiter, descriptor);
      if (woken < 0) return OnTimeout(woken, -EAGAIN);
      if (const long result = CallKernel(*take); result != -EAGAIN) return result;
    }
  }
  done = timed ? waiter.Block(call) : waiter.BlockRestarting(call);
  return done > 0 ? MoveTheRest(call, waiter, done) : OnTimeout(done, TimeoutError(call));
}

}  // namespace lockstep::shim
