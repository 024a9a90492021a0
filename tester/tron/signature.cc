#include "tester/tron/signature.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tester/online/interface.h"
#include "tester/text/source.h"
#include "vclock/base/errors.h"
#include "vclock/base/terminal.h"

namespace lockstep::tron {
namespace {

using online::Action;
using online::ActionDeclaration;
using online::Direction;
using online::Interval;

constexpr size_t kMostMessages = 1000;
constexpr size_t kMostParts = std::numeric_limits<int16_t>::max();
constexpr int64_t kLargestInteger = std::numeric_limits<int32_t>::max();

const char* Word(Direction direction) {
  return direction == Direction::kInput ? "input" : "output";
}

// The shortest text that reads back as the same number, with no exponent, which scripts lack.
std::string Decimal(double number) {
  std::array<char, 400> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr};
}

absl::Status NoSuch(absl::string_view kind, const std::string& name, const auto& items) {
  const std::vector<std::string> names = text::NamesOf(items);
  for (const std::string& known : names) {
    if (known.starts_with(name + "[")) {
      return Invalid("'", name, "' is an array; name one element, such as ", known);
    }
  }
  return Invalid("the model has no ", kind, " '", absl::CHexEscape(name), "'",
                 text::Suggestion(name, names));
}

}  // namespace

absl::StatusOr<int32_t> Signature::AddChannel(Direction direction, const std::string& name) {
  const std::optional<int> channel = model_.FindChannel(name);
  if (!channel) return NoSuch("channel", name, model_.channels);
  const std::string& full = model_.channels[*channel].name;
  if (const auto known = std::ranges::find(names_, full); known != names_.end()) {
    const auto id = static_cast<int32_t>(known - names_.begin() + 1);
    if (declarations_[id - 1].direction == direction) return id;
    return Invalid("'", full, "' cannot be both an input and an output");
  }
  const std::vector<std::string> parts =
      absl::StrSplit(full, absl::ByAnyChar("[]"), absl::SkipEmpty());
  ActionDeclaration declared = {direction, parts.front()};
  declared.place = absl::StrCat("the ", Word(direction), " ", full);
  for (const std::string& index : std::span(parts).subspan(1)) {
    if (!absl::SimpleAtoi(index, &declared.indices.emplace_back().number)) {
      return Invalid("the channel '", full, "' is inside a struct, so it cannot be observed");
    }
  }
  declarations_.push_back(std::move(declared));
  names_.push_back(full);
  signals_.emplace_back();
  return static_cast<int32_t>(names_.size());
}

absl::Status Signature::CheckId(Direction direction, int32_t id) const {
  if (id < 1 || id > std::ssize(names_)) return Invalid("no channel has the id ", id);
  if (declarations_[id - 1].direction == direction) return absl::OkStatus();
  return Invalid("channel ", id, ", ", names_[id - 1], ", is not an ", Word(direction));
}

absl::StatusOr<std::string> Signature::FindGlobal(const std::string& name) const {
  const std::optional<int> variable = model_.FindVariable(name);
  if (!variable) return NoSuch("global integer variable", name, model_.variables);
  const model::Variable& found = model_.variables[*variable];
  if (found.process != model::kGlobal) return Invalid("the variable '", name, "' is not global");
  return found.name;
}

absl::Status Signature::AddVariable(Direction direction, int32_t id, const std::string& name) {
  RETURN_IF_ERROR(CheckId(direction, id));
  ASSIGN_OR_RETURN(const std::string variable, FindGlobal(name));
  if (signals_[id - 1].size() == kMostParts) {
    return Invalid("a channel carries at most ", kMostParts, " values");
  }
  declarations_[id - 1].values.push_back(variable);
  signals_[id - 1].push_back(false);
  return absl::OkStatus();
}

absl::Status Signature::AddBounds(Direction direction, int32_t id, const std::string& low,
                                  const std::string& high) {
  RETURN_IF_ERROR(CheckId(direction, id));
  RETURN_IF_ERROR(FindGlobal(low).status());
  RETURN_IF_ERROR(FindGlobal(high).status());
  declarations_[id - 1].bounds.push_back({absl::StrCat(low, "..", high), low, high});
  signals_[id - 1].push_back(true);
  return absl::OkStatus();
}

absl::Status Signature::SetUnit(int64_t microseconds) {
  if (microseconds < 1 || microseconds > vclock::kCentury / std::chrono::microseconds(1)) {
    return Invalid("a time unit of ", microseconds, " microseconds is out of range");
  }
  unit_ = std::chrono::microseconds(microseconds);
  return absl::OkStatus();
}

absl::Status Signature::SetTimeout(int64_t units) {
  if (units < 1 || units > kLargestInteger)
    return Invalid("a timeout of ", units, " is out of range");
  timeout_ = units;
  return absl::OkStatus();
}

absl::Status Signature::CheckComplete() const {
  if (unit_ == vclock::Duration::zero()) return Invalid("the adapter has not set the time unit");
  if (timeout_ < 0) return Invalid("the adapter has not set the timeout");
  return absl::OkStatus();
}

int32_t Signature::Code(const absl::Status& status) {
  if (status.ok()) return 0;
  if (messages_.size() == kMostMessages) return -static_cast<int32_t>(kMostMessages) - 1;
  Say(absl::StrCat("warning: a request of the adapter is refused: ", status.message()));
  messages_.push_back(WithoutVerdictWord(status.message()));
  return -static_cast<int32_t>(messages_.size());
}

const char* Signature::Message(int32_t code) const {
  if (code >= 0) return "no error";
  const auto index = static_cast<size_t>(-(code + 1));
  return index < messages_.size() ? messages_[index].c_str() : "unknown error";
}

absl::StatusOr<int32_t> Signature::FindChannel(const std::string& name) const {
  const auto known = std::ranges::find(names_, name);
  if (known != names_.end()) return static_cast<int32_t>(known - names_.begin() + 1);
  return Invalid("the preamble has no channel '", name, "'", text::Suggestion(name, names_));
}

absl::Status Signature::CheckFrame(Direction direction, int32_t id, size_t count) const {
  RETURN_IF_ERROR(CheckId(direction, id));
  const size_t bound = signals_[id - 1].size() + declarations_[id - 1].bounds.size();
  if (count == bound) return absl::OkStatus();
  return Invalid("it has ", count, " values, but ", names_[id - 1], " carries ", bound);
}

absl::StatusOr<Action> Signature::Decode(Direction direction, int32_t id,
                                         std::span<const int32_t> data) const {
  RETURN_IF_ERROR(CheckFrame(direction, id, data.size()));
  std::vector<Interval> parts;
  auto next = data.begin();
  for (const bool signal : signals_[id - 1]) {
    const double low = *next++;
    parts.push_back({low, signal ? *next++ : low});
  }
  return Compose(id, parts);
}

std::vector<int32_t> Signature::Encode(const Action& action) const {
  std::vector<int32_t> data;
  auto value = action.values.begin();
  auto interval = action.signals.begin();
  for (const bool signal : signals_[action.declaration]) {
    if (signal) {
      const auto [low, high] = online::RoundedOut(*interval++);
      data.insert(data.end(), {static_cast<int32_t>(low), static_cast<int32_t>(high)});
    } else {
      data.push_back(static_cast<int32_t>(*value++));
    }
  }
  return data;
}

absl::StatusOr<Action> Signature::Compose(int32_t id, std::span<const Interval> parts) const {
  const std::vector<bool>& signals = signals_[id - 1];
  if (parts.size() != signals.size()) {
    return Invalid("it has ", parts.size(), " values, but ", names_[id - 1], " carries ",
                   signals.size());
  }
  Action action = {id - 1};
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto [low, high] = parts[i];
    if (low > high || low < -kLargestInteger - 1 || high > kLargestInteger) {
      return Invalid(online::Label(parts[i]), " is empty, or does not fit 32 bits");
    }
    if (signals[i]) {
      action.signals.push_back(parts[i]);
    } else if (low == high && low == std::floor(low)) {
      action.values.push_back(static_cast<int64_t>(low));
    } else {
      return Invalid(online::Label(parts[i]), " is not an integer");
    }
  }
  return action;
}

std::string Signature::Label(const Action& action) const {
  std::vector<std::string> parts;
  for (const int64_t value : action.values) parts.push_back(absl::StrCat(value));
  for (const auto [low, high] : action.signals) {
    parts.push_back(low == high ? Decimal(low) : Decimal(low) + ".." + Decimal(high));
  }
  return absl::StrCat(names_[action.declaration], "(", absl::StrJoin(parts, ","), ")");
}

std::string Signature::List(Direction direction) const {
  std::vector<std::string> entries;
  for (size_t i = 0; i < names_.size(); ++i) {
    if (declarations_[i].direction != direction) continue;
    const std::vector<std::string> parts = declarations_[i].CarriedNames();
    entries.push_back(absl::StrCat(names_[i], "(", absl::StrJoin(parts, ","), ")"));
  }
  return absl::StrJoin(entries, ", ");
}

void Say(absl::string_view message) { vclock::Warn(WithoutVerdictWord(message)); }

std::string WithoutVerdictWord(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"FAILED", "Failed"}});
}

}  // namespace lockstep::tron
