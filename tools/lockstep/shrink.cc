#include "tools/lockstep/shrink.h"

#include <unistd.h>

#include <limits>

#include "absl/strings/str_cat.h"
#include "tester/run/inputs.h"
#include "tester/run/usage.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/ending.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<std::string> AsItIs(const std::string& text) { return text; }

}  // namespace

std::vector<Flag> InputFlags(InputOptions* options) {
  return {
      {"--inputs", "LIST", "Give just these inputs, such as '9s press; +1s press'",
       Into(&options->list, AsItIs)},
      {"--inputs-from", "LOG", "Give just the inputs of this log", Into(&options->log, AsItIs)}};
}

std::vector<Flag> ShrinkFlags(ShrinkOptions* options) {
  const auto want = [options](bool wanted) {
    return [options, wanted](const std::string& /*text*/) {
      options->wanted = wanted;
      return absl::OkStatus();
    };
  };
  const auto read_time = [options](const std::string& text) {
    options->wanted = options->wanted.value_or(true);
    options->budget.reruns = std::numeric_limits<int>::max();
    return Into(&options->budget.real_time, vclock::ParseDuration)(text);
  };
  return {
      {"--shrink", "", "Shrink a failure also on the host's clock, at a --speed or with --inputs",
       want(true), Flag::Kind::kSwitch},
      {"--no-shrink", "", "Do not rerun a failure to find a simpler one", want(false),
       Flag::Kind::kSwitch},
      {"--shrink-for", "DURATION", "Real time to shrink for (20s, or 1,000 reruns)", read_time}};
}

absl::Status ReadInputFlags(const InputOptions& flags, const spec::Spec& spec,
                            run::Options& options) {
  if (flags.list && flags.log) {
    return absl::InvalidArgumentError("give either --inputs or --inputs-from, not both");
  }
  absl::StatusOr<run::Inputs> inputs;
  if (flags.list) {
    inputs = run::ParseInputs(spec.actions, *flags.list);
  } else if (!flags.log) {
    return absl::OkStatus();
  } else {
    inputs = run::ReadInputs(spec.actions, *flags.log);
  }
  if (!inputs.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(flags.list ? "--inputs: " : "", inputs.status().message()));
  }
  options.script = *std::move(inputs);
  return absl::OkStatus();
}

void ShrinkIfWanted(const ShrinkOptions& flags, const run::Setup& setup,
                    const run::Options& options, run::Report& report) {
  if (report.result.verdict != online::Verdict::kFail || report.interrupting_signal != 0 ||
      !flags.wanted.value_or(run::ShrinksByDefault(setup.spec, options))) {
    return;
  }
  if (isatty(STDERR_FILENO) != 0) {
    Complain("shrinking for up to " + vclock::FormatDuration(flags.budget.real_time) +
             "; Ctrl-C keeps the best so far");
  }
  run::ShrinkBudget budget = flags.budget;
  budget.interrupted = [] { return vclock::EndingSignal() != 0; };
  report.shrunk = run::Shrink(setup, options, report, budget);
  report.interrupting_signal = vclock::EndingSignal();
}

}  // namespace lockstep::cli
