// A run of a network: as a plot, and in the live view.
#ifndef TESTER_REPORT_NETWORK_H_
#define TESTER_REPORT_NETWORK_H_

#include <string>
#include <vector>

#include "tester/report/page/page.h"
#include "tester/run/network_summary.h"

namespace lockstep::report {

page::Plot ClockErrors(const run::NetworkSummary& network);

// A line for each of the first few nodes.
std::vector<std::string> NetworkPanel(const run::NetworkSummary& network);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_NETWORK_H_
