// `lockstep replay`.
#include <cerrno>
#include <memory>

#include "tools/lockstep/test.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

struct ReplayOptions {
  std::string spec;
  std::string log;
  report::Sinks sinks;
};

absl::StatusOr<int> RunReplay(const ReplayOptions& options) {
  const report::Sinks& sinks = options.sinks;
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(options.spec));
  ASSIGN_OR_RETURN(const run::Setup setup,
                   WithWarnings(run::Prepare(std::move(spec), {.log = options.log})));
  RETURN_IF_ERROR(report::ReserveFiles(sinks, setup.Sources(), setup.program_files));
  ASSIGN_OR_RETURN(run::Report made,
                   run::RunOnce(setup, {}, {{.events_kept = sinks.EventsNeeded()}}));
  made.repeat = {program_invocation_name, "replay", options.spec, options.log};
  return report::Emit(report::OutcomeOf(made, setup), sinks);
}

}  // namespace

Subcommand ReplaySubcommand() {
  const auto options = std::make_shared<ReplayOptions>();
  const Flags own = {
      Argument("SPEC", "A TOML file that names the model and its actions", &options->spec),
      Argument("LOG", "What --log wrote, or a list of timed events", &options->log),
      JsonFlag(&options->sinks)};
  return {.name = "replay",
          .summary = "Judge a log against a timed model, with no program running",
          .flags = own + ReportFlags(&options->sinks),
          .run = [options] { return RunReplay(*options); }};
}

}  // namespace lockstep::cli
