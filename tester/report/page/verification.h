// The page of `lockstep verify`: its checks, and each counterexample as a message sequence chart
// beside the statecharts, whose unreachable parts are marked. docs/designs.md describes it.
#ifndef TESTER_REPORT_PAGE_VERIFICATION_H_
#define TESTER_REPORT_PAGE_VERIFICATION_H_

#include <string>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/verify/result.h"

namespace lockstep::report::page {

// `design` is compiled. `command` is a shell line that repeats the verification, or is empty.
std::string VerificationHtml(const statechart::Design& design,
                             const statechart::verify::Result& result,
                             const std::string& command = "");

}  // namespace lockstep::report::page

#endif  // TESTER_REPORT_PAGE_VERIFICATION_H_
