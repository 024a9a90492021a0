// Connected descriptors for cases. Sockets are on loopback, at ports that the kernel picks.
#ifndef TESTS_SUPPORT_CHANNELS_H_
#define TESTS_SUPPORT_CHANNELS_H_

#include <netinet/in.h>
#include <sys/socket.h>

#include "tests/support/cases.h"

int BoundSocket(int type);
int Listener(void);
void ConnectTo(int fd, int peer);

Pair TcpPair(void);
Pair UdpPair(void);
Pair UnixPair(int type);
Pair TerminalPair(void);  // A raw terminal, `in`, and its master.

#endif  // TESTS_SUPPORT_CHANNELS_H_
