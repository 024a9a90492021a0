// Reads the tables of profile.h.
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/spec/profile.h"
#include "tester/spec/readers.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::spec {
namespace {

constexpr double kHeaviest = 1e15;
constexpr double kLargestValue = 1e12;

absl::StatusOr<Delay> ParseDelay(absl::string_view text) {
  const absl::Status unknown =
      Invalid("'", text,
              "' is not a delay such as 5s, uniform(1s, 5s), exponential(30s) or "
              "quantiles(1s, 2s, 10s)");
  absl::string_view list = absl::StripAsciiWhitespace(text);
  absl::string_view kind;
  if (const size_t open = list.find('('); open != absl::string_view::npos) {
    kind = absl::StripAsciiWhitespace(list.substr(0, open));
    list.remove_prefix(open + 1);
    if (!absl::ConsumeSuffix(&list, ")")) return unknown;
  }
  std::vector<vclock::Duration> times;
  for (const absl::string_view word : absl::StrSplit(list, ',')) {
    const auto time = vclock::ParseDuration(absl::StripAsciiWhitespace(word));
    if (!time.ok()) return kind.empty() ? unknown : time.status();
    times.push_back(*time);
  }
  if (kind.empty() && times.size() == 1) return Delay{.quantiles = {times[0], times[0]}};
  if (kind == "exponential" && times.size() == 1) {
    if (times[0].count() > 0) return Delay{.mean = times[0]};
    return Invalid("the mean of an exponential delay must be above 0");
  }
  if (!(kind == "uniform" && times.size() == 2) && !(kind == "quantiles" && times.size() >= 2)) {
    return unknown;
  }
  if (std::ranges::is_sorted(times)) return Delay{.quantiles = std::move(times)};
  return Invalid("the times in '", text, "' must ascend");
}

absl::StatusOr<online::Interval> ParseValues(const std::string& text) {
  const std::optional<online::Interval> values = online::ParseSignal(text);
  if (values && -kLargestValue <= values->low && values->high <= kLargestValue) return *values;
  return Invalid("'" + text + R"(' is not a value or a range such as "1..9")");
}

struct Entry {
  PlacedText key;
  const toml::table& table;
};

std::vector<const toml::table*> OneOrMoreTables(TableReader& reader, const toml::table& root,
                                                const std::string& key) {
  if (const toml::table* only = root[key].as_table()) return {only};
  return reader.Tables(root, key, key);
}

std::vector<PlacedText> OneOrMore(TableReader& reader, const toml::table& table,
                                  const std::string& key) {
  const toml::array* list = table[key].as_array();
  if (list == nullptr) {
    const std::optional<PlacedText> only = reader.Text(table, key);
    return only ? std::vector{*only} : std::vector<PlacedText>();
  }
  if (list->empty()) reader.Refuse(*list, key + " is an empty list");
  return reader.PlacedList(table, key);
}

std::vector<Entry> Entries(TableReader& reader, const toml::table& table, const std::string& key,
                           const char* example) {
  const std::string form = absl::StrCat("a table, such as ", example);
  const toml::table& inner = reader.Table(table, key, form);
  const toml::node* given = table.get(key);
  if (given != nullptr && inner.empty()) reader.Refuse(*given, key + " must be " + form);
  return Map(inner, [&](const auto& one) {
    return Entry{{std::string(one.first.str()), reader.Place(one.first.source())}, inner};
  });
}

double Weight(TableReader& reader, const Entry& entry) {
  const auto node = entry.table[entry.key.text];
  const double weight = node.is_number() ? node.value_or(NAN) : NAN;
  if (weight >= 0 && weight <= kHeaviest) return weight;
  reader.Refuse(entry.key.place, "the weight of '", entry.key.text, "' ",
                weight < 0 ? "is negative" : "must be a number from 0 to 1e15");
  return 0;
}

HistoryStep ReadStep(TableReader& reader, const toml::table& table) {
  reader.AllowKeys(table, "of [[history]]", {"from", "on", "to"});
  HistoryStep step = {OneOrMore(reader, table, "from"), OneOrMore(reader, table, "on"),
                      reader.Text(table, "to").value_or(PlacedText()).text};
  if (step.on.empty() || step.to.empty()) {
    reader.Refuse(table, R"([[history]] needs on = "ACTION" and to = "STATE")");
  }
  return step;
}

ValueWeights ReadValues(TableReader& reader, const Entry& named) {
  ValueWeights values = {named.key};
  std::vector<ValueWeights::Piece>& pieces = values.pieces;
  for (const Entry& entry :
       Entries(reader, named.table, named.key.text, R"({ 0 = 3, "1..9" = 1 })")) {
    pieces.push_back(
        {reader.Checked(entry.key, ParseValues(entry.key.text)), Weight(reader, entry)});
  }
  std::ranges::sort(pieces, {},
                    [](const auto& one) { return std::pair(one.values.low, one.values.high); });
  if (std::ranges::none_of(pieces, [](const auto& piece) { return piece.weight > 0; })) {
    reader.Refuse(named.key.place, "no value of '" + named.key.text + "' has a weight above 0");
  }
  return values;
}

void ReadMargins(TableReader& reader, const Entry& entry, std::vector<ActionWeight>& weights) {
  const auto& [name, place] = entry.key;
  const auto named = std::ranges::find(weights, name, [](auto& one) { return one.actions.text; });
  if (named == weights.end() || named->weight == 0) {
    return reader.Refuse(place, "'" + name + "' has margins, but no weight above 0 in outputs");
  }
  const auto ends = entry.table[name];
  const bool is_pair = ends.is_array() && ends.as_array()->size() == 2;
  const double least = ends[0].value_or(-1.0);
  const double greatest = ends[1].value_or(-1.0);
  if (!(is_pair && least >= 0 && least <= named->weight && named->weight <= greatest &&
        greatest <= kHeaviest)) {
    return reader.Refuse(
        place, "the margins of '" + name + "' must be [LEAST, GREATEST], around its weight");
  }
  named->least_factor = least / named->weight;
  named->greatest_factor = greatest / named->weight;
}

ProfileTable ReadTable(TableReader& reader, const toml::table& table, const std::string& actions) {
  ProfileTable read = {OneOrMore(reader, table, "history"), reader.Text(table, "when")};
  for (const Entry& entry : Entries(reader, table, actions, "{ yes = 98, no = 2 }")) {
    read.weights.push_back({entry.key, Weight(reader, entry)});
  }
  if (actions == "outputs" && !read.weights.empty() &&
      std::ranges::none_of(read.weights, [](const auto& one) { return one.weight > 0; })) {
    reader.Refuse(read.weights.front().actions.place, "no output has a weight above 0");
  }
  if (actions == "outputs" && read.weights.size() == 1 && read.weights.front().weight < 1) {
    reader.Refuse(read.weights.front().actions.place,
                  "a weight counts only against the others in its table, so name the "
                  "alternatives too, as in { refused = 0.02, served = 0.98 }");
  }
  for (const Entry& entry : Entries(reader, table, "margins", "{ yes = [90, 110], no = [1, 4] }")) {
    ReadMargins(reader, entry, read.weights);
  }
  for (const Entry& entry : Entries(reader, table, "values", "{ amount = { 10 = 3, 20 = 1 } }")) {
    read.values.push_back(ReadValues(reader, entry));
  }
  for (const Entry& entry : Entries(reader, table, "delays", R"({ press = "5s" })")) {
    if (const auto delay = reader.Parsed(entry.table, entry.key.text, ParseDelay)) {
      read.delays.push_back({entry.key, *delay});
    }
  }
  if (const auto delay = reader.Parsed(table, "delay", ParseDelay)) {
    read.delays.push_back({{"*", reader.Place(table, "delay")}, *delay});
  }
  return read;
}

}  // namespace

std::shared_ptr<const Profile> ReadProfile(TableReader& reader, const toml::table& root) {
  Profile profile;
  std::set<std::string> states = {kStartOfHistory};
  for (const toml::table* table : OneOrMoreTables(reader, root, "history")) {
    states.insert(profile.history.emplace_back(ReadStep(reader, *table)).to);
  }
  for (const toml::table* table : OneOrMoreTables(reader, root, "usage")) {
    reader.AllowKeys(*table, "of [[usage]]",
                     {"history", "when", "inputs", "values", "delay", "delays"});
    profile.usage.push_back(ReadTable(reader, *table, "inputs"));
  }
  for (const toml::table* table : OneOrMoreTables(reader, root, "implementation")) {
    reader.AllowKeys(*table, "of [[implementation]]", {"history", "when", "outputs", "margins"});
    profile.implementation.push_back(ReadTable(reader, *table, "outputs"));
  }
  const auto check = [&](const std::vector<PlacedText>& used) {
    for (const auto& [state, place] : used) {
      if (states.contains(state)) continue;
      reader.Refuse(place, "no [[history]] leads to '", state, "'; the states are ",
                    absl::StrJoin(states, ", "));
    }
  };
  for (const HistoryStep& step : profile.history) check(step.from);
  for (const ProfileTable& table : profile.usage) check(table.history);
  for (const ProfileTable& table : profile.implementation) check(table.history);
  const bool none =
      profile.usage.empty() && profile.implementation.empty() && profile.history.empty();
  return none ? nullptr : std::make_shared<const Profile>(std::move(profile));
}

}  // namespace lockstep::spec
