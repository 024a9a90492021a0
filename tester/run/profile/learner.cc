#include "tester/run/profile/learner.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "vclock/base/duration_text.h"

namespace lockstep::profile {
namespace {

using online::Action;
using Entries = std::vector<std::string>;

constexpr int kMostRounds = 1000;
constexpr size_t kMostValues = 32;     // More are put into ranges.
constexpr size_t kMostStretches = 20;  // Between the quantiles of a delay.

// An output that a sample lacks is rare, but need not be impossible.
constexpr double kUnseenOutputs = 0.5;

// The square root of a count has a standard deviation of a half, so this is four of them.
constexpr double kRootMargin = 2;

std::string Quoted(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool plain = !absl::ascii_iscntrl(c) && c != '"' && c != '\\';
    quoted += plain ? std::string(1, c) : absl::StrFormat("\\u%04x", c);
  }
  return quoted + "\"";
}

std::string Entry(const std::string& key, const std::string& value) {
  const bool bare = std::ranges::all_of(key, [](char c) { return absl::ascii_isalnum(c); });
  return absl::StrCat(bare ? key : Quoted(key), " = ", value);
}

std::string Braced(const Entries& entries) { return "{ " + absl::StrJoin(entries, ", ") + " }"; }

std::string WeightsText(const std::map<std::string, double>& weights) {
  Entries entries;
  for (const auto& [key, weight] : weights) {
    entries.push_back(Entry(key, absl::StrFormat("%.4g", weight)));
  }
  return Braced(entries);
}

// A frequent value stands alone, and neighbouring rare ones are joined until they are as frequent.
std::string RangesText(const std::vector<double>& numbers) {
  std::map<double, size_t> counts;
  for (const double number : numbers) ++counts[number];
  const size_t enough = std::max<size_t>(numbers.size() / kMostValues, 2);
  std::vector<std::pair<online::Interval, size_t>> ranges;
  for (const auto& [number, count] : counts) {
    if (ranges.empty() || ranges.back().second >= enough || count >= enough) {
      ranges.push_back({{number, number}, 0});
    }
    ranges.back().first.high = number;
    ranges.back().second += count;
  }
  Entries entries;
  for (const auto& [range, count] : ranges) {
    entries.push_back(Entry(online::Label(range), absl::StrCat(count)));
  }
  return Braced(entries);
}

// Each to four digits.
std::string QuantilesText(const std::vector<Duration>& ends) {
  Entries words;
  for (const Duration end : ends) {
    int64_t step = 1;
    while (end.count() / step >= 10'000) step *= 10;
    words.push_back(vclock::FormatDuration(Duration((end.count() + (step / 2)) / step * step)));
  }
  return "quantiles(" + absl::StrJoin(words, ", ") + ")";
}

// A delay of only 0 could hold a run at one instant, so that gets a last stretch up to `usual`.
std::string DelayText(std::vector<Duration> delays, Duration usual) {
  std::ranges::sort(delays);
  if (delays.back() == Duration::zero()) {
    delays.resize(std::min(delays.size() + 1, kMostStretches));
    delays.push_back(usual);
    return QuantilesText(delays);
  }
  if (delays.front() == delays.back()) return vclock::FormatDuration(delays.front());
  const size_t last = delays.size() - 1;
  const size_t stretches = std::min(last, kMostStretches);
  std::vector<Duration> ends;
  for (size_t i = 0; i <= stretches; ++i) ends.push_back(delays[i * last / stretches]);

  // The longest delay would make a thin tail too heavy, so the last stretch keeps its mean instead.
  const size_t tail = (stretches - 1) * last / stretches;
  Duration excess{};
  for (size_t i = tail; i <= last; ++i) {
    excess += (delays[i] - delays[tail]) / static_cast<int64_t>(last - tail + 1);
  }
  ends.back() = std::min(ends.back(), delays[tail] + std::max(2 * excess, Duration(1)));
  return QuantilesText(ends);
}

}  // namespace

void Choices::Note(const std::set<std::string>& menu, const std::string& chosen) {
  if (menu.size() == 1) {
    chosen_.emplace(chosen, 0);  // It says nothing about the weights.
  } else {
    ++menus_[menu];
    ++chosen_[chosen];
  }
}

// Each round gives an option the weight at which it would have been chosen as often as it was.
std::map<std::string, double> Choices::Weights(double floor) const {
  std::map<std::string, double> weights;
  for (const auto& [option, count] : chosen_) weights[option] = 1;
  for (const auto& [menu, count] : menus_) {
    for (const std::string& option : menu) weights[option] = 1;
  }
  for (int round = 0; round < kMostRounds; ++round) {
    std::map<std::string, double> exposures;
    for (const auto& [menu, count] : menus_) {
      double total = 0;
      for (const auto& [option, weight] : weights) {
        if (menu.empty() || menu.contains(option)) total += weight;
      }
      for (const auto& [option, weight] : weights) {
        if (menu.empty() || menu.contains(option)) {
          exposures[option] += static_cast<double>(count) / total;
        }
      }
    }
    double total = 0;
    double change = 0;
    for (auto& [option, weight] : weights) {
      const double before = weight;
      if (const auto exposure = exposures.find(option); exposure != exposures.end()) {
        const auto chosen = chosen_.find(option);
        // One that was only ever taken for want of another has to stay possible.
        const double count =
            chosen == chosen_.end() ? floor : std::max(static_cast<double>(chosen->second), 0.01);
        weight = std::max(count, floor) / exposure->second;
      }
      total += weight;
      change += std::abs(weight - before);
    }
    for (auto& [option, weight] : weights) weight *= 100 / total;
    if (round > 0 && change < 1e-6) break;
  }
  return weights;
}

void Learner::StartRun() {
  history_ = spec::kStartOfHistory;
  pending_.reset();
  turns_.clear();
}

void Learner::Watch(Duration now, online::OfferView& tracker) {
  if (const std::optional<online::Event> event = std::exchange(pending_, std::nullopt)) {
    if (interface_.IsInput(event->action)) {
      LearnInput(*event, tracker.free_variables());
      turns_.clear();
    } else {
      LearnOutput(event->action);
    }
    history_ = profile_.After(history_, LabelOf(interface_, event->action));
  }
  enabled_ = tracker.Enabled({});
  AgeTurns(turns_, now);
  for (const online::EnabledAction& choice : enabled_) {
    if (!interface_.IsInput(choice.action)) continue;
    const int channel = interface_.ChannelOf(choice.action).value_or(0);
    turns_.emplace(channel, InputTurn{now}).first->second.absent_since.reset();
  }
}

void Learner::LearnInput(const online::Event& event, std::span<const int> free_variables) {
  ++inputs_;
  const Action& input = event.action;
  const online::ActionDeclaration& declared = interface_.declarations()[input.declaration];
  const std::string name = NameIn(LabelOf(interface_, input));
  std::set<std::string> names = {name};
  std::vector<std::set<std::string>> values(input.values.size());
  for (const auto& [action, window] : enabled_) {
    if (!interface_.IsInput(action)) continue;
    names.insert(NameIn(LabelOf(interface_, action)));
    for (size_t i = 0; i < values.size() && action.declaration == input.declaration; ++i) {
      if (values[i].size() <= kMostValues) values[i].insert(absl::StrCat(action.values[i]));
    }
  }
  Observations& seen = by_history_[history_];
  seen.inputs.Note(names, name);
  if (const std::set<std::string> kinds = OpenOutputs(); kinds.size() > 1) {
    for (const std::string& kind : kinds) ++seen.forestalled[kind];
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string value = absl::StrCat(input.values[i]);
    if (values[i].size() > kMostValues || !values[i].contains(value) ||
        std::ranges::binary_search(free_variables, interface_.variables(input)[i])) {
      values[i].clear();
    }
    seen.values[declared.values[i]].Note(values[i], value);
    seen.numbers[declared.values[i]].push_back(static_cast<double>(input.values[i]));
  }
  for (size_t i = 0; i < input.signals.size(); ++i) {
    seen.numbers[declared.bounds[i].name].push_back(input.signals[i].low);
  }
  if (const auto turn = turns_.find(interface_.ChannelOf(input).value_or(0));
      turn != turns_.end()) {
    seen.delays[name].push_back(event.time - turn->second.start);
  }
}

// Values are told apart where the model has few of them.
std::string Learner::KindOf(const Action& output) const {
  const std::string label = LabelOf(interface_, output);
  const auto few = [&](int variable) {
    return variable == online::Interface::kIndex ||
           interface_.model().variables[variable].range.size() <= int64_t{kMostValues};
  };
  const bool exact =
      output.signals.empty() && std::ranges::all_of(interface_.variables(output), few);
  return exact ? label : NameIn(label);
}

std::set<std::string> Learner::OpenOutputs() const {
  std::set<std::string> kinds;
  for (const auto& [action, window] : enabled_) {
    if (!interface_.IsInput(action)) kinds.insert(KindOf(action));
  }
  return kinds;
}

void Learner::LearnOutput(const Action& output) {
  ++outputs_;
  std::set<std::string> kinds = OpenOutputs();
  kinds.insert(KindOf(output));
  if (kinds.size() > 1) by_history_[history_].outputs.Note(kinds, KindOf(output));
}

std::string Learner::UsageText(const Observations& seen) const {
  std::string text = "inputs = " + WeightsText(seen.inputs.Weights(0)) + "\n";
  for (const auto& [name, numbers] : seen.numbers) {
    const auto values = seen.values.find(name);
    const bool few = values != seen.values.end() && values->second.chosen().size() <= kMostValues;
    absl::StrAppend(&text, "values.",
                    Entry(name, few ? WeightsText(values->second.Weights(0)) : RangesText(numbers)),
                    "\n");
  }
  for (const auto& [name, delays] : seen.delays) {
    absl::StrAppend(&text, "delays.",
                    Entry(name, Quoted(DelayText(delays, profile_.usual_delay.mean))), "\n");
  }
  return text;
}

// The margins allow for the size of the sample, and for each output that an input may have cut off.
std::string Learner::ImplementationText(const Observations& seen) {
  const std::map<std::string, double> weights = seen.outputs.Weights(kUnseenOutputs);
  const auto count_in = [](const std::map<std::string, uint64_t>& counts, const std::string& kind) {
    return counts.contains(kind) ? static_cast<double>(counts.at(kind)) : 0;
  };
  std::string text = "outputs = " + WeightsText(weights) + "\n";
  for (const auto& [kind, weight] : weights) {
    const double count = count_in(seen.outputs.chosen(), kind);
    const double least = std::max(std::sqrt(count) - kRootMargin, 0.0);
    const double most = std::sqrt(count + count_in(seen.forestalled, kind) + 1) + kRootMargin;
    const double each = weight / std::max(count, kUnseenOutputs);
    const std::string ends =
        absl::StrFormat("[%.4g, %.4g]", least * least * each, most * most * each);
    absl::StrAppend(&text, "margins.", Entry(kind, ends), "\n");
  }
  return text;
}

std::string Learner::AsToml() const {
  std::string text;
  for (const auto& [history, seen] : by_history_) {
    const std::string when = profile_.history.empty() ? "" : "history = " + Quoted(history) + "\n";
    if (!seen.inputs.chosen().empty()) {
      absl::StrAppend(&text, "\n[[usage]]\n", when, UsageText(seen));
    }
    if (!seen.outputs.chosen().empty()) {
      absl::StrAppend(&text, "\n[[implementation]]\n", when, ImplementationText(seen));
    }
  }
  return text;
}

}  // namespace lockstep::profile
