// What poll, select, epoll and their variants have in common, checked for each of them.
#include <sys/epoll.h>
#include <sys/select.h>

#include "tests/support/cases.h"

// Waits for `fd` to be readable, for ever if `units` is negative. Some cannot take a mask.
typedef long Wait(int fd, double units, const sigset_t* mask);

#define OR_FOR_EVER(time) (units < 0 ? NULL : (time))

static int EpollOf(int fd) {
  const int epoll = OK(epoll_create1(0));
  OK(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN}));
  return epoll;
}

static fd_set* SetWith(int fd) {
  static fd_set set;
  FD_ZERO(&set);
  FD_SET(fd, &set);
  return &set;
}

static long Poll(int fd, double units, const sigset_t* mask) {
  CHECK(!mask);
  return poll(READABLE(fd), 1, Milliseconds(units));
}

static long Ppoll(int fd, double units, const sigset_t* mask) {
  return ppoll(READABLE(fd), 1, OR_FOR_EVER(SPAN(units)), mask);
}

static long Select(int fd, double units, const sigset_t* mask) {
  CHECK(!mask);
  return select(fd + 1, SetWith(fd), NULL, NULL, OR_FOR_EVER(TIMEVAL(units)));
}

static long RawSelect(int fd, double units, const sigset_t* mask) {
  CHECK(!mask);
  return syscall(SYS_select, fd + 1, SetWith(fd), NULL, NULL, OR_FOR_EVER(TIMEVAL(units)));
}

static long Pselect(int fd, double units, const sigset_t* mask) {
  return pselect(fd + 1, SetWith(fd), NULL, NULL, OR_FOR_EVER(SPAN(units)), mask);
}

static long EpollWait(int fd, double units, const sigset_t* mask) {
  CHECK(!mask);
  return epoll_wait(EpollOf(fd), &(struct epoll_event){0}, 1, Milliseconds(units));
}

static long EpollPwait(int fd, double units, const sigset_t* mask) {
  return epoll_pwait(EpollOf(fd), &(struct epoll_event){0}, 1, Milliseconds(units), mask);
}

static long EpollPwait2(int fd, double units, const sigset_t* mask) {
  return epoll_pwait2(EpollOf(fd), &(struct epoll_event){0}, 1, OR_FOR_EVER(SPAN(units)), mask);
}

static void TimesOut(Wait* wait) {
  const Pair pipe = Pipe();
  CHECK_EQ(wait(pipe.in, 0, NULL), 0);
  AT(0);
  CHECK_EQ(wait(pipe.in, 1, NULL), 0);
  AT(1);
}

static void SeesData(Wait* wait) {
  const Pair pipe = Pipe();
  WriteAt(1, pipe.out);
  CHECK_EQ(wait(pipe.in, kLong, NULL), 1);
  CHECK_EQ(wait(pipe.in, kLong, NULL), 1);
  CHECK_EQ(wait(pipe.in, 0, NULL), 1);
  AT(1);
  Take(pipe.in);
  WriteAt(2, pipe.out);
  CHECK_EQ(wait(pipe.in, -1, NULL), 1);
  AT(2);
}

static void NeverRestarts(Wait* wait) {
  InterruptAt(1, SA_RESTART);
  CHECK_FAILS(wait(Pipe().in, kLong, NULL), EINTR);
  AT(1);
}

static void MaskLetsASignalIn(Wait* wait) {
  Block(SIGUSR1);
  InterruptAt(1, 0);
  CHECK_FAILS(wait(Pipe().in, kLong, SetOf(0)), EINTR);
  AT(1);
  raise(SIGUSR1);
  CHECK_EQ(caught, 1);
  CHECK_FAILS(wait(Pipe().in, kLong, SetOf(0)), EINTR);
  CHECK_EQ(caught, 2);
  AT(1);
}

static void TimesOutWithEverySignalMasked(Wait* wait) {
  sigset_t all;
  memset(&all, 0xff, sizeof all);
  InterruptAt(1, 0);
  CHECK_EQ(wait(Pipe().in, 2, &all), 0);
  AT(2);
}

#define COMMON_CASES(wait)                 \
  CASE(wait##TimesOut) { TimesOut(wait); } \
  CASE(wait##SeesData) { SeesData(wait); } \
  CASE(wait##NeverRestarts) { NeverRestarts(wait); }

#define MASK_CASES(wait)                                     \
  COMMON_CASES(wait)                                         \
  CASE(wait##MaskLetsASignalIn) { MaskLetsASignalIn(wait); } \
  CASE(wait##TimesOutWithEverySignalMasked) { TimesOutWithEverySignalMasked(wait); }

COMMON_CASES(Poll)
COMMON_CASES(Select)
COMMON_CASES(RawSelect)
COMMON_CASES(EpollWait)
MASK_CASES(Ppoll)
MASK_CASES(Pselect)
MASK_CASES(EpollPwait)
MASK_CASES(EpollPwait2)
