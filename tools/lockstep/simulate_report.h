// The turns of `lockstep simulate`, as text or as JSON.
#ifndef TOOLS_LOCKSTEP_SIMULATE_REPORT_H_
#define TOOLS_LOCKSTEP_SIMULATE_REPORT_H_

#include <string>
#include <vector>

#include "tester/models/statechart/simulator/session.h"

namespace lockstep::cli {

// `input` is as the user would type it, and `state` is that after the turn.
struct TurnReport {
  const statechart::Simulator& simulator;
  const std::string& input;
  const statechart::Turn& turn;
  const statechart::SystemState& state;
};

std::string TurnAsText(const TurnReport& report);

// One element of "turns".
std::string TurnAsJson(const TurnReport& report);

// `problem` is empty if nothing went wrong.
std::string SimulationAsJson(const std::vector<std::string>& turns, const std::string& result,
                             const std::string& problem, const std::vector<std::string>& warnings);

// A name from a chart cannot move the cursor or start a line.
std::string OnOneLine(std::string text);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_SIMULATE_REPORT_H_
