// SPIN's counterexamples, run again on the program and made short. SPIN searches depth first, so
// its own are often thousands of steps long.
#ifndef TESTER_MODELS_STATECHART_VERIFY_TRAIL_H_
#define TESTER_MODELS_STATECHART_VERIFY_TRAIL_H_

#include <deque>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/steps/machine.h"
#include "tester/models/statechart/verify/closed_program.h"

namespace lockstep::statechart::verify {

struct Trail {
  std::vector<steps::Successor> steps;  // The first is the start.

  // The steps from here on lead back to the state before them. If that is none, the run has ended.
  std::optional<size_t> cycle;
};

// The runs that a breadth-first search has found. Node 0 is where they all begin, and the others
// are numbered in the order in which to expand them.
class RunTree {
 public:
  struct Node {
    const steps::State* state = nullptr;  // The search keeps it.
    steps::StepChoice choice;
    size_t parent = 0;
    size_t depth = 0;
  };

  // With no `origin`, runs begin before the start.
  explicit RunTree(const steps::Program& program, const steps::State* origin = nullptr)
      : program_(program), nodes_({Node{origin != nullptr ? origin : &initial_}}) {}

  size_t size() const { return nodes_.size(); }
  const Node& operator[](size_t node) const { return nodes_[node]; }

  // Visits every way through every step from a node. Returns false as soon as `visit` does.
  bool Expand(size_t node, absl::FunctionRef<bool(steps::Successor&)> visit) const;

  size_t Add(size_t parent, steps::StepChoice choice, const steps::State& state);
  std::vector<steps::Successor> PathTo(size_t node) const;

 private:
  const steps::Program& program_;
  const steps::State initial_ = steps::InitialState(program_);
  std::deque<Node> nodes_;
};

// `printed` is SpinResult::printed. It is an error if the program cannot do what SPIN did.
absl::StatusOr<Trail> Replay(const steps::Program& program, absl::string_view printed);

// The result breaks the claim too. For a plain claim it is the shortest that does, unless finding
// that would take long.
Trail Shorten(const steps::Program& program, const NeverClaim& claim, Trail trail);

// The same endless run of the design, with a cycle that is as short and as early as can be. Only
// the first `design_cells` cells are back where they were at its end.
Trail Fold(Trail trail, size_t design_cells);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_TRAIL_H_
