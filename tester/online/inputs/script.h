// Gives a list of inputs again, each at its distance from the one before. A list that a run has
// recorded repeats that run exactly. In an edited list, an input waits until the model allows it,
// and comes early if the environment can wait no longer.
//
// A list that closes with kEndOfTest is a test, and also has the outputs to expect. Each is
// awaited, and what follows keeps its distance from it. Any other output cuts the test short.
#ifndef TESTER_ONLINE_INPUTS_SCRIPT_H_
#define TESTER_ONLINE_INPUTS_SCRIPT_H_

#include <span>

#include "tester/online/planner.h"
#include "tester/online/views.h"

namespace lockstep::online {

// Stands in an action for its declaration.
inline constexpr int kEndOfTest = -1;

// Several declarations may name one output.
bool IsExpected(const Interface& interface, const Action& action, const Action& expected);

class Script final : public Planner {
 public:
  // Both arguments must outlive this, and `settings` has a script.
  Script(OfferView& tracker, const Settings& settings);

  std::optional<Event> Plan(Duration now) override;
  void NoteInput(Duration time) override;
  void NoteEvent(const Event& event) override;

  // After a test's last step, the program's next deadline is still judged.
  Duration EndOfRun(Duration now, Duration duration) override;
  std::optional<std::string> WhyItStops() const override {
    return "the environment needs an input and the list has no more";
  }
  std::optional<std::string> Unfinished() const override;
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

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INPUTS_SCRIPT_H_
