// inputs/ has the planners: chance (strategy.h), a list (script.h) and a goal (guide.h). A planner
// only proposes the next input and its time. An output may come first, so it is asked again after
// each event and keeps no promise. The first two see the model through OfferView alone, and so work
// with every state space. The guide searches ahead in zones.
#ifndef TESTER_ONLINE_INPUTS_PLANNERS_H_
#define TESTER_ONLINE_INPUTS_PLANNERS_H_

#include <memory>

#include "tester/online/inputs/script.h"
#include "tester/online/inputs/strategy.h"

namespace lockstep::online {

// The one that the settings call for. Both arguments must outlive it.
inline std::unique_ptr<Planner> MakePlanner(OfferView& tracker, const Settings& settings) {
  if (settings.passive) return std::make_unique<Planner>();
  if (settings.script) return std::make_unique<Script>(tracker, settings);
  if (!tracker.interface().HasInputsToGive()) return std::make_unique<Planner>();
  return std::make_unique<Strategy>(tracker, settings);
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INPUTS_PLANNERS_H_
