// Chooses the next input and its time.
//
// An input is offered only when the program's model takes it in every state that the program may
// be waiting in. In any other state its effect is unspecified, and could not be judged.
//
// Half of the times are at an edge of some window or a nanosecond beside it, where timing faults
// live. The rest are spread over all scales. Now and then the tester holds back for a long while,
// so that it also sees what the program does when left alone.
#ifndef TESTER_ONLINE_STRATEGY_H_
#define TESTER_ONLINE_STRATEGY_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tester/online/monitor.h"
#include "tester/online/random.h"
#include "tester/online/result.h"

namespace lockstep::online {

class Strategy {
 public:
  // Inputs come before `end`. `monitor` must outlive this.
  Strategy(Monitor& monitor, const Timing& timing, Duration end, uint64_t seed);

  // The input to give unless an output comes first. Nothing means: wait for the monitor's deadline
  // or horizon.
  std::optional<Event> Plan(Duration now);

  void NoteInput(Duration time);
  std::optional<Duration> last_input() const { return last_input_; }

  // Under a tolerance: how far beyond the safe part of its window the last plan had to put an
  // input.
  Duration lateness() const { return lateness_; }

  bool had_a_chance() const { return had_a_chance_; }

  // An input that was held back since the last that could be planned: some state does not take it.
  const std::optional<Action>& withheld() const { return withheld_; }

 private:
  struct Choice {
    Action input;
    WindowSet times;
    WindowSet refusals;
    Duration lateness{};  // If it is given at once.
  };

  std::vector<semantics::Assignment> ChooseFreeValues();
  std::optional<Choice> ChooseInput(Window range);
  void FindSafeTimes(Choice& choice, Window range) const;
  void CollectEdges(Duration now);
  bool MayLetPass(const WindowSet& times, Window range);
  Duration ChooseTime(const WindowSet& times, Window range);
  Duration SomeScale();
  void ChoosePause(Duration now);

  Monitor& monitor_;
  const Interface& interface_;
  Duration unit_;
  Duration end_;
  Random random_;

  std::vector<Opening> openings_;
  std::vector<Duration> edges_;
  uint64_t scales_;  // Bit k: the model has had an edge about 2^k ns away.
  Duration pause_until_{};
  std::optional<Duration> last_input_;
  int inputs_at_that_instant_ = 0;
  std::optional<Action> withheld_;
  Duration lateness_{};
  bool had_a_chance_ = false;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_STRATEGY_H_
