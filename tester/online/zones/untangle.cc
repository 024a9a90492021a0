#include "tester/online/zones/untangle.h"

#include <algorithm>

namespace lockstep::online {
namespace {

States Closed(Stepper& stepper, const States& states, Duration stamp) {
  return stepper.Explore(states, stamp, View::kWhole).value_or(States());
}

bool Covers(const States& outer, const States& inner) {
  return std::ranges::all_of(inner, [&](const State& state) {
    return std::ranges::any_of(outer, [&](const State& other) { return Includes(other, state); });
  });
}

}  // namespace

bool MayTake(const std::vector<Strand>& strands, const std::vector<size_t>& cut, size_t strand) {
  if (cut[strand] == strands[strand].outputs.size()) return false;
  for (size_t earlier = 0; strands[strand].ranked && earlier < strand; ++earlier) {
    if (strands[earlier].ranked && cut[earlier] == 0) return false;
  }
  return true;
}

absl::StatusOr<std::vector<Action>> Untangle(Monitor& monitor, const std::vector<Strand>& strands,
                                             Duration stamp) {
  Stepper& stepper = monitor.stepper();
  return UntangleAcross(
      monitor.crossings(), stepper.At(monitor.states(), stamp), strands, stamp,
      [&](const States& from, const Action& action, Duration time) {
        return stepper.After(from, action, time, View::kWhole);
      },
      [&](const States& from, Duration time) { return Closed(stepper, from, time); },
      [&](const States& outer, const States& inner) {
        return Covers(Closed(stepper, outer, stamp), Closed(stepper, inner, stamp));
      });
}

}  // namespace lockstep::online
