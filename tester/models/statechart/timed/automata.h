// Prints a step program as a network of timed automata in UPPAAL's XTA format.
//
// The first process runs the program. Time passes only where it is at rest; its other locations are
// committed, and are the points of a step at which the program chooses or gives an output. Each
// timer is a process with one clock, so that zones forget the clock while the timer does not run.
#ifndef TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_
#define TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_

#include <string>
#include <vector>

#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/inputs.h"
#include "tester/models/statechart/timed/translate.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::statechart::timed {

inline constexpr char kBetweenSteps[] = "(Charts.rest || Charts.busy)";

// What an edge of the first process does.
struct Deeds {
  std::vector<model::Part> transitions;
  int port = kNone;
  int timer = kNone;
  int inner_event = kNone;
};

// How a program meets the outside and time. An input of the program with no port is inner.
struct Wiring {
  std::vector<Port> ports;
  steps::Term listens;             // An input comes only while this holds.
  std::vector<SetTime> set_times;  // By timer.
  vclock::Duration unit{};         // It divides every time that a timer can have.
  bool is_closed = false;          // A last process sends any input and receives any output.
};

struct Automata {
  std::string text;  // It starts with Functions::declarations(). Clock N + 1 is the timer N's.
  std::vector<Deeds> deeds;
};

Automata PrintAutomata(const steps::Program& program, const Wiring& wiring);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_AUTOMATA_H_
