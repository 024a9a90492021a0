#ifndef TOOLS_LOCKSTEP_SIMULATE_H_
#define TOOLS_LOCKSTEP_SIMULATE_H_

#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

Subcommand SimulateSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_SIMULATE_H_
