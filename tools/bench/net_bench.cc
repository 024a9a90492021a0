// Networks of gMAC nodes: their speed against real time, and the cost of an event as they grow.
#include "absl/strings/str_format.h"
#include "re2/re2.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

constexpr int kRuns = 3;

struct Network {
  std::string name;
  int nodes = 0;
  int seconds = 0;
  Words arguments;  // Of `lockstep net`, before --for.
  Words node;
  std::string topology;  // Is given on standard input.
};

struct Cost {
  double speed_up = 0;
  double event_seconds = 0;
  double start_seconds = 0;
};

// These slots differ within two hops. Median does not hold a grid together at 20 ppm, so the
// drifts are small: frames that collide would be no work for the nodes.
Network Grid(int nodes, int columns, int seconds) {
  std::string slots;
  for (int node = 0; node < 5 * columns; ++node) {
    absl::StrAppendFormat(&slots, "%s%d", node == 0 ? "" : ",",
                          ((node % columns) + (node / columns * 2)) % 5);
  }
  return {absl::StrFormat("grid %d", nodes),
          nodes,
          seconds,
          {"/dev/stdin"},
          {"--", "demos/gmac/gmac", "--median", "--slots", slots},
          absl::StrFormat("nodes = %d\nshape = 'grid'\ncolumns = %d\nradio.bit_rate = 262144\n"
                          "clocks.drift = '-0.5ppm..0.5ppm'",
                          nodes, columns)};
}

struct Sample {
  double seconds = 0;
  double events = 0;
};

Sample Once(const Network& network, const std::string& duration) {
  const Words command =
      Words{kLockstep, "net"} + network.arguments + Words{"--for", duration} + network.node;
  const Completed outcome = subprocess::Run(command, {.input = network.topology});
  double sent = 0;
  double received = 0;
  // A monitor has nothing to judge in the run that only times the start.
  const bool is_empty = duration == "1ns" && outcome.out.starts_with("INCONCLUSIVE: nothing");
  // Each node sends in every frame, and no frame is missed.
  const bool right =
      (outcome.exit_code == 0 || is_empty) &&
      RE2::PartialMatch(outcome.out, R"((\d+) sent, (\d+) received\.)", &sent, &received) &&
      sent >= network.nodes * (duration == "1ns" ? 0 : network.seconds);
  Require(right, command, outcome);
  return {outcome.real_seconds, sent + received};
}

// The speed-up counts the start and the end of the processes; the cost of an event does not.
Cost Measure(const Network& network) {
  std::vector<double> starts;
  std::vector<double> wholes;
  Sample whole;
  for (int run = 0; run < kRuns; ++run) {
    starts.push_back(Once(network, "1ns").seconds);
    whole = Once(network, absl::StrFormat("%ds", network.seconds));
    wholes.push_back(whole.seconds);
  }
  return {network.seconds / Median(wholes), (Median(wholes) - Median(starts)) / whole.events,
          Median(starts)};
}

void CostRow(const Network& network, const Cost& cost, const std::string& target) {
  Row(network.name, absl::StrFormat("%.1fx real time", cost.speed_up), target,
      absl::StrFormat("%s = %.1f F an event; starts in %s", FormatSeconds(cost.event_seconds),
                      cost.event_seconds / F(), FormatSeconds(cost.start_seconds)));
}

Cost SpeedRow(const Network& network, int least) {
  const Cost cost = Measure(network);
  CostRow(network, cost, Target(absl::StrFormat("at least %dx", least), cost.speed_up >= least));
  return cost;
}

}  // namespace

void Benchmark(const Words& /*rows*/) {
  SetF(FutexSeconds(100'000),
       absl::StrFormat("An event is a frame sent or received; medians of %d.", kRuns));
  if (Wants("clique")) {
    const Words clique = {"demos/gmac/clique.toml"};
    SpeedRow({"clique 10", 10, 300, clique + Words{"--no-monitor"}, {"--", "demos/gmac/gmac"}},
             100);
    SpeedRow({"monitored 10", 10, 300, clique}, 100);
  }
  if (Wants("grid")) {
    const Cost ten = SpeedRow(Grid(10, 5, 240), 100);
    SpeedRow(Grid(100, 10, 60), 10);
    const Network large = Grid(1000, 40, 10);
    const Cost cost = Measure(large);
    const double ratio = cost.event_seconds / ten.event_seconds;
    CostRow(large, cost,
            Target(absl::StrFormat("%.1f times the cost at 10; at most 3", ratio), ratio <= 3));
  }
}

}  // namespace lockstep::bench
