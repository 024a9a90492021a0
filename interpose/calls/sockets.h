// Socket timeouts, and the TCP timers that would hold data back for real milliseconds while virtual
// hours pass.
#ifndef INTERPOSE_CALLS_SOCKETS_H_
#define INTERPOSE_CALLS_SOCKETS_H_

#include "interpose/runtime/member.h"

namespace lockstep::shim {

// SO_RCVTIMEO or SO_SNDTIMEO as the program set it; zero for none.
Duration SocketTimeout(int socket, int option);

// The value of an integer option, or -1.
int SocketOption(int socket, int level, int option);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_SOCKETS_H_
