// Pages of verifications, for checks.js to look at.
#ifndef TESTS_REPORT_VERIFICATION_PAGES_H_
#define TESTS_REPORT_VERIFICATION_PAGES_H_

#include <string>

#include "tester/models/statechart/design.h"

namespace lockstep::tests {

// A client and a server, with a deadlock, an unreachable state, and a long witness.
std::string VerifiedPage();

// The same, with `name` in place of each text.
std::string PageWithEveryName(const std::string& name);

std::string RandomChartsPage(statechart::Chart::Semantics semantics);

}  // namespace lockstep::tests

#endif  // TESTS_REPORT_VERIFICATION_PAGES_H_
