// inputs/ has the planners: chance (strategy.cc), a list (script.cc) and a goal (guide.cc). A
// planner only proposes the next input and its time. An output may come first, so it is asked again
// after each event and keeps no promise. The first two see the model through OfferView alone, and
// so work with every state space. The guide searches ahead in zones.
#ifndef TESTER_ONLINE_INPUTS_PLANNERS_H_
#define TESTER_ONLINE_INPUTS_PLANNERS_H_

#include <memory>
#include <optional>
#include <string>

#include "tester/online/planner.h"
#include "tester/online/views.h"

namespace lockstep::online {

class ZoneTracker;

// Stands for the declaration of a script's last action, if the script is a test.
inline constexpr int kEndOfTest = -1;

// Whether an output is the one that such a test has. Several declarations may name one output.
bool IsExpected(const Interface& interface, const Action& action, const Action& expected);

struct GoalLocation {
  int process = 0;
  int location = 0;

  // Reads "PROCESS.LOCATION". An error is a clause.
  static absl::StatusOr<GoalLocation> Named(const model::Model& model, const std::string& name);

  bool ReachedIn(const model::Model& model, const Coverage& coverage) const;
};

// The tracker and the settings must outlive each planner. A script is that of the settings. A guide
// with no goal heads for edges.
std::unique_ptr<Planner> MakeStrategy(OfferView& tracker, const Settings& settings);
std::unique_ptr<Planner> MakeScript(OfferView& tracker, const Settings& settings);
std::unique_ptr<Planner> MakeGuide(ZoneTracker& tracker, const Settings& settings,
                                   std::optional<GoalLocation> goal);

// The one that the settings call for.
inline std::unique_ptr<Planner> MakePlanner(OfferView& tracker, const Settings& settings) {
  if (settings.passive) return std::make_unique<Planner>();
  if (settings.script) return MakeScript(tracker, settings);
  if (!tracker.interface().HasInputsToGive()) return std::make_unique<Planner>();
  return MakeStrategy(tracker, settings);
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INPUTS_PLANNERS_H_
