// A short notation for the UML designs in tests. Indenting nests, and names are single words.
//
//   queue bus 2 set              name, size, and "set" unless it is a FIFO
//   object spare Pump bus created    name, chart, and perhaps a queue and "created"
//   var level 0 3 1              name, range, and perhaps a first value. In a chart it is its own
//   inputs go stop               likewise "outputs"
//   bind isFull() => level == 3
//   chart Pump
//     state Off valid_end        likewise "progress" and "accept"
//     state On
//       entry level++            likewise "exit", "do" and "defer"
//       state Slow
//       --                       the next region
//       state Cold
//     choice c                   likewise "final", "initial", "history", "deep", "junction",
//     "fork",
//                                "join", "entrypoint", "exitpoint" and "terminate"
//     Off -> On : go, after(1s) [level < 3] / send full
//     On => Slow : slow          a local transition
//     On : all / level = 0       an internal one; "all" is any event
//
// A region without an "initial" starts in its first state.
#ifndef TESTER_MODELS_STATECHART_TESTING_SKETCH_H_
#define TESTER_MODELS_STATECHART_TESTING_SKETCH_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Returns what Compile() makes of it. Places are "sketch:LINE". A slip in the notation aborts.
absl::StatusOr<Design> Sketch(absl::string_view text);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_TESTING_SKETCH_H_
