// `lockstep demo`.
#include <algorithm>
#include <memory>

#include "tester/report/demos.h"
#include "tools/lockstep/test.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

using Words = std::vector<std::string>;

Words DemoNames(const Words& /*arguments*/) {
  Words names;
  for (const auto& [name, demo] : demo::FindDemos()) names.push_back(name);
  return names;
}

// It offers the names in every demo, until one has been named.
Flag VariantFlag(std::string name, std::string value_name, std::string help,
                 demo::Variants demo::Demo::* variants, std::optional<std::string>* target) {
  const auto choices = [variants](const Words& arguments) {
    Words names;
    for (const auto& [demo_name, demo] : demo::FindDemos()) {
      if (!arguments.empty() && arguments.front() != demo_name) continue;
      for (const auto& [choice, variant] : demo.*variants) names.push_back(choice);
    }
    return names;
  };
  return {std::move(name),        std::move(value_name), std::move(help),
          Into(target, Verbatim), Flag::Kind::kValue,    choices};
}

absl::StatusOr<int> RunSelection(const demo::Selection& selection, TestArguments arguments) {
  const demo::Variant& changes = selection.changes;
  const run::Records& records = arguments.request.records;
  const bool json = arguments.sinks.json;
  if (changes.topology.empty() &&
      (arguments.no_monitor ||
       !(arguments.monitor + records.capture + records.transcript).empty())) {
    return absl::InvalidArgumentError(
        "--pcap, --transcript and the monitor's flags need a --scenario that is a network");
  }
  if (!json) report::Print(selection.introduction + "\n");
  if (!changes.design.empty()) {
    arguments.sinks.results.clear();
    return RunVerify(changes.design, arguments.sinks);
  }

  // There is only one JSON object, and it is the test's.
  if (!selection.verified_first.empty() && !json) {
    const int exit_code = RunVerify(selection.verified_first);
    if (exit_code != report::kExitPass) return exit_code;
    report::Print("\n");
  }
  arguments.request.invocation = selection.invocation;
  if (!changes.topology.empty()) {
    ASSIGN_OR_RETURN(net::Topology topology, net::ReadTopology(changes.topology));
    changes.Change(topology.command);
    return RunNet(std::move(topology), std::move(arguments));
  }
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(changes.spec));
  if (!changes.model.empty()) spec.model = changes.model;
  changes.Change(spec.sut.command);
  return RunTest(std::move(spec), arguments);
}

absl::StatusOr<int> RunDemo(const demo::Choice& choice, const TestArguments& arguments) {
  const auto demos = demo::FindDemos();
  if (demos.empty()) return absl::NotFoundError("the demos are missing from share/lockstep/demos");
  if (choice.name.empty() && !choice.fault && !choice.scenario)
    return report::Emit(report::OutcomeOf(demos));
  ASSIGN_OR_RETURN(const demo::Selection selection, demo::Select(demos, choice));
  return RunSelection(selection, arguments);
}

}  // namespace

Subcommand DemoSubcommand() {
  const auto choice = std::make_shared<demo::Choice>();
  const auto arguments = std::make_shared<TestArguments>();
  std::vector<Flag> flags = {VariantFlag("--fault", "FAULT", "Seed this fault in the demo",
                                         &demo::Demo::faults, &choice->fault),
                             VariantFlag("--scenario", "SCENARIO", "Run this variant of the demo",
                                         &demo::Demo::scenarios, &choice->scenario)};
  std::ranges::move(TestFlags(arguments.get()), std::back_inserter(flags));
  std::ranges::move(NetFlags(arguments.get()), std::back_inserter(flags));
  flags.push_back(Argument("NAME", "The demo to run", &choice->name));
  flags.back().choices = DemoNames;
  flags.back().kind = Flag::Kind::kOptionalArgument;
  return {.name = "demo",
          .summary = "List the demos, or run one",
          .flags = std::move(flags),
          .run = [choice, arguments] { return RunDemo(*choice, *arguments); }};
}

}  // namespace lockstep::cli
