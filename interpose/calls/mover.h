// One blocking transfer, as attempts that do not block with waits in between. So the kernel moves
// data only on the thread's own turn.
//
// A call that is asleep in the kernel does not always meet what a fresh call or a poll would, and
// that differs by the kind of file. This class serves pipes and event descriptors, and leaves other
// files to the kernel; socket_mover.h and terminal_mover.h have the rest.
#ifndef INTERPOSE_CALLS_MOVER_H_
#define INTERPOSE_CALLS_MOVER_H_

#include <poll.h>
#include <sys/uio.h>

#include "interpose/runtime/waiter.h"
#include "vclock/page/syscalls.h"

namespace lockstep::shim {

// The MSG_ flags of a call on a socket.
inline int FlagsOf(const Call& call) {
  const size_t index = vclock::FactsOf(call.number).flags_argument;
  return index == 0 ? 0 : call.Int(index);
}

// Sets O_NONBLOCK on the first argument meanwhile, which whoever shares the open file would see.
long CallWithoutBlocking(const Call& call);

class Mover {
 public:
  struct Start {
    const Call& call;
    const struct stat& file;
    bool has_blocked;  // Some call on this descriptor has, and it was the same file then.
    bool adopted;      // This one has just been seen to block, whatever poll says.
    long done;         // By then.
  };

  struct End {
    long result;
    bool restarts;  // The call is to be made again, as after a handler with SA_RESTART.
  };

  explicit Mover(const Start& start);

  End Run();
  bool HasMovedAll() const { return Remainder(done_).iov_len == 0; }

 protected:
  // If not, the call blocks in the kernel.
  virtual bool CanAttempt();

  // Gives -EAGAIN if the call would block.
  virtual long Attempt();

  // Whether the call returns with `done_`, which is above 0.
  virtual bool IsComplete();

  // Whether it does so before the next attempt, whatever `done_` is.
  virtual bool MustStop() { return false; }

  // Before the first wait; it has watched the file.
  virtual void PrepareToWait();

  // Zero if there is none. Asked again after each piece, if IsTimeoutPerPiece().
  virtual Duration Timeout() { return Duration::zero(); }
  virtual bool IsTimeoutPerPiece() { return false; }

  // Whether the kernel looks at the file once more when the timeout has expired.
  virtual bool LooksAtTimeout() { return false; }
  virtual long TimeoutResult() { return -EAGAIN; }
  virtual bool MayRestart() { return true; }

  // The call for what is left.
  virtual Call Rest();

  // A read or write of the next stretch, or of at most so many bytes of it.
  Call Piece(size_t most = SIZE_MAX) const;

  // The first stretch of the call's buffers that follows `done` bytes; empty at their end.
  iovec Remainder(size_t done) const;

  short events() const { return receives_ ? POLLIN : POLLOUT; }
  short Readiness(short events) const;
  int Unread() const;

  // For a read that waits for several bytes, and then takes all that are there.
  bool HasReached(long least) const { return done_ >= least && (least <= 1 || Unread() == 0); }

  // For a call that has no form that never blocks. If it blocks after all, it is adopted.
  bool PollsReady();
  long CallThatMayBlock(const Call& call);

  const Call& call_;
  const vclock::Syscall& facts_;
  const struct stat& file_;
  const int descriptor_;
  const bool receives_;
  const bool has_blocked_;
  bool adopted_;
  long done_;
  bool has_waited_ = false;
  bool timed_ = false;
  Waiter waiter_{call_, kNever};

 private:
  long Move();
  long Proceed();
  long FinishInKernel();
  long AttemptIfReady();
  void StartTimeout();

  bool polls_first_ = false;
};

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_MOVER_H_
