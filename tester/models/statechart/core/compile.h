// core/ gives a design its meaning: it compiles guards and actions, checks that charts are well
// formed, and arranges each as a hierarchical automaton. semantics.h says what a step is. All that
// is subtle about names, pseudostates and priorities is decided here, once, so that readers only
// copy what is drawn, and the simulator and the translations only follow plans. Most texts in real
// charts are in some other language, so what cannot be read is left open rather than refused, and
// doubts.h says when a verdict would hang on it.
#ifndef TESTER_MODELS_STATECHART_CORE_COMPILE_H_
#define TESTER_MODELS_STATECHART_CORE_COMPILE_H_

#include <set>
#include <string_view>

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Completes what readers have filled in. Call it once. An error is "FILE:LINE: error: ..." and
// names the element. Afterwards:
//
// - Each vertex has a `label`. Regions without vertices are in no list of regions.
// - There are objects and queues, and each object has a queue: the first, if it had none.
// - `events` has every event that is named anywhere, once. Those that a reader made keep their
//   positions and flags. An SCXML descriptor is an event too, and "*" stands for all other names.
// - Each kEvent and kAny trigger has `events`, each kAfter and kAt its `time`, each kChange its
//   `condition`. Each guard, `else` included, has a `condition`. Each behaviour has `statements`.
// - A text is replaced by its binding if it has one, and is then read in the built-in language. A
//   binding that is unused or cannot be read is an error. What else cannot be read gets a warning:
//   a guard becomes kFree, an action goes to `ignored_actions`, and a time or change trigger
//   becomes a kEvent trigger for an event from outside. So does the completion of a simple state
//   with an unreadable do-activity, which may take any time.
//   But it is an error if such a guard or action is about the design itself: see language.h.
// - No comparison `is_strict`.
// - A send or broadcast of an output that no trigger names has become a kOutput.
// - BuildHierarchies() succeeds.
absl::Status Compile(Design& design);

// The event that `name` is to a compiled design, or kNone. For SCXML, a name that the design lacks
// is the same as its longest dotted prefix, or else as "*".
int FindEvent(const Design& design, std::string_view name);

std::set<int> MadeUpEvents(const Design& design);

// A made-up event is a broadcast, but two activities or timers of one name need not end together.
// So where several states await one of the `inner` events, each gets a free guard for it.
Design WithListenersApart(Design design, const std::set<int>& inner);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_COMPILE_H_
