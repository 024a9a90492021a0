// `lockstep merge`.
#include "tester/run/campaign/results_file.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/errors.h"

namespace lockstep::cli {

absl::StatusOr<int> MergeMain(const CommandLine& line) {
  std::vector<std::string> paths;
  report::Sinks sinks;
  const Flag files = {"FILE", "", "The files that --results has written", AppendTo(&paths),
                      Flag::Kind::kArguments};
  RETURN_IF_ERROR(line.read(ReportFlags(&sinks) + Flags{JsonFlag(&sinks), files}));

  // In `merge --report *.json`, the first shard's file has become the report's name.
  for (const std::string& path : {sinks.page, sinks.junit}) {
    if (!campaign::HoldsResults(path)) continue;
    return Invalid("a report would overwrite " + path + ", which holds a shard's results");
  }
  RETURN_IF_ERROR(report::ReserveFiles(sinks, paths));
  ASSIGN_OR_RETURN(const campaign::Results results, campaign::MergeFiles(paths));
  return report::Emit(report::OutcomeOf(results), sinks);
}

}  // namespace lockstep::cli
