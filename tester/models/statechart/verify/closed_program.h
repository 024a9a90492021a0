// A design as SPIN is to search it: its program, with surroundings and with cells that the claims
// read. Each question is a claim, so that one compile of the verifier answers them all.
#ifndef TESTER_MODELS_STATECHART_VERIFY_CLOSED_PROGRAM_H_
#define TESTER_MODELS_STATECHART_VERIFY_CLOSED_PROGRAM_H_

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/formula.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/verify/result.h"

namespace lockstep::statechart::verify {

inline constexpr size_t kMaxQuestions = 100;

struct Checklist {
  std::vector<std::string> reach;
  std::vector<std::string> ltl;
  std::set<Check::Kind> skipped;
  bool eager = false;  // Inputs and timers need not wait for an idle system.
};

struct NeverClaim {
  Check::Kind kind = Check::Kind::kDeadlock;
  std::string name;        // An identifier.
  std::string about;       // For Check::name.
  steps::Formula formula;  // Holds unless there is a counterexample, or a witness for a kReach.

  // A plain claim is "[] ATOM". It is broken just if the program comes to the kMark note that has
  // the claim's position, or to one of `faults`. Any other claim has such a note where a state that
  // it names proves to be transient.
  bool is_plain = true;
  std::vector<int> faults;
};

struct ClosedProgram {
  Checklist checklist;
  steps::Program program;
  size_t design_cells = 0;  // The rest of the cells only serve the search.
  int started = kNone;      // The cell that is 1 after Program::start.
  std::vector<NeverClaim> claims;
  NeverClaim sound;      // All the claims about deadlock and faults in one.
  bool is_fair = false;  // Whether a claim is only about fair runs.

  bool NeedsCycles() const { return !std::ranges::all_of(claims, &NeverClaim::is_plain); }
};

// An arrow from an initial or history pseudostate. It is no fault if one is never needed.
bool IsDefaultEntry(const Chart& chart, const Transition& transition);

// `design` is compiled.
absl::StatusOr<ClosedProgram> CloseProgram(const Design& design, const Checklist& checklist);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_CLOSED_PROGRAM_H_
