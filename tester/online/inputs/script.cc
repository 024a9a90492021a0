// Gives a list of inputs again, each at its distance from the one before. A list that a run has
// recorded repeats that run exactly. In an edited list, an input waits until the model allows it,
// and comes early if the environment can wait no longer.
//
// A list that closes with kEndOfTest is a test, and also has the outputs to expect. Each is
// awaited, and what follows keeps its distance from it. Any other output cuts the test short.
#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "tester/online/inputs/planners.h"

namespace lockstep::online {
namespace {

class Script final : public Planner {
 public:
  Script(OfferView& tracker, const Settings& settings)
      : tracker_(tracker), settings_(settings), left_(*settings.script) {
    if (left_.empty() || left_.back().action.declaration != kEndOfTest) return;
    end_in_list_ = left_.back().time;
    left_ = left_.first(left_.size() - 1);
  }

  std::optional<Event> Plan(Duration now) override {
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

  void NoteInput(Duration time) override {
    Planner::NoteInput(time);
    delay_ = time - left_.front().time;
    left_ = left_.subspan(1);
  }

  void NoteEvent(const Event& event) override {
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

  // After a test's last step, the program's next deadline is still judged.
  Duration EndOfRun(Duration now, Duration duration) override {
    if (end_in_list_ && left_.empty() && !end_) {
      end_ = std::max({now, *end_in_list_ + delay_, tracker_.ProgramsDeadline().value_or(now)});
    }
    return std::min(end_.value_or(duration), duration);
  }

  std::optional<std::string> WhyItStops() const override {
    return "the environment needs an input and the list has no more";
  }

  std::optional<std::string> Unfinished() const override {
    if (left_.empty()) return std::nullopt;
    return absl::StrCat("input ", inputs_ + 1, " of the list, ",
                        tracker_.interface().Label(left_.front().action), ", could not be given");
  }

  bool expects_silence() const override { return end_in_list_.has_value(); }

 private:
  OfferView& tracker_;
  const Settings& settings_;
  std::span<const Event> left_;
  uint64_t inputs_ = 0;                  // So far, with those that a simulator gave.
  Duration delay_{};                     // Of the last input, against the list.
  std::optional<Duration> end_in_list_;  // Of a test.
  std::optional<Duration> end_;
};

}  // namespace

bool IsExpected(const Interface& interface, const Action& action, const Action& expected) {
  return interface.ChannelOf(action) == interface.ChannelOf(expected) &&
         (action.declaration != expected.declaration || action.values == expected.values);
}

std::unique_ptr<Planner> MakeScript(OfferView& tracker, const Settings& settings) {
  return std::make_unique<Script>(tracker, settings);
}

}  // namespace lockstep::online
