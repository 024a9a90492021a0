// The flags that give a run its inputs or shrink it, and shrinking at a terminal.
#ifndef TOOLS_LOCKSTEP_SHRINK_H_
#define TOOLS_LOCKSTEP_SHRINK_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/run/run.h"
#include "tools/lockstep/flags.h"

namespace lockstep::cli {

struct InputOptions {
  std::optional<std::string> list;
  std::optional<std::string> log;
};

struct ShrinkOptions {
  std::optional<bool> wanted;
  run::ShrinkBudget budget;
};

std::vector<Flag> InputFlags(InputOptions* options);
std::vector<Flag> ShrinkFlags(ShrinkOptions* options);

// Sets `options.script` if a flag gives one.
absl::Status ReadInputFlags(const InputOptions& flags, const spec::Spec& spec,
                            run::Options& options);

// Shrinks the report's run if it failed and that is wanted. A signal that stops this goes into the
// report.
void ShrinkIfWanted(const ShrinkOptions& flags, const run::Setup& setup,
                    const run::Options& options, run::Report& report);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_SHRINK_H_
