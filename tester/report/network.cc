#include "tester/report/network.h"

#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tester/report/format.h"
#include "vclock/base/duration_text.h"

namespace lockstep::report {
namespace {

using net::Fate;
using vclock::Duration;

constexpr size_t kMostSeries = 32;
constexpr int kPanelNodes = 10;
constexpr int kHalfScale = 12;

double Microseconds(Duration time) { return Seconds(time) * 1e6; }

uint64_t Missed(const net::Tally& tally) {
  return absl::c_accumulate(tally.arrivals, uint64_t{0}) - tally.count(Fate::kReceived);
}

// Of the clocks themselves, against the world's.
Duration CrystalError(const net::NodeClock& clock, Duration now) {
  const double running = Seconds(std::max(now - clock.boot, Duration::zero()));
  return clock.offset + Duration(std::llround(running * static_cast<double>(clock.drift)));
}

// "-----|--o--", where the ends are `scale` behind and ahead.
std::string Gauge(Duration error, Duration scale) {
  std::string gauge((2 * kHalfScale) + 1, '-');
  gauge[kHalfScale] = '|';
  const double share = Seconds(error) / Seconds(std::max(scale, Duration(1)));
  gauge[kHalfScale + std::lround(std::clamp(share, -1.0, 1.0) * kHalfScale)] = 'o';
  return gauge;
}

}  // namespace

page::Plot ClockErrors(const run::NetworkSummary& network) {
  page::Plot plot = {network.beats ? "Clock error: ahead of the nodes' mean at each beat (us)"
                                   : "Clock error: ahead of the world's clock (us)"};
  const auto errors =
      network.beats ? network.beats->Errors() : std::vector<std::vector<net::Beats::Error>>();
  for (size_t node = 0; const net::NodeClock& clock : network.clocks) {
    auto& samples = plot.series.emplace_back(absl::StrCat("node ", node)).samples;
    if (network.beats) {
      for (const auto& [time, ahead] : errors[node]) samples.push_back({time, Microseconds(ahead)});
    } else {
      for (const Duration time : {std::min(clock.boot, network.time), network.time}) {
        samples.push_back({time, Microseconds(CrystalError(clock, time))});
      }
    }
    ++node;
  }
  if (plot.series.size() <= kMostSeries) return plot;
  std::ranges::stable_sort(plot.series, std::greater(), [](const page::Series& series) {
    double worst = 0;
    for (const auto& sample : series.samples) worst = std::max(worst, std::abs(sample.value));
    return worst;
  });
  plot.series.resize(kMostSeries);
  absl::StrAppend(&plot.title, ", for the ", kMostSeries, " nodes that strayed furthest");
  return plot;
}

std::vector<std::string> NetworkPanel(const run::NetworkSummary& network) {
  const std::vector<net::NodeClock>& clocks = network.clocks;
  const auto errors =
      network.beats ? network.beats->LatestErrors() : std::vector<std::optional<Duration>>();
  std::vector<std::string> lines = {absl::StrCat("  node      drift    sent  received  missed",
                                                 network.beats ? "  clock error" : "")};
  for (int node = 0; node < std::min<int>(std::ssize(clocks), kPanelNodes); ++node) {
    const net::Tally& tally = network.tallies[node];
    lines.push_back(absl::StrFormat("  %4d %+7.1fppm %7d %9d %7d", node,
                                    static_cast<double>(clocks[node].drift) / 1e3, tally.sent,
                                    tally.count(Fate::kReceived), Missed(tally)));
    if (!network.beats || !errors[node]) continue;
    // A scale that only doubles lets a growing error be seen to grow.
    Duration scale = std::chrono::microseconds(250);
    while (scale < network.beats->widest_spread() / 2) scale *= 2;
    absl::StrAppendFormat(&lines.back(), " %+7.0fus %s", Microseconds(*errors[node]),
                          Gauge(*errors[node], scale));
  }
  if (clocks.size() > kPanelNodes) {
    lines.push_back(absl::StrCat("  and ", clocks.size() - kPanelNodes, " more"));
  }
  return lines;
}

}  // namespace lockstep::report
