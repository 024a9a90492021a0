// The small notations inside a spec's strings.
#include <algorithm>
#include <numeric>

#include "absl/numeric/int128.h"
#include "absl/strings/numbers.h"
#include "re2/re2.h"
#include "tester/spec/readers.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::spec {

using online::ChannelIndex;

// "30.517578125us" is no whole number of nanoseconds, so a decimal is read as a fraction too.
absl::StatusOr<online::TimeUnit> ParseUnit(const std::string& text) {
  int64_t count = 1;
  int64_t divisor = 1;
  std::string whole;
  std::string below;
  std::string suffix;
  if (RE2::FullMatch(text, R"((\d*)\.(\d{1,18})([a-z]+))", &whole, &below, &suffix) &&
      absl::SimpleAtoi(whole + below, &count)) {
    for (size_t i = 0; i < below.size(); ++i) divisor *= 10;
  } else if (!RE2::FullMatch(text, R"((\d+) */ *(\d+) *([a-z]+))", &count, &divisor, &suffix)) {
    count = divisor = 1;
    suffix.clear();
  }
  const auto each = vclock::ParseDuration(suffix.empty() ? text : "1" + suffix);
  const absl::uint128 nanoseconds = absl::uint128(count) * (each.ok() ? each->count() : 0);
  if (divisor != 0 && nanoseconds >= divisor) {
    const int64_t common = std::gcd(static_cast<int64_t>(nanoseconds % divisor), divisor);
    if (nanoseconds / common <= vclock::kCentury.count()) {
      return online::TimeUnit{static_cast<int64_t>(nanoseconds / common), divisor / common};
    }
  }
  return Invalid("'", text, R"(' is not a time of 1ns or more, such as "10ms" or "1/32768s")");
}

absl::StatusOr<online::ActionDeclaration> ParseChannel(const std::string& text,
                                                       const std::vector<std::string>& values) {
  const absl::Status malformed =
      Invalid("'", text, "' is not a channel, such as grasp, appr[2] or appr[{i}]");
  online::ActionDeclaration declared;
  re2::StringPiece rest = text;
  if (!RE2::Consume(&rest, R"(([A-Za-z_][\w$#]*))", &declared.channel)) return malformed;

  std::vector<std::string> index_names;  // Empty for a fixed index.
  std::string number;
  std::string name;
  while (RE2::Consume(&rest, R"(\[ *(?:(-?\d+)|\{([A-Za-z_]\w*)\}) *\])", &number, &name)) {
    ChannelIndex& index = declared.indices.emplace_back();
    index_names.push_back(name);
    if (name.empty() && !absl::SimpleAtoi(number, &index.number)) return malformed;
    if (!name.empty() && std::ranges::count(values, name) == 0) declared.values.push_back(name);
  }
  if (!rest.empty()) return malformed;

  declared.values.insert(declared.values.end(), values.begin(), values.end());
  for (const std::string& value : declared.values) {
    if (std::ranges::count(declared.values, value) > 1) {
      return Invalid("the value '", value, "' is named twice");
    }
  }
  for (size_t i = 0; i < index_names.size(); ++i) {
    if (index_names[i].empty()) continue;
    const auto position = std::ranges::find(declared.values, index_names[i]);
    declared.indices[i] = {ChannelIndex::Kind::kValue,
                           static_cast<int>(position - declared.values.begin())};
  }
  return declared;
}

}  // namespace lockstep::spec
