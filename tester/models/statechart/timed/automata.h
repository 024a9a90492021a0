// Lowers a step program to a network of timed automata.
//
// The first process runs the program. Time passes only where it is at rest; its other locations are
// committed, and are the points of a step at which the program chooses or gives an output. Each
// timer is a process with one clock, so that zones forget the clock while the timer does not run.
#ifndef TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_
#define TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_

#include <map>
#include <vector>

#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/functions.h"
#include "tester/models/statechart/timed/translate.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::statechart::timed {

// How a program meets the outside and time. An input of the program with no port is inner.
struct Wiring {
  const Options& options;
  std::vector<Port> ports;              // The model has their channels already, and no others.
  std::vector<SetTime> set_times;       // By timer.
  vclock::Duration unit{};              // It divides every time that a timer can have.
  std::map<size_t, steps::Term> goals;  // By position among the model's queries.
};

// Adds all the processes, completes the queries, and fills in `meanings`, `active` and `listens`.
void AddAutomata(const Design& design, const steps::Program& program, const Wiring& wiring,
                 model::Builder& builder, model::Outline& outline);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_
