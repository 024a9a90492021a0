#include "tester/run/doubts.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "tester/run/formats.h"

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

bool BlamesAnExtraOutput(const online::Result& result) {
  if (result.verdict != Verdict::kFail) return false;
  return result.unmatched || result.cause == Cause::kWrongOutput ||
         result.cause == Cause::kWrongValues || result.cause == Cause::kEarlyOutput;
}

bool MayHaveRunSince(vclock::Duration since, const model::Outline::UnreadAction& action,
                     const online::Interface& interface, const online::Result& result) {
  if (action.at_any_time || (action.at_start && since <= vclock::Duration::zero())) return true;
  const std::vector<online::Event>& events = result.last_events;
  const bool are_too_few = events.size() < result.inputs + result.outputs &&
                           (events.empty() || events.front().time >= since);
  if (are_too_few) return !action.inputs.empty();
  return std::ranges::any_of(events, [&](const online::Event& event) {
    return event.time >= since &&
           std::ranges::count(action.inputs, interface.ChannelOf(event.action).value_or(-1)) > 0;
  });
}

}  // namespace

std::unique_ptr<StopwatchRecheck> StopwatchRecheck::For(const Setup& setup,
                                                        const online::Settings& settings) {
  const bool matters = setup.format->is_timed() && setup.model->has_stopwatches &&
                       settings.timing.Width() > Duration::zero() &&
                       std::ranges::any_of(setup.spec.actions, ReadsAClock);
  return matters ? std::make_unique<StopwatchRecheck>(setup, settings) : nullptr;
}

StopwatchRecheck::StopwatchRecheck(const Setup& setup, const online::Settings& settings)
    : tracker_(setup.interface, setup.partition, settings.timing, settings.max_states),
      leeway_of_an_event_(static_cast<double>(settings.timing.Width().count()) *
                          static_cast<double>(settings.timing.unit.divisor) /
                          static_cast<double>(settings.timing.unit.nanoseconds)) {}

void StopwatchRecheck::Take(online::Event event) {
  if (!follows_) return;
  online::Action& action = event.action;
  const bool input = tracker_.interface().IsInput(action);
  leeway_ += leeway_of_an_event_;
  for (size_t i = 0; input && i < action.signals.size(); ++i) {
    if (tracker_.interface().bounds(action)[i].reads == 0) continue;
    action.signals[i] = {action.signals[i].low - leeway_, action.signals[i].high + leeway_};
    has_read_ = true;
  }
  follows_ = tracker_.Take(action, event.time, event.order) && tracker_.status().ok();
  has_failed_ =
      !follows_ && !input && tracker_.status().ok() && !tracker_.ProgramAllows(action, event.time);
}

void StopwatchRecheck::Review(online::Result& result) {
  if (!BreaksTheModel(result)) return;
  if (result.cause == Cause::kSilence && follows_) {
    const Duration silent = result.late_output ? result.late_output->time : result.time + kWatched;
    has_failed_ = !tracker_.Wait(silent) && tracker_.ProgramsDeadline();
  }
  if (!has_read_ || has_failed_) return;
  Withdraw(result, Cause::kDoubt,
           "the values that the tester picked for a stopwatch may have used up the tolerance");
}

void ExcuseUnreadActions(const Setup& setup, const online::Timing& timing, online::Result& result) {
  if (setup.model->outline == nullptr || !BlamesAnExtraOutput(result)) return;
  const vclock::Duration since = result.time - timing.Width() - result.doubt;
  for (const model::Outline::UnreadAction& action : setup.model->outline->unread_actions) {
    if (!MayHaveRunSince(since, action, setup.interface, result)) continue;
    return Withdraw(result, Cause::kDoubt,
                    absl::StrCat("that may come from the action ", action.citation,
                                 ", which cannot be read; bind it"));
  }
}

}  // namespace lockstep::run
