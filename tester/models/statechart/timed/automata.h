// Lowers a step program to a network of timed automata.
//
// The first process runs the program. Time passes only where it is at rest; its other locations are
// committed, and are the points of a step at which the program chooses or gives an output. Each
// timer is a process with one clock, so that zones forget the clock while the timer does not run.
#ifndef TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_
#define TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_

#include <vector>

#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/functions.h"
#include "tester/models/statechart/timed/translate.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::statechart::timed {

// How a program meets the outside and time. An input of the program with no port is inner.
struct Wiring {
  std::vector<Port> ports;         // The model has their channels already, and no others.
  steps::Term listens;             // An input comes only while this holds.
  std::vector<SetTime> set_times;  // By timer.
  vclock::Duration unit{};         // It divides every time that a timer can have.
  bool is_closed = false;          // A last process sends any input and receives any output.
};

// Adds all the processes. Returns what each edge of the first stands for.
std::vector<model::Outline::Meaning> AddAutomata(const Design& design,
                                                 const steps::Program& program,
                                                 const Wiring& wiring, Functions& functions,
                                                 model::Builder& builder);

// For a query: whether the first process is in the middle of no step.
const model::Term* IsBetweenSteps(model::Builder& builder);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_
