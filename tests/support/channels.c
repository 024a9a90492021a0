#include "tests/support/channels.h"

#include <pty.h>

int BoundSocket(int type) {
  const int fd = OK(socket(AF_INET, type, 0));
  const struct sockaddr_in any_port = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  OK(bind(fd, &any_port, sizeof any_port));
  return fd;
}

int Listener(void) {
  const int fd = BoundSocket(SOCK_STREAM);
  OK(listen(fd, 8));
  return fd;
}

void ConnectTo(int fd, int peer) {
  struct sockaddr_in address;
  OK(getsockname(peer, &address, &(socklen_t){sizeof address}));
  OK(connect(fd, &address, sizeof address));
}

Pair TcpPair(void) {
  const int listener = Listener();
  const int client = OK(socket(AF_INET, SOCK_STREAM, 0));
  ConnectTo(client, listener);
  const int server = OK(accept(listener, NULL, NULL));
  close(listener);
  return (Pair){server, client};
}

Pair UdpPair(void) {
  const Pair pair = {BoundSocket(SOCK_DGRAM), BoundSocket(SOCK_DGRAM)};
  ConnectTo(pair.in, pair.out);
  ConnectTo(pair.out, pair.in);
  return pair;
}

Pair UnixPair(int type) {
  int ends[2];
  OK(socketpair(AF_UNIX, type, 0, ends));
  return (Pair){ends[0], ends[1]};
}

Pair TerminalPair(void) {
  Pair ends;
  struct termios raw = {.c_cflag = CREAD | B9600};
  cfmakeraw(&raw);
  OK(openpty(&ends.out, &ends.in, NULL, &raw, NULL));
  return ends;
}
