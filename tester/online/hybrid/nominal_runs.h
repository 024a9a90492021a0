// The runs in which each event happens at its stamp, or as near to it as the model allows.
//
// Under a tolerance the tester chooses its inputs from these. An input that fits only if earlier
// outputs were early or late would spend the tolerance, which is there for the program.
#ifndef TESTER_ONLINE_HYBRID_NOMINAL_RUNS_H_
#define TESTER_ONLINE_HYBRID_NOMINAL_RUNS_H_

#include "tester/online/hybrid/stepper.h"

namespace lockstep::hybrid {

// Where none of these runs is left, they start again from the `tolerated` states.
class NominalRuns {
 public:
  // Both must outlive this.
  NominalRuns(Stepper& stepper, const Readings& readings)
      : stepper_(stepper), explorer_(stepper.explorer()), readings_(readings) {}

  // Each of these two needs a LookAhead after it.
  void Take(const Action& action, Duration stamp, const States& tolerated);
  void MoveTo(Duration stamp, Stamps::Spread spread, const States& tolerated);
  void LookAhead(const Search& search);

  // Whatever the action's values are.
  Moves MovesAt(const Action& action, Duration stamp);

  // Puts the tester's inputs on these runs in place of those in `enabled`. Where these have no
  // input left, the others come only after these have ended.
  void RestrictInputs(std::vector<EnabledAction>& enabled);

 private:
  Moves Nearest(Moves moves, Duration stamp, Stamps::Spread spread) const;
  void Continue(States states, Duration stamp, Stamps::Spread spread, const States& tolerated);

  Stepper& stepper_;
  Explorer& explorer_;
  const Readings& readings_;
  States states_;
  Duration last_event_{};
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_NOMINAL_RUNS_H_
