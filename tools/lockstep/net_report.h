// How `lockstep net` tells of a run: as text, as JSON, as a plot, and in the live view.
#ifndef TOOLS_LOCKSTEP_NET_REPORT_H_
#define TOOLS_LOCKSTEP_NET_REPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/adapter/net/network.h"
#include "tester/report/page/page.h"
#include "tester/report/report.h"
#include "vclock/net/records.h"

namespace lockstep::cli {

struct NetReport {
  const net::Network& network;
  const std::optional<net::Beats>& beats;  // If the topology has a pattern for them.

  std::string AsText(const report::Report& report) const;
  std::string AsJson(const report::Report& report) const;
  report::page::Plot ClockErrors() const;

  // A line for each of the first few nodes.
  std::vector<std::string> Panel() const;
};

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_NET_REPORT_H_
