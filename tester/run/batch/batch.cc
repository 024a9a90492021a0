#include "tester/run/batch/batch.h"

#include <algorithm>
#include <cerrno>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/run/formats.h"
#include "tester/run/inputs.h"
#include "tester/run/profile/profile.h"
#include "vclock/base/errors.h"
#include "vclock/base/output_file.h"
#include "vclock/base/terminal.h"
#include "vclock/base/wording.h"

namespace lockstep::batch {
namespace {

using vclock::Warn;
using vclock::Words;
using vclock::operator+;

// Without --runs, a claim gets this many times the runs that it needs if all pass.
constexpr double kPatience = 20;

double FewestRuns(const statistics::Questions& questions) {
  return statistics::Claim(*questions.fails_under, questions.confidence).FewestRuns();
}

absl::Status ReadInputs(Batch& batch) {
  Request& request = batch.request;
  if (request.inputs && request.inputs_from) {
    return Invalid("give either --inputs or --inputs-from, not both");
  }
  if (request.inputs) {
    ASSIGN_OR_RETURN(
        request.options.script,
        Prefixed("--inputs", run::ParseInputs(batch.setup.spec.actions, *request.inputs)));
  } else if (request.inputs_from) {
    ASSIGN_OR_RETURN(request.options.script,
                     run::ReadInputs(batch.setup.spec.actions, *request.inputs_from));
  }
  return absl::OkStatus();
}

absl::Status AskStatistics(Batch& batch) {
  const Request& request = batch.request;
  const run::Options& options = request.options;
  if (options.script && !options.guide.empty()) {
    return Invalid("--guide cannot steer a run whose inputs are given");
  }
  const bool steered = options.is_guided() || options.script;
  if ((request.fails_under || request.confidence) && steered) {
    return Invalid(
        "runs that are guided, or whose inputs are given, say nothing about reliability; leave out "
        "--fails-under and --confidence");
  }
  const auto& profile = batch.setup.profile;
  const bool by_usage = profile && !profile->usage.empty() && options.guide.empty() && !steered;
  // The interval is exact only for a number of runs that was fixed beforehand.
  const statistics::Questions asked = {
      .reliability = (by_usage || request.confidence) && !request.fails_under,
      .frequencies = profile && !profile->implementation.empty() && !options.script,
      .fails_under = request.fails_under,
      .confidence = request.confidence.value_or(batch.blank.questions.confidence),
      .false_alarm = request.false_alarm.value_or(batch.blank.questions.false_alarm)};
  if (asked.any() && !request.suite) batch.blank.questions = asked;
  if (asked.fails_under && FewestRuns(asked) > static_cast<double>(campaign::kMostRuns)) {
    return Invalid("--fails-under would need more than ", campaign::kMostRuns,
                   " runs, even if all pass");
  }
  if (request.confidence && !batch.is_campaign) {
    Warn("warning: --confidence has no effect without --runs or --fails-under");
  }
  if (request.false_alarm && !asked.frequencies) {
    Warn("warning: --false-alarm has no effect, since no [[implementation]] is checked");
  }
  if (options.pace && by_usage) {
    Warn("warning: --input-timing has no effect, since the usage profile gives the delays");
  }
  return absl::OkStatus();
}

absl::Status ReadSuite(Batch& batch) {
  Request& request = batch.request;
  const run::Options& options = request.options;
  const std::optional<uint64_t> only = request.only;
  if (!request.suite) return only ? Invalid("--only needs --suite") : absl::OkStatus();
  RETURN_IF_ERROR(run::NeedsTimedAutomata(batch.setup, "--suite"));
  ASSIGN_OR_RETURN(batch.suite, suite::ReadFolder(*request.suite, batch.setup));
  const std::span tests = batch.suite.tests;
  if (request.runs || options.script || options.pace || !options.guide.empty()) {
    return Invalid(
        "--suite gives the runs and their inputs, so it cannot be combined with --runs, --inputs, "
        "--inputs-from, --input-timing or --guide");
  }
  if (request.fails_under || request.confidence) {
    return Invalid(
        "a suite says nothing about reliability; leave out --fails-under and --confidence");
  }
  if (only && (*only < 1 || *only > tests.size())) {
    return Invalid("--only: the suite has tests 1 to ", tests.size());
  }
  if (only && batch.is_campaign) {
    return Invalid("--only cannot be combined with --shard or --results");
  }
  if (!only && tests.size() > 1 && !request.records.log.empty()) {
    return Invalid("with --suite, --log needs --only, to say which test to log");
  }
  std::ranges::for_each(batch.suite.warnings, Warn);
  batch.is_campaign = !only;
  if (!only) request.runs = tests.size();
  ASSIGN_OR_RETURN(batch.purposes,
                   suite::Purposes::Of(batch.setup, only ? tests.subspan(*only - 1, 1) : tests));
  return absl::OkStatus();
}

absl::Status CountRuns(Batch& batch) {
  const Request& request = batch.request;
  uint64_t& first = batch.blank.identity.first_seed;
  uint64_t& count = batch.blank.identity.runs;  // A claim may end the campaign sooner.
  first = request.suite ? request.only.value_or(1) : request.options.seed;
  if (request.runs) {
    count = *request.runs;
  } else if (request.shard) {
    return Invalid("--shard needs --runs, the size of the whole campaign");
  } else if (batch.blank.questions.fails_under) {
    count = std::min(static_cast<uint64_t>(kPatience * FewestRuns(batch.blank.questions)),
                     campaign::kMostRuns);
  }
  RETURN_IF_ERROR(CheckSeeds(batch.blank.identity));
  const Words others = request.reports + Words{request.inputs_from.value_or("")};
  for (const auto& [flag, path] : run::Records::kFiles) {
    if (!batch.is_campaign || (request.records.*path).empty()) continue;
    if (count > 1 && !absl::StrContains(request.records.*path, "{seed}")) {
      return Invalid("with --runs, ", flag, " needs {seed} in its name, as in ", flag,
                     " 'run-{seed}.", flag + 2, "'");
    }
    for (uint64_t run = 0; run < count; ++run) {
      RETURN_IF_ERROR(vclock::CheckOutput(flag, batch.RecordsOf(first + run).*path, others));
    }
  }
  return absl::OkStatus();
}

void NoteRepeatWords(Batch& batch) {
  const Request& request = batch.request;
  const Words choice = request.suite ? Words{"--suite", *request.suite, "--only"} : Words{"--seed"};
  batch.blank.before_seed = Words{program_invocation_name} + request.invocation + choice;
  const uint64_t seed = request.options.seed;
  const Words of_suite = request.suite && seed != 1 ? Words{"--seed", absl::StrCat(seed)} : Words();
  const Words& command = batch.setup.subject.command;
  batch.blank.after_seed =
      of_suite + request.given_flags + (command.empty() ? Words() : Words{"--"} + command);
}

}  // namespace

absl::Status CheckSeeds(const campaign::Identity& identity) {
  const bool fit = identity.runs - 1 <= std::numeric_limits<uint64_t>::max() - identity.first_seed;
  return fit ? absl::OkStatus() : Invalid("--runs would count past the largest seed");
}

absl::StatusOr<Batch> BatchOf(const run::Setup& setup, Request request) {
  const vclock::WorldOptions& world = request.options.world;
  if (run::ClockOf(setup, request.options) == vclock::ClockKind::kHost) {
    if (world.start || world.speed) {
      Warn("warning: --start and --speed have no effect on the host's clock");
    }
    if (world.races) Warn("warning: --races has no effect on the host's clock");
  }
  Batch batch = {setup, std::move(request)};
  RETURN_IF_ERROR(ReadInputs(batch));
  RETURN_IF_ERROR(AskStatistics(batch));
  RETURN_IF_ERROR(ReadSuite(batch));
  RETURN_IF_ERROR(CountRuns(batch));
  NoteRepeatWords(batch);
  return batch;
}

std::vector<std::string> Batch::Sources() const {
  std::vector<std::string> sources = setup.Sources();
  if (request.inputs_from) sources.push_back(*request.inputs_from);
  if (request.suite) sources.push_back(*request.suite + "/suite.index");
  for (const suite::Test& test : suite.tests) sources.push_back(test.file);
  return sources;
}

run::Options Batch::OptionsOf(uint64_t number) const {
  run::Options options = request.options;
  if (!request.suite) options.seed = number;
  return options;
}

run::Records Batch::RecordsOf(uint64_t number) const {
  run::Records records = request.records;
  for (const auto& [flag, path] : run::Records::kFiles) {
    if (is_campaign) absl::StrReplaceAll({{"{seed}", absl::StrCat(number)}}, &(records.*path));
  }
  return records;
}

}  // namespace lockstep::batch
