// A spec's [[usage]], [[implementation]] and [[history]] tables, as written. tester/run/profile
// ties them to the model, and docs/profiles.md describes them.
#ifndef TESTER_SPEC_PROFILE_H_
#define TESTER_SPEC_PROFILE_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/online/action.h"
#include "tester/spec/connection.h"
#include "vclock/page/instant.h"

namespace lockstep::spec {

// The state of the history before any event.
inline constexpr char kStartOfHistory[] = "start";

struct Delay {
  // Unless `quantiles` has any, it is exponential with this mean.
  vclock::Duration mean{};

  // Ascending, and at least two. Each stretch between neighbours is as likely as any other.
  std::vector<vclock::Duration> quantiles;

  friend auto operator<=>(const Delay&, const Delay&) = default;
};

struct ActionWeight {
  PlacedText actions;  // A label, the start of one, or "*".
  double weight = 0;

  // If the weight is an estimate, the true one is between these multiples of it.
  double least_factor = 1;
  double greatest_factor = 1;
};

struct ActionDelay {
  PlacedText actions;
  Delay delay;
};

// The weights of one of the inputs' values or signals.
struct ValueWeights {
  struct Piece {
    online::Interval values;  // They share the weight.
    double weight = 0;
  };

  PlacedText name;
  std::vector<Piece> pieces;  // Ascending and apart.
};

// One [[usage]] or [[implementation]] table.
struct ProfileTable {
  std::vector<PlacedText> history;  // It holds in these states of the history; if empty, in all.
  std::optional<PlacedText> when;   // A condition on the model's state.
  std::vector<ActionWeight> weights;
  std::vector<ValueWeights> values;
  std::vector<ActionDelay> delays;  // `delay` is here as "*".
};

struct HistoryStep {
  std::vector<PlacedText> from;  // If empty, any state.
  std::vector<PlacedText> on;
  std::string to;
};

struct Profile {
  std::vector<ProfileTable> usage;
  std::vector<ProfileTable> implementation;
  std::vector<HistoryStep> history;
};

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_PROFILE_H_
