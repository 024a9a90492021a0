// `lockstep learn`.
#include <memory>

#include "tools/lockstep/test.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<int> RunLearn(const std::string& path, const std::vector<std::string>& logs) {
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(path));
  ASSIGN_OR_RETURN(const run::Setup setup, WithWarnings(run::Prepare(std::move(spec))));
  ASSIGN_OR_RETURN(const std::string tables, run::LearnProfile(setup, logs));
  return report::Emit({.text = [&] { return tables; }});
}

}  // namespace

Subcommand LearnSubcommand() {
  const auto path = std::make_shared<std::string>();
  const auto logs = std::make_shared<std::vector<std::string>>();
  return {
      .name = "learn",
      .summary = "Estimate a spec's profile from logs",
      .flags = {Argument("SPEC", "A TOML file that names the model and its actions", path.get()),
                {"LOG", "", "What --log wrote, or lists of timed events", AppendTo(logs.get()),
                 Flag::Kind::kArguments}},
      .run = [path, logs] { return RunLearn(*path, *logs); }};
}

}  // namespace lockstep::cli
