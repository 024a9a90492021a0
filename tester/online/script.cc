#include "tester/online/script.h"

#include <algorithm>

namespace lockstep::online {

std::optional<Event> Script::Plan(Duration now) {
  if (left_.empty()) return std::nullopt;
  Stepper& stepper = monitor_.stepper();
  Event input = left_.front();
  const std::vector<Opening> openings = stepper.OpeningsLike(monitor_.states(), input.action);
  WindowSet times;
  for (const Opening& opening : openings) {
    if (!stepper.interface().Admits(opening.action, input.action)) continue;
    times.Add(opening.window);
    input.envelopes = opening.action.signals;
  }
  if (!times.empty() && !settings_.pace.risky_inputs) {
    const WindowSet refusals = stepper.Refusals(monitor_.states(), input.action);
    for (const Window refusal : refusals.windows()) times.Remove(refusal);
  }
  times.KeepWithin({now, std::min(monitor_.horizon(), settings_.duration)});
  if (times.empty()) return std::nullopt;

  const Duration wanted = input.time + delay_;
  const Duration latest = times.windows().back().last;
  const bool last_chance = monitor_.deadline() == latest + stepper.stamps().skew() &&
                           monitor_.debtor() == Monitor::Debtor::kEnvironment;
  if (wanted > latest && !last_chance) return std::nullopt;
  times.KeepWithin({std::min(wanted, latest), latest});
  input.time = times.windows().front().first;
  if (input.time != wanted) input.order = Order::kProgramFirst;
  return input;
}

void Script::NoteInput(Duration time) {
  Planner::NoteInput(time);
  delay_ = time - left_.front().time;
  left_ = left_.subspan(1);
}

}  // namespace lockstep::online
