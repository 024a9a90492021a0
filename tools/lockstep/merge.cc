// `lockstep merge`.
#include <memory>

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
  const Flag files = {"FILE", "", "The files that --results has written", AppendTo(paths.get()),
                      Flag::Kind::kArguments};
  return {.name = "merge",
          .summary = "Sum up the shards of a campaign",
          .flags = ReportFlags(sinks.get()) + Flags{JsonFlag(sinks.get()), files},
          .run = [paths, sinks] { return RunMerge(*paths, *sinks); }};
}

}  // namespace lockstep::cli
