#include "tester/online/settings.h"

#include "absl/strings/str_cat.h"

namespace lockstep::online {

absl::StatusOr<Pace::Kind> ParsePace(absl::string_view name) {
  if (name == "edges") return Pace::Kind::kEdges;
  if (name == "eager") return Pace::Kind::kEager;
  if (name == "lazy") return Pace::Kind::kLazy;
  if (name == "random") return Pace::Kind::kRandom;
  return absl::InvalidArgumentError(
      absl::StrCat("'", name, "' is no input timing; there are edges, eager, lazy and random"));
}

}  // namespace lockstep::online
