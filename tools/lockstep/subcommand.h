// tools/lockstep is the `lockstep` program, and holds only flags and dispatch: what a subcommand
// does is in the layers below, where the C++ library and the tests can call it too, and how its
// result reads is in tester/report. Each subcommand is a file that describes itself as a
// Subcommand. Its flags are data (flags.h), so the parser (main.cc), --help, the man page and shell
// completion (reference.h) all come from one list and cannot disagree.
#ifndef TOOLS_LOCKSTEP_SUBCOMMAND_H_
#define TOOLS_LOCKSTEP_SUBCOMMAND_H_

#include <functional>
#include <string>
#include <vector>

#include "tester/report/outcome_of.h"
#include "tools/lockstep/flags.h"
#include "vclock/base/system.h"

namespace lockstep::cli {

struct Subcommand {
  std::string name;
  std::string summary;
  int usage_exit_code = report::kExitError;
  Flags flags;

  // Runs after the flags have been read. Returns what report::Emit() has, or an error to emit.
  std::function<absl::StatusOr<int>()> run;

  // Instead of `flags` and `run`, for a subcommand that reads its words itself.
  std::function<int(const std::vector<std::string>&)> run_words;
};

Subcommand RunSubcommand();
Subcommand StatusSubcommand();
Subcommand TestSubcommand();
Subcommand ReplaySubcommand();
Subcommand DemoSubcommand();
Subcommand CheckSubcommand();
Subcommand MergeSubcommand();
Subcommand LearnSubcommand();
Subcommand TronSubcommand();
Subcommand NetSubcommand();
Subcommand GenerateSubcommand();
Subcommand SimulateSubcommand();
Subcommand VerifySubcommand();

// `lockstep verify` with no other flags, for a demo.
int RunVerify(const std::string& design, const report::Sinks& sinks = {});

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_SUBCOMMAND_H_
