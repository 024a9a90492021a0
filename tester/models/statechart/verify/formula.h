// Linear temporal logic over a design's states and variables. docs/verify.md has the syntax.
#ifndef TESTER_MODELS_STATECHART_VERIFY_FORMULA_H_
#define TESTER_MODELS_STATECHART_VERIFY_FORMULA_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/machine.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/steps/transient.h"

namespace lockstep::statechart::verify {

// Only atoms are negated, and all that speaks of a single moment is one atom.
struct Formula {
  enum class Kind { kAtom, kAnd, kOr, kAlways, kEventually, kUntil, kRelease };

  Kind kind = Kind::kAtom;
  steps::Term atom;
  std::vector<Formula> operands;
};

Formula Atom(steps::Term term);
Formula Make(Formula::Kind kind, std::vector<Formula> operands);

// Whether each run that breaks it shows so after finitely many steps, judging by its form.
bool IsSafety(const Formula& formula);

// The run repeats from states[*cycle] on. With no cycle it is cut short, and holds unless it has
// already broken the formula.
bool Holds(const Formula& formula, const std::vector<const steps::State*>& states,
           std::optional<size_t> cycle);

// `program` is lowered from `design`. The word "deadlock" is known if it is given a meaning.
// The states that the text names are added to `named`.
absl::StatusOr<Formula> ParseFormula(absl::string_view text, const Design& design,
                                     const steps::Program& program,
                                     std::optional<steps::Term> deadlock = {},
                                     steps::NamedStates* named = nullptr);

// States or conditions with commas between them, which must all hold at one moment.
absl::StatusOr<steps::Term> ParseCombination(absl::string_view text, const Design& design,
                                             const steps::Program& program,
                                             steps::NamedStates* named = nullptr);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_FORMULA_H_
