// Loopback addresses, for the cases about ports.
#ifndef TESTS_IDS_PORTS_H_
#define TESTS_IDS_PORTS_H_

#include "tests/support/channels.h"

#define LOOPBACK(port)                                                                     \
  (struct sockaddr*)&(struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}, \
      sizeof(struct sockaddr_in)

static inline int PortOf(int fd) {
  struct sockaddr_in6 address = {0};
  OK(getsockname(fd, (struct sockaddr*)&address, &(socklen_t){sizeof address}));
  return ntohs(address.sin6_port);
}

static inline int Socket(int type) { return (int)OK(socket(AF_INET, type, 0)); }

#endif  // TESTS_IDS_PORTS_H_
