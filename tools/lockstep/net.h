// `lockstep net`, and what `lockstep demo` shares with it.
#ifndef TOOLS_LOCKSTEP_NET_H_
#define TOOLS_LOCKSTEP_NET_H_

#include <string>
#include <vector>

#include "tester/spec/topology.h"
#include "tools/lockstep/test.h"

namespace lockstep::cli {

// Those that `lockstep test` does not have.
struct NetOptions {
  std::string capture;
  std::string transcript;
  std::string monitor;  // In place of the topology's.
  bool no_monitor = false;

  friend bool operator==(const NetOptions&, const NetOptions&) = default;
};

std::vector<Flag> NetFlags(NetOptions* options);

// Runs the network, prints the report and returns the exit code. `invocation` is the start of a
// command that repeats it, after "lockstep".
int RunNet(net::Topology topology, const NetOptions& own, const TestOptions& options,
           std::vector<std::string> invocation);

Subcommand NetSubcommand();

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_NET_H_
