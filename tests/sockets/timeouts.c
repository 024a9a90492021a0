// SO_RCVTIMEO and SO_SNDTIMEO.
#include <sys/uio.h>
#include <sys/un.h>

#include "tests/support/channels.h"

static char byte;
static struct iovec one_byte = {&byte, 1};
static struct mmsghdr message = {{.msg_iov = &one_byte, .msg_iovlen = 1}};

static int Limit(int fd, int option, double units) {
  OK(setsockopt(fd, SOL_SOCKET, option, TIMEVAL(units), sizeof(struct timeval)));
  return fd;
}

static long LimitOf(int fd, int option) {
  struct timeval limit;
  OK(getsockopt(fd, SOL_SOCKET, option, &limit, &(socklen_t){sizeof limit}));
  return FromTimeval(limit);
}

static void CheckEveryReceiveTimesOut(Pair pair) {
  const int fd = Limit(pair.in, SO_RCVTIMEO, 1);
  CHECK_FAILS(recv(fd, &byte, 1, 0), EAGAIN);
  AT_TICK(1);
  CHECK_FAILS(read(fd, &byte, 1), EAGAIN);
  CHECK_FAILS(readv(fd, &one_byte, 1), EAGAIN);
  CHECK_FAILS(recvmsg(fd, &message.msg_hdr, 0), EAGAIN);
  CHECK_FAILS(recvmmsg(fd, &message, 1, 0, NULL), EAGAIN);
  CHECK_EQ(Inline(SYS_read, fd, (long)&byte, 1, 0), -EAGAIN);
  AT(in_world ? 6 : 3);
}

CASE(TcpReceives) { CheckEveryReceiveTimesOut(TcpPair()); }
CASE(UdpReceives) { CheckEveryReceiveTimesOut(UdpPair()); }
CASE(UnixReceives) { CheckEveryReceiveTimesOut(UnixPair(SOCK_STREAM)); }

CASE(Accept) {
  CHECK_FAILS(accept(Limit(Listener(), SO_RCVTIMEO, 1), NULL, NULL), EAGAIN);
  AT_TICK(1);
}

CASE(SpliceFromASocket) {
  CHECK_FAILS(splice(Limit(TcpPair().in, SO_RCVTIMEO, 1), NULL, Pipe().out, NULL, 1, 0), EAGAIN);
  AT_TICK(1);
}

CASE(AcceptedSocketInheritsTheLimit) {
  const int listener = Limit(Listener(), SO_RCVTIMEO, 1);
  ConnectTo(BoundSocket(SOCK_STREAM), listener);
  OK(poll(READABLE(listener), 1, -1));
  CHECK_FAILS(read(OK(accept(listener, NULL, NULL)), &byte, 1), EAGAIN);
  AT_TICK(1);
}

CASE(Sends) {
  const int fd = Limit(UnixPair(SOCK_STREAM).out, SO_SNDTIMEO, 1);
  Fill(fd);
  CHECK_FAILS(send(fd, &byte, 1, 0), EAGAIN);
  AT_TICK(1);
  CHECK_FAILS(write(fd, &byte, 1), EAGAIN);
  CHECK_FAILS(sendmsg(fd, &message.msg_hdr, 0), EAGAIN);
  AT(in_world ? 3 : 1);
}

CASE(PartialSendReturnsItsCount) {
  static char block[8 << 20];
  const int fd = Limit(UnixPair(SOCK_STREAM).out, SO_SNDTIMEO, 1);
  CHECK_RANGE(send(fd, block, sizeof block, 0), 1, sizeof block - 1);
  AT_TICK(1);
}

CASE(PartialReceiveReturnsItsCount) {
  const Pair pair = TcpPair();
  Put(pair.out);
  OK(poll(READABLE(pair.in), 1, -1));
  CHECK_EQ(recv(Limit(pair.in, SO_RCVTIMEO, 1), (char[2]){0}, 2, MSG_WAITALL), 1);
  AT_TICK(1);
}

CASE(ConnectToAFullQueue) {
  const struct sockaddr_un address = {AF_UNIX, "socket"};
  const int listener = OK(socket(AF_UNIX, SOCK_STREAM, 0));
  OK(bind(listener, &address, sizeof address));
  OK(listen(listener, 0));
  OK(connect(socket(AF_UNIX, SOCK_STREAM, 0), &address, sizeof address));
  const int second = Limit(socket(AF_UNIX, SOCK_STREAM, 0), SO_SNDTIMEO, 1);
  CHECK_FAILS(connect(second, &address, sizeof address), EAGAIN);
  AT_TICK(1);
}

CASE(LimitReadsBack) {
  const int fd = UdpPair().in;
  CHECK_EQ(LimitOf(fd, SO_RCVTIMEO), 0);
  CHECK_EQ(LimitOf(Limit(fd, SO_RCVTIMEO, 50), SO_RCVTIMEO), Units(50));
  CHECK_EQ(LimitOf(fd, SO_SNDTIMEO), 0);
}

CASE(InvalidLimits) {
  const int fd = UdpPair().in;
  const struct timeval too_many_microseconds = {0, 1000000};
  CHECK_FAILS(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &too_many_microseconds, 16), EDOM);
  CHECK_FAILS(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, TIMEVAL(1), 4), EINVAL);
  CHECK_FAILS(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, (void*)8, 16), EFAULT);
  CHECK_FAILS(setsockopt(Pipe().in, SOL_SOCKET, SO_RCVTIMEO, TIMEVAL(1), 16), ENOTSOCK);
}

CASE(DataBeatsTheLimitWhichThenStartsAfresh) {
  const Pair pair = UdpPair();
  WriteAt(1, pair.out);
  Take(Limit(pair.in, SO_RCVTIMEO, in_world ? 2 : kLong));
  AT(1);
  CHECK_FAILS(read(Limit(pair.in, SO_RCVTIMEO, 2), &byte, 1), EAGAIN);
  AT_TICK(3);
}

CASE(EachCallGetsTheWholeLimit, .world_only = true) {
  const Pair pair = UdpPair();
  Limit(pair.in, SO_RCVTIMEO, 1.5);
  for (int i = 1; i <= 3; ++i) WriteAt(i, pair.out);
  for (int i = 1; i <= 3; ++i) CHECK_EQ(Inline(SYS_read, pair.in, (long)&byte, 1, 0), 1);
  CHECK_EQ(Inline(SYS_read, pair.in, (long)&byte, 1, 0), -EAGAIN);
  AT(4.5);
}

CASE(ZeroRemovesTheLimit) {
  const Pair pair = UdpPair();
  WriteAt(2, pair.out);
  Take(Limit(Limit(pair.in, SO_RCVTIMEO, 1), SO_RCVTIMEO, 0));
  AT(2);
}

CASE(NonBlockingCallDoesNotWait) {
  CHECK_FAILS(recv(Limit(UdpPair().in, SO_RCVTIMEO, kLong), &byte, 1, MSG_DONTWAIT), EAGAIN);
  AT(0);
}

CASE(LimitGoesWithTheSocket) {
  const int copy = OK(dup(Limit(UdpPair().in, SO_RCVTIMEO, 1)));
  CHILD {
    CHECK_FAILS(read(copy, &byte, 1), EAGAIN);
    AT_TICK(1);
  }
}

CASE(LimitedReceiveNeverRestarts) {
  InterruptAt(1, SA_RESTART);
  CHECK_FAILS(recv(Limit(UdpPair().in, SO_RCVTIMEO, kLong), &byte, 1, 0), EINTR);
  AT(1);
}

CASE(UnlimitedReceiveRestarts) {
  const Pair pair = UdpPair();
  Catch(SIGUSR1, SA_RESTART);
  CHILD {
    Reach(1);
    OK(kill(case_pid, SIGUSR1));
    Reach(2);
    Put(pair.out);
  }
  CHECK_EQ(recv(pair.in, &byte, 1, 0), 1);
  AT(2);
  CHECK_EQ(caught, 1);
}

// The kernel looks at this timeout only after each datagram.
CASE(RecvmmsgTimeout) {
  const Pair pair = UdpPair();
  struct mmsghdr messages[3] = {message, message, message};
  Put(pair.out);
  CHILD {
    Reach(1);
    Sleep(2);
    Put(pair.out);
  }
  CHECK_RANGE(recvmmsg(pair.in, messages, 3, 0, SPAN(2)), in_world ? 2 : 1, 2);
  AT(in_world ? 3 : 2);
}
