// A whole test of timed automata in one call, with the planner that the settings call for.
#ifndef TESTER_ONLINE_TESTING_ZONES_H_
#define TESTER_ONLINE_TESTING_ZONES_H_

#include "tester/online/inputs/planners.h"
#include "tester/online/tester.h"
#include "tester/online/zones/space.h"
#include "vclock/base/errors.h"

namespace lockstep::online {

inline absl::StatusOr<Result> TestWithZones(const Interface& interface, const Partition& partition,
                                            const Settings& settings, Adapter& adapter,
                                            absl::FunctionRef<void(const Event&)> record) {
  RETURN_IF_ERROR(CheckSettings(settings));
  ZoneTracker tracker(interface, partition, settings.timing, settings.max_states);
  return Test(tracker, *MakePlanner(tracker, settings), adapter, settings, record);
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TESTING_ZONES_H_
