// A blocking call is made as attempts with waits in between, and must end as the kernel's would.
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "tests/support/channels.h"

static int watched;
static char bytes[1 << 22];

static void ReadTheEnd(void) { CHECK_EQ(read(watched, bytes, 1), 0); }
static void PollTheEnd(void) { CHECK_EQ(poll(READABLE(watched), 1, Milliseconds(kLong)), 1); }

static void Stop(void) {
  OK(shutdown(watched, SHUT_RDWR));
  OK(close(watched));
}

static void StopAndClose(int type, void (*reader)(void)) {
  watched = UnixPair(type).in;
  ThreadAt(1, Stop);
  reader();
  AT(1);
}

CASE(ShutdownAndCloseEndARead) { StopAndClose(SOCK_STREAM, ReadTheEnd); }
CASE(ShutdownAndCloseEndADatagramsRead) { StopAndClose(SOCK_DGRAM, ReadTheEnd); }
CASE(ShutdownAndCloseEndAPoll) { StopAndClose(SOCK_STREAM, PollTheEnd); }

CASE(DataBeatsTheSignalOfItsWritersEnd, .world_only = true) {
  const Pair pipe = Pipe();
  Catch(SIGCHLD, 0);
  CHILD {
    Sleep(1);
    Put(pipe.out);
  }
  CHECK_EQ(read(pipe.in, bytes, 9), 1);
  CHECK_EQ(caught, 1);
}

static void ReapAny(int number) { caught += number == SIGCHLD && waitpid(-1, NULL, WNOHANG) > 0; }

CASE(AWaitBeatsAHandlerToItsChild) {
  Handle(SIGCHLD, ReapAny, SA_RESTART);
  CHILD {
    Reach(1);
    _exit(3);
  }
  CHECK_EQ(Reap(last_child), 3);
  CHECK_EQ(caught, 0);
}

static void RestartFromNowOn(int number) { Catch(number, SA_RESTART); }

CASE(TheActionThatRanDecidesOnARestart) {
  Handle(SIGUSR1, RestartFromNowOn, 0);
  SignalAt(1, SIGUSR1);
  CHECK_FAILS(read(Pipe().in, bytes, 1), EINTR);
}

CASE(SendfileSendsAll) {
  const int file = OK(memfd_create("file", 0));
  OK(ftruncate(file, sizeof bytes));
  const Pair stream = UnixPair(SOCK_STREAM);
  CHILD {
    Sleep(1);
    CHECK_EQ(recv(stream.in, bytes, sizeof bytes, MSG_WAITALL), sizeof bytes);
  }
  CHECK_EQ(sendfile(stream.out, file, NULL, sizeof bytes), sizeof bytes);
}

CASE(BlockedWritersTakeTurns, .world_only = true) {
  enum { kWriters = 3, kPage = 4096 };
  const Pair pipe = Pipe();
  Fill(pipe.out);
  for (int writer = 1; writer <= kWriters; ++writer) {
    CHILD {
      close(pipe.in);
      signal(SIGPIPE, SIG_IGN);
      bytes[0] = (char)writer;
      while (write(pipe.out, bytes, kPage) > 0) continue;
    }
  }
  int pages[1 + kWriters] = {0};
  for (int written = 0; written < 10 * kWriters; written += bytes[0] != 0) {
    Sleep(1);
    CHECK_EQ(read(pipe.in, bytes, kPage), kPage);
    ++pages[(int)bytes[0]];
  }
  for (int writer = 1; writer <= kWriters; ++writer) CHECK_RANGE(pages[writer], 5, 15);
  close(pipe.in);
}

CASE(Pwritev2WritesAllToAPipe) {
  const Pair pipe = Pipe();
  CHILD {
    close(pipe.out);
    Reach(1);
    while (OK(read(pipe.in, bytes, sizeof bytes)) > 0) continue;
  }
  const struct iovec all = {bytes, sizeof bytes};
  CHECK_EQ(syscall(SYS_pwritev2, pipe.out, &all, 1, -1L, -1L, 0), sizeof bytes);
  close(pipe.out);
}

CASE(RecvmmsgTakesAllAndLeavesNoError) {
  const Pair link = UnixPair(SOCK_DGRAM);
  struct iovec room = {bytes, 1};
  struct mmsghdr messages[2] = {{.msg_hdr = {.msg_iov = &room, .msg_iovlen = 1}},
                                {.msg_hdr = {.msg_iov = &room, .msg_iovlen = 1}}};
  Put(link.out);
  WriteAt(1, link.out);
  CHECK_EQ(recvmmsg(link.in, messages, 2, 0, NULL), 2);
  CHECK_FAILS(recv(link.in, bytes, 1, MSG_DONTWAIT), EAGAIN);
}

CASE(AResetAfterSomeBytesIsLeftToTheNextCall) {
  const Pair stream = UnixPair(SOCK_STREAM);
  Put(stream.in);  // Unread, so that the peer's end is a reset.
  Put(stream.out);
  CHILD { Reach(1); }
  OK(close(stream.out));
  CHECK_EQ(recv(stream.in, bytes, 2, MSG_WAITALL), 1);
  if (in_world) CHECK_FAILS(recv(stream.in, bytes, 1, 0), ECONNRESET);
}

CASE(ANamedPipeThatHasLostItsWriterEnds) {
  OK(mkfifo("fifo", 0600));
  const int both = OK(open("fifo", O_RDWR));
  WriteAt(1, both);
  Take(both);
  Reap(last_child);
  OK(close(both));
  CHECK_EQ(open("fifo", O_RDONLY | O_NONBLOCK), both);
  OK(fcntl(both, F_SETFL, 0));
  CHECK_EQ(read(both, bytes, 1), 0);
}

CASE(WaitingForAnEpollSetDoesNotDeepenIt) {
  int outer = OK(epoll_create1(0));
  CHECK_EQ(poll((struct pollfd[]){{outer, POLLIN | POLLOUT}}, 1, Milliseconds(1)), 0);
  for (int depth = 0; depth < 4; ++depth) {
    const int inner = OK(epoll_create1(0));
    OK(epoll_ctl(outer, EPOLL_CTL_ADD, inner, &(struct epoll_event){EPOLLIN}));
    outer = inner;
  }
}
