// What a blocked call on a socket meets, which a fresh call or a poll would not.
#include <netinet/tcp.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <sys/un.h>

#include "tests/support/channels.h"

static char bytes[1 << 21];

static void Limit(int fd, int option, double units) {
  OK(setsockopt(fd, SOL_SOCKET, option, TIMEVAL(units), sizeof(struct timeval)));
}

static void SetLowWater(int fd, int count) {
  OK(setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &count, sizeof count));
}

static struct mmsghdr* Messages(size_t size) {
  static struct iovec each = {bytes};
  static struct mmsghdr messages[3];
  each.iov_len = size;
  for (int i = 0; i < 3; ++i) messages[i].msg_hdr = (struct msghdr){NULL, 0, &each, 1};
  return messages;
}

CASE(ABlockedWriterIsResetWithNoSignal) {
  const Pair stream = UnixPair(SOCK_STREAM);
  Fill(stream.out);
  CHILD { Reach(1); }
  OK(close(stream.in));
  CHECK_FAILS(write(stream.out, bytes, 1), ECONNRESET);
  AT(1);
}

static void CheckShutdownEndsAWrite(int type, int how) {
  const Pair link = UnixPair(type);
  Fill(link.out);
  CHILD {
    Reach(1);
    OK(shutdown(how == SHUT_WR ? link.out : link.in, how));
  }
  CHECK_FAILS(write(link.out, bytes, 1), EPIPE);
  AT(1);
}

CASE(ItsOwnShutdownEndsAWrite) { CheckShutdownEndsAWrite(SOCK_STREAM, SHUT_WR); }
CASE(ThePeersShutdownEndsAWrite) { CheckShutdownEndsAWrite(SOCK_STREAM, SHUT_RD); }
CASE(ThePeersShutdownEndsAPacketsWrite) { CheckShutdownEndsAWrite(SOCK_SEQPACKET, SHUT_RD); }

// Returns the end to write to. Its limit is never reached, though all takes longer.
static int SlowlyReadStream(void) {
  const Pair stream = UnixPair(SOCK_STREAM);
  Limit(stream.out, SO_SNDTIMEO, in_world ? 2.5 : kLong);
  CHILD {
    for (size_t left = sizeof bytes; left > 0; left -= OK(read(stream.in, bytes, left))) Sleep(1);
  }
  return stream.out;
}

CASE(ProgressRenewsAUnixSendsLimit) {
  CHECK_EQ(write(SlowlyReadStream(), bytes, sizeof bytes), sizeof bytes);
}

CASE(ProgressRenewsSendfilesLimit) {
  const int file = OK(memfd_create("file", 0));
  OK(ftruncate(file, sizeof bytes));
  CHECK_EQ(sendfile(SlowlyReadStream(), file, NULL, sizeof bytes), sizeof bytes);
}

// A little room wakes nobody.
CASE(AUnixSendLooksOnceMoreAtItsLimit, .world_only = true) {
  const Pair stream = UnixPair(SOCK_STREAM);
  Fill(stream.out);
  Limit(stream.out, SO_SNDTIMEO, 3);
  CHILD {
    Sleep(1);
    OK(read(stream.in, bytes, 20000));
    Sleep(9);
  }
  CHECK_EQ(write(stream.out, bytes, 1), 1);
  CHECK_RANGE(Elapsed(), Units(1), Units(3));
}

static void CheckRoomInTheQueueEndsASend(bool much_in_flight) {
  const struct sockaddr_un names[] = {{AF_UNIX, "stalled"}, {AF_UNIX, "slow"}};
  int receivers[2];
  for (int i = 0; i < 2; ++i) {
    receivers[i] = OK(socket(AF_UNIX, SOCK_DGRAM, 0));
    OK(bind(receivers[i], &names[i], sizeof *names));
  }
  const int filler = OK(socket(AF_UNIX, SOCK_DGRAM, 0));
  while (sendto(filler, bytes, 1, MSG_DONTWAIT, &names[1], sizeof *names) > 0) continue;
  const int sender = OK(socket(AF_UNIX, SOCK_DGRAM, 0));
  while (much_in_flight && poll(&(struct pollfd){sender, POLLOUT}, 1, 0) == 1) {
    OK(sendto(sender, bytes, 20000, 0, &names[0], sizeof *names));
  }
  CHILD {
    Reach(1);
    Take(receivers[1]);
    Sleep(1);
  }
  CHECK_EQ(sendto(sender, bytes, 1, 0, &names[1], sizeof *names), 1);
  AT(1);
}

// Each failed attempt makes the sender writable anew.
CASE(RoomInItsReceiversQueueEndsADatagramsSend) { CheckRoomInTheQueueEndsASend(false); }
CASE(AlsoIfItsSenderIsNotWritable) { CheckRoomInTheQueueEndsASend(true); }

CASE(AReceiverThatNeverWaitsStillHearsABlockedSender) {
  const Pair link = UnixPair(SOCK_DGRAM);
  CHILD {
    for (int i = 0; i < 20; ++i) OK(write(link.out, bytes, 50000));
  }
  for (int left = 20; left > 0;) left -= recv(link.in, bytes, 1, MSG_DONTWAIT) > 0;
}

CASE(OthersThatNeverRestDoNotStarveABlockedSender) {
  const Pair link = UnixPair(SOCK_DGRAM);
  const Pair there = Pipe();
  const Pair back = Pipe();
  CHILD {
    for (int i = 0; i < 20; ++i) OK(write(link.out, bytes, 50000));
  }
  CHILD {
    close(there.out);
    while (read(there.in, bytes, 1) == 1) Put(back.out);
  }
  for (int left = 20; left > 0; left -= recv(link.in, bytes, 1, MSG_DONTWAIT) > 0) {
    Put(there.out);
    Take(back.in);
  }
  close(there.out);
}

static void CheckTheRestComesBeforeAReset(Pair stream) {
  Put(stream.in);  // Unread, so that the peer's end is a reset.
  Put(stream.out);
  WriteAt(1, stream.out);
  OK(close(stream.out));
  CHECK_EQ(recv(stream.in, bytes, 2, MSG_WAITALL), 2);
}

CASE(TheRestComesBeforeAUnixReset) { CheckTheRestComesBeforeAReset(UnixPair(SOCK_STREAM)); }
CASE(TheRestComesBeforeATcpReset) { CheckTheRestComesBeforeAReset(TcpPair()); }

CASE(AQueuedReportIsNoError) {
  const Pair stream = TcpPair();
  OK(setsockopt(stream.out, SOL_SOCKET, SO_ZEROCOPY, &(int){1}, sizeof(int)));
  OK(send(stream.out, bytes, 1, MSG_ZEROCOPY));
  Take(stream.in);
  Put(stream.in);
  WriteAt(1, stream.in);
  CHECK_EQ(recv(stream.out, bytes, 2, MSG_WAITALL), 2);
}

CASE(APeekWaitsForAll) {
  const Pair stream = TcpPair();
  Put(stream.out);
  WriteAt(1, stream.out);
  CHECK_EQ(recv(stream.in, bytes, 2, MSG_PEEK | MSG_WAITALL), 2);
  AT(1);
}

static void CheckAReadReachesTheLowWaterMark(Pair stream) {
  SetLowWater(stream.in, 3);
  Put(stream.out);
  CHILD {
    Reach(1);
    OK(write(stream.out, bytes, 3));
  }
  CHECK_EQ(readv(stream.in, (struct iovec[]){{bytes, 3}, {bytes, 9}}, 2), 4);
  AT(1);
}

CASE(ATcpReadReachesItsLowWaterMark) { CheckAReadReachesTheLowWaterMark(TcpPair()); }
CASE(AUnixReadReachesItsLowWaterMark) { CheckAReadReachesTheLowWaterMark(UnixPair(SOCK_STREAM)); }

CASE(WaitingForAllTakesADescriptorAndStops) {
  const Pair stream = UnixPair(SOCK_STREAM);
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
  struct msghdr message = {.msg_iov = &(struct iovec){bytes, 9},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  Put(stream.out);
  CHILD {
    Reach(1);
    *CMSG_FIRSTHDR(&message) = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    message.msg_iov->iov_len = 2;
    OK(sendmsg(stream.out, &message, 0));
  }
  CHECK_EQ(recvmsg(stream.in, &message, MSG_WAITALL), 3);
  CHECK_EQ(message.msg_controllen, sizeof control);
  CHECK_EQ(CMSG_FIRSTHDR(&message)->cmsg_type, SCM_RIGHTS);
}

// musl makes it of several calls of sendmsg.
CASE(SendmmsgLeavesNoHoleInAStream) {
  enum { kEach = 300000 };
  const Pair stream = UnixPair(SOCK_STREAM);
  CHILD {
    close(stream.out);
    Reach(1);
    CHECK_EQ(recv(stream.in, bytes, sizeof bytes, MSG_WAITALL), 3 * kEach);
  }
  struct mmsghdr* messages = Messages(kEach);
  CHECK_EQ(sendmmsg(stream.out, messages, 3, 0), 3);
  for (int i = 0; i < 3; ++i) CHECK_EQ(messages[i].msg_len, kEach);
  close(stream.out);
}

CASE(RecvmmsgLimitsEachMessage, .world_only = true) {
  const Pair link = UdpPair();
  Limit(link.in, SO_RCVTIMEO, 1.5);
  WriteAt(1, link.out);
  WriteAt(2, link.out);
  CHECK_EQ(recvmmsg(link.in, Messages(1), 3, 0, NULL), 2);
  AT(3.5);
  CHECK_FAILS(recv(link.in, bytes, 1, MSG_DONTWAIT), EAGAIN);
}

CASE(SpliceDoesNotCork, .world_only = true) {
  const Pair stream = TcpPair();
  const Pair pipe = Pipe();
  Put(pipe.out);
  CHECK_EQ(splice(pipe.in, NULL, stream.out, NULL, 1, SPLICE_F_MORE), 1);
  CHECK_EQ(poll(READABLE(stream.in), 1, Milliseconds(1)), 1);
}

CASE(AShortNameDoesNotChooseTheCongestionControl, .world_only = true) {
  const int fd = TcpPair().in;
  OK(setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "bbr", 3));
  OK(getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, bytes, &(socklen_t){16}));
  CHECK_EQ(strcmp(bytes, "reno"), 0);
}
