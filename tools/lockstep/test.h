// What the subcommands that run tests share: `test`, `net`, `demo`, `replay`, `learn` and `run`.
#ifndef TOOLS_LOCKSTEP_TEST_H_
#define TOOLS_LOCKSTEP_TEST_H_

#include <string>
#include <vector>

#include "tester/run/batch/batch.h"
#include "tester/run/seeds/search.h"
#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

struct TestArguments {
  batch::Request request;
  report::Sinks sinks;
  std::vector<std::string> command;  // Replaces the spec's or the topology's.
  std::string monitor;               // Likewise.
  bool no_monitor = false;
};

Flags TestFlags(TestArguments* arguments);
Flags NetFlags(TestArguments* arguments);  // Those that only a network has.

// Those that `run --runs` has too.
Flags ShareFlags(batch::Request* request);  // --jobs and --shard.
Flag ShrinkTimeFlag(batch::Request* request);

// Emits what `run --runs` finds, and returns its exit code.
int RunSearch(seeds::Request request);

// Each makes the runs and emits their outcome. The request has its invocation.
absl::StatusOr<int> RunTest(absl::StatusOr<spec::Spec> spec, const TestArguments& arguments);
absl::StatusOr<int> RunNet(absl::StatusOr<net::Topology> topology, TestArguments arguments);

// Prints the warnings about the model on standard error.
absl::StatusOr<run::Setup> WithWarnings(absl::StatusOr<run::Setup> setup);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_TEST_H_
