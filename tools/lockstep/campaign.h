// The flags that make a campaign of `lockstep test` and `lockstep demo`, and `lockstep merge`.
#ifndef TOOLS_LOCKSTEP_CAMPAIGN_H_
#define TOOLS_LOCKSTEP_CAMPAIGN_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tester/run/campaign/campaign.h"
#include "tester/run/run.h"
#include "tools/lockstep/report_files.h"
#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

struct TestOptions;

struct Shard {
  uint64_t number = 1;  // From 1.
  uint64_t count = 1;
};

struct CampaignOptions {
  std::optional<uint64_t> runs;
  std::optional<uint64_t> jobs;
  std::optional<Shard> shard;
};

// Includes ReportFlags().
std::vector<Flag> CampaignFlags(CampaignOptions* options, ReportFiles* files);

bool WantsCampaign(const TestOptions& options);

// Runs it, prints the summary and returns the exit code. `repeat` repeats the first run.
// `adjust` may change the plan and the blank results before any run.
int RunCampaign(const run::Setup& setup, const TestOptions& options,
                const std::vector<std::string>& repeat,
                const std::function<void(campaign::Plan&, campaign::Results&)>& adjust = {});

// Prints the summary, writes the files and returns the exit code.
int Conclude(const campaign::Results& results, const ReportFiles& files, bool json);

Subcommand MergeSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_CAMPAIGN_H_
