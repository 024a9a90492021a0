#include "tester/models/timed/model/model.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::model {
namespace {

template <typename Item>
std::optional<int> FindByName(const std::vector<Item>& items, absl::string_view name) {
  const auto found = std::ranges::find(items, WithoutBlanks(name), &Item::name);
  if (found == items.end()) return std::nullopt;
  return found - items.begin();
}

}  // namespace

std::string WithoutBlanks(absl::string_view name) { return absl::StrReplaceAll(name, {{" ", ""}}); }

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

absl::Status Model::EvaluationError(Place place, absl::string_view message) const {
  return absl::OutOfRangeError(text::PointAt(sources[place.source], place.offset, message));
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

}  // namespace lockstep::model
