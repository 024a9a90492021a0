#include "tester/adapter/line_codec.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace lockstep::adapter {
namespace {

using online::ActionDeclaration;
using online::Observation;

absl::Status Refusal(const std::string& place, const std::string& message) {
  return absl::InvalidArgumentError(absl::StrCat(place, ": ", message));
}

absl::StatusOr<std::shared_ptr<const RE2>> Compile(const spec::PlacedText& source) {
  auto pattern = std::make_shared<const RE2>(source.text, RE2::Quiet);
  if (pattern->ok()) return pattern;
  return Refusal(source.place, "bad regular expression: " + pattern->error());
}

// The first word of an action's default line. Indices that travel as values are not part of it.
std::string DefaultWord(const ActionDeclaration& declared) {
  std::string word = declared.channel;
  for (const online::ChannelIndex& index : declared.indices) {
    if (index.kind == online::ChannelIndex::Kind::kFixed) {
      absl::StrAppend(&word, "[", index.number, "]");
    }
  }
  return word;
}

std::string DefaultPattern(const ActionDeclaration& declared) {
  std::string pattern = R"(^[ \t]*)" + RE2::QuoteMeta(DefaultWord(declared));
  for (size_t i = 0; i < declared.values.size(); ++i) pattern += R"([ \t]+([-+]?\d+))";
  return pattern + R"([ \t]*$)";
}

// Groups go by name if every value has one, and otherwise by position.
absl::StatusOr<std::vector<int>> FindGroups(const RE2& pattern, const ActionDeclaration& declared,
                                            const std::string& place) {
  const std::map<std::string, int>& named = pattern.NamedCapturingGroups();
  std::vector<int> groups;
  for (const std::string& value : declared.values) {
    if (named.contains(value)) groups.push_back(named.at(value));
  }
  if (!groups.empty()) {
    if (groups.size() == declared.values.size()) return groups;
    return Refusal(place, "name a group for every value, or for none");
  }
  const int count = pattern.NumberOfCapturingGroups();
  if (static_cast<size_t>(count) != declared.values.size()) {
    return Refusal(place, absl::StrCat("match needs one group in parentheses for each value, but "
                                       "it has ",
                                       count, " for ", declared.values.size(),
                                       "; (?:...) makes a group that does not count"));
  }
  for (int group = 1; group <= count; ++group) groups.push_back(group);
  return groups;
}

re2::StringPiece ForRe2(absl::string_view text) { return {text.data(), text.size()}; }

Observation Fault(absl::string_view line, const std::string& why) {
  return {.kind = Observation::Kind::kFault,
          .text = absl::StrCat("the program printed ", Quote(line), ", ", why)};
}

}  // namespace

absl::StatusOr<LineCodec> LineCodec::Create(const spec::Spec& spec) {
  LineCodec codec;
  codec.inputs_.resize(spec.actions.size());
  for (int i = 0; i < std::ssize(spec.actions); ++i) {
    const bool input = spec.actions[i].direction == online::Direction::kInput;
    const absl::Status added = input ? codec.AddInput(i, spec) : codec.AddOutput(i, spec);
    if (!added.ok()) return added;
  }
  if (spec.sut.ready) {
    const auto pattern = Compile(*spec.sut.ready);
    if (!pattern.ok()) return pattern.status();
    codec.ready_ = *pattern;
  }
  for (const spec::PlacedText& source : spec.sut.ignore) {
    const auto pattern = Compile(source);
    if (!pattern.ok()) return pattern.status();
    codec.ignored_.push_back(*pattern);
  }
  return codec;
}

absl::Status LineCodec::AddInput(int declaration, const spec::Spec& spec) {
  const ActionDeclaration& declared = spec.actions[declaration];
  const std::optional<spec::PlacedText>& send = spec.wordings[declaration].send;
  std::vector<Piece>& pieces = inputs_[declaration];
  if (!send) {
    pieces.push_back({DefaultWord(declared)});
    for (size_t i = 0; i < declared.values.size(); ++i) pieces.push_back({" ", i});
    pieces.push_back({"\n"});
    return absl::OkStatus();
  }
  if (send->text.empty()) return Refusal(send->place, "send is empty");

  // Other braces stay as they are, so JSON needs no escapes.
  const RE2 placeholder(R"((?s)(.*?)(?:\{(\{\w+\})\}|\{([A-Za-z_]\w*(?:\[\d+\]|\.\w+)*)\}))");
  re2::StringPiece rest = send->text;
  std::string before;
  std::string escaped;
  std::string name;
  while (RE2::Consume(&rest, placeholder, &before, &escaped, &name)) {
    pieces.push_back({before + escaped});
    if (name.empty()) continue;
    const auto value = std::ranges::find(declared.values, name);
    if (value == declared.values.end()) {
      return Refusal(send->place,
                     absl::StrCat("send uses {", name, "}, which is not among this input's values;",
                                  " list it there, or write {{", name, "}} to send the braces"));
    }
    pieces.back().value = value - declared.values.begin();
  }
  pieces.push_back({std::string(rest)});
  return absl::OkStatus();
}

absl::Status LineCodec::AddOutput(int declaration, const spec::Spec& spec) {
  const ActionDeclaration& declared = spec.actions[declaration];
  const spec::Wording& wording = spec.wordings[declaration];
  if (wording.on_exit) {
    exit_ = {.declaration = declaration};
    exit_->values.resize(declared.values.size());
    return absl::OkStatus();
  }
  const spec::PlacedText source =
      wording.match.value_or(spec::PlacedText{DefaultPattern(declared), declared.place});
  const auto pattern = Compile(source);
  if (!pattern.ok()) return pattern.status();
  const auto groups = FindGroups(**pattern, declared, source.place);
  if (!groups.ok()) return groups.status();
  outputs_.push_back({declaration, *pattern, *groups});
  return absl::OkStatus();
}

std::string LineCodec::Encode(const online::Action& input) const {
  std::string bytes;
  for (const Piece& piece : inputs_[input.declaration]) {
    bytes += piece.text;
    if (piece.value) absl::StrAppend(&bytes, input.values[*piece.value]);
  }
  return bytes;
}

std::optional<Observation> LineCodec::Decode(absl::string_view line) const {
  for (const OutputRule& rule : outputs_) {
    const int count = rule.groups.empty() ? 0 : std::ranges::max(rule.groups) + 1;
    absl::InlinedVector<re2::StringPiece, 8> found(count);
    if (!rule.pattern->Match(ForRe2(line), 0, line.size(), RE2::UNANCHORED, found.data(), count)) {
      continue;
    }
    Observation output = {.kind = Observation::Kind::kOutput, .action = {rule.declaration}};
    for (const int group : rule.groups) {
      const absl::string_view text(found[group].data(), found[group].size());
      if (!absl::SimpleAtoi(text, &output.action.values.emplace_back())) {
        return Fault(line, "where " + Quote(text) + " is not a whole number of 64 bits");
      }
    }
    return output;
  }
  for (const Pattern& pattern : ignored_) {
    if (RE2::PartialMatch(ForRe2(line), *pattern)) return std::nullopt;
  }
  return Fault(line, "which matches no [[output]] and nothing in [sut] ignore");
}

std::optional<online::Action> LineCodec::DecodeExit(int status) const {
  if (!exit_) return std::nullopt;
  if (!exit_->values.empty()) return online::Action{exit_->declaration, {status}};
  return status == 0 ? exit_ : std::nullopt;
}

bool LineCodec::IsReady(absl::string_view line) const {
  return RE2::PartialMatch(ForRe2(line), *ready_);
}

std::string Quote(absl::string_view text) {
  constexpr size_t kShown = 200;
  return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kShown)), "\"",
                      text.size() > kShown ? absl::StrCat("... (", text.size(), " bytes)") : "");
}

}  // namespace lockstep::adapter
