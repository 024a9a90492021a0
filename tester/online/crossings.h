// The inputs that an output may yet turn out to have come before: on the host's clock all recent
// ones, and in virtual time those that went first at the output's instant.
#ifndef TESTER_ONLINE_CROSSINGS_H_
#define TESTER_ONLINE_CROSSINGS_H_

#include <algorithm>
#include <deque>
#include <vector>

#include "tester/online/settings.h"

namespace lockstep::online {

// `Set` is a list of states.
template <typename Set>
class Crossings {
 public:
  struct Input {
    Action action;
    Duration stamp;
    Set before;
  };

  explicit Crossings(const Timing& timing) : timing_(timing) {}

  const std::deque<Input>& inputs() const { return inputs_; }

  // Drops those that no event at `stamp` can cross.
  void Expire(Duration stamp) {
    const Duration overlap =
        timing_.events_may_cross
            ? (2 * timing_.tolerance) + timing_.input_transit.most + timing_.output_transit.most
            : Duration::zero();
    while (!inputs_.empty() && inputs_.front().stamp + overlap < stamp) inputs_.pop_front();
  }

  void NoteInput(Input input, Order order) {
    if (timing_.events_may_cross || (timing_.ties_may_cross && order == Order::kInputFirst)) {
      inputs_.push_back(std::move(input));
    } else {
      inputs_.clear();
    }
  }

  // Puts the output before each input in turn, and returns the states after the last input.
  // `after(states, action, stamp)` gives successors, and `until(states, stamp)` all that they reach
  // by themselves.
  template <typename After, typename Until>
  Set Try(const Action& output, Duration stamp, After after, Until until) {
    Set crossed;
    tried_.clear();
    for (const Input& input : inputs_) {
      std::ranges::move(after(input.before, output, stamp), std::back_inserter(crossed));
      tried_.push_back(until(crossed, input.stamp));
      crossed = after(tried_.back(), input.action, input.stamp);
    }
    return crossed;
  }

  // The output that was tried is accepted. It is now in the past of the states before each input,
  // so that a second output can cross the same input.
  void NoteOutput() {
    for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i].before = std::move(tried_[i]);
  }

 private:
  Timing timing_;
  std::deque<Input> inputs_;
  std::vector<Set> tried_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_CROSSINGS_H_
