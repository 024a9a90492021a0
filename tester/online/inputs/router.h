// Finds the way with the fewest inputs from where the model is to an edge that is wanted, on the
// hope that the program makes the choices that suit it.
#ifndef TESTER_ONLINE_INPUTS_ROUTER_H_
#define TESTER_ONLINE_INPUTS_ROUTER_H_

#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/online/zones/stepper.h"
#include "vclock/base/random.h"

namespace lockstep::online {

// One transition of a route.
struct Leg {
  semantics::Discrete source;
  semantics::Transition transition;
  std::vector<semantics::Assignment> values;  // Of an input, where the tester chooses them.
};

// How to set out on a route so that all the rest of it stays possible.
struct Departure {
  size_t leg = 0;                // The first that is observable, or else the last.
  std::optional<Action> action;  // What that leg shows as.
  Window window;                 // When it can happen.
};

class Router {
 public:
  // `stepper` and `random` must outlive this.
  Router(const Stepper& stepper, Random& random);

  // The last leg has a wanted move. It is empty if the search, which is bounded, finds no way.
  std::vector<Leg> Find(const States& from, absl::FunctionRef<bool(semantics::Move)> wanted);

  // Nothing if the route cannot be followed from any of the states, or not before `end`.
  std::optional<Departure> Depart(const States& from, std::span<const Leg> route, Duration end);

 private:
  using Symbolic = semantics::State<int64_t>;

  std::vector<Symbolic> Follow(std::vector<Symbolic> states, const Leg& leg);

  const Stepper& stepper_;
  const Interface& interface_ = stepper_.interface();
  Random& random_;

  // Has a second observer clock, which starts at the departure.
  semantics::Semantics<int64_t> semantics_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INPUTS_ROUTER_H_
