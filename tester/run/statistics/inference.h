// What a count of events among trials says about their chance.
//
// Both tests bet against a hypothesis. While it is true the stake is a martingale that starts at 1,
// so by Ville's inequality it ever reaches 1 / a with a chance of at most a. That holds however
// the number of trials comes about, and however often one looks.
#ifndef TESTER_RUN_STATISTICS_INFERENCE_H_
#define TESTER_RUN_STATISTICS_INFERENCE_H_

#include <cstdint>

#include "tester/online/action.h"

namespace lockstep::statistics {

struct Count {
  uint64_t events = 0;
  uint64_t trials = 0;
};

// Clopper and Pearson's, with the same risk on either side.
online::Interval ExactInterval(Count count, double confidence);

// The logarithm of the stake of a bet that the chance is below `chance`, and of one that it is
// above. Requires 0 < chance < 1.
double EvidenceOfLess(Count count, double chance);
double EvidenceOfMore(Count count, double chance);

// Likewise for a bet that it is outside a range. The trials may each have a range of their own,
// known before the trial, and `chance` then has the means of their ends. Those may be 0 or 1.
double EvidenceOfOther(Count count, online::Interval chance);

}  // namespace lockstep::statistics

#endif  // TESTER_RUN_STATISTICS_INFERENCE_H_
