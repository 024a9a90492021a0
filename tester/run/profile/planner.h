// Puts a profile to work in one run.
#ifndef TESTER_RUN_PROFILE_PLANNER_H_
#define TESTER_RUN_PROFILE_PLANNER_H_

#include <memory>

#include "tester/online/planner.h"
#include "tester/online/zones/space.h"
#include "tester/run/profile/profile.h"
#include "tester/run/statistics/frequency.h"

namespace lockstep::profile {

// The inputs are those of `chooser`, or of the usage profile if that is null. The outputs are
// counted against the implementation profile in `counts`. All references must outlive the result.
std::unique_ptr<online::Planner> MakePlanner(const Profile& profile, online::ZoneTracker& tracker,
                                             const online::Settings& settings,
                                             std::unique_ptr<online::Planner> chooser,
                                             statistics::OutputCounts& counts);

class Belief;

// Draws inputs from the usage profile. The caller keeps the belief and the situation up to date.
std::unique_ptr<online::Planner> MakeUser(online::OfferView& tracker,
                                          const online::Settings& settings, Belief& belief,
                                          Situation& situation);

}  // namespace lockstep::profile

#endif  // TESTER_RUN_PROFILE_PLANNER_H_
