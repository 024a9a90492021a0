#include "tester/adapter/log/recorder.h"

#include <algorithm>

namespace lockstep::adapter {

using online::Observation;
using vclock::Duration;

LogEnding LogEndingRecorder::ending() const {
  LogEnding ending = ending_;
  const Duration added = system_.Inspect().time_added;
  if (added > Duration::zero()) ending.doubt = added + Duration(1);
  return ending;
}

Observation LogEndingRecorder::WaitUntil(Duration time) {
  if (time >= Now()) ending_.stalled.reset();
  awaited_ = time;
  return Note(system_.WaitUntil(time), time - Duration(1));
}

Observation LogEndingRecorder::Settle() {
  return Note(system_.Settle(), std::max(awaited_, last_event_));
}

absl::Status LogEndingRecorder::Send(online::Event& input) {
  NoteEvent();
  return system_.Send(input);
}

Observation LogEndingRecorder::Note(Observation seen, Duration quiet_until) {
  using Kind = Observation::Kind;
  if (seen.kind == Kind::kQuiet && quiet_until >= last_event_) ending_.quiet = quiet_until;
  if (seen.kind == Kind::kQuiet || seen.kind == Kind::kTie) return seen;
  const std::optional<Duration> quiet = ending_.quiet;
  NoteEvent();
  if (seen.kind == Kind::kObstacle) ending_.quiet = quiet;  // It is not the system's.
  if (seen.kind == Kind::kGone) ending_.ended = Now();
  if (seen.kind == Kind::kFault) ending_.fault = {Now(), seen.text};
  return seen;
}

void LogEndingRecorder::NoteEvent() {
  last_event_ = Now();
  ending_.quiet.reset();
  if (!ending_.stalled && Now() > awaited_) ending_.stalled = awaited_;
}

}  // namespace lockstep::adapter
