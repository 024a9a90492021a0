// What `lockstep demo` prints without the name of one.
#ifndef TESTER_REPORT_DEMOS_H_
#define TESTER_REPORT_DEMOS_H_

#include "tester/report/outcome.h"
#include "tester/run/demo/demo.h"

namespace lockstep::report {

Outcome OutcomeOf(const std::map<std::string, demo::Demo>& demos);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_DEMOS_H_
