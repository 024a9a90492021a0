#include "tools/lockstep/profile.h"

#include <algorithm>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/online/zones/space.h"
#include "tester/run/profile/learner.h"
#include "tester/run/usage.h"
#include "tools/lockstep/test.h"

namespace lockstep::cli {
namespace {

// Without --runs, a claim gets this many times the runs that it needs if all pass.
constexpr double kPatience = 20;

absl::StatusOr<double> ParseChance(const std::string& text) {
  absl::string_view number = text;
  // Moving the point in the text, unlike dividing, gives 0.1% the very value of 0.001.
  const char* scale = absl::ConsumeSuffix(&number, "%") ? "e-2" : "";
  double chance = 0;
  if (absl::SimpleAtod(absl::StrCat(number, scale), &chance) && chance > 0 && chance < 1) {
    return chance;
  }
  return absl::InvalidArgumentError(
      "'" + text + "' is not a share above 0 and below 100%, such as 2.5% or 0.025");
}

absl::StatusOr<double> ParseConfidence(const std::string& text) {
  absl::StatusOr<double> chance = ParseChance(text);
  if (chance.ok() && *chance < 0.5) return absl::InvalidArgumentError("it must be 50% or more");
  return chance;
}

bool HasUsage(const run::Setup& setup) { return setup.profile && !setup.profile->usage.empty(); }

bool IsGuided(const TestOptions& options) {
  return (!options.guide.empty() && options.guide != "uniform") || options.script;
}

double FewestRuns(const StatisticsOptions& options) {
  const double confidence = options.confidence.value_or(statistics::Questions().confidence);
  return statistics::Claim(*options.fails_under, confidence).FewestRuns();
}

struct LearnOptions {
  std::string spec;
  std::vector<std::string> logs;
};

int RunLearn(const LearnOptions& options) {
  absl::StatusOr<spec::Spec> spec = spec::ReadSpec(options.spec);
  if (!spec.ok()) return Refuse(spec.status().message());
  const absl::StatusOr<run::Setup> setup = PrepareAndWarn(*std::move(spec));
  if (!setup.ok()) return Refuse(setup.status().message());
  if (const absl::Status timed = run::NeedsTimedAutomata(*setup, "learn"); !timed.ok()) {
    return Refuse(timed.message());
  }
  profile::Profile known = setup->profile ? *setup->profile : profile::Profile();
  known.usual_delay = profile::Profile::UsualDelay(setup->spec.duration);
  profile::Learner learner(known, setup->interface);
  const run::Options hooks = {
      .on_event = [&](const online::Event& event) { learner.Record(event); },
      .watch = [&](vclock::Duration now,
                   online::ZoneTracker& tracker) { learner.Watch(now, tracker); }};
  for (const std::string& log : options.logs) {
    learner.StartRun();
    const absl::StatusOr<run::Report> report = run::Replay(*setup, log, hooks);
    if (!report.ok()) return Refuse(report.status().message());
    const online::Cause cause = report->result.cause;
    if (cause == online::Cause::kNone || cause == online::Cause::kEmpty) continue;
    Complain("warning: " + log + " counts only up to where " + report->result.reason);
  }
  const std::string tables = learner.AsToml();
  if (tables.empty())
    return Refuse("the logs have no input and no choice of outputs to learn from");
  if (!known.usage.empty() || !known.implementation.empty()) {
    Complain("warning: " + options.spec + " has a profile; put these tables in its place");
  }
  Print(absl::StrCat("\n# Learned from ", learner.inputs(), " inputs and ", learner.outputs(),
                     " outputs.\n", tables));
  return kExitPass;
}

}  // namespace

std::vector<Flag> StatisticsFlags(StatisticsOptions* options) {
  return {{"--fails-under", "SHARE", "Test until it is clear whether fewer runs than this fail",
           Into(&options->fails_under, ParseChance)},
          {"--confidence", "SHARE", "Of that claim, and of the reliability interval (95%)",
           Into(&options->confidence, ParseConfidence)},
          {"--false-alarm", "SHARE", "The risk of rejecting outputs that fit the profile (0.1%)",
           Into(&options->false_alarm, ParseChance)}};
}

absl::Status CheckStatistics(const run::Setup& setup, const TestOptions& options) {
  const StatisticsOptions& asked = options.statistics;
  if (options.script && !options.guide.empty()) {
    return absl::InvalidArgumentError("--guide cannot steer a run whose inputs are given");
  }
  if ((asked.fails_under || asked.confidence) && IsGuided(options)) {
    return absl::InvalidArgumentError(
        "runs that are guided, or whose inputs are given, say nothing about reliability; leave out "
        "--fails-under and --confidence");
  }
  if (asked.fails_under && FewestRuns(asked) > static_cast<double>(campaign::kMostRuns)) {
    return absl::InvalidArgumentError(absl::StrCat("--fails-under would need more than ",
                                                   campaign::kMostRuns, " runs, even if all pass"));
  }
  if (asked.confidence && !WantsCampaign(options)) {
    Complain("warning: --confidence has no effect without --runs or --fails-under");
  }
  if (asked.false_alarm && !QuestionsOf(setup, options).frequencies) {
    Complain("warning: --false-alarm has no effect, since no [[implementation]] is checked");
  }
  if (options.pace && HasUsage(setup) && options.guide.empty() && !options.script) {
    Complain("warning: --input-timing has no effect, since the usage profile gives the delays");
  }
  return absl::OkStatus();
}

statistics::Questions QuestionsOf(const run::Setup& setup, const TestOptions& options) {
  const StatisticsOptions& asked = options.statistics;
  const bool by_usage = HasUsage(setup) && options.guide.empty();
  // The interval is exact only for a number of runs that was fixed beforehand.
  statistics::Questions questions = {
      .reliability = (by_usage || asked.confidence) && !IsGuided(options) && !asked.fails_under,
      .frequencies = setup.profile && !setup.profile->implementation.empty() && !options.script,
      .fails_under = asked.fails_under};
  questions.confidence = asked.confidence.value_or(questions.confidence);
  questions.false_alarm = asked.false_alarm.value_or(questions.false_alarm);
  return questions.any() ? questions : statistics::Questions();
}

uint64_t RunsOf(const TestOptions& options) {
  if (options.campaign.runs || !options.statistics.fails_under) {
    return options.campaign.runs.value_or(1);
  }
  return std::min(static_cast<uint64_t>(kPatience * FewestRuns(options.statistics)),
                  campaign::kMostRuns);
}

void AssessAlone(const run::Setup& setup, const TestOptions& options, run::Report& report) {
  statistics::Questions questions = QuestionsOf(setup, options);
  questions.reliability = false;
  if (!questions.frequencies) return;
  report.statistics = Assess(questions, {}, 0, report.output_counts);
  const std::optional<std::string> rejection = report.statistics->Rejection();
  if (!rejection || report.result.verdict != online::Verdict::kPass) return;
  report.result.verdict = online::Verdict::kFail;
  report.result.reason = absl::StrCat(*rejection, "; ", report.result.reason);
}

Subcommand LearnSubcommand() {
  const auto options = std::make_shared<LearnOptions>();
  Subcommand learn = {
      .name = "learn",
      .summary = "Estimate a spec's profile from logs",
      .flags = {Argument("SPEC", "A TOML file that names the model and its actions",
                         &options->spec),
                CommandWords("What --log wrote, or lists of timed events", &options->logs)},
      .run = [options] { return RunLearn(*options); }};
  learn.flags.back().name = "LOG";
  learn.flags.back().kind = Flag::Kind::kArguments;
  return learn;
}

}  // namespace lockstep::cli
