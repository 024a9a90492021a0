#include "tester/models/statechart/verify/reached.h"

#include <algorithm>

#include "tester/models/statechart/verify/timing.h"

namespace lockstep::statechart::verify {
namespace {

void AddNote(const Design& design, const steps::Note& note, Reached& reached) {
  using Kind = steps::Note::Kind;
  if (note.kind == Kind::kMark) reached.claims.insert(note.index);
  if (note.kind != Kind::kEnter && note.kind != Kind::kTransition) return;
  (note.kind == Kind::kEnter ? reached.vertices : reached.transitions)
      .insert({design.objects[note.object].chart, note.index});
}

bool HasAll(const Reached& reached, const Reached& wanted) {
  return std::ranges::includes(reached.faults, wanted.faults) &&
         std::ranges::includes(reached.claims, wanted.claims) &&
         std::ranges::includes(reached.vertices, wanted.vertices) &&
         std::ranges::includes(reached.transitions, wanted.transitions);
}

}  // namespace

bool Reached::Breaks(const Model& model, int claim) const {
  return claims.contains(claim) || std::ranges::any_of(model.claims[claim].faults, [&](int one) {
           return faults.contains(one);
         });
}

Reached ReachedBySpin(const Design& design, const Model& model, const Promela& promela,
                      const Search& search) {
  Reached reached;
  for (const auto& [word, marker] : promela.markers) {
    const auto unreached = search.unreached.find(word);
    if (unreached != search.unreached.end() && unreached->second >= marker.copies) continue;
    if (marker.fault != kNone) {
      reached.faults.insert(marker.fault);
    } else {
      AddNote(design, model.program.notes[marker.note], reached);
    }
  }
  return reached;
}

ReachedInTime ConfirmInTime(const Design& design, const Model& model, const Reached& untimed,
                            const Limits& limits) {
  ReachedInTime found;
  Reached& reached = found.reached;
  const auto visit = [&](const steps::Successor& successor, absl::FunctionRef<Trail()> trail) {
    const size_t before = reached.size();
    if (successor.state.fault != kNone) reached.faults.insert(successor.state.fault);
    for (const steps::Noted& noted : successor.notes) {
      AddNote(design, model.program.notes[noted.note], reached);
    }
    if (reached.size() == before) return true;
    for (int claim = 0; claim < std::ssize(model.claims); ++claim) {
      if (!found.trails.contains(claim) && reached.Breaks(model, claim)) {
        found.trails[claim] = trail();
      }
    }
    return !HasAll(reached, untimed);
  };
  found.gap = SearchInTime(model, limits, visit);
  return found;
}

}  // namespace lockstep::statechart::verify
