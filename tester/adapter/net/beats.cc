#include "tester/adapter/net/beats.h"

#include <algorithm>
#include <ranges>

#include "re2/re2.h"

namespace lockstep::net {
namespace {

constexpr size_t kRecentBeats = 32;
constexpr size_t kMostOlderBeats = 512;

}  // namespace

Beats::Beats(const std::string& pattern, int nodes)
    : pattern_(std::make_shared<RE2>(pattern)), nodes_(nodes) {}

bool Beats::Hear(int node, Duration time, const std::string& line) {
  int64_t number = 0;
  if (!RE2::PartialMatch(line, *pattern_, &number)) return false;
  const auto newest_first = recent_ | std::views::reverse;
  const auto found = std::ranges::find(newest_first, number, &Beat::number);
  // Numbers may wrap round, so a node's second beat of a number is a new one.
  const bool is_new = found == newest_first.end() || found->times.contains(node);
  Beat& beat = is_new ? recent_.emplace_back(Beat{number, serial_++, time}) : *found;
  beat.times[node] = time;
  widest_spread_ = std::max(widest_spread_, time - beat.first);
  if (recent_.size() > kRecentBeats) Retire();
  return true;
}

void Beats::Retire() {
  if (recent_.front().serial % stride_ == 0) older_.push_back(std::move(recent_.front()));
  recent_.pop_front();
  if (older_.size() < kMostOlderBeats) return;
  stride_ *= 2;
  std::erase_if(older_, [&](const Beat& beat) { return beat.serial % stride_ != 0; });
}

Duration Beats::Beat::Mean() const {
  Duration sum{};
  for (const auto& [node, time] : times) sum += time - first;
  return first + sum / std::ssize(times);
}

std::vector<std::vector<Beats::Error>> Beats::Errors() const {
  std::vector<std::vector<Error>> errors(nodes_);
  const auto add = [&](const Beat& beat) {
    const Duration mean = beat.Mean();
    for (const auto& [node, time] : beat.times) errors[node].push_back({mean, mean - time});
  };
  std::ranges::for_each(older_, add);
  for (const Beat& beat : recent_) {
    const bool cut_short = &beat == &recent_.back() && beat.times.size() < nodes_;
    if (!cut_short) add(beat);
  }
  for (auto& series : errors) std::ranges::stable_sort(series, {}, &Error::time);
  return errors;
}

std::vector<std::optional<Duration>> Beats::LatestErrors() const {
  std::vector<std::optional<Duration>> errors(nodes_);
  if (recent_.empty()) return errors;
  const bool whole = recent_.back().times.size() == nodes_ || recent_.size() == 1;
  const Beat& beat = recent_[recent_.size() - (whole ? 1 : 2)];
  const Duration mean = beat.Mean();
  for (const auto& [node, time] : beat.times) errors[node] = mean - time;
  return errors;
}

}  // namespace lockstep::net
