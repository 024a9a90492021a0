#include "tester/adapter/fmi/host/step_control.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace lockstep::fmi {
namespace {

// A step is at most this share of the time since the start, or since an input.
constexpr int64_t kLooksSinceStart = 8192;
constexpr int64_t kLooksSinceInput = 8;

constexpr uint64_t kStepsBetweenOddLooks = 128;
constexpr int64_t kStepsToRememberAPulse = 4096;

// A curve is expected to bend this much more than it has, and its bends fade so with each step.
constexpr double kBendMargin = 4;
constexpr double kBendMemory = 0.75;

// A step covers this share of the way to a threshold, so that only a very short one crosses it.
constexpr double kApproach = 0.97;

// It stops well short of overflow.
Duration Steps(Duration step, int64_t count) { return std::min(step, kNever / 2 / count) * count; }

}  // namespace

StepControl::StepControl(const Stepping& stepping, std::vector<Bracket> brackets)
    : stepping_(stepping),
      early_looks_(kLooksSinceStart * stepping.division),
      early_until_(Steps(stepping_.step, early_looks_)),
      brackets_(std::move(brackets)) {
  std::ranges::sort(brackets_, std::greater(), [](Bracket one) { return one.from - one.length(); });
}

void StepControl::NoteJump(Track& track, Duration now) {
  const std::optional<Duration> last = std::exchange(track.jumped_at, now);
  if (!last || input_at_ >= last || now - *last >= 2 * stepping_.step) return;
  pulse_ = now < pulse_counts_until_ ? std::min(pulse_, now - *last) : now - *last;
  pulse_counts_until_ = now + Steps(stepping_.step, kStepsToRememberAPulse);
}

// `gap` is the threshold less the value.
void StepControl::Approach(const Track& track, double gap) {
  const double distance = std::abs(gap);
  const double bend = kBendMargin * track.curvature;
  const double heading = gap > 0 ? track.slope : gap < 0 ? -track.slope : std::abs(track.slope);
  const double speed = heading + (bend * track.length / 2);
  const auto step = static_cast<double>(stepping_.step.count()) * (1 / kApproach);
  if (!(step * (speed + (bend * step / 2)) > distance)) return;
  const double root = std::sqrt((speed * speed) + (2 * bend * distance));
  const double reach = speed > 0 ? 2 * distance / (speed + root) : (root - speed) / bend;
  if (!(reach < step)) return;

  // With no way back, a crossing is located only as well as the step that makes it.
  const bool imminent = !stepping_.rolls_back &&
                        heading * static_cast<double>(stepping_.shortest_look.count()) > distance;
  const Duration look(static_cast<int64_t>(kApproach * reach));
  approach_ = std::min(approach_, imminent ? look : std::max(look, stepping_.shortest_look));
}

void StepControl::NoteStep(Track& track, Duration from, Duration now, double before, double after,
                           bool turned) {
  if (!track.threshold) {
    watches_jumps_ = true;
    if (turned) NoteJump(track, now);
    return;
  }
  const auto length = static_cast<double>((now - from).count());
  const double slope = (after - before) * (1 / length);
  const double bend = std::abs(slope - track.slope) * (2 / (length + track.length));
  if (turned && bend > kBendMargin * track.curvature &&
      std::abs(slope) > 2 * std::abs(track.slope)) {
    NoteJump(track, now);
  }
  const bool rests = slope == 0 && bend == 0;
  track.curvature = rests ? 0 : std::max(bend, kBendMemory * track.curvature);
  track.slope = slope;
  track.length = length;
  Approach(track, *track.threshold - after);
}

// An event may have moved a little, so each bracket counts for its own length to either side.
Duration StepControl::InBrackets(Duration now) {
  const auto end_of = [](const Bracket& one) { return one.to + one.length(); };
  while (!brackets_.empty() && end_of(brackets_.back()) <= now) brackets_.pop_back();
  Duration look = kNever;
  for (auto bracket = brackets_.rbegin(); bracket != brackets_.rend(); ++bracket) {
    const Duration ahead = bracket->from - bracket->length() - now;
    if (ahead > Duration::zero()) return std::min(look, ahead);
    if (now < end_of(*bracket)) look = std::min(look, bracket->length() / kLooksInABracket);
  }
  return look;
}

Duration StepControl::NextLook(Duration now) {
  Duration look =
      stepping_.unseen_pulse > Duration::zero() ? stepping_.unseen_pulse : stepping_.step;
  if (now < early_until_) look = std::min(look, now / early_looks_);
  if (watches_jumps_ && input_at_) look = std::min(look, (now - *input_at_) / kLooksSinceInput);
  if (now < pulse_counts_until_) look = std::min(look, pulse_ / 2);
  if (++looks_ % kStepsBetweenOddLooks == 0) {
    const double turns = static_cast<double>(looks_) * std::numbers::phi;
    look = std::min(
        look, std::chrono::duration_cast<Duration>(stepping_.step * (turns - std::floor(turns))));
  }
  look = std::min(std::max(look, stepping_.shortest_look), std::exchange(approach_, kNever));
  if (!brackets_.empty()) look = std::min(look, InBrackets(now));
  if (look >= stepping_.step) return kNever;
  return std::max(RoundedDown(now + look, stepping_.resolution),
                  NextMultiple(now, stepping_.resolution));
}

}  // namespace lockstep::fmi
