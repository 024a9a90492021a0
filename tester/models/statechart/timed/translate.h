// timed/ turns a design into a network of timed automata, which can be tested against and searched
// like any other model. It takes the design's step program, which has the meaning of the charts
// spelt out, and lowers it through model::Builder: data and straight code (functions.h), then
// control and time (automata.h). The designer never saw those automata, so the model gets an
// outline in the designer's names (outline.h). docs/chart-testing.md is for users.
//
// The rules are those of core/semantics.h, with time. An input comes only to an idle system. What
// falls on one instant, be it timers or timers and an input, need not wait for each other's
// consequences, since a program that wakes to them together may queue them in any order.
#ifndef TESTER_MODELS_STATECHART_TIMED_TRANSLATE_H_
#define TESTER_MODELS_STATECHART_TIMED_TRANSLATE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/timed/model/model.h"
#include "vclock/page/instant.h"

namespace lockstep::statechart::timed {

// An [[input]] table of a spec.
struct DeclaredInput {
  std::string channel;              // An event's name or label.
  std::vector<std::string> values;  // The variables that it sets.
};

bool Declares(const Design& design, const DeclaredInput& input, int event);

struct Options {
  // E<> and A[] queries over the names of states and variables. A bad one has a status.
  std::vector<text::Source> queries;
  bool queries_see_inside_steps = false;

  // For a search: whether the model has surroundings that may give any input at any time.
  bool is_closed = false;

  // Whether no input comes while all copies of some delayed send are under way.
  bool spares_delayed_sends = true;

  // A made-up event that is not among these has no port: it may happen at any time, unseen.
  std::vector<DeclaredInput> inputs;
};

// An input or an output.
struct Port {
  int event = kNone;
  bool is_input = false;
  std::string name;  // The event's, on one line.
};

struct Translation {
  model::Model model;
  vclock::Duration unit{};
  std::vector<Port> ports;  // The model's first channels. Their names can be labels in a log.
};

// A fault of the design is an invalid evaluation of the model.
absl::StatusOr<Translation> Translate(const Design& compiled, const Options& options = {});

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_TRANSLATE_H_
