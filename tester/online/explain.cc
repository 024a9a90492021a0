// Puts what the model allows into words, for a run that does not pass.
#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "tester/online/tracker.h"
#include "vclock/base/containers.h"
#include "vclock/base/duration_text.h"

namespace lockstep::online {
namespace {

using vclock::FormatDuration;

constexpr size_t kMostLines = 8;
constexpr size_t kMostAllowances = 64;

std::string InWords(const Allowance& allowed) {
  const std::string first = FormatDuration(allowed.first);
  if (!allowed.last) return absl::StrCat(allowed.action, " from ", first, " on");
  if (allowed.first == allowed.last) return absl::StrCat(allowed.action, " at exactly ", first);
  return absl::StrCat(allowed.action, " from ", first, " to ", FormatDuration(*allowed.last));
}

// The nearest to `stamp` come first.
std::vector<Allowance> Allowances(const Interface& interface,
                                  const std::vector<EnabledAction>& outputs, Window known,
                                  Duration stamp) {
  std::map<std::string, WindowSet> times;
  for (const auto& [action, window] : outputs) {
    times[interface.Label(action)].Add(window.Within({known.first, Duration::max()}));
  }
  std::multimap<Duration, Allowance> by_distance;
  for (const auto& [label, set] : times) {
    for (const Window window : set.windows()) {
      Allowance allowed = {label, window.first};
      if (window.last <= known.last || window.last == window.first) allowed.last = window.last;
      by_distance.emplace(abs(window.OffsetOf(stamp)), std::move(allowed));
    }
  }
  return Map(by_distance, [](const auto& entry) { return entry.second; });
}

}  // namespace

void Abridge(std::vector<std::string>& lines) {
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
  if (lines.size() <= kMostLines) return;
  const size_t left_out = lines.size() - kMostLines;
  lines.resize(kMostLines);
  lines.push_back(absl::StrCat("and ", left_out, " more"));
}

void ExplainAllowed(const Interface& interface, const std::vector<EnabledAction>& outputs,
                    Window known, Result& result) {
  result.allowances = Allowances(interface, outputs, known, result.time);
  std::vector<std::string>& lines = result.allowed;
  lines = Map(result.allowances, InWords);
  result.allowances.resize(std::min(result.allowances.size(), kMostAllowances));
  Abridge(lines);
  if (result.deadline) {
    lines.push_back("no silence beyond " + FormatDuration(*result.deadline));
  } else {
    lines.emplace_back(lines.empty() ? "only silence" : "silence");
  }
}

}  // namespace lockstep::online
