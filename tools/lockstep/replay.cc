// `lockstep replay`.
#include <memory>

#include "tools/lockstep/test.h"

namespace lockstep::cli {
namespace {

struct ReplayOptions {
  std::string spec;
  std::string log;
  bool json = false;
  ReportFiles files;
};

int RunReplay(const ReplayOptions& options) {
  absl::StatusOr<spec::Spec> spec = spec::ReadSpec(options.spec);
  if (!spec.ok()) return Refuse(spec.status().message());
  const absl::StatusOr<run::Setup> setup = PrepareAndWarn(*std::move(spec));
  if (!setup.ok()) return Refuse(setup.status().message());
  std::vector<std::string> sources = run::SourcesOf(*setup);
  sources.push_back(options.log);
  const absl::Status usable =
      CheckReportFiles(options.files, sources, run::ProgramFilesOf(setup->spec));
  if (!usable.ok()) return Refuse(usable.message());

  absl::StatusOr<run::Report> report =
      run::Replay(*setup, options.log, {.events_kept = options.files.EventsNeeded()});
  if (!report.ok()) return Refuse(report.status().message());
  report->repeat = {program_invocation_name, "replay", options.spec, options.log};
  Print(options.json ? report::AsJson(*report) : report::AsText(*report));
  return Conclude(*setup, *report, options.files);
}

}  // namespace

Subcommand ReplaySubcommand() {
  const auto options = std::make_shared<ReplayOptions>();
  Subcommand replay = {.name = "replay",
                       .summary = "Judge a log against a timed model, with no program running",
                       .flags = ReportFlags(&options->files),
                       .run = [options] { return RunReplay(*options); }};
  replay.flags.insert(
      replay.flags.begin(),
      {Argument("SPEC", "A TOML file that names the model and its actions", &options->spec),
       Argument("LOG", "What --log wrote, or a list of timed events", &options->log),
       Switch("--json", "Print the result as one JSON object", &options->json)});
  return replay;
}

}  // namespace lockstep::cli
