// The runs in which each event happens at its stamp, or as near to it as the model allows.
//
// Under a tolerance the tester chooses its inputs from these. An input that fits only if earlier
// outputs were early or late would spend the tolerance, which is there for the program.
#ifndef TESTER_ONLINE_HYBRID_PUNCTUAL_H_
#define TESTER_ONLINE_HYBRID_PUNCTUAL_H_

#include "tester/online/hybrid/explorer.h"
#include "tester/online/hybrid/readings.h"

namespace lockstep::hybrid {

// Where none of these runs is left, they start again from the `tolerated` states.
class PunctualRuns {
 public:
  // All must outlive this.
  PunctualRuns(Explorer& explorer, const online::Interface& interface, const Readings& readings)
      : explorer_(explorer), interface_(interface), readings_(readings) {}

  const States& states() const { return states_; }

  // Each of these two needs a LookAhead after it.
  void Take(const online::Action& action, Duration stamp, const States& tolerated);
  void MoveTo(Duration stamp, Stamps::Spread spread, const States& tolerated);
  void LookAhead(const Search& search);

  // Whatever the action's values are.
  Moves MovesAt(const online::Action& action, Duration stamp);

 private:
  Stamps::Spread SpreadOf(const online::Action& action) const;
  Moves Nearest(Moves moves, Duration stamp, Stamps::Spread spread) const;
  void Continue(States states, Duration stamp, Stamps::Spread spread, const States& tolerated);

  Explorer& explorer_;
  const online::Interface& interface_;
  const Readings& readings_;
  States states_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_PUNCTUAL_H_
