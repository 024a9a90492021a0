#include "tester/models/statechart/verify/formula.h"

#include <algorithm>
#include <utility>

#include "tester/models/statechart/steps/build.h"

namespace lockstep::statechart::verify {
namespace {

// Whether the formula holds from each position on. The last is where the run goes after its states.
std::vector<bool> Truths(const Formula& formula, const std::vector<const steps::State*>& states,
                         std::optional<size_t> cycle) {
  using Kind = Formula::Kind;
  const Kind kind = formula.kind;
  std::vector<std::vector<bool>> parts;
  for (const Formula& operand : formula.operands) parts.push_back(Truths(operand, states, cycle));
  std::vector<bool> truths(states.size() + 1);
  const auto at = [&](size_t i) -> bool {
    switch (kind) {
      case Kind::kAtom:
        return steps::Evaluate(formula.atom, *states[i]) != 0;
      case Kind::kAnd:
        return parts[0][i] && parts[1][i];
      case Kind::kOr:
        return parts[0][i] || parts[1][i];
      case Kind::kAlways:
        return parts[0][i] && truths[i + 1];
      case Kind::kEventually:
        return parts[0][i] || truths[i + 1];
      case Kind::kUntil:
        return parts[1][i] || (parts[0][i] && truths[i + 1]);
      default:
        return parts[1][i] && (parts[0][i] || truths[i + 1]);
    }
  };
  truths.back() = !cycle || kind == Kind::kAlways || kind == Kind::kRelease;

  // One pass settles the start of the cycle, and a second all the rest.
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t i = states.size(); i-- > 0;) truths[i] = at(i);
    if (cycle) truths.back() = truths[*cycle];
  }
  return truths;
}

}  // namespace

Formula Atom(steps::Term term) { return {.atom = std::move(term)}; }

Formula Make(Formula::Kind kind, std::vector<Formula> operands) {
  using Kind = Formula::Kind;
  if ((kind == Kind::kAnd || kind == Kind::kOr) && operands[0].kind == Kind::kAtom &&
      operands[1].kind == Kind::kAtom) {
    return Atom(
        (kind == Kind::kAnd ? steps::All : steps::Any)({operands[0].atom, operands[1].atom}));
  }
  return {.kind = kind, .operands = std::move(operands)};
}

bool IsSafety(const Formula& formula) {
  return formula.kind != Formula::Kind::kEventually && formula.kind != Formula::Kind::kUntil &&
         std::ranges::all_of(formula.operands, IsSafety);
}

bool Holds(const Formula& formula, const std::vector<const steps::State*>& states,
           std::optional<size_t> cycle) {
  return Truths(formula, states, cycle)[0];
}

}  // namespace lockstep::statechart::verify
