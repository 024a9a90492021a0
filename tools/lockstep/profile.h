// The statistics of `lockstep test`, and `lockstep learn`.
#ifndef TOOLS_LOCKSTEP_PROFILE_H_
#define TOOLS_LOCKSTEP_PROFILE_H_

#include <optional>
#include <vector>

#include "tester/run/run.h"
#include "tester/run/statistics/assessment.h"
#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

struct TestOptions;

struct StatisticsOptions {
  std::optional<double> fails_under;
  std::optional<double> confidence;
  std::optional<double> false_alarm;
};

std::vector<Flag> StatisticsFlags(StatisticsOptions* options);

// Refuses what cannot be answered, and warns of flags that have no effect.
absl::Status CheckStatistics(const run::Setup& setup, const TestOptions& options);

statistics::Questions QuestionsOf(const run::Setup& setup, const TestOptions& options);

// The size of a campaign. A claim may end it sooner.
uint64_t RunsOf(const TestOptions& options);

// Checks one run's outputs against the implementation profile, and fails the report if they do not
// fit.
void AssessAlone(const run::Setup& setup, const TestOptions& options, run::Report& report);

Subcommand LearnSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_PROFILE_H_
