#include "tester/online/action.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "vclock/base/errors.h"

namespace lockstep::online {
namespace {

using Words = std::vector<absl::string_view>;

// The shortest text that reads back as the same number.
std::string Shortest(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
}

// Those of an action's values, or of their names, that are not indices.
std::vector<std::string> Variables(const ActionDeclaration& declared, const auto& values) {
  std::vector<std::string> variables;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!declared.IsIndex(i)) variables.push_back(absl::StrCat(values[i]));
  }
  return variables;
}

// Whether two declarations can give the same label to actions that mean different things.
bool Confusable(const ActionDeclaration& a, const ActionDeclaration& b) {
  const auto overlap = [](ChannelIndex x, ChannelIndex y) {
    return x.kind == ChannelIndex::Kind::kValue || y.kind == ChannelIndex::Kind::kValue ||
           x.number == y.number;
  };
  if (a.channel != b.channel || !std::ranges::equal(a.indices, b.indices, overlap)) return false;
  const std::vector<std::string> in_a = Variables(a, a.values);
  const std::vector<std::string> in_b = Variables(b, b.values);
  return in_a.size() + a.bounds.size() == in_b.size() + b.bounds.size() &&
         (in_a != in_b || a.bounds != b.bounds);
}

// The channel, and "#2" if this is its second declaration and could be taken for an earlier one.
std::string NameOf(const std::vector<ActionDeclaration>& declarations, int declaration) {
  const ActionDeclaration& declared = declarations[declaration];
  int number = 1;
  bool confusable = false;
  for (int earlier = 0; earlier < declaration; ++earlier) {
    if (declarations[earlier].channel != declared.channel) continue;
    ++number;
    confusable = confusable || Confusable(declarations[earlier], declared);
  }
  return confusable ? absl::StrCat(declared.channel, "#", number) : declared.channel;
}

std::optional<Action> Fill(const ActionDeclaration& declared, const Words& indices,
                           const Words& numbers) {
  if (indices.size() != declared.indices.size() ||
      numbers.size() != Variables(declared, declared.values).size() + declared.bounds.size()) {
    return std::nullopt;
  }
  Action action;
  action.values.resize(declared.values.size());
  for (size_t i = 0; i < indices.size(); ++i) {
    const auto [kind, number] = declared.indices[i];
    int64_t index = 0;
    if (!absl::SimpleAtoi(indices[i], &index)) return std::nullopt;
    if (kind == ChannelIndex::Kind::kFixed && index != number) return std::nullopt;
    if (kind == ChannelIndex::Kind::kValue) action.values[number] = index;
  }
  auto next = numbers.begin();
  for (size_t i = 0; i < action.values.size(); ++i) {
    if (!declared.IsIndex(i) && !absl::SimpleAtoi(*next++, &action.values[i])) return std::nullopt;
  }
  for (; next != numbers.end(); ++next) {
    const std::optional<Interval> signal = ParseSignal(*next);
    if (!signal) return std::nullopt;
    action.signals.push_back(*signal);
  }
  return action;
}

// A label, or with names in place of the values and signals, the form of one.
std::string Spelt(const std::vector<ActionDeclaration>& declarations, int declaration,
                  const auto& values, const auto& signals, const auto& spell_signal) {
  const ActionDeclaration& declared = declarations[declaration];
  std::string label = NameOf(declarations, declaration);
  for (const auto [kind, number] : declared.indices) {
    const bool fixed = kind == ChannelIndex::Kind::kFixed;
    absl::StrAppend(&label, "[", fixed ? absl::StrCat(number) : absl::StrCat(values[number]), "]");
  }
  std::vector<std::string> words = Variables(declared, values);
  std::ranges::transform(signals, std::back_inserter(words), spell_signal);
  if (!words.empty()) absl::StrAppend(&label, "(", absl::StrJoin(words, ","), ")");
  return label;
}

}  // namespace

bool ActionDeclaration::IsIndex(size_t value) const {
  return std::ranges::any_of(indices, [value](const ChannelIndex& index) {
    return index.kind == ChannelIndex::Kind::kValue && static_cast<size_t>(index.number) == value;
  });
}

std::vector<std::string> ActionDeclaration::CarriedNames() const {
  std::vector<std::string> names = values;
  for (const BoundsDeclaration& signal : bounds) names.push_back(signal.name);
  return names;
}

std::string Label(Interval signal) {
  if (signal.low == signal.high) return Shortest(signal.low);
  return Shortest(signal.low) + ".." + Shortest(signal.high);
}

std::optional<Interval> ParseSignal(absl::string_view text) {
  const Words ends = absl::StrSplit(text, absl::MaxSplits("..", 1));
  Interval signal;
  if (absl::SimpleAtod(ends.front(), &signal.low) && absl::SimpleAtod(ends.back(), &signal.high) &&
      std::isfinite(signal.low) && std::isfinite(signal.high) && signal.low <= signal.high) {
    return signal;
  }
  return std::nullopt;
}

std::string Label(const std::vector<ActionDeclaration>& declarations, const Action& action) {
  const auto spell = [](Interval signal) { return Label(signal); };
  return Spelt(declarations, action.declaration, action.values, action.signals, spell);
}

absl::StatusOr<Action> ParseLabel(const std::vector<ActionDeclaration>& declarations,
                                  absl::string_view label) {
  const absl::string_view head = label.substr(0, label.find('('));
  const absl::string_view name = head.substr(0, head.find('['));
  absl::string_view brackets = head.substr(name.size());
  absl::string_view parentheses = label.substr(head.size());
  const auto unwrap = [](absl::string_view& text, const char* open, const char* close) {
    return text.empty() || (absl::ConsumePrefix(&text, open) && absl::ConsumeSuffix(&text, close));
  };
  const bool closed = unwrap(brackets, "[", "]") && unwrap(parentheses, "(", ")");
  const Words indices = brackets.empty() ? Words() : Words(absl::StrSplit(brackets, "]["));
  const Words numbers = parentheses.empty() ? Words() : Words(absl::StrSplit(parentheses, ','));

  for (int i = 0; closed && i < std::ssize(declarations); ++i) {
    if (!absl::StartsWith(name, declarations[i].channel) || NameOf(declarations, i) != name)
      continue;
    if (std::optional<Action> action = Fill(declarations[i], indices, numbers)) {
      action->declaration = i;
      return *std::move(action);
    }
  }
  std::vector<std::string> forms;
  for (int i = 0; i < std::ssize(declarations); ++i) {
    forms.push_back(Spelt(declarations, i, declarations[i].values, declarations[i].bounds,
                          &BoundsDeclaration::name));
  }
  constexpr size_t kQuoted = 60;
  return Invalid("'", absl::Utf8SafeCHexEscape(label.substr(0, kQuoted)),
                 "' is none of the declared actions: ", absl::StrJoin(forms, ", "));
}

}  // namespace lockstep::online
