// `lockstep merge`.
#include <memory>

#include "tester/report/campaign.h"
#include "tester/run/campaign/results_file.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<int> RunMerge(const std::vector<std::string>& paths,
                             const report::Destination& destination) {
  // In `merge --report *.json`, the first shard's file has become the report's name.
  for (const std::string& path : {destination.page, destination.junit}) {
    if (!campaign::HoldsResults(path)) continue;
    return absl::InvalidArgumentError("a report would overwrite " + path +
                                      ", which holds a shard's results");
  }
  RETURN_IF_ERROR(report::ReserveFiles(destination, paths));
  ASSIGN_OR_RETURN(const campaign::Results results, campaign::MergeFiles(paths));
  return report::Emit(report::OutcomeOf(results), destination);
}

}  // namespace

Subcommand MergeSubcommand() {
  const auto paths = std::make_shared<std::vector<std::string>>();
  const auto destination = std::make_shared<report::Destination>();
  Subcommand merge = {.name = "merge",
                      .summary = "Sum up the shards of a campaign",
                      .flags = ReportFlags(destination.get()),
                      .run = [paths, destination] { return RunMerge(*paths, *destination); }};
  merge.flags.push_back(JsonFlag(destination.get()));
  merge.flags.push_back({"FILE", "", "The files that --results has written", AppendTo(paths.get()),
                         Flag::Kind::kArguments});
  return merge;
}

}  // namespace lockstep::cli
