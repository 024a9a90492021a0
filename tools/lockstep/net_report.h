// How `lockstep net` tells of a run: as text, as JSON, as a plot, and in the live view.
#ifndef TOOLS_LOCKSTEP_NET_REPORT_H_
#define TOOLS_LOCKSTEP_NET_REPORT_H_

#include <string>
#include <vector>

#include "tester/report/page/page.h"
#include "tester/report/report.h"
#include "tester/run/network_summary.h"

namespace lockstep::cli {

// Both require `report.network`.
std::string NetworkAsText(const run::Report& report);
std::string NetworkAsJson(const run::Report& report);

report::page::Plot ClockErrors(const run::NetworkSummary& network);

// A line for each of the first few nodes.
std::vector<std::string> NetworkPanel(const run::NetworkSummary& network);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_NET_REPORT_H_
