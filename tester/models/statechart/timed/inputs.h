// What the inputs that a spec declares change in a design: which made-up events come from outside,
// and which variables the tester sets.
#ifndef TESTER_MODELS_STATECHART_TIMED_INPUTS_H_
#define TESTER_MODELS_STATECHART_TIMED_INPUTS_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/translate.h"

namespace lockstep::statechart::timed {

// The name of an event as a log can have it.
std::string LabelOf(const std::string& name);

// The made-up events that no input declares. They happen inside the program, unseen.
std::set<int> InnerEvents(const Design& design, const std::vector<DeclaredInput>& inputs);

// The length of a timer, if that is a variable that an input sets.
struct SetTime {
  int cell = kNone;
  vclock::Duration unit{};
};

// In its own unit. A value below 0 counts as 0.
int64_t LongestOf(const steps::Program& program, const SetTime& time);

// One for each timer.
std::vector<SetTime> SetTimes(const Design& design, const steps::Program& program,
                              const std::vector<DeclaredInput>& inputs);

// A tester draws from a variable's whole range, so it cannot set an enumeration that has gaps.
absl::Status CheckValues(const Design& design, const steps::Program& program,
                         const std::vector<DeclaredInput>& inputs);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_INPUTS_H_
