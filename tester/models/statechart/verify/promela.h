// Writes a closed program as Promela. A design's text gets into it only as letters and digits of
// names with a prefix of ours, and inside comments that it cannot close.
#ifndef TESTER_MODELS_STATECHART_VERIFY_PROMELA_H_
#define TESTER_MODELS_STATECHART_VERIFY_PROMELA_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/machine.h"
#include "tester/models/statechart/verify/closed_program.h"

namespace lockstep::statechart::verify {

inline constexpr int64_t kMaxStatements = 200'000;  // With all inlines expanded.

// The claim that no run breaks, for a search of every state.
inline constexpr char kEverything[] = "everything";

// Something that a run can come to.
struct Milestone {
  enum class Kind { kState, kTransition, kMark, kFault };

  Kind kind = Kind::kState;
  int index = kNone;  // Of a vertex or a transition of `chart`, of a claim, or of a fault.
  int chart = kNone;

  auto operator<=>(const Milestone&) const = default;
};

// Most notes stand for none.
std::optional<Milestone> MilestoneOf(const Design& design, const steps::Note& note);

// A printf at a milestone, so that SPIN's list of unreached code can name it.
struct Marker {
  Milestone milestone;
  int64_t copies = 0;
};

struct Promela {
  std::string text;
  std::map<std::string, Marker> markers;  // By the word that each prints.
  int64_t state_bytes = 0;                // At most.

  // Parts of `text`: the variables, and by name each claim that is a user's temporal formula.
  std::string declarations;
  std::map<std::string, std::string> formulas;
};

absl::StatusOr<Promela> WritePromela(const Design& design, const ClosedProgram& closed);

// The steps that the code took, from what it printed.
std::vector<steps::StepChoice> ChoicesIn(absl::string_view printed);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_PROMELA_H_
