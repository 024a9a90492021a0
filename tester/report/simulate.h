// The turns of `lockstep simulate`. Text is printed turn by turn, and JSON at the end.
#ifndef TESTER_REPORT_SIMULATE_H_
#define TESTER_REPORT_SIMULATE_H_

#include <string>

#include "tester/models/statechart/simulator/player.h"
#include "tester/report/outcome.h"

namespace lockstep::report {

class TurnWriter {
 public:
  explicit TurnWriter(const Sinks& sinks) : json_(sinks.json) {}

  // Stops the run once standard output fails.
  statechart::PlayListener Listener();

  // An error is one that kept the design from starting.
  Outcome OutcomeOf(const absl::StatusOr<statechart::Playback>& played) const;

 private:
  bool json_;
  std::string turns_;  // As JSON, with commas. A tree of a long run would take gigabytes.
};

}  // namespace lockstep::report

#endif  // TESTER_REPORT_SIMULATE_H_
