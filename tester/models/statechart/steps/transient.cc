#include "tester/models/statechart/steps/transient.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/steps/build.h"

namespace lockstep::statechart::steps {

Term HeldInPassing(Program& program, const NamedStates& states, const Term& condition) {
  const auto add_cell = [&](const char* stem, const char* about, bool scratch) {
    const int cell = static_cast<int>(program.cells.size());
    program.cells.push_back(
        {.name = absl::StrCat("passing_", stem, cell), .about = about, .scratch = scratch});
    return cell;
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
    Precede(program, [&](const Operation& operation) -> Block {
      if (operation.kind != Operation::Kind::kNote) return {};
      const Note& note = program.notes[operation.index];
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
