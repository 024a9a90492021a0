// The poll, select and epoll family, and waits for asynchronous I/O.
#ifndef INTERPOSE_CALLS_POLLS_H_
#define INTERPOSE_CALLS_POLLS_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

long Poll(Call& call);
long Ppoll(Call& call);
long Select(Call& call);
long Pselect(Call& call);
long EpollWait(Call& call);
long EpollCtl(Call& call);

long IoSetup(Call& call);
long IoGetevents(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_POLLS_H_
