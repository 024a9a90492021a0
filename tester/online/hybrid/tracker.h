// Makes the tracker of a network of hybrid automata. space.h is the way into this folder.
#ifndef TESTER_ONLINE_HYBRID_TRACKER_H_
#define TESTER_ONLINE_HYBRID_TRACKER_H_

#include <memory>

#include "tester/online/hybrid/split_network.h"
#include "tester/online/settings.h"
#include "tester/online/views.h"

namespace lockstep::hybrid {

// Where the values of the inputs come from.
enum class Values {
  kPicked,    // From the tester, now or in the run that a log records.
  kMeasured,  // From a sensor, so any of them may be rounded.
};

// `split`, and `interface` to its drawing, must outlive the result.
std::unique_ptr<online::Tracker> MakeTracker(const SplitNetwork& split,
                                             const online::Interface& interface,
                                             const online::Settings& settings,
                                             Values values = Values::kPicked);

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_TRACKER_H_
