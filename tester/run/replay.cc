// A replay is an ordinary test by a passive tester, whose system is a log.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/adapter/log/player.h"
#include "tester/run/attempt.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::run {
namespace {

using adapter::LogSummary;
using online::Cause;
using vclock::Duration;

// Whether the replay got as far as the point where the run was stopped, and found nothing else.
bool ReachedStop(const online::Result& result, const LogSummary& log, Duration stop) {
  switch (result.cause) {
    case Cause::kNone:
    case Cause::kEmpty:
    case Cause::kObstacle:
    case Cause::kTooManyStates:
      return true;
    case Cause::kInputMissing:
    case Cause::kInputRefused:
    case Cause::kTimeLock:
      return result.time >= stop;
    case Cause::kSilence:  // Nobody watched this deadline, so it cannot count.
      return log.ending.stalled && result.time >= *log.ending.stalled;
    default:
      return false;
  }
}

void PassUpToTheEnd(const LogSummary& log, online::Result& result) {
  if (!result.emptiness.empty()) {
    result.cause = Cause::kEmpty;
    const bool blank = log.events == 0 && result.time == Duration::zero();
    result.reason = blank ? "the log ends before its first event" : result.emptiness;
    return;
  }
  result = {.reason = absl::StrCat("the program kept to the model for ",
                                   vclock::FormatDuration(result.time), ", where the log ends",
                                   log.verdict ? "" : " without a verdict"),
            .time = result.time,
            .inputs = result.inputs,
            .outputs = result.outputs,
            .coverage = std::move(result.coverage),
            .locations = std::move(result.locations),
            .method = std::move(result.method),
            .approximate = result.approximate,
            .gauges = std::move(result.gauges)};
  WithdrawApproximatePass(result);
}

// A reason may end with what only the run's tester knew, such as an input that it held back.
void RestoreRemarks(const LogSummary& log, online::Result& result) {
  std::string& reason = result.reason;
  const std::string& recorded = log.conclusion.text;

  // What withdrew a failure, such as a stall or a rerun, cannot be found again from the events.
  if (result.verdict == Verdict::kFail && log.verdict == Verdict::kInconclusive) {
    if (const auto why = WithdrawalIn(recorded, result)) Withdraw(result, Cause::kDoubt, *why);
    return;
  }

  // A recording passes the run's doubt off as time that polls have added.
  const std::string stem = result.excused_miss.empty() ? reason : result.excused_miss;
  if (!result.excused_miss.empty()) {
    reason = absl::StrCat(stem, ", but the run could not tell a miss of less than ",
                          vclock::FormatDuration(log.ending.doubt));
  }
  if (result.verdict != Verdict::kFail && log.verdict == result.verdict &&
      (absl::StartsWith(recorded, stem + ",") || absl::StartsWith(recorded, stem + ";"))) {
    reason = recorded;
  }
}

void Conclude(const adapter::LogPlayer& player, online::Result& result) {
  const LogSummary& log = player.log();
  const std::optional<adapter::TimedText>& stop = log.ending.stopped;
  if (stop && player.used_up() && ReachedStop(result, log, stop->time)) {
    result.verdict = Verdict::kInconclusive;
    result.time = stop->time;
    result.reason = stop->text;
    if (result.cause == Cause::kNone || result.cause == Cause::kSilence ||
        result.cause == Cause::kEmpty) {
      result.cause = Cause::kObstacle;
    }
    return;
  }
  const bool ran_out = result.cause == Cause::kObstacle;
  if (ran_out) PassUpToTheEnd(log, result);
  if (!ran_out || result.cause == Cause::kEmpty) RestoreRemarks(log, result);
}

}  // namespace

absl::StatusOr<Report> Replay(const Setup& setup, const std::string& log_path,
                              const Observers& observers) {
  ASSIGN_OR_RETURN(auto reader, adapter::LogReader::Open(log_path, setup.spec.actions));
  adapter::LogPlayer player(std::move(reader), setup.spec);
  const LogSummary& log = player.log();

  Options recorded = {.seed = log.seed.value_or(0), .duration = player.duration()};
  if (log.host_clock) recorded.world.clock = vclock::ClockKind::kHost;
  Attempt attempt(setup, recorded, observers);
  online::Settings& settings = attempt.settings();
  settings.passive = true;
  settings.doubts_polls = false;
  settings.expects_silence = log.expects_silence;
  settings.timing.Widen(log.input_transit, log.output_transit);
  if (log.host_clock && log.tolerance && !setup.spec.tolerance) {
    settings.timing.tolerance = *log.tolerance;
  }

  absl::StatusOr<Report> report =
      attempt.Test(player, log.seed ? hybrid::Values::kPicked : hybrid::Values::kMeasured);
  RETURN_IF_ERROR(player.status());
  if (!report.ok()) return report;
  Conclude(player, report->result);
  report->replayed = {log_path, log.verdict, log.torn_line};
  report->unrepeatable = log.ending.unrepeatable;
  return report;
}

}  // namespace lockstep::run
