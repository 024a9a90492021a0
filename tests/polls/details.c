// Where the calls differ, and the ways of waking a waiter that are easy to miss.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "tests/support/cases.h"

CASE(AsSleeps) {
  CHECK_EQ(poll(NULL, 0, Milliseconds(1)), 0);
  CHECK_EQ(select(0, NULL, NULL, NULL, TIMEVAL(1)), 0);
  CHECK_EQ(poll(READABLE(-1), 1, Milliseconds(1)), 0);
  AT(3);
}

CASE(SelectTimeoutClearsItsArguments) {
  const Pair pipe = Pipe();
  struct timeval* left = TIMEVAL(1);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(pipe.in, &set);
  CHECK_EQ(syscall(SYS_select, pipe.in + 1, &set, NULL, NULL, left), 0);
  CHECK(!FD_ISSET(pipe.in, &set));
  CHECK_EQ(FromTimeval(*left), 0);
}

#ifdef __GLIBC__  // musl passes a copy.
// The kernel reads no further than the process's table of descriptors.
CASE(SelectWithACountBeyondItsSets) {
  struct {
    fd_set set;
    char neighbours[1024];
  } memory;
  memset(&memory, 0xff, sizeof memory);
  FD_ZERO(&memory.set);
  const Pair pipe = Pipe();
  WriteAt(1, pipe.out);
  FD_SET(pipe.in, &memory.set);
  CHECK_EQ(select(8 * FD_SETSIZE, &memory.set, NULL, NULL, NULL), 1);
  AT(1);
}

CASE(SelectOfADescriptorBeyondFdSetsize) {
  enum { kHigh = FD_SETSIZE + 64 };
  struct rlimit limit;
  OK(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = limit.rlim_max;
  OK(setrlimit(RLIMIT_NOFILE, &limit));
  const Pair pipe = Pipe();
  OK(dup2(pipe.in, kHigh));
  WriteAt(1, pipe.out);
  long set[2 * FD_SETSIZE / 64] = {[kHigh / 64] = 1};
  CHECK_EQ(select(2 * FD_SETSIZE, (fd_set*)set, NULL, NULL, NULL), 1);
  AT(1);
}

static int order;

static void NoteValue(int number, siginfo_t* info, void* context) {
  CHECK(number == SIGRTMIN && context != NULL);
  order = order * 10 + info->si_value.sival_int;
}

CASE(PpollTakesQueuedSignalsOneByOne) {
  OK(sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = NoteValue, .sa_flags = SA_SIGINFO},
               NULL));
  Block(SIGRTMIN);
  const Pair pipe = Pipe();
  CHILD {
    Reach(1);
    for (int value = 1; value <= 3; ++value)
      OK(sigqueue(case_pid, SIGRTMIN, (union sigval){value}));
  }
  for (int expected = 0, value = 1; value <= 3; ++value) {
    CHECK_FAILS(ppoll(READABLE(pipe.in), 1, NULL, SetOf(0)), EINTR);
    CHECK_EQ(order, expected = expected * 10 + value);
  }
}

CASE(SelectReportsTheTimeLeft) {
  struct timeval* left = TIMEVAL(kLong);
  InterruptAt(1, 0);
  CHECK_FAILS(select(0, NULL, NULL, NULL, left), EINTR);
  CHECK_LEFT(FromTimeval(*left), kLong - 1, kLong);
}
#endif

CASE(OnlyRawPpollReportsTheTimeLeft) {
  const Pair pipe = Pipe();
  struct timespec* left = SPAN(kLong);
  WriteAt(1, pipe.out);
  CHECK_EQ(syscall(SYS_ppoll, READABLE(pipe.in), 1, left, NULL, 8), 1);
  CHECK_LEFT(FromTimespec(*left), kLong - 1, kLong);
  left = SPAN(1);
  CHECK_EQ(ppoll(NULL, 0, left, NULL), 0);
  CHECK_EQ(FromTimespec(*left), Units(1));
}

CASE(PollTimeoutClearsRevents) {
  struct pollfd stale = {Pipe().in, POLLIN, POLLIN};
  CHECK_EQ(poll(&stale, 1, Milliseconds(1)), 0);
  CHECK_EQ(stale.revents, 0);
}

CASE(InvalidTimes) {
  CHECK_FAILS(ppoll(NULL, 0, NANOSECONDS(-1), NULL), EINVAL);
  CHECK_FAILS(pselect(0, NULL, NULL, NULL, &(struct timespec){0, kSecond}, NULL), EINVAL);
  CHECK_FAILS(select(0, NULL, NULL, NULL, &(struct timeval){-1, 0}), EINVAL);
  AT(0);
}

CASE(BadPointers) {
  struct pollfd* volatile unmapped = (void*)8;
  CHECK_FAILS(poll(unmapped, 1, Milliseconds(kLong)), EFAULT);
  CHECK_FAILS(syscall(SYS_ppoll, NULL, 0, unmapped, NULL, 8), EFAULT);
  CHECK_FAILS(syscall(SYS_ppoll, NULL, 0, SPAN(kLong), unmapped, 8), EFAULT);
  CHECK_FAILS(syscall(SYS_select, 1, unmapped, NULL, NULL, TIMEVAL(kLong)), EFAULT);
  CHECK_FAILS(syscall(SYS_pselect6, 0, NULL, NULL, NULL, SPAN(kLong), unmapped), EFAULT);
  AT(0);
}

CASE(ClosedDescriptor) {
  const int closed = Pipe().in;
  close(closed);
  struct pollfd* entry = READABLE(closed);
  CHECK_EQ(poll(entry, 1, Milliseconds(kLong)), 1);
  CHECK_EQ(entry->revents, POLLNVAL);
  CHECK_FAILS(epoll_wait(closed, &(struct epoll_event){0}, 1, Milliseconds(kLong)), EBADF);
  AT(0);
}

CASE(RegularFileIsAlwaysReady) {
  CHECK_EQ(poll(READABLE(OK(open("file", O_CREAT | O_RDWR, 0600))), 1, Milliseconds(kLong)), 1);
  AT(0);
}

CASE(HangUpByExit) {
  const Pair pipe = Pipe();
  CHILD { Reach(1); }
  close(pipe.out);
  struct pollfd nothing_asked = {pipe.in, 0};
  CHECK_EQ(poll(&nothing_asked, 1, Milliseconds(kLong)), 1);
  CHECK_EQ(nothing_asked.revents, POLLHUP);
  AT(1);
}

CASE(RoomToWrite) {
  const Pair pipe = Pipe();
  Fill(pipe.out);
  CHILD {
    Reach(1);
    OK(read(pipe.in, (char[8192]){0}, 8192));
  }
  CHECK_EQ(poll(&(struct pollfd){pipe.out, POLLOUT}, 1, Milliseconds(kLong)), 1);
  AT(1);
}

CASE(OneOfManyDescriptors) {
  enum { kCount = 300 };
  struct pollfd entries[kCount];
  for (int i = 0; i < kCount; ++i) entries[i] = *READABLE(OK(eventfd(0, 0)));
  CHILD {
    Reach(1);
    OK(eventfd_write(entries[kCount - 1].fd, 1));
  }
  CHECK_EQ(poll(entries, kCount, Milliseconds(kLong)), 1);
  Compute(kMillisecond);
  AT(1);
}

CASE(SeveralWaitersOnOneDescriptor) {
  const Pair pipe = Pipe();
  for (int i = 0; i < 3; ++i) {
    CHILD {
      CHECK_EQ(poll(READABLE(pipe.in), 1, Milliseconds(kLong)), 1);
      Compute(kMillisecond);
      AT(2);
    }
  }
  CHECK_EQ(poll(READABLE(pipe.in), 1, Milliseconds(1)), 0);
  Sleep(1);
  Put(pipe.out);
  Sleep(1);
}

// The first to wake takes the data, so the descriptor is no longer ready when anyone looks.
CASE(DataTakenBeforeTheOtherWaiterRuns, .world_only = true) {
  const Pair pipe = Pipe();
  CHILD {
    poll(READABLE(pipe.in), 1, Milliseconds(2));
    CHECK(Elapsed() == Units(1) || Elapsed() == Units(2));
  }
  Sleep(1);
  Put(pipe.out);
  Take(pipe.in);
  Sleep(2);
  AT(3);
}

CASE(DescriptorNumberReused) {
  for (int round = 1; round <= 3; ++round) {
    const Pair pipe = Pipe();
    CHILD {
      Reach(round);
      Put(pipe.out);
      Sleep(0.5);
    }
    CHECK_EQ(poll(READABLE(pipe.in), 1, Milliseconds(kLong)), 1);
    Compute(kMillisecond);
    AT(round);
    close(pipe.in);
    close(pipe.out);
  }
}

CASE(WaitingDoesNotKeepADescriptorOpen) {
  const Pair pipe = Pipe();
  CHECK_EQ(poll(READABLE(pipe.in), 1, Milliseconds(1)), 0);
  close(pipe.in);
  Handle(SIGPIPE, SIG_IGN, 0);
  CHECK_FAILS(write(pipe.out, "x", 1), EPIPE);
}

static int epoll;

static int AwaitEpoll(double units) {
  return epoll_wait(epoll, &(struct epoll_event){0}, 1, Milliseconds(units));
}

static void Watch(int set, int fd, unsigned events) {
  OK(epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){events}));
}

CASE(EdgeTriggeredFiresOnce) {
  const Pair pipe = Pipe();
  epoll = OK(epoll_create1(0));
  Watch(epoll, pipe.in, EPOLLIN | EPOLLET);
  WriteAt(1, pipe.out);
  CHECK_EQ(AwaitEpoll(kLong), 1);
  AT(1);
  CHECK_EQ(AwaitEpoll(1), 0);
  AT(2);
}

static void WatchSomethingReady(void) {
  Watch(epoll, OK(eventfd(1, 0)), EPOLLIN);
  Sleep(1);
}

CASE(ReadyDescriptorAddedDuringTheWait) {
  epoll = OK(epoll_create1(0));
  ThreadAt(1, WatchSomethingReady);
  CHECK_EQ(AwaitEpoll(kLong), 1);
  Compute(kMillisecond);
  AT(1);
}

// Four levels leave no room for one more around them.
CASE(DeeplyNestedEpoll) {
  const Pair pipe = Pipe();
  epoll = pipe.in;
  for (int depth = 0; depth < 4; ++depth) {
    const int inner = epoll;
    epoll = OK(epoll_create1(0));
    Watch(epoll, inner, EPOLLIN);
  }
  CHILD {
    Reach(1);
    Put(pipe.out);
    Sleep(1);
  }
  CHECK_EQ(AwaitEpoll(kLong), 1);
  Compute(kMillisecond);
  AT(1);
}

CASE(DataANanosecondBeforeTheDeadline, .world_only = true) {
  const Pair pipe = Pipe();
  WriteAt(1, pipe.out);
  CHECK_EQ(ppoll(READABLE(pipe.in), 1, NANOSECONDS(Units(1) + 1), NULL), 1);
  AT(1);
}

CASE(DataANanosecondAfterTheDeadline, .world_only = true) {
  const Pair pipe = Pipe();
  WriteAt(1, pipe.out);
  CHECK_EQ(ppoll(READABLE(pipe.in), 1, NANOSECONDS(Units(1) - 1), NULL), 0);
  CHECK_EQ(Elapsed(), Units(1) - 1);
}
