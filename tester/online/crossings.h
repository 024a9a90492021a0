// The inputs that an output may yet turn out to have come before: on the host's clock all recent
// ones, and in virtual time those that went first at the output's instant.
#ifndef TESTER_ONLINE_CROSSINGS_H_
#define TESTER_ONLINE_CROSSINGS_H_

#include <algorithm>
#include <utility>
#include <vector>

#include "tester/online/state_space.h"

namespace lockstep::online {

template <StateSpace Space>
class Crossings {
 public:
  using States = Space::States;

  // The states before each of the inputs, and then any that come after the last.
  using Stages = std::vector<States>;

  // `space` must outlive this.
  explicit Crossings(Space& space) : space_(space), timing_(space.timing()) {}

  const Stages& before() const { return before_; }

  // Drops those that no event at `stamp` can cross.
  void Expire(Duration stamp) {
    const Duration overlap = timing_.events_may_cross ? timing_.Width() : Duration::zero();
    const auto is_old = [&](const Event& input) { return input.time + overlap < stamp; };
    Drop(std::ranges::find_if_not(inputs_, is_old) - inputs_.begin());
  }

  void NoteInput(const Action& input, Duration stamp, Order order, States before) {
    if (timing_.events_may_cross || (timing_.ties_may_cross && order != Order::kProgramFirst)) {
      inputs_.push_back({stamp, input});
      before_.push_back(std::move(before));
    } else {
      Drop(std::ssize(inputs_));
    }
  }

  // Puts the output before each input in turn, starting from `from`. Returns the states after the
  // last input, and makes `to` those before each input with the output in their past.
  States Cross(const Stages& from, const Action& output, Duration stamp, Stages& to) {
    States crossed;
    to.clear();
    for (const Event& input : inputs_) {
      Extend(crossed, space_.After(from[to.size()], output, stamp, Rules::kWhole));
      to.push_back(space_.Until(crossed, input.time));
      crossed = space_.After(to.back(), input.action, input.time, Rules::kWhole);
    }
    return crossed;
  }

  States Try(const Action& output, Duration stamp) { return Cross(before_, output, stamp, tried_); }

  // The output that was tried is accepted. A second output can then cross the same inputs.
  void NoteOutput() {
    before_.swap(tried_);
    tried_.clear();
  }

 private:
  void Drop(ptrdiff_t count) {
    inputs_.erase(inputs_.begin(), inputs_.begin() + count);
    before_.erase(before_.begin(), before_.begin() + count);
  }

  Space& space_;
  const Timing& timing_;
  std::vector<Event> inputs_;
  Stages before_;
  Stages tried_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_CROSSINGS_H_
