#include "tester/online/inputs/script.h"

#include <algorithm>

namespace lockstep::online {

bool IsExpected(const Interface& interface, const Action& action, const Action& expected) {
  return interface.ChannelOf(action) == interface.ChannelOf(expected) &&
         (action.declaration != expected.declaration || action.values == expected.values);
}

Script::Script(Tracker& monitor, const Settings& settings)
    : monitor_(monitor), settings_(settings), left_(*settings.script) {
  if (left_.empty() || left_.back().action.declaration != kEndOfTest) return;
  end_in_list_ = left_.back().time;
  left_ = left_.first(left_.size() - 1);
}

void Script::NoteOutput(const Event& output) {
  if (!end_in_list_ || left_.empty()) return;
  if (IsExpected(monitor_.interface(), output.action, left_.front().action)) {
    delay_ = output.time - left_.front().time;
    left_ = left_.subspan(1);
  } else {
    delay_ = output.time - *end_in_list_;
    left_ = {};
  }
}

Duration Script::End(Duration now) {
  if (end_in_list_ && left_.empty() && !end_) {
    const bool owes = monitor_.debtor() == Tracker::Debtor::kProgram;
    end_ = std::max({now, *end_in_list_ + delay_, owes ? monitor_.deadline().value_or(now) : now});
  }
  return std::min(end_.value_or(settings_.duration), settings_.duration);
}

std::optional<Event> Script::Plan(Duration now) {
  if (left_.empty() || !monitor_.interface().IsInput(left_.front().action)) return std::nullopt;
  Event input = left_.front();
  const std::vector<Opening> openings = monitor_.OpeningsLike(input.action);
  WindowSet times;
  for (const Opening& opening : openings) {
    if (!monitor_.interface().Admits(opening.action, input.action)) continue;
    times.Add(opening.window);
    input.envelopes = opening.action.signals;
  }
  if (!times.empty() && !settings_.pace.risky_inputs) {
    const WindowSet refusals = monitor_.Refusals(input.action);
    for (const Window refusal : refusals.windows()) times.Remove(refusal);
  }
  times.KeepWithin({now, std::min(monitor_.horizon(), settings_.duration)});
  if (times.empty()) return std::nullopt;

  const Duration wanted = input.time + delay_;
  const Duration latest = times.windows().back().last;
  const bool last_chance = monitor_.deadline() == latest + monitor_.skew() &&
                           monitor_.debtor() == Tracker::Debtor::kEnvironment &&
                           !monitor_.OthersOwe();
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
