// What users ask about a design's states and variables: formulas of linear temporal logic, of which
// a query's condition is the simplest. docs/verify.md has the syntax.
#ifndef TESTER_MODELS_STATECHART_STEPS_FORMULA_H_
#define TESTER_MODELS_STATECHART_STEPS_FORMULA_H_

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/machine.h"
#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::steps {

// Only atoms are negated, and all that speaks of a single moment is one atom.
struct Formula {
  enum class Kind { kAtom, kAnd, kOr, kAlways, kEventually, kUntil, kRelease };

  Kind kind = Kind::kAtom;
  Term atom;
  std::vector<Formula> operands;
};

inline Formula Atom(Term term) { return {.atom = std::move(term)}; }
Formula Make(Formula::Kind kind, std::vector<Formula> operands);

// Whether each run that breaks it shows so after finitely many steps, judging by its form.
bool IsSafety(const Formula& formula);

// The run repeats from states[*cycle] on. With no cycle it is cut short, and holds unless it has
// already broken the formula.
bool Holds(const Formula& formula, const std::vector<const State*>& states,
           std::optional<size_t> cycle);

using NamedStates = std::set<std::pair<int, int>>;  // Objects, each with a vertex of its chart.

// `program` is lowered from `design`. The word "deadlock" is known if it is given a meaning.
// The states that the text names are added to `named`.
absl::StatusOr<Formula> ParseFormula(absl::string_view text, const Design& design,
                                     const Program& program, NamedStates& named,
                                     std::optional<Term> deadlock = {});

// States or conditions with commas between them, which must all hold at one moment.
absl::StatusOr<Term> ParseCombination(absl::string_view text, const Design& design,
                                      const Program& program, NamedStates& named);

// One macrostep of SCXML may enter a state and leave it again. This makes the program remember that
// `condition` has held while it passed through one of the `states`, and returns the term that tells
// so from then on.
Term HeldInPassing(Program& program, const NamedStates& states, const Term& condition);

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_FORMULA_H_
