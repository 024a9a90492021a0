// One run as text and as JSON. docs/testing.md describes the JSON keys, which are kept for good.
#ifndef TESTER_REPORT_RUN_H_
#define TESTER_REPORT_RUN_H_

#include <string>

#include "tester/run/report.h"

namespace lockstep::report {

// Each ends with a newline.
std::string AsText(const run::Report& report);
std::string AsJson(const run::Report& report);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_RUN_H_
