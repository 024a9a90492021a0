// Sockets whose ports a seed has chosen behave as the kernel's do.
#include "tests/ids/ports.h"

#define SEEDED .flags = "--seed 7001 --host-ids"

static int Reuses(int fd) {
  int value = -1;
  OK(getsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &value, &(socklen_t){sizeof value}));
  return value;
}

static void SetReuse(int fd, int value) {
  OK(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &value, sizeof value));
}

CASE(ASocketHasNoPortUntilItNeedsOne, SEEDED) {
  const int receiver = BoundSocket(SOCK_DGRAM);
  const int sender = Socket(SOCK_DGRAM);
  CHECK_EQ(PortOf(sender), 0);
  CHECK_EQ(PortOf(Socket(SOCK_STREAM)), 0);
  OK(sendto(sender, "x", 1, 0, LOOPBACK(PortOf(receiver))));
  Take(receiver);
  CHECK(PortOf(sender) != 0);
}

CASE(ReuseReadsBackAsItWasSet, SEEDED) {
  const int listener = Listener();
  const int client = Socket(SOCK_STREAM);
  ConnectTo(client, listener);
  CHECK_EQ(Reuses(listener), 0);
  CHECK_EQ(Reuses(client), 0);
  CHECK_EQ(Reuses(OK(accept(listener, NULL, NULL))), 0);
  SetReuse(listener, 1);
  CHECK_EQ(Reuses(listener), 1);

  const int willing = Socket(SOCK_STREAM);
  SetReuse(willing, 1);
  OK(bind(willing, LOOPBACK(0)));
  CHECK_EQ(Reuses(willing), 1);
}

CASE(APortKeepsOthersOut, SEEDED) {
  const int holders[] = {BoundSocket(SOCK_STREAM), Listener(), BoundSocket(SOCK_DGRAM)};
  for (int index = 0; index < 6; ++index) {
    const int other = Socket(index / 2 == 2 ? SOCK_DGRAM : SOCK_STREAM);
    SetReuse(other, index % 2);
    CHECK_FAILS(bind(other, LOOPBACK(PortOf(holders[index / 2]))), EADDRINUSE);
    CHECK_EQ(Reuses(other), index % 2);
  }
}

CASE(ErrorsAreTheKernels, SEEDED) {
  const int fd = Socket(SOCK_STREAM);
  const struct sockaddr_in foreign = {AF_INET, 0, {htonl(0xc0000201)}};
  CHECK_FAILS(bind(fd, (struct sockaddr*)&foreign, sizeof foreign), EADDRNOTAVAIL);
  CHECK_FAILS(bind(fd, (struct sockaddr*)&foreign, 8), EINVAL);
  CHECK_EQ(Inline(SYS_bind, fd, 8, sizeof foreign, 0), -EFAULT);
  CHECK_FAILS(bind(-1, LOOPBACK(0)), EBADF);
  CHECK_EQ(PortOf(fd), 0);
  OK(bind(fd, LOOPBACK(0)));
  CHECK_FAILS(bind(fd, LOOPBACK(0)), EINVAL);
  CHECK_FAILS(connect(Socket(SOCK_STREAM), LOOPBACK(PortOf(fd))), ECONNREFUSED);
}

CASE(ABindCanLeaveThePortToConnect, SEEDED) {
  const int fd = Socket(SOCK_STREAM);
  OK(setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){1}, sizeof(int)));
  OK(bind(fd, LOOPBACK(0)));
  CHECK_EQ(PortOf(fd), 0);
  ConnectTo(fd, Listener());
  CHECK(PortOf(fd) != 0);
}

CASE(ABlockedConnectTimesOut, SEEDED) {
  const int listener = BoundSocket(SOCK_STREAM);
  OK(listen(listener, 0));
  ConnectTo(Socket(SOCK_STREAM), listener);
  const int fd = Socket(SOCK_STREAM);
  OK(setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, TIMEVAL(2), sizeof(struct timeval)));
  CHECK_FAILS(connect(fd, LOOPBACK(PortOf(listener))), EINPROGRESS);
  AT_TICK(2);
}
