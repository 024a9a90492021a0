// `lockstep demo`.
#include "absl/strings/str_join.h"
#include "tester/text/source.h"
#include "tools/lockstep/test.h"
#include "vclock/base/errors.h"
#include "vclock/base/wording.h"

namespace lockstep::cli {
namespace {

using Words = std::vector<std::string>;

// It offers the names in every demo, until one has been named.
Flag VariantFlag(const char* name, const char* value_name, const char* help,
                 demo::Variants demo::Demo::* variants, std::optional<std::string>* target) {
  const auto choices = [variants](const Words& arguments) {
    Words names;
    for (const auto& [demo_name, demo] : demo::FindDemos()) {
      if (!arguments.empty() && arguments.front() != demo_name) continue;
      for (const auto& [choice, variant] : demo.*variants) names.push_back(choice);
    }
    return names;
  };
  return {name, value_name, help, Into(target, Verbatim), Flag::Kind::kValue, choices};
}

// It is shown as the two commands that a user would type.
absl::StatusOr<int> SearchForRaces(const demo::Chosen& chosen, const Words& given,
                                   batch::Request batch) {
  constexpr uint64_t kRuns = 200;
  const Words taken = {"--seed",  "--runs",      "--jobs",      "--shard",
                       "--races", "--no-shrink", "--shrink-for"};
  for (const std::string& word : given) {
    if (!word.starts_with("--") || std::ranges::count(taken, word) > 0) continue;
    return Invalid("this demo has no model, and takes only ", absl::StrJoin(taken, ", "), "; not ",
                   word);
  }
  const std::string command = vclock::ShellLine(chosen.searched);
  vclock::Job job = {.command = {chosen.searched}, .captures = true, .input = ""};
  report::Print(absl::StrCat(chosen.introduction, "\n$ lockstep run -- ", command, "\n"));
  ASSIGN_OR_RETURN(job.world.library_folder, vclock::FindLibraryFolder());
  ASSIGN_OR_RETURN(const vclock::JobEnd plain, vclock::RunJob(job));
  batch.runs = batch.runs.value_or(kRuns);
  batch.given_flags.clear();
  job.world.seed = batch.options.seed;
  job.world.races = true;
  report::Print(absl::StrCat("It ", plain.Text(), ".\n\n$ lockstep run --races --runs ",
                             *batch.runs, " -- ", command, "\n"));
  return RunSearch({std::move(job), std::move(batch)});
}

}  // namespace

absl::StatusOr<int> DemoMain(const CommandLine& line) {
  demo::Choice choice;
  TestArguments arguments;
  const Flags variants = {VariantFlag("--fault", "FAULT", "Seed this fault in the demo",
                                      &demo::Demo::faults, &choice.fault),
                          VariantFlag("--scenario", "SCENARIO", "Run this variant of the demo",
                                      &demo::Demo::scenarios, &choice.scenario)};
  const Flags name = {{"NAME", "", "The demo to run", Into(&choice.name, Verbatim),
                       Flag::Kind::kOptionalArgument,
                       [](const Words&) { return KeysOf(demo::FindDemos()); }}};
  Words given;
  RETURN_IF_ERROR(
      line.read(variants + NotedIn(&given, TestFlags(&arguments) + NetFlags(&arguments)) + name));

  const auto demos = demo::FindDemos();
  if (demos.empty()) return absl::NotFoundError("the demos are missing from share/lockstep/demos");
  if (choice.name.empty() && !choice.fault && !choice.scenario)
    return report::Emit(report::OutcomeOf(demos));
  ASSIGN_OR_RETURN(const demo::Chosen chosen, demo::Choose(demos, choice));
  if (!chosen.searched.empty()) return SearchForRaces(chosen, given, arguments.request);
  const demo::Variant& changes = chosen.changes;
  const run::Records& records = arguments.request.records;
  const bool json = arguments.sinks.json;
  if (changes.topology.empty() &&
      (arguments.no_monitor ||
       !(arguments.monitor + records.capture + records.transcript).empty())) {
    return Invalid(
        "--pcap, --transcript and the monitor's flags need a --scenario that is a network");
  }
  if (!json) report::Print(chosen.introduction + "\n");
  if (!changes.design.empty()) {
    arguments.sinks.results.clear();
    return RunVerify(changes.design, arguments.sinks);
  }

  // There is only one JSON object, and it is the test's.
  if (!chosen.verified_first.empty() && !json) {
    const int exit_code = RunVerify(chosen.verified_first);
    if (exit_code != report::kExitPass) return exit_code;
    report::Print("\n");
  }
  arguments.request.invocation = chosen.invocation;
  return changes.topology.empty() ? RunTest(changes.ReadSpec(), arguments)
                                  : RunNet(changes.ReadTopology(), arguments);
}

}  // namespace lockstep::cli
