#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

using absl::string_view;
using vclock::Duration;

constexpr std::pair<string_view, string_view> kUnits[] = {
    {"ns", "ns"},   {"nsec", "ns"},        {"nanosecond", "ns"},
    {"us", "us"},   {"µs", "us"},          {"μs", "us"},
    {"usec", "us"}, {"microsecond", "us"}, {"ms", "ms"},
    {"msec", "ms"}, {"millisecond", "ms"}, {"milli", "ms"},
    {"s", "s"},     {"sec", "s"},          {"second", "s"},
    {"m", "m"},     {"min", "m"},          {"minute", "m"},
    {"h", "h"},     {"hr", "h"},           {"hour", "h"},
    {"d", "d"},     {"day", "d"}};

bool IsOfNumber(char c) { return absl::ascii_isdigit(c) || c == '.'; }

// Removes and returns the front, as far as it is all of a number, or all not.
string_view TakeRun(string_view& text, bool of_number) {
  const auto* end = std::ranges::find_if(text, [&](char c) { return IsOfNumber(c) != of_number; });
  const string_view run = text.substr(0, end - text.begin());
  text.remove_prefix(run.size());
  return absl::StripAsciiWhitespace(run);
}

string_view SymbolOf(string_view unit) {
  for (const auto& [word, symbol] : kUnits) {
    if (unit == word || (word.size() > 1 && absl::StripSuffix(unit, "s") == word)) return symbol;
  }
  return "?";
}

}  // namespace

absl::StatusOr<Duration> ParseTime(string_view text, std::optional<Duration> unit) {
  const absl::Status refusal =
      Invalid(Excerpt(text) + " is not a time of at most a century, such as 250ms or 5 s");
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (lower.empty()) return refusal;
  if (std::ranges::all_of(lower, IsOfNumber)) {
    if (!unit) return Invalid(Excerpt(text) + " has no unit");
    const absl::StatusOr<Duration> billionths = vclock::ParseDuration(lower + "s");
    if (!billionths.ok()) return refusal;
    const absl::int128 time = absl::int128(billionths->count()) * unit->count() / 1'000'000'000;
    if (time > vclock::kCentury.count()) return refusal;
    return Duration(static_cast<int64_t>(time));
  }
  std::string plain;
  for (string_view rest = lower; !rest.empty();) {
    absl::StrAppend(&plain, TakeRun(rest, true));
    absl::StrAppend(&plain, SymbolOf(TakeRun(rest, false)));
  }
  absl::StatusOr<Duration> time = vclock::ParseDuration(plain);
  return time.ok() ? time : refusal;
}

}  // namespace lockstep::statechart
