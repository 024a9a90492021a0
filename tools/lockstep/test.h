// `lockstep test`, and what `lockstep replay` and `lockstep demo` share with it.
#ifndef TOOLS_LOCKSTEP_TEST_H_
#define TOOLS_LOCKSTEP_TEST_H_

#include <string>
#include <vector>

#include "tester/run/run.h"
#include "tester/spec/spec.h"
#include "tools/lockstep/campaign.h"
#include "tools/lockstep/profile.h"
#include "tools/lockstep/shrink.h"
#include "tools/lockstep/subcommand.h"
#include "tools/lockstep/suite.h"

namespace lockstep::cli {

struct TestOptions : run::Options {
  bool json = false;
  std::vector<std::string> command;      // Replaces the spec's.
  std::vector<std::string> given_flags;  // Those that shape the run, as typed, without the seed.
  InputOptions inputs;
  ShrinkOptions shrink;
  CampaignOptions campaign;
  SuiteOptions suite;
  ReportFiles files;
  StatisticsOptions statistics;
};

std::vector<Flag> TestFlags(TestOptions* options);

// Runs the test, prints the report and returns the exit code. `invocation` is the start of a
// command that repeats it, after "lockstep".
int RunTest(spec::Spec spec, const TestOptions& options,
            const std::vector<std::string>& invocation);

// Prints the warnings about the model on standard error.
absl::StatusOr<run::Setup> PrepareAndWarn(spec::Spec spec);

// Writes the files, and returns the exit code unless a signal has cut the run short.
int Conclude(const run::Setup& setup, const run::Report& report, const ReportFiles& files);

// The same, for a caller that has tried to write them.
int Conclude(const run::Report& report, const absl::Status& written);

// The words of a command that repeats the run.
std::vector<std::string> RepeatCommand(const std::vector<std::string>& invocation,
                                       const TestOptions& options);

// Complains, and returns the exit code for a usage, model or set-up error.
int Refuse(absl::string_view message);

Subcommand TestSubcommand();
Subcommand ReplaySubcommand();
Subcommand DemoSubcommand();
Subcommand GenerateSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_TEST_H_
