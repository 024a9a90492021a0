// A replay is an ordinary test by a passive tester, whose system is a log.
#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tester/adapter/codec/scaling.h"
#include "tester/adapter/log/log_reader.h"
#include "tester/run/judge.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::run {
namespace {

using online::Cause;
using online::Observation;
using online::Verdict;
using report::LogSummary;
using vclock::Duration;
using Kind = Observation::Kind;

// The last instant that the log says anything about.
Duration EndOf(const LogSummary& log) {
  const report::LogEnding& ending = log.ending;
  Duration end = std::max({log.last_event, log.conclusion.time, ending.quiet.value_or(Duration()),
                           ending.ended.value_or(Duration())});
  if (ending.late) end = std::max(end, ending.late->time);
  if (ending.fault) end = std::max(end, ending.fault->time);
  if (ending.stopped) end = std::max(end, ending.stopped->time);
  return end;
}

// The last instant at which the program is known to have done all that it was going to.
Duration KnownUntil(const LogSummary& log) {
  if (log.verdict == Verdict::kPass) return EndOf(log);
  const Duration watched = log.ending.stalled.value_or(EndOf(log)) - Duration(1);
  return std::max(watched, log.ending.quiet.value_or(watched));
}

Duration DurationOf(const LogSummary& log, const spec::Spec& spec) {
  if (log.ending.ended) return std::max(log.duration.value_or(spec.duration), EndOf(log));
  if (log.verdict != Verdict::kPass) return EndOf(log) + Duration(1);
  return log.ending.stalled ? log.conclusion.time : EndOf(log);
}

// Its only obstacle is the end of the log.
class Recording final : public online::Adapter {
 public:
  Recording(report::LogReader reader, const spec::Spec& spec)
      : reader_(std::move(reader)), spec_(spec), left_(log().ending) {
    Advance();
  }

  const LogSummary& log() const { return reader_.summary(); }
  const absl::Status& status() const { return status_; }
  bool used_up() const { return next_.kind == Kind::kQuiet; }

  Duration Now() const override { return now_; }

  Observation WaitUntil(Duration time) override {
    const bool stalled = left_.stalled && time >= *left_.stalled;
    if (!used_up() && (next_time_ <= time || stalled)) {
      now_ = std::max(now_, next_time_);
      Observation seen = std::move(next_);
      Advance();
      return seen;
    }
    const bool known = !used_up() || time <= KnownUntil(log());
    now_ = std::max(now_, known ? time : EndOf(log()));
    return {.kind = known ? Kind::kQuiet : Kind::kObstacle};
  }

  Observation Settle() override { return {}; }
  absl::Status Send(const online::Action& /*input*/) override {
    return absl::FailedPreconditionError("a log takes no input");
  }
  Duration TimeAdded() const override { return std::max(left_.doubt - Duration(1), Duration()); }

 private:
  // A run's own log has them in its ranges already.
  void AddErrors(online::Action& output) const {
    const std::vector<spec::Scaling>& scalings = spec_.wordings[output.declaration].scalings;
    for (size_t i = 0; i < scalings.size(); ++i) {
      online::Interval& signal = output.signals[i];
      if (signal.low != signal.high || scalings[i].error == 0) continue;
      signal = adapter::RealFromWire(signal.low, {.error = scalings[i].error * scalings[i].scale});
    }
  }

  void Advance() {
    absl::StatusOr<std::optional<online::Event>> read = reader_.Next();
    status_.Update(read.status());
    std::optional<online::Event> event = read.ok() ? *std::move(read) : std::nullopt;
    if (!event) event = std::exchange(left_.late, std::nullopt);
    next_ = {};
    if (event) {
      const bool input =
          spec_.actions[event->action.declaration].direction == online::Direction::kInput;
      if (!input && !log().seed) AddErrors(event->action);
      next_time_ = event->time;
      next_ = {input ? Kind::kInput : Kind::kOutput, std::move(event->action), "", event->order};
    } else if (const auto fault = std::exchange(left_.fault, std::nullopt)) {
      next_time_ = fault->time;
      next_ = {.kind = Kind::kFault, .text = fault->text};
    } else if (const auto ended = std::exchange(left_.ended, std::nullopt)) {
      next_time_ = *ended;
      next_ = {.kind = Kind::kGone};
    }
  }

  report::LogReader reader_;
  const spec::Spec& spec_;
  report::LogEnding left_;  // What has not been handed on.
  Observation next_;
  Duration next_time_{};
  Duration now_{};
  absl::Status status_;
};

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
  if (result.verdict == Verdict::kFail && log.verdict == Verdict::kInconclusive &&
      absl::StartsWith(recorded, reason + ", but ")) {
    result.verdict = Verdict::kInconclusive;
    result.cause = Cause::kDoubt;
  }
  std::string stem = reason;
  if (const size_t excuse = reason.rfind(", but the program spins"); excuse != std::string::npos) {
    stem.resize(excuse);
    reason = absl::StrCat(stem, ", but the run could not tell a miss of less than ",
                          vclock::FormatDuration(log.ending.doubt));
  }
  if (result.verdict != Verdict::kFail && log.verdict == result.verdict &&
      (absl::StartsWith(recorded, stem + ",") || absl::StartsWith(recorded, stem + ";"))) {
    reason = recorded;
  }
}

void Conclude(const Recording& recording, online::Result& result) {
  const LogSummary& log = recording.log();
  const std::optional<report::TimedText>& stop = log.ending.stopped;
  if (stop && recording.used_up() && ReachedStop(result, log, stop->time)) {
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

absl::StatusOr<report::Report> Replay(const Setup& setup, const std::string& log_path,
                                      const Options& options) {
  const absl::Time began = absl::Now();
  ASSIGN_OR_RETURN(auto reader, report::LogReader::Open(log_path, setup.spec.actions));
  Recording recording(std::move(reader), setup.spec);
  const LogSummary& log = recording.log();

  Options recorded = {.seed = log.seed.value_or(0),
                      .duration = DurationOf(log, setup.spec),
                      .watch = options.watch};
  if (log.host_clock) recorded.world.clock = vclock::ClockKind::kHost;
  online::Settings settings = SettingsFor(setup.spec, recorded);
  settings.passive = true;
  settings.doubts_polls = false;
  settings.expects_silence = log.expects_silence;
  settings.timing.Widen(log.input_transit, log.output_transit);
  if (log.host_clock && log.tolerance && !setup.spec.tolerance) {
    settings.timing.tolerance = *log.tolerance;
  }

  absl::StatusOr<report::Report> report =
      Judge(setup, settings, options, recording, nullptr,
            log.seed ? hybrid::Values::kPicked : hybrid::Values::kMeasured);
  if (!recording.status().ok()) return recording.status();
  if (!report.ok()) return report;
  Conclude(recording, report->result);
  report->replayed = {log_path, log.verdict, log.torn_line};
  report->real_time = absl::ToChronoNanoseconds(absl::Now() - began);
  return report;
}

}  // namespace lockstep::run
