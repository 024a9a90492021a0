#ifndef TOOLS_LOCKSTEP_STATUS_H_
#define TOOLS_LOCKSTEP_STATUS_H_

#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

Subcommand StatusSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_STATUS_H_
