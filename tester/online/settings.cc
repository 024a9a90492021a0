#include "tester/online/settings.h"

#include <algorithm>

#include "vclock/base/errors.h"

namespace lockstep::online {

absl::StatusOr<Pace::Kind> ParsePace(absl::string_view name) {
  if (name == "edges") return Pace::Kind::kEdges;
  if (name == "eager") return Pace::Kind::kEager;
  if (name == "lazy") return Pace::Kind::kLazy;
  if (name == "random") return Pace::Kind::kRandom;
  return Invalid("'", name, "' is no input timing; there are edges, eager, lazy and random");
}

Duration Sampler::HasReadBy(Duration sent) const {
  const Duration reached = (sent + grain - Duration(1)) / grain * grain;
  return ((reached / period) + 1) * period;
}

void Sampler::NoteInput(const Event& input, std::vector<Duration>& ready) const {
  if (std::ranges::count(inputs, input.action.declaration) == 0) return;
  for (const int one : inputs) ready[one] = std::max(ready[one], HasReadBy(input.time));
}

}  // namespace lockstep::online
