#include "tester/online/zones/explain.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "vclock/base/duration_text.h"

namespace lockstep::online {
namespace {

using vclock::FormatDuration;

constexpr size_t kMostLines = 8;
constexpr size_t kMostAllowances = 64;

Duration Offset(Window window, Duration stamp) {
  return stamp - std::clamp(stamp, window.first, window.last);
}

std::string InWords(const Allowance& allowed) {
  const std::string first = FormatDuration(allowed.first);
  if (!allowed.last) return absl::StrCat(allowed.action, " from ", first, " on");
  if (allowed.first == allowed.last) return absl::StrCat(allowed.action, " at exactly ", first);
  return absl::StrCat(allowed.action, " from ", first, " to ", FormatDuration(*allowed.last));
}

// The nearest to `stamp` come first.
std::vector<Allowance> Allowances(Tracker& monitor, Duration since, Duration stamp) {
  std::map<std::string, WindowSet> times;
  for (const Opening& opening : monitor.Outputs()) {
    times[monitor.interface().Label(opening.action)].Add(
        opening.window.Within({since, Duration::max()}));
  }
  std::multimap<Duration, Allowance> by_distance;
  for (const auto& [label, set] : times) {
    for (const Window window : set.windows()) {
      Allowance allowed = {label, window.first};
      if (window.last <= monitor.horizon() || window.last == window.first)
        allowed.last = window.last;
      by_distance.emplace(abs(Offset(window, stamp)), std::move(allowed));
    }
  }
  std::vector<Allowance> allowances;
  allowances.reserve(by_distance.size());
  for (auto& [distance, allowed] : by_distance) allowances.push_back(std::move(allowed));
  return allowances;
}

std::optional<Duration> ProgramsDeadline(Tracker& monitor) {
  return monitor.debtor() == Monitor::Debtor::kEnvironment ? std::nullopt : monitor.deadline();
}

// Those that the model only passes through are left out.
States StatesAt(Monitor& monitor, Duration stamp) {
  Stepper& stepper = monitor.stepper();
  Duration known = std::min(stamp, monitor.deadline().value_or(monitor.horizon()));

  // After the program's end the monitor has moved on, to judge the silence that follows.
  Duration earliest = Duration::max();
  for (const State& state : monitor.states()) {
    earliest = std::min(earliest, stepper.stamps().Of(state.zone).first);
  }
  known = std::max(known, earliest);
  StateSet distinct;
  for (State& state : stepper.At(monitor.states(), known)) distinct.Add(std::move(state));
  States states = distinct.Take();
  const auto committed = [&](const State& state) {
    return IsCommitted(stepper.interface().model(), state);
  };
  if (!std::ranges::all_of(states, committed)) std::erase_if(states, committed);
  return states;
}

}  // namespace

void Shorten(std::vector<std::string>& lines) {
  if (lines.size() <= kMostLines) return;
  const size_t left_out = lines.size() - kMostLines;
  lines.resize(kMostLines);
  lines.push_back(absl::StrCat("and ", left_out, " more"));
}

std::optional<Duration> Miss(Monitor& monitor, const Action& output, Duration stamp) {
  std::optional<Duration> miss;
  Stepper& stepper = monitor.stepper();
  for (const Opening& opening : stepper.Outputs(stepper.Reading(monitor.states(), output))) {
    if (!stepper.interface().Admits(opening.action, output)) continue;
    const Duration offset = Offset(opening.window, stamp);
    if (!miss || abs(offset) < abs(*miss)) miss = offset;
  }
  return miss;
}

std::vector<std::string> DescribeAllowed(Tracker& monitor, Duration since, Duration stamp) {
  std::vector<std::string> lines;
  std::ranges::transform(Allowances(monitor, since, stamp), std::back_inserter(lines), InWords);
  Shorten(lines);
  if (const std::optional<Duration> deadline = ProgramsDeadline(monitor)) {
    lines.push_back("no silence beyond " + FormatDuration(*deadline));
  } else {
    lines.emplace_back(lines.empty() ? "only silence" : "silence");
  }
  return lines;
}

std::vector<std::string> DescribeStates(Monitor& monitor, TimeUnit unit, Duration stamp) {
  const model::Model& model = monitor.stepper().interface().model();
  std::vector<std::string> lines;
  std::set<std::string> seen;  // States may differ only in what is not shown.
  for (const State& state : StatesAt(monitor, stamp)) {
    std::string line = semantics::Describe(model, state, unit.nanoseconds);
    if (seen.insert(line).second) lines.push_back(std::move(line));
  }
  Shorten(lines);
  return lines;
}

void Explain(Monitor& monitor, TimeUnit unit, Duration since, Result& result) {
  const model::Model& model = monitor.stepper().interface().model();
  const States states = StatesAt(monitor, result.time);
  result.coverage = monitor.stepper().CoverageOf(states);
  std::vector<std::set<int>> possible(model::ShownProcesses(model).size());
  for (const State& state : states) {
    model::ForEachShownLocation(model, state.discrete, [&](model::Part location) {
      possible[location.process].insert(location.number);
    });
  }
  for (const std::set<int>& one : possible) result.locations.emplace_back(one.begin(), one.end());
  if (result.verdict == Verdict::kPass) return;
  result.states = DescribeStates(monitor, unit, result.time);
  ExplainAllowed(monitor, since, result);
}

void ExplainAllowed(Tracker& monitor, Duration since, Result& result) {
  result.allowed = DescribeAllowed(monitor, since, result.time);
  result.allowances = Allowances(monitor, since, result.time);
  result.allowances.resize(std::min(result.allowances.size(), kMostAllowances));
  result.deadline = ProgramsDeadline(monitor);
}

Fit FitOf(Monitor& monitor, const Action& action, Duration stamp) {
  Fit fit;
  Stepper& stepper = monitor.stepper();
  const bool reads = !monitor.interface().read_clocks().empty();
  const States now = reads ? stepper.At(monitor.states(), stamp) : States();
  for (const auto& [offered, window] :
       stepper.OpeningsLike(reads ? now : monitor.states(), action)) {
    if (offered.declaration != action.declaration || offered.values != action.values) continue;
    if (!window.Contains(stamp)) continue;
    if (fit.envelopes.empty()) fit.envelopes = offered.signals;
    bool inside = true;
    for (size_t i = 0; i < action.signals.size(); ++i) {
      const auto [low, high] = offered.signals[i];
      fit.envelopes[i] = {std::min(fit.envelopes[i].low, low),
                          std::max(fit.envelopes[i].high, high)};
      if (monitor.interface().clocks(action)[i].reads != 0) continue;  // It is not rounded out.
      inside = inside && low <= action.signals[i].low && action.signals[i].high <= high;
    }
    fit.inside = fit.inside || inside;
  }
  return fit;
}

std::string DescribeOverlap(const Interface& interface, const Event& output) {
  std::string line = absl::StrCat("at ", FormatDuration(output.time), " ",
                                  interface.Label(output.action), ", where the model had ");
  const ActionDeclaration& declared = interface.declarations()[output.action.declaration];
  for (size_t i = 0; i < output.envelopes.size(); ++i) {
    absl::StrAppend(&line, i == 0 ? "" : " and ", declared.bounds[i].name, " in ",
                    Label(output.envelopes[i]));
  }
  return line;
}

}  // namespace lockstep::online
