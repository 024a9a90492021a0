// What a result tells of the states in which a run ended.
#ifndef TESTER_ONLINE_HYBRID_DESCRIBE_H_
#define TESTER_ONLINE_HYBRID_DESCRIBE_H_

#include "tester/online/hybrid/explorer.h"
#include "tester/online/result.h"

namespace lockstep::hybrid {

// One for each variable, or none if there are no states.
std::vector<online::Gauge> GaugesOf(const Network& network, const States& states);

// "plant.filling level=30..31.5".
std::string DescribeState(const Network& network, const State& state);

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_DESCRIBE_H_
