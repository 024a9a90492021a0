#include "tester/models/statechart/steps/formula.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/steps/build.h"

namespace lockstep::statechart::steps {
namespace {

// Whether the formula holds from each position on. The last is where the run goes after its states.
std::vector<bool> Truths(const Formula& formula, const std::vector<const State*>& states,
                         std::optional<size_t> cycle) {
  using Kind = Formula::Kind;
  const Kind kind = formula.kind;
  std::vector<std::vector<bool>> parts;
  for (const Formula& operand : formula.operands) parts.push_back(Truths(operand, states, cycle));
  std::vector<bool> truths(states.size() + 1);
  const auto at = [&](size_t i) -> bool {
    switch (kind) {
      case Kind::kAtom:
        return Evaluate(formula.atom, *states[i]) != 0;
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

Formula Make(Formula::Kind kind, std::vector<Formula> operands) {
  using Kind = Formula::Kind;
  if ((kind == Kind::kAnd || kind == Kind::kOr) && operands[0].kind == Kind::kAtom &&
      operands[1].kind == Kind::kAtom) {
    return Atom((kind == Kind::kAnd ? All : Any)({operands[0].atom, operands[1].atom}));
  }
  return {.kind = kind, .operands = std::move(operands)};
}

bool IsSafety(const Formula& formula) {
  return formula.kind != Formula::Kind::kEventually && formula.kind != Formula::Kind::kUntil &&
         std::ranges::all_of(formula.operands, IsSafety);
}

bool Holds(const Formula& formula, const std::vector<const State*>& states,
           std::optional<size_t> cycle) {
  return Truths(formula, states, cycle)[0];
}

Term HeldInPassing(Program& program, const NamedStates& states, const Term& condition) {
  const auto add_cell = [&](const char* stem, const char* about, bool scratch) {
    const std::string name = absl::StrCat("passing_", stem, program.cells.size());
    return Append(program.cells, {.name = name, .about = about, .scratch = scratch});
  };
  int passed = kNone;
  for (const auto& [object, vertex] : states) {
    const auto has_macrosteps = [&](const Note& note) {
      return note.kind == Note::Kind::kMacrostepEnd && note.object == object;
    };
    if (std::ranges::none_of(program.notes, has_macrosteps)) continue;
    if (passed == kNone) passed = add_cell("seen", "a condition held in a transient state", false);
    const int entered = add_cell("entered", "this macrostep has entered a state", true);
    const int held = add_cell("held", "a condition has held there", true);
    const Term active = program.objects[object].active[vertex];
    Precede(program, Operation::Kind::kNote, [&](int index) -> Block {
      const Note& note = program.notes[index];
      if (note.object != object) return {};
      if (note.kind == Note::Kind::kEnter && note.index == vertex) return Set(entered, 1);
      if (note.kind == Note::Kind::kMicrostep) {
        return If(All({Read(entered), active, condition}), Set(held, 1));
      }
      if (note.kind != Note::Kind::kMacrostepEnd) return {};
      return If(All({Read(held), Not(active)}), Set(passed, 1)) + Set(entered, 0) + Set(held, 0);
    });
  }
  return passed == kNone ? Number(0) : Read(passed);
}

}  // namespace lockstep::statechart::steps
