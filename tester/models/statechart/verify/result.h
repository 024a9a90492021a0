// What a verification found. Numbers are positions in the lists of the Design that was verified,
// and every text is in the designer's own names.
#ifndef TESTER_MODELS_STATECHART_VERIFY_RESULT_H_
#define TESTER_MODELS_STATECHART_VERIFY_RESULT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tester/models/statechart/design.h"
#include "tester/models/verdict.h"

namespace lockstep::statechart::verify {

// One object's run to completion: a row of a message sequence chart.
struct TraceStep {
  enum class Stimulus { kStart, kEvent, kTimeout, kCompletion, kChange };
  enum class Reaction { kFired, kIgnored, kDeferred };

  struct Sent {
    int event = kNone;
    int object = kNone;  // kNone for a broadcast.
    size_t remarks_before = 0;
  };

  int object = kNone;
  Stimulus stimulus = Stimulus::kStart;
  std::string label;  // The event's name, "after 5s", "Busy completes", "start", ...

  // With kEvent. If `sender` is kNone, the event came from the outside.
  int sender = kNone;
  int sent_in = kNone;  // The step that sent it, if an object did.

  Reaction reaction = Reaction::kFired;
  std::vector<int> transitions;  // Of the object's chart, in the order taken.
  std::vector<Sent> sent;
  std::vector<std::string> remarks;  // "n = 3", "assumes [door shut]", "creates worker2", ...
  std::vector<int> states;           // All the object's active vertices afterwards, ascending.
};

struct Trace {
  std::vector<TraceStep> steps;

  // The steps from here on repeat for ever. If that is none of them, nothing more happens.
  std::optional<size_t> cycle;

  std::string ending;  // Such as "deadlock: nothing can happen any more". May be empty.
};

struct Finding {
  std::string place;  // "FILE:LINE", or empty.
  std::string text;
};

struct Check {
  enum class Kind {
    kEvents,  // Sent but never received, or the reverse.
    kDeadlock,
    kOverflow,
    kRange,
    kSteps,  // Each step comes to an end.
    kStates,
    kTransitions,
    kProgress,
    kAccept,
    kReach,
    kLtl,
  };

  Kind kind = Kind::kEvents;
  std::string name;  // What should be so: "no deadlock", "reach A, B", "ltl [] !Error".
  Verdict verdict = Verdict::kPass;
  std::string reason;  // One line. May be empty for a pass.
  std::vector<Finding> findings;
  std::optional<Trace> trace;  // A counterexample, or the witness of a kReach that passed.
};

// What no object of a chart ever gets to.
struct Unreachable {
  std::vector<int> vertices;  // States and final states.
  std::vector<int> transitions;
};

struct Result {
  Verdict verdict = Verdict::kPass;
  std::string reason;
  std::vector<Check> checks;

  // One for each chart. Empty unless the search was complete.
  std::vector<Unreachable> unreachable;

  std::vector<std::string> assumptions;  // What the verdicts rest on, a sentence each.

  int64_t states = 0;  // That SPIN stored.
  int64_t transitions = 0;
  double translate_seconds = 0;
  double compile_seconds = 0;
  double search_seconds = 0;

  double real_seconds() const { return translate_seconds + compile_seconds + search_seconds; }
};

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_RESULT_H_
