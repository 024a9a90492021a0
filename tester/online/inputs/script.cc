#include "tester/online/inputs/script.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lockstep::online {

bool IsExpected(const Interface& interface, const Action& action, const Action& expected) {
  return interface.ChannelOf(action) == interface.ChannelOf(expected) &&
         (action.declaration != expected.declaration || action.values == expected.values);
}

Script::Script(OfferView& tracker, const Settings& settings)
    : tracker_(tracker), settings_(settings), left_(*settings.script) {
  if (left_.empty() || left_.back().action.declaration != kEndOfTest) return;
  end_in_list_ = left_.back().time;
  left_ = left_.first(left_.size() - 1);
}

void Script::NoteEvent(const Event& event) {
  const bool input = tracker_.interface().IsInput(event.action);
  inputs_ += input ? 1 : 0;
  if (input || !end_in_list_ || left_.empty()) return;
  if (IsExpected(tracker_.interface(), event.action, left_.front().action)) {
    delay_ = event.time - left_.front().time;
    left_ = left_.subspan(1);
  } else {
    delay_ = event.time - *end_in_list_;
    left_ = {};
  }
}

Duration Script::EndOfRun(Duration now, Duration duration) {
  if (end_in_list_ && left_.empty() && !end_) {
    end_ = std::max({now, *end_in_list_ + delay_, tracker_.ProgramsDeadline().value_or(now)});
  }
  return std::min(end_.value_or(duration), duration);
}

std::optional<std::string> Script::Unfinished() const {
  if (left_.empty()) return std::nullopt;
  return absl::StrCat("input ", inputs_ + 1, " of the list, ",
                      tracker_.interface().Label(left_.front().action), ", could not be given");
}

std::optional<Event> Script::Plan(Duration now) {
  if (left_.empty() || !tracker_.interface().IsInput(left_.front().action)) return std::nullopt;
  Event input = left_.front();
  const std::vector<EnabledAction> enabled = tracker_.EnabledLike(input.action);
  WindowSet times;
  for (const EnabledAction& choice : enabled) {
    if (!tracker_.interface().Admits(choice.action, input.action)) continue;
    times.Add(choice.window);
    input.envelopes = choice.action.signals;
  }
  if (!times.empty() && !settings_.pace.risky_inputs) {
    const WindowSet refusals = tracker_.Refusals(input.action);
    for (const Window refusal : refusals.windows()) times.Remove(refusal);
  }
  times.KeepWithin({now, std::min(tracker_.horizon(), settings_.duration)});
  if (times.empty()) return std::nullopt;

  const Duration wanted = input.time + delay_;
  const Duration latest = times.windows().back().last;
  const bool last_chance = tracker_.deadline() == latest + settings_.timing.Skew() &&
                           tracker_.deadline_owner() == DeadlineOwner::kEnvironment &&
                           !tracker_.OthersOwe();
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
