#include "tester/run/profile/profile.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/text/source.h"
#include "vclock/base/errors.h"

namespace lockstep::profile {
namespace {

using online::Action;
using online::Direction;
using text::PlacedText;

constexpr int kUsualInputsInARun = 100;

bool Has(const std::vector<PlacedText>& states, const std::string& state) {
  return states.empty() || std::ranges::count(states, state, &PlacedText::text) > 0;
}

// Checks names against the model. It keeps the first error and goes on.
class Binder {
 public:
  explicit Binder(const online::Interface& interface)
      : interface_(interface), model_(interface.model()) {
    const semantics::Discrete zeros(model_.variables.size() + model_.processes.size());
    for (const int channel : interface.channels()) {
      interface.ForEachAction(channel, zeros, [&](const Action& one) { actions_.push_back(one); });
    }
  }

  const absl::Status& status() const { return status_; }

  Table Bind(const spec::ProfileTable& written, Direction direction) {
    Table table = {written};
    if (table.when) table.condition = NextCondition(*table.when);
    for (spec::ActionWeight& entry : table.weights) BindKey(entry.actions, direction);
    for (spec::ActionDelay& entry : table.delays) BindKey(entry.actions, direction);
    for (const spec::ValueWeights& values : table.values) CheckValues(values);
    return table;
  }

  // Rewrites it as labels are written.
  void BindKey(PlacedText& key, std::optional<Direction> direction) {
    key.text = model::WithoutBlanks(key.text);
    const std::string head = key.text.substr(0, key.text.find('('));
    std::vector<std::string> names;
    for (const Action& action : actions_) {
      const online::ActionDeclaration& declared = interface_.declarations()[action.declaration];
      if (direction && declared.direction != direction) continue;
      const std::string label = LabelOf(interface_, action);
      if (key.text == "*" || (head != "*" && Covers(head, label))) {
        if (direction == Direction::kInput && declared.simulated) {
          if (key.text == "*") continue;
          Refuse(key, "an FMU raises '" + key.text + "', so a profile cannot choose it");
        }
        if (head != key.text) BindLabel(key, declared);
        return;
      }
      names.push_back(NameIn(label));
    }
    const char* kind = direction == Direction::kInput ? "input" : "output";
    Refuse(key, "'", key.text, "' is no ", direction ? kind : "input or output", " of this spec",
           text::Suggestion(NameIn(head), names));
  }

 private:
  void Refuse(const PlacedText& at, const auto&... message) {
    status_.Update(text::InvalidAt(at.place, message...));
  }

  model::Code NextCondition(const PlacedText& when) {
    if (queries_used_ == model_.queries.size()) {
      Refuse(when, "the model was read without this condition");
      return {};
    }
    const model::Query& query = model_.queries[queries_used_++];
    if (!query.status.ok()) {
      // Its own place, and the text that it points at, are those of the query.
      absl::string_view message = query.status.message();
      message = message.substr(0, message.find('\n'));
      message.remove_prefix(std::min(message.find(": ") + 2, message.size()));
      Refuse(when, "in '", when.text, "': ", message);
    } else if (!query.footprint.clocks.empty() || query.footprint.mentions_deadlock) {
      Refuse(when, "'when' can test locations and variables, but not clocks or deadlock");
    }
    return query.goal;
  }

  void BindLabel(PlacedText& key, const online::ActionDeclaration& declared) {
    if (!declared.bounds.empty()) {
      return Refuse(key, "an action with signals is named without its values");
    }
    const absl::StatusOr<Action> action = online::ParseLabel(interface_.declarations(), key.text);
    if (!action.ok()) return Refuse(key, action.status().message());
    key.text = interface_.Label(*action);
    for (size_t i = 0; i < action->values.size(); ++i) {
      const int variable = interface_.variables(*action)[i];
      if (variable == online::Interface::kIndex) continue;
      const auto value = static_cast<double>(action->values[i]);
      CheckRange(key, {value, value}, model_.variables[variable].range);
    }
  }

  void CheckRange(const PlacedText& at, online::Interval values, model::Range range) {
    if (values.low >= range.lower && values.high <= range.upper) return;
    Refuse(at, online::Label(values), " is outside the range of '", at.text, "', which is ",
           range.lower, "..", range.upper);
  }

  void CheckValues(const spec::ValueWeights& weights) {
    const std::string& name = weights.name.text;
    std::vector<std::string> names;
    std::optional<model::Range> range;
    bool whole = false;
    const auto widen = [&](model::Range more) {
      range = {std::min(range.value_or(more).lower, more.lower),
               std::max(range.value_or(more).upper, more.upper)};
    };
    for (const Action& action : actions_) {
      if (!interface_.IsInput(action)) continue;
      const online::ActionDeclaration& declared = interface_.declarations()[action.declaration];
      for (size_t i = 0; i < declared.values.size(); ++i) {
        if (names.emplace_back(declared.values[i]) != name) continue;
        const auto index = static_cast<int32_t>(action.values[i]);
        widen(declared.IsIndex(i) ? model::Range{index, index}
                                  : model_.variables[interface_.variables(action)[i]].range);
        whole = true;
      }
      for (size_t i = 0; i < declared.bounds.size(); ++i) {
        if (names.emplace_back(declared.bounds[i].name) != name) continue;
        widen(model_.variables[interface_.bounds(action)[i].low].range);
        widen(model_.variables[interface_.bounds(action)[i].high].range);
      }
    }
    if (!range) {
      return Refuse(weights.name, "no input has a value or a signal named '", name, "'",
                    text::Suggestion(name, names));
    }
    double taken = -HUGE_VAL;
    for (const auto& [values, weight] : weights.pieces) {
      CheckRange(weights.name, values, *range);
      if (whole && online::RoundedOut(values) != values) {
        Refuse(weights.name, "the values of '" + name + "' are whole numbers");
      }
      if (values.low < taken || (whole && values.low == taken)) {
        Refuse(weights.name, "'", name, "' has two weights for ", values.low);
      }
      taken = values.high;
    }
  }

  const online::Interface& interface_;
  const model::Model& model_;
  std::vector<Action> actions_;  // One for each declaration and channel.
  size_t queries_used_ = 0;
  absl::Status status_;
};

}  // namespace

std::string Table::Describe() const {
  std::vector<std::string> parts = Map(history, &PlacedText::text);
  if (!parts.empty()) parts = {"history " + absl::StrJoin(parts, " or ")};
  if (when) parts.push_back("when " + when->text);
  return absl::StrJoin(parts, ", ");
}

std::vector<std::string> Profile::Queries(const spec::Profile& written) {
  std::vector<std::string> queries;
  for (const auto* tables : {&written.usage, &written.implementation}) {
    for (const spec::ProfileTable& table : *tables) {
      if (table.when) queries.push_back("E<> " + table.when->text);
    }
  }
  return queries;
}

absl::StatusOr<Profile> Profile::Bind(const spec::Profile& written,
                                      const online::Interface& interface, Duration duration) {
  for (const online::ActionDeclaration& declared : interface.declarations()) {
    for (const online::BoundsDeclaration& signal : declared.bounds) {
      if (signal.variable.empty() && signal.sets.empty()) continue;
      return absl::UnimplementedError(absl::StrCat(declared.place, ": profiles cannot follow '",
                                                   signal.name, "', the value of a clock"));
    }
  }
  Binder binder(interface);
  Profile profile = {.history = written.history, .usual_delay = UsualDelay(duration)};
  for (const spec::ProfileTable& table : written.usage) {
    profile.usage.push_back(binder.Bind(table, Direction::kInput));
  }
  for (const spec::ProfileTable& table : written.implementation) {
    profile.implementation.push_back(binder.Bind(table, Direction::kOutput));
  }
  for (spec::HistoryStep& step : profile.history) {
    for (PlacedText& key : step.on) binder.BindKey(key, std::nullopt);
  }
  RETURN_IF_ERROR(binder.status());
  return profile;
}

spec::Delay Profile::UsualDelay(Duration duration) {
  return {std::max(duration / kUsualInputsInARun, Duration(1))};
}

std::string Profile::After(const std::string& state, const std::string& label) const {
  const auto fits = [&](const PlacedText& key) { return Covers(key.text, label); };
  for (const spec::HistoryStep& step : history) {
    if (Has(step.from, state) && std::ranges::any_of(step.on, fits)) return step.to;
  }
  return state;
}

std::vector<const Table*> Situation::Holding(const std::vector<Table>& tables,
                                             const semantics::Discrete& state) {
  std::vector<const Table*> holding;
  for (const Table& table : tables) {
    if (!Has(table.history, history_)) continue;
    if (table.when && !machine_.Evaluate(table.condition, state.data())) {
      status_.Update(text::InvalidAt(
          table.when->place, "in '" + table.when->text + "': " + machine_.failure().message));
    } else if (!table.when || machine_.result() != 0) {
      holding.push_back(&table);
    }
  }
  return holding;
}

std::string LabelOf(const online::Interface& interface, Action action) {
  action.signals.clear();
  return interface.Label(action);
}

std::string NameIn(const std::string& label) { return label.substr(0, label.find_first_of("[(")); }

bool Covers(absl::string_view key, absl::string_view label) {
  if (key == "*" || key == label) return true;
  return absl::StartsWith(label, key) && (label[key.size()] == '[' || label[key.size()] == '(');
}

}  // namespace lockstep::profile
