// `lockstep merge`.
#include <memory>

#include "tester/report/campaign.h"
#include "tester/run/campaign/results_file.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<int> RunMerge(const std::vector<std::string>& paths, const report::Sinks& sinks) {
  // In `merge --report *.json`, the first shard's file has become the report's name.
  for (const std::string& path : {sinks.page, sinks.junit}) {
    if (!campaign::HoldsResults(path)) continue;
    return absl::InvalidArgumentError("a report would overwrite " + path +
                                      ", which holds a shard's results");
  }
  RETURN_IF_ERROR(report::ReserveFiles(sinks, paths));
  ASSIGN_OR_RETURN(const campaign::Results results, campaign::MergeFiles(paths));
  return report::Emit(report::OutcomeOf(results), sinks);
}

}  // namespace

Subcommand MergeSubcommand() {
  const auto paths = std::make_shared<std::vector<std::string>>();
  const auto sinks = std::make_shared<report::Sinks>();
  Subcommand merge = {.name = "merge",
                      .summary = "Sum up the shards of a campaign",
                      .flags = ReportFlags(sinks.get()),
                      .run = [paths, sinks] { return RunMerge(*paths, *sinks); }};
  merge.flags.push_back(JsonFlag(sinks.get()));
  merge.flags.push_back({"FILE", "", "The files that --results has written", AppendTo(paths.get()),
                         Flag::Kind::kArguments});
  return merge;
}

}  // namespace lockstep::cli
