// `lockstep verify`: checks a design of statecharts with SPIN.
#ifndef TOOLS_LOCKSTEP_VERIFY_H_
#define TOOLS_LOCKSTEP_VERIFY_H_

#include <string>

#include "tester/models/statechart/verify/verify.h"
#include "tools/lockstep/report_files.h"
#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

struct VerifyOptions {
  statechart::verify::Questions questions;
  statechart::verify::Limits limits = {.memory = 0};  // 0 for the default.
  std::string promela;
  ReportFiles files;
  bool no_check = false;
  bool no_traces = false;
  bool json = false;
};

// Prints the result and returns the exit code.
int RunVerify(const std::string& design_path, const VerifyOptions& options);

Subcommand VerifySubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_VERIFY_H_
