// `lockstep learn`.
#include "tools/lockstep/test.h"
#include "vclock/base/errors.h"

namespace lockstep::cli {

absl::StatusOr<int> LearnMain(const CommandLine& line) {
  std::string path;
  std::vector<std::string> logs;
  const Flags flags = {Argument("SPEC", "A TOML file that names the model and its actions", &path),
                       {"LOG", "", "What --log wrote, or lists of timed events", AppendTo(&logs),
                        Flag::Kind::kArguments}};
  RETURN_IF_ERROR(line.read(flags));
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(path));
  ASSIGN_OR_RETURN(const run::Setup setup, WithWarnings(run::Prepare(std::move(spec))));
  ASSIGN_OR_RETURN(const std::string tables, run::LearnProfile(setup, logs));
  return report::Emit({.text = [&] { return tables; }});
}

}  // namespace lockstep::cli
