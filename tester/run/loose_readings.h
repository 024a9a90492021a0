// Under a tolerance, each start and stop makes a stopwatch less certain. An input that reads it
// picks one value, and so fixes the true times of earlier events, which the program need not have
// kept to. This follows the run a second time, with such readings as loose as those times are.
#ifndef TESTER_RUN_LOOSE_READINGS_H_
#define TESTER_RUN_LOOSE_READINGS_H_

#include <memory>

#include "tester/online/zones/space.h"
#include "tester/run/run.h"

namespace lockstep::run {

class LooseReadings {
 public:
  // Null if no reading can fix a time. `setup` must outlive the result.
  static std::unique_ptr<LooseReadings> For(const Setup& setup, const online::Settings& settings);

  LooseReadings(const Setup& setup, const online::Settings& settings);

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

}  // namespace lockstep::run

#endif  // TESTER_RUN_LOOSE_READINGS_H_
