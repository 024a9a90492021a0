// What decides the inputs of a run. inputs/ has the usual ones, and run/profile/ that of a profile.
#ifndef TESTER_ONLINE_PLANNER_H_
#define TESTER_ONLINE_PLANNER_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tester/online/result.h"
#include "tester/online/settings.h"

namespace lockstep::online {

// By itself it gives no input.
class Planner {
 public:
  virtual ~Planner() = default;

  // The input to give unless an output comes first. Nothing means: wait for the tracker's deadline
  // or horizon. Its order is a wish, which the tester grants where that is safe.
  virtual std::optional<Event> Plan(Duration /*now*/) { return std::nullopt; }

  // The planned input has been given.
  virtual void NoteInput(Duration time) { last_input_ = time; }

  // The tracker has accepted an input or an output.
  virtual void NoteEvent(const Event& /*event*/) {}

  // When the run is to end, which is at `duration` or before.
  virtual Duration EndOfRun(Duration /*now*/, Duration duration) { return duration; }

  // A clause, if its inputs are fixed in advance: why a run may end where the environment needs
  // one.
  virtual std::optional<std::string> WhyItStops() const { return std::nullopt; }

  // A clause, if it was bound to give an input that it has not given.
  virtual std::optional<std::string> Unfinished() const { return std::nullopt; }

  // Whether the run is meant to judge a silence, even if nothing at all happens in it.
  virtual bool expects_silence() const { return false; }

  // After a plan with no input: when to plan again at the latest. It lies in the future.
  std::optional<Duration> wake() const { return wake_; }

  // An error ends the test.
  const absl::Status& status() const { return status_; }

  // Whether a run with no input is one that it may well have meant.
  bool may_abstain() const { return may_abstain_; }

  std::optional<Duration> last_input() const { return last_input_; }

  // Under a tolerance: how far beyond the safe part of its window the last plan had to put an
  // input.
  Duration lateness() const { return lateness_; }

  bool had_a_chance() const { return had_a_chance_; }

  // An input that was held back since the last that could be planned: some state does not take it.
  const std::optional<Action>& withheld() const { return withheld_; }

 protected:
  std::optional<Duration> last_input_;
  Duration lateness_{};
  bool had_a_chance_ = false;
  std::optional<Action> withheld_;
  std::optional<Duration> wake_;
  absl::Status status_;
  bool may_abstain_ = false;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_PLANNER_H_
