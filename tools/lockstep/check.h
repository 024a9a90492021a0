// `lockstep check`: reads a model and answers its queries.
#ifndef TOOLS_LOCKSTEP_CHECK_H_
#define TOOLS_LOCKSTEP_CHECK_H_

#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

Subcommand CheckSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_CHECK_H_
