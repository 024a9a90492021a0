#include "tester/adapter/log/player.h"

#include <algorithm>

#include "tester/adapter/codec/codec.h"
#include "tester/adapter/codec/scaling.h"

namespace lockstep::adapter {
namespace {

using online::Observation;
using vclock::Duration;
using Kind = Observation::Kind;

// The last instant that the log says anything about.
Duration EndOf(const LogSummary& log) {
  const LogEnding& ending = log.ending;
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

}  // namespace

LogPlayer::LogPlayer(LogReader reader, const spec::Spec& spec)
    : reader_(std::move(reader)), spec_(spec), left_(log().ending) {
  Advance();
}

Duration LogPlayer::duration() const {
  const Duration end = EndOf(log());
  if (log().ending.ended) return std::max(log().duration.value_or(spec_.duration), end);
  if (log().verdict != Verdict::kPass) return end + Duration(1);
  return log().ending.stalled ? log().conclusion.time : end;
}

Observation LogPlayer::WaitUntil(Duration time) {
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

absl::Status LogPlayer::Send(online::Event& /*input*/) {
  return absl::FailedPreconditionError("a log takes no input");
}

online::Evidence LogPlayer::Inspect() {
  return {.time_added = std::max(left_.doubt - Duration(1), Duration())};
}

// A run's own log has them in its ranges already.
void LogPlayer::AddErrors(online::Action& output) const {
  const std::vector<spec::Scaling>& scalings = spec_.wordings[output.declaration].scalings;
  for (size_t i = 0; i < scalings.size(); ++i) {
    online::Interval& signal = output.signals[i];
    if (signal.low != signal.high || scalings[i].error == 0) continue;
    signal = RealFromWire(signal.low, {.error = scalings[i].error * scalings[i].scale});
  }
}

void LogPlayer::Advance() {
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
    next_.unmatched = fault->text.ends_with(kUnmatchedClause);
  } else if (const auto ended = std::exchange(left_.ended, std::nullopt)) {
    next_time_ = *ended;
    next_ = {.kind = Kind::kGone};
  }
}

}  // namespace lockstep::adapter
