// The search for the simplest list of inputs that still makes a run fail. It knows nothing of
// models or programs: it asks a function to try each list.
//
// Simpler means, in this order: fewer inputs, rounder delays, shorter delays, smaller values, and
// fewer inputs that go before a timeout. Each step that is kept is strictly simpler, so it ends.
#ifndef TESTER_RUN_SIMPLIFY_H_
#define TESTER_RUN_SIMPLIFY_H_

#include <functional>
#include <optional>

#include "tester/run/inputs.h"

namespace lockstep::run {

struct Reruns {
  // If a run with these inputs fails as the original did: those that it was really given, which may
  // be fewer, and at other times.
  std::function<std::optional<Inputs>(const Inputs&)> rerun;

  // What the last rerun returned is the simplest so far.
  std::function<void()> keep = [] {};

  // Is asked before each rerun.
  std::function<bool()> may_go_on = [] { return true; };
};

// `unit` is the model's, and sets the scale of a round delay.
Inputs Simplify(const Inputs& failing, vclock::Duration unit, const Reruns& reruns);

}  // namespace lockstep::run

#endif  // TESTER_RUN_SIMPLIFY_H_
