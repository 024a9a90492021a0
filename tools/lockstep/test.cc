#include "tools/lockstep/test.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "tester/report/live_view.h"
#include "tester/run/batch/running.h"
#include "vclock/base/errors.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<int> ReportOneRun(const batch::Batch& batch, const report::Sinks& sinks) {
  const run::Setup& setup = batch.setup;
  const batch::Request& request = batch.request;

  // A script that reads the output of `lockstep test` finds the verdict on the first line.
  const bool audience =
      !sinks.json && (request.invocation.front() != "test" || isatty(STDOUT_FILENO) == 1);
  const auto run = [&](run::Observers observers) {
    const report::Fallback unfinished(
        report::OutcomeOfUnfinishedRun(setup.name, request.options.seed,
                                       batch.blank.RepeatWords(batch.blank.identity.first_seed)),
        sinks);
    return batch::RunAlone(batch, std::move(observers));
  };
  ASSIGN_OR_RETURN(run::Report made,
                   audience ? report::InLiveView(setup, request.options, run) : run({}));
  report::Outcome outcome = report::OutcomeOf(made, setup);
  if (made.result.verdict != Verdict::kPass) {
    // The verdict is kept even if a signal comes while its text waits for a reader.
    const auto fallback = report::EmitEarly(outcome, sinks);
    ShrinkIfWanted(batch, made);
  }
  return report::Emit(outcome, sinks);
}

absl::StatusOr<int> ReportCampaign(const batch::Batch& batch, const report::Sinks& sinks) {
  report::ProgressLine line;
  const campaign::Workload workload = {
      .describe = [&](const run::Report& run) { return report::DetailOf(run, batch.setup, sinks); },
      .progress = [&](const campaign::Results& so_far) { line.Show(so_far); }};
  ASSIGN_OR_RETURN(batch::CampaignEnd end, batch::RunCampaign(batch, workload));
  line.Erase();
  if (!end.later_error.ok()) vclock::Warn(std::string(end.later_error.message()));
  if (sinks.NeedsPageData()) end.results.drawing = report::DrawingOf(batch.setup);
  return report::Emit(report::OutcomeOf(end.results), sinks);
}

absl::StatusOr<int> RunBatch(absl::StatusOr<run::Setup> prepared, const TestArguments& arguments) {
  ASSIGN_OR_RETURN(const run::Setup setup, WithWarnings(std::move(prepared)));
  const report::Sinks& sinks = arguments.sinks;
  batch::Request request = arguments.request;
  request.records.events_kept = sinks.EventsNeeded();
  request.reports = {sinks.page, sinks.junit, sinks.results};
  request.stores_results = !sinks.results.empty();
  std::vector<std::pair<const char*, std::string>> records;
  for (const auto& [flag, path] : run::Records::kFiles) {
    records.emplace_back(flag, request.records.*path);
  }
  ASSIGN_OR_RETURN(const auto batch, batch::BatchOf(setup, std::move(request)));
  if (!batch.is_campaign) batch::PrepareProcess(batch);
  RETURN_IF_ERROR(report::ReserveFiles(sinks, batch.Sources(), setup.program_files, records));
  return batch.is_campaign ? ReportCampaign(batch, sinks) : ReportOneRun(batch, sinks);
}

}  // namespace

absl::StatusOr<run::Setup> WithWarnings(absl::StatusOr<run::Setup> setup) {
  if (setup.ok()) std::ranges::for_each(setup->Warnings(), vclock::Warn);
  return setup;
}

absl::StatusOr<int> RunTest(absl::StatusOr<spec::Spec> spec, const TestArguments& arguments) {
  RETURN_IF_ERROR(spec.status());
  return RunBatch(run::Prepare(*std::move(spec), {arguments.command}), arguments);
}

absl::StatusOr<int> RunNet(absl::StatusOr<net::Topology> topology, TestArguments arguments) {
  RETURN_IF_ERROR(topology.status());
  const std::string& monitor = arguments.monitor;
  if (arguments.no_monitor && !monitor.empty()) {
    return Invalid("give --monitor or --no-monitor, not both");
  }
  std::vector<std::string>& invocation = arguments.request.invocation;
  if (arguments.no_monitor || !monitor.empty()) topology->monitor = monitor;
  if (arguments.no_monitor) invocation.emplace_back("--no-monitor");
  if (!monitor.empty()) invocation.insert(invocation.end(), {"--monitor", monitor});
  return RunBatch(run::Prepare(*std::move(topology), arguments.command), arguments);
}

absl::StatusOr<int> TestMain(const CommandLine& line) {
  TestArguments arguments;
  std::string path;
  const Flags words = {Argument("SPEC", "A TOML file that names the model and the program", &path),
                       CommandWords("Test this instead of the spec's command", &arguments.command)};
  RETURN_IF_ERROR(line.read(TestFlags(&arguments) + words));
  arguments.request.invocation = {"test", path};
  return RunTest(spec::ReadSpec(path), arguments);
}

absl::StatusOr<int> NetMain(const CommandLine& line) {
  TestArguments arguments;
  std::string path;
  const std::map<std::string, std::string> reworded = {
      {"--seed", "Decides the clocks, the losses and the nodes' random numbers (1)"},
      {"--for", "How long to run, instead of the topology's duration"},
      {"--start", "The wall clock at the start, also for the capture (2030-01-01)"},
      {"--log", "Write the monitor's events to this file"}};
  Flags flags = NetFlags(&arguments);
  for (Flag& flag : TestFlags(&arguments)) {
    if (flag.name == "--clock" || flag.name == "--suite" || flag.name == "--only") continue;
    if (reworded.contains(flag.name)) flag.help = reworded.at(flag.name);
    flags.push_back(std::move(flag));
  }
  const Flags words = {
      Argument("TOPOLOGY", "A TOML file that says who hears whom", &path),
      CommandWords("Run this on each node instead of the topology's", &arguments.command)};
  RETURN_IF_ERROR(line.read(flags + words));
  arguments.request.invocation = {"net", path};
  return RunNet(net::ReadTopology(path), arguments);
}

}  // namespace lockstep::cli
