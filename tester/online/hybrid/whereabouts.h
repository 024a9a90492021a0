// What a result tells of the states in which a run ended.
#ifndef TESTER_ONLINE_HYBRID_WHEREABOUTS_H_
#define TESTER_ONLINE_HYBRID_WHEREABOUTS_H_

#include "tester/online/hybrid/explorer.h"
#include "tester/online/result.h"

namespace lockstep::hybrid {

// Sets the coverage, locations and gauges, and unless the run passed its `states`.
void NoteWhereabouts(const Network& network, const States& last, online::Result& result);

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_WHEREABOUTS_H_
