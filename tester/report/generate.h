// What `lockstep generate` has written, and what it has found out about the model.
#ifndef TESTER_REPORT_GENERATE_H_
#define TESTER_REPORT_GENERATE_H_

#include <string>

#include "tester/report/outcome.h"
#include "tester/run/suite/generation.h"

namespace lockstep::report {

Outcome OutcomeOf(const suite::Generated& generated, const std::string& folder);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_GENERATE_H_
