#ifndef TOOLS_LOCKSTEP_RUN_H_
#define TOOLS_LOCKSTEP_RUN_H_

#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

Subcommand RunSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_RUN_H_
