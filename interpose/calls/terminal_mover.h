#ifndef INTERPOSE_CALLS_TERMINAL_MOVER_H_
#define INTERPOSE_CALLS_TERMINAL_MOVER_H_

#include "interpose/calls/mover.h"

namespace lockstep::shim {

// For either end of a pseudo-terminal.
Mover::End ReadTerminal(const Mover::Start& start);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_TERMINAL_MOVER_H_
