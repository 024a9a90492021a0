#include "tester/run/loose_readings.h"

#include <algorithm>

#include "tester/run/judge.h"

namespace lockstep::run {
namespace {

using online::Cause;
using vclock::Duration;

// The tester has watched a silence for at least this long after its deadline.
constexpr Duration kWatched = std::chrono::seconds(1);

bool ReadsAClock(const online::ActionDeclaration& declared) {
  return declared.direction == online::Direction::kInput &&
         std::ranges::any_of(declared.bounds,
                             [](const auto& one) { return !one.variable.empty(); });
}

}  // namespace

std::unique_ptr<LooseReadings> LooseReadings::For(const Setup& setup,
                                                  const online::Settings& settings) {
  const bool matters = !setup.hybrid && setup.model->has_stopwatches &&
                       WidthOfAStamp(settings.timing) > Duration::zero() &&
                       std::ranges::any_of(setup.spec.actions, ReadsAClock);
  return matters ? std::make_unique<LooseReadings>(setup, settings) : nullptr;
}

LooseReadings::LooseReadings(const Setup& setup, const online::Settings& settings)
    : tracker_(setup.interface, setup.partition, settings.timing, settings.max_states),
      leeway_of_an_event_(static_cast<double>(WidthOfAStamp(settings.timing).count()) *
                          static_cast<double>(settings.timing.unit.divisor) /
                          static_cast<double>(settings.timing.unit.nanoseconds)) {}

void LooseReadings::Take(online::Event event) {
  if (!follows_) return;
  online::Action& action = event.action;
  const bool input = tracker_.interface().IsInput(action);
  leeway_ += leeway_of_an_event_;
  for (size_t i = 0; input && i < action.signals.size(); ++i) {
    if (tracker_.interface().clocks(action)[i].reads == 0) continue;
    action.signals[i] = {action.signals[i].low - leeway_, action.signals[i].high + leeway_};
    has_read_ = true;
  }
  follows_ = tracker_.Take(action, event.time, event.order) && tracker_.status().ok();
  has_failed_ =
      !follows_ && !input && tracker_.status().ok() && !tracker_.ProgramAllows(action, event.time);
}

void LooseReadings::Review(online::Result& result) {
  if (!BreaksTheModel(result)) return;
  if (result.cause == Cause::kSilence && follows_) {
    const Duration silent = result.late_output ? result.late_output->time : result.time + kWatched;
    has_failed_ = !tracker_.Wait(silent) && tracker_.ProgramsDeadline();
  }
  if (!has_read_ || has_failed_) return;
  Withdraw(result, Cause::kDoubt,
           "the values that the tester picked for a stopwatch may have used up the tolerance");
}

}  // namespace lockstep::run
