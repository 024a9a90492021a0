// In a seeded world, a socket that leaves its port to the kernel gets the next free one of the
// seed's sequence instead.
//
// The run before has left its connections in TIME_WAIT at those very ports. A bind passes them only
// if both sockets have SO_REUSEADDR, so TCP sockets at such ports get it behind the program's back:
// for the bind, and for good once they listen or connect. In between they keep others out as usual.
#ifndef INTERPOSE_CALLS_PORTS_H_
#define INTERPOSE_CALLS_PORTS_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// These two do nothing without a seed.
void PrepareFirstDatagram(int socket);
void PrepareToListen(int socket);

// setsockopt and getsockopt for SO_REUSEADDR, which reads back as the program has set it.
long SetReuse(const Call& call);
long GetReuse(const Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_PORTS_H_
