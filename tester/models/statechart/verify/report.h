// A verification's result as text and as JSON.
#ifndef TESTER_MODELS_STATECHART_VERIFY_REPORT_H_
#define TESTER_MODELS_STATECHART_VERIFY_REPORT_H_

#include <string>

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/verify/result.h"

namespace lockstep::statechart::verify {

// "deadlock", "states", "ltl".
const char* NameOf(Check::Kind kind);

// One line: "pump.uml: 2 charts, 2 objects, 7 states, 9 transitions".
std::string Summary(const Design& design);

// A message sequence chart, with a row for each step.
std::string AsText(const Design& design, const Trace& trace);

// The check's findings and its trace.
std::string Details(const Design& design, const Check& check);

std::string AsText(const Design& design, const Result& result);

// One line each: for a result, for a design that was only translated, and for an error.
std::string AsJson(const Design& design, const Result& result);
std::string AsJson(const Design& design, double translate_seconds);
std::string AsJson(const absl::Status& error);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_REPORT_H_
