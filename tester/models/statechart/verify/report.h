// A trace in words.
#ifndef TESTER_MODELS_STATECHART_VERIFY_REPORT_H_
#define TESTER_MODELS_STATECHART_VERIFY_REPORT_H_

#include <string>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/verify/result.h"

namespace lockstep::statechart::verify {

// A message sequence chart, with a row for each step.
std::string AsText(const Design& design, const Trace& trace);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_REPORT_H_
