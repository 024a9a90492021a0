// `lockstep replay`.
#include <cerrno>

#include "tools/lockstep/test.h"
#include "vclock/base/errors.h"

namespace lockstep::cli {

absl::StatusOr<int> ReplayMain(const CommandLine& line) {
  std::string path;
  std::string log;
  report::Sinks sinks;
  const Flags own = {Argument("SPEC", "A TOML file that names the model and its actions", &path),
                     Argument("LOG", "What --log wrote, or a list of timed events", &log),
                     JsonFlag(&sinks)};
  RETURN_IF_ERROR(line.read(own + ReportFlags(&sinks)));
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(path));
  ASSIGN_OR_RETURN(const run::Setup setup,
                   WithWarnings(run::Prepare(std::move(spec), {.log = log})));
  RETURN_IF_ERROR(report::ReserveFiles(sinks, setup.Sources(), setup.program_files));
  ASSIGN_OR_RETURN(run::Report made,
                   run::RunOnce(setup, {}, {{.events_kept = sinks.EventsNeeded()}}));
  made.repeat = {program_invocation_name, "replay", path, log};
  return report::Emit(report::OutcomeOf(made, setup), sinks);
}

}  // namespace lockstep::cli
