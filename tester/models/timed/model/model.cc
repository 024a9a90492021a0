#include "tester/models/timed/model/model.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::model {
namespace {

std::string WithoutBlanks(absl::string_view name) { return absl::StrReplaceAll(name, {{" ", ""}}); }

template <typename Item>
std::optional<int> FindByName(const std::vector<Item>& items, absl::string_view name) {
  const auto found = std::ranges::find(items, WithoutBlanks(name), &Item::name);
  if (found == items.end()) return std::nullopt;
  return found - items.begin();
}

// Counts insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<int> Model::FindVariable(absl::string_view name) const {
  return FindByName(variables, name);
}

std::optional<int> Model::FindChannel(absl::string_view name) const {
  return FindByName(channels, name);
}

std::optional<int> Model::FindProcess(absl::string_view name) const {
  return FindByName(processes, name);
}

std::vector<int> Model::FindChannelArray(absl::string_view name) const {
  const std::string prefix = WithoutBlanks(name) + "[";
  std::vector<int> elements;
  for (int i = 0; i < std::ssize(channels); ++i) {
    if (absl::StartsWith(channels[i].name, prefix)) elements.push_back(i);
  }
  return elements;
}

std::vector<int> Model::Users(int channel, Direction direction) const {
  const auto uses = [&](const Edge& edge) {
    return edge.direction == direction && std::ranges::binary_search(edge.channels, channel);
  };
  std::vector<int> users;
  for (int i = 0; i < std::ssize(processes); ++i) {
    if (std::ranges::any_of(processes[i].edges, uses)) users.push_back(i);
  }
  return users;
}

std::string Model::DescribeEdge(int process, int edge) const {
  std::vector<std::string> parts;
  ForEachShownEdge(*this, process, edge,
                   [&](Part shown) { parts.push_back(DescribeShownEdge(*this, shown)); });
  if (outline && process == 0 && !outline->meanings[edge].event.empty()) {
    parts.push_back(outline->meanings[edge].event);
  }
  return absl::StrJoin(parts, ", ");
}

std::optional<std::string> NearestName(absl::string_view name,
                                       const std::vector<std::string>& candidates) {
  const std::string wanted = absl::AsciiStrToLower(name);
  std::optional<std::string> nearest;
  size_t too_far = std::min<size_t>((name.size() + 1) / 3, 3) + 1;
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size()) >=
        too_far) {
      continue;
    }
    const size_t distance = EditDistance(wanted, absl::AsciiStrToLower(candidate));
    if (distance < too_far) {
      too_far = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string Suggestion(absl::string_view name, const std::vector<std::string>& candidates) {
  const std::optional<std::string> nearest = NearestName(name, candidates);
  return nearest ? absl::StrCat("; did you mean '", *nearest, "'?") : "";
}

}  // namespace lockstep::model
