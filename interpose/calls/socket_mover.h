#ifndef INTERPOSE_CALLS_SOCKET_MOVER_H_
#define INTERPOSE_CALLS_SOCKET_MOVER_H_

#include "interpose/calls/mover.h"

namespace lockstep::shim {

Mover::End MoveOnSocket(const Mover::Start& start);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_SOCKET_MOVER_H_
