#include "tester/run/profile/forecast.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"

namespace lockstep::profile {

// The outputs of one scenario, in those of its states where the same table holds.
struct Forecast::Group {
  size_t scenario = 0;
  int table = kNoTable;
  double weight = 0;  // The scenario's.
  double share = 0;   // Of that.
  FiringsByLabel outputs;
  bool overridden = false;
  Case part;
};

Forecast::Forecast(Belief& belief, Situation& situation, const online::Interface& interface,
                   const std::set<std::string>& overdue)
    : situation_(situation), fair_(belief.exact()) {
  std::vector<Group> groups;
  for (size_t number = 0; number < belief.scenarios().size(); ++number) {
    const Scenario& scenario = belief.scenarios()[number];
    std::map<int, FiringsByLabel> by_table;
    for (const online::State& state : scenario.states) {
      const int table = TableFor(state);
      for (const int channel : interface.channels()) {
        if (interface.DirectionOf(channel) != online::Direction::kOutput) continue;
        for (const Firing& firing : belief.Firings(state, channel)) {
          Firing& known =
              by_table[table][firing.label].emplace(firing.branches, firing).first->second;
          online::Window& window = known.enabled.window;
          window = {std::min(window.first, firing.enabled.window.first),
                    std::max(window.last, firing.enabled.window.last)};
        }
      }
    }
    for (auto& [table, outputs] : by_table) {
      groups.push_back({number, table, scenario.weight, 1.0 / static_cast<double>(by_table.size()),
                        std::move(outputs)});
    }
  }
  for (int table = 0; table < std::ssize(situation.profile().implementation); ++table) {
    Override(table, groups);
  }
  Separate(belief, groups);
  for (const Group& group : groups) Add(group);
  resumed_ =
      std::ranges::any_of(overdue, [&](const auto& name) { return weights_.contains(name); });
  if (resumed_ || first_rival_ <= last_) fair_ = false;
}

int Forecast::TableFor(const online::State& state) const {
  const std::vector<Table>& tables = situation_.profile().implementation;
  const std::vector<const Table*> holding = situation_.Holding(tables, state.discrete);
  return holding.empty() ? kNoTable : static_cast<int>(holding.front() - tables.data());
}

// Where each group has only one of a table's outputs, the table would have no say. Its weights then
// replace those of the branchpoints that have made the groups.
void Forecast::Override(int table, std::vector<Group>& groups) const {
  const std::vector<spec::ActionWeight>& weights =
      situation_.profile().implementation[table].weights;
  std::map<const spec::ActionWeight*, std::vector<Group*>> by_entry;
  for (Group& group : groups) {
    if (group.table != table) continue;
    std::set<const spec::ActionWeight*> entries;
    for (const auto& [label, firings] : group.outputs) entries.insert(EntryFor(weights, label));
    entries.erase(nullptr);
    if (entries.size() > 1) return;
    if (!entries.empty() && group.weight > 0) by_entry[*entries.begin()].push_back(&group);
  }
  const auto belief_in = [](const std::vector<Group*>& some) {
    double belief = 0;
    for (const Group* group : some) belief += group->weight * group->share;
    return belief;
  };
  double all_belief = 0;
  double all_weight = 0;
  for (const auto& [entry, some] : by_entry) {
    all_belief += belief_in(some);
    all_weight += entry->weight;
  }
  if (all_weight == 0) return;
  for (const auto& [entry, some] : by_entry) {
    const double factor = (entry->weight / all_weight) / (belief_in(some) / all_belief);
    for (Group* group : some) {
      group->share *= factor;
      group->overridden = true;
    }
  }
}

// There is an open choice where a scenario has several tables, or an output beside a branchpoint.
void Forecast::Separate(Belief& belief, std::vector<Group>& groups) {
  constexpr size_t kAny = SIZE_MAX;
  const std::vector<Scenario>& scenarios = belief.scenarios();
  std::map<size_t, double> counted;  // By origin.
  for (const Group& group : groups) counted[scenarios[group.scenario].origin] += group.weight;
  for (Group& group : groups) {
    const size_t origin = scenarios[group.scenario].origin;
    const bool open = counted[origin] > scenarios[group.scenario].origin_weight * kWhole;
    if (open) belief.NoteOpenChoice();
    group.part = {belief.arbitrary() ? origin : kAny, kAny, kNoTable};
    if (open) group.part = {origin, group.scenario, group.table};
  }
  // A table that replaces the weights between groups speaks for them all together.
  const auto same = [&](const Group& group) { return group.part == groups.front().part; };
  if (std::ranges::all_of(groups, same)) return;
  for (Group& group : groups) {
    if (group.overridden) group.part = {kAny, kAny, group.table};
  }
}

online::Interval Forecast::ChanceOf(const std::string& kind) const {
  online::Interval range = {1, 0};
  for (const auto& [part, weights] : cases_) {
    online::Interval own = {0, 0};
    online::Interval others = {0, 0};
    for (const auto& [name, weight] : weights) {
      online::Interval& sum = name == kind ? own : others;
      sum = {sum.low + weight.low, sum.high + weight.high};
    }
    if (own.high + others.high == 0) continue;
    range = {std::min(range.low, others.high == 0 ? 1 : own.low / (own.low + others.high)),
             std::max(range.high, own.high == 0 ? 0 : own.high / (own.high + others.low))};
  }
  return range;
}

void Forecast::Add(const Group& group) {
  const auto& [scenario, table, weight, share, outputs, overridden, part] = group;
  struct Kind {
    double weight = 0;
    double chance = 0;  // By the model's weights.
    online::Interval factors = {1, 1};
    std::vector<std::string> labels;
  };
  std::map<std::string, Kind> kinds;
  const Table* read = table == kNoTable ? nullptr : &situation_.profile().implementation[table];
  for (const auto& [label, firings] : outputs) {
    likelihoods_[{scenario, table, label}] = share;
    const spec::ActionWeight* entry = read != nullptr ? EntryFor(read->weights, label) : nullptr;
    const bool named = entry != nullptr || (read != nullptr && read->weights.empty());
    for (const auto& [branches, firing] : firings) {
      if (!named) {
        first_rival_ = std::min(first_rival_, firing.enabled.window.first);
        continue;
      }
      first_ = std::min(first_, firing.enabled.window.first);
      last_ = std::max(last_, firing.enabled.window.last);
      Kind& kind = kinds[entry != nullptr ? entry->actions.text : label];
      kind.chance += firing.chance;
      kind.weight = entry != nullptr ? entry->weight : kind.chance;
      if (entry != nullptr) kind.factors = {entry->least_factor, entry->greatest_factor};
      kind.labels.push_back(label);
    }
  }
  if (read == nullptr || kinds.empty()) return;
  double total = 0;
  for (const auto& [name, kind] : kinds) total += kind.weight;
  // The model's weights add up to more where it also has a choice that they do not decide.
  if ((total == 0 && share > 0) || (read->weights.empty() && std::abs(total - 1) > 1e-9))
    fair_ = false;
  conditions_.insert(read->Describe());
  for (const auto& [name, kind] : kinds) {
    const double chance = total > 0 ? share * kind.weight / total : 0;
    weights_[name] += weight * chance;
    online::Interval& sum = cases_[part][name];
    sum.low += weight * chance * kind.factors.low;
    sum.high += weight * chance * kind.factors.high;
    for (const std::string& label : kind.labels) {
      if (kinds_.emplace(label, name).first->second != name) fair_ = false;
      if (total > 0 && kind.chance > 0)
        likelihoods_[{scenario, table, label}] = chance / kind.chance;
    }
  }
}

std::set<std::string> Forecast::Overdue(const std::string& label, Duration time) const {
  std::set<std::string> overdue;
  if (kinds_.contains(label) || (time < first_ && !resumed_)) return overdue;
  for (const auto& [name, weight] : weights_) overdue.insert(name);
  return overdue;
}

void Forecast::Count(const std::string& label, statistics::OutputCounts& counts) const {
  const auto kind = kinds_.find(label);
  if (weights_.size() < 2 || kind == kinds_.end()) return;
  double total = 0;
  for (const auto& [name, weight] : weights_) total += weight;
  if (!fair_ || total == 0) {
    ++counts.skipped;
    return;
  }
  std::vector<std::string> conditions(conditions_.begin(), conditions_.end());
  if (conditions.size() > 1 && conditions.front().empty()) conditions.front() = "otherwise";
  const std::string condition = absl::StrJoin(conditions, " / ");
  for (const auto& [name, weight] : weights_) {
    counts.frequencies[{condition, name}].Note(ChanceOf(name), name == kind->second);
  }
}

Belief::Likelihood Forecast::LikelihoodOf(const std::string& label, size_t scenario,
                                          const online::State& state) const {
  const int table = TableFor(state);
  const auto found = likelihoods_.find({scenario, table, label});
  return {found == likelihoods_.end() ? 1 : found->second, table};
}

}  // namespace lockstep::profile
