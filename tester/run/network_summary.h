// What a run of a network has counted and measured, for its report and for the live view.
#ifndef TESTER_RUN_NETWORK_SUMMARY_H_
#define TESTER_RUN_NETWORK_SUMMARY_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/adapter/net/beats.h"
#include "tester/adapter/net/network.h"
#include "vclock/net/capture.h"

namespace lockstep::run {

struct NetworkSummary {
  vclock::Duration time{};             // How far it has run.
  std::vector<net::NodeClock> clocks;  // By node,
  std::vector<net::Tally> tallies;     // and so are these.
  net::Tally total;
  std::optional<net::Beats> beats;  // If the topology has a pattern for them.
  std::optional<int> failed_node;
  std::optional<int> deaf_node;  // The first that frames came for, and that never had a socket.
};

// As a transcript has it, with its newline.
std::string TranscriptLine(const net::NodeEvent& event);

}  // namespace lockstep::run

#endif  // TESTER_RUN_NETWORK_SUMMARY_H_
