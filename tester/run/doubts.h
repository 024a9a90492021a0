// Two limits of a model, each of which can make a correct program seem to fail. A failure that one
// of them may explain is withdrawn.
#ifndef TESTER_RUN_DOUBTS_H_
#define TESTER_RUN_DOUBTS_H_

#include <memory>

#include "tester/online/zones/space.h"
#include "tester/run/run.h"

namespace lockstep::run {

// Under a tolerance, each start and stop makes a stopwatch less certain. An input that reads it
// picks one value, and so fixes the true times of earlier events, which the program need not have
// kept to. This follows the run a second time, with such readings as loose as those times are.
class StopwatchRecheck {
 public:
  // Null if no reading can fix a time. `setup` must outlive the result.
  static std::unique_ptr<StopwatchRecheck> For(const Setup& setup,
                                               const online::Settings& settings);

  StopwatchRecheck(const Setup& setup, const online::Settings& settings);

  void Take(online::Event event);

  // Withdraws a failure that has not happened here too.
  void Review(online::Result& result);

 private:
  online::ZoneTracker tracker_;
  double leeway_of_an_event_;  // In the model's units.
  double leeway_ = 0;
  bool has_read_ = false;
  bool follows_ = true;
  bool has_failed_ = false;
};

// The model of a statechart leaves out the actions that cannot be read. The program runs them, and
// they may give outputs. They cannot take one away, so a missing output is a failure all the same.
void ExcuseUnreadActions(const Setup& setup, const online::Timing& timing, online::Result& result);

}  // namespace lockstep::run

#endif  // TESTER_RUN_DOUBTS_H_
