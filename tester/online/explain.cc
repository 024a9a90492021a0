#include "tester/online/explain.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "vclock/duration_text.h"

namespace lockstep::online {
namespace {

using vclock::FormatDuration;

constexpr size_t kMostLines = 8;

Duration Offset(Window window, Duration stamp) {
  return stamp - std::clamp(stamp, window.first, window.last);
}

void Shorten(std::vector<std::string>& lines) {
  if (lines.size() <= kMostLines) return;
  const size_t left_out = lines.size() - kMostLines;
  lines.resize(kMostLines);
  lines.push_back(absl::StrCat("and ", left_out, " more"));
}

std::string InWords(Window window, Duration horizon) {
  if (window.first == window.last) return "at exactly " + FormatDuration(window.first);
  if (window.last > horizon) return "from " + FormatDuration(window.first) + " on";
  return "from " + FormatDuration(window.first) + " to " + FormatDuration(window.last);
}

}  // namespace

std::optional<Duration> Miss(Monitor& monitor, const Action& output, Duration stamp) {
  std::optional<Duration> miss;
  for (const Opening& opening : monitor.stepper().Outputs(monitor.states())) {
    if (opening.action != output) continue;
    const Duration offset = Offset(opening.window, stamp);
    if (!miss || abs(offset) < abs(*miss)) miss = offset;
  }
  return miss;
}

std::vector<std::string> DescribeAllowed(Monitor& monitor, Duration since, Duration stamp) {
  std::map<std::string, WindowSet> times;
  for (const Opening& opening : monitor.stepper().Outputs(monitor.states())) {
    times[monitor.stepper().interface().Label(opening.action)].Add(
        opening.window.Within({since, Duration::max()}));
  }
  std::multimap<Duration, std::string> by_distance;
  for (const auto& [label, set] : times) {
    for (const Window window : set.windows()) {
      by_distance.emplace(abs(Offset(window, stamp)),
                          label + " " + InWords(window, monitor.horizon()));
    }
  }
  std::vector<std::string> lines;
  lines.reserve(by_distance.size());
  for (const auto& [distance, line] : by_distance) lines.push_back(line);
  Shorten(lines);

  const std::optional<Duration> deadline = monitor.deadline();
  if (deadline && monitor.debtor() != Monitor::Debtor::kEnvironment) {
    lines.push_back("no silence beyond " + FormatDuration(*deadline));
  } else {
    lines.emplace_back(lines.empty() ? "only silence" : "silence");
  }
  return lines;
}

std::vector<std::string> DescribeStates(Monitor& monitor, TimeUnit unit, Duration stamp) {
  Stepper& stepper = monitor.stepper();
  const Duration known = std::min(stamp, monitor.deadline().value_or(monitor.horizon()));
  StateSet distinct;
  for (State& state : stepper.At(monitor.states(), known)) distinct.Add(std::move(state));
  States states = distinct.Take();
  const auto committed = [&](const State& state) {
    return IsCommitted(stepper.interface().model(), state);
  };
  if (!std::ranges::all_of(states, committed)) std::erase_if(states, committed);
  std::vector<std::string> lines;
  for (const State& state : states) {
    lines.push_back(semantics::Describe(stepper.interface().model(), state, unit.nanoseconds));
  }
  Shorten(lines);
  return lines;
}

}  // namespace lockstep::online
