#include "tester/adapter/codec/codec.h"

#include <algorithm>
#include <numeric>

#include "absl/container/inlined_vector.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"
#include "tester/adapter/codec/scaling.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"

namespace lockstep::adapter {
namespace {

using online::ActionDeclaration;
using online::Observation;
using spec::Wording;
using Field = BytePattern::Field;
using Strings = std::vector<std::string>;

absl::StatusOr<std::shared_ptr<const RE2>> Compile(const text::PlacedText& source) {
  auto pattern = std::make_shared<const RE2>(source.text, RE2::Quiet);
  if (pattern->ok()) return pattern;
  return text::InvalidAt(source.place, "bad regular expression: " + pattern->error());
}

absl::StatusOr<BytePattern> CompileBytes(const text::PlacedText& source) {
  return Prefixed(source.place, BytePattern::Parse(source.text));
}

// The first word of an action's default line.
std::string DefaultWord(const ActionDeclaration& declared, const Wording& wording) {
  return WithFixedIndices(wording.word.empty() ? declared.channel : wording.word, declared);
}

std::string DefaultPattern(const ActionDeclaration& declared, const Wording& wording) {
  std::string pattern = R"(^[ \t]*)" + RE2::QuoteMeta(DefaultWord(declared, wording));
  for (size_t i = 0; i < declared.values.size(); ++i) pattern += R"([ \t]+([-+]?\d+))";
  for (size_t i = 0; i < declared.bounds.size(); ++i) pattern += R"([ \t]+(\S+))";
  return pattern + R"([ \t]*$)";
}

// Captures go by name if every value has one, and otherwise by position.
absl::StatusOr<std::vector<size_t>> FindSources(const Strings& names, const Strings& carried,
                                                bool fields, const std::string& place) {
  std::vector<size_t> sources;
  for (const std::string& value : carried) {
    const auto found = std::ranges::find(names, value);
    if (found != names.end()) {
      sources.push_back(found - names.begin());
    } else if (fields) {
      return text::InvalidAt(place, "match_bytes needs a field such as {" + value + ":u8}");
    }
  }
  if (fields || (!sources.empty() && sources.size() == carried.size())) return sources;
  if (!sources.empty()) return text::InvalidAt(place, "name a group for every value, or for none");
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty() || names.size() == carried.size()) sources.push_back(i);
  }
  if (sources.size() == carried.size()) return sources;
  return text::InvalidAt(place, "match needs one group in parentheses for each value, but it has ",
                         sources.size(), " for ", carried.size(),
                         "; (?:...) makes a group that does not count");
}

// If the line matches, appends what each group caught.
bool MatchLine(const RE2& pattern, absl::string_view line, Strings& captures) {
  const int groups = pattern.NumberOfCapturingGroups();
  absl::InlinedVector<re2::StringPiece, 8> found(groups + 1);
  if (!pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, found.data(),
                     groups == 0 ? 0 : groups + 1)) {
    return false;
  }
  for (int i = 1; i <= groups; ++i) captures.emplace_back(found[i].begin(), found[i].end());
  return true;
}

absl::StatusOr<std::string> Recall(const Echoes& echoes, size_t connection,
                                   const std::string& name) {
  const auto own = echoes.by_connection.find(connection);
  if (own != echoes.by_connection.end() && own->second.contains(name)) return own->second.at(name);
  if (echoes.latest.contains(name)) return echoes.latest.at(name);
  return absl::FailedPreconditionError("it repeats {" + name + "}, which no output has had yet");
}

}  // namespace

std::string WithFixedIndices(std::string word, const ActionDeclaration& declared) {
  for (const auto [kind, number] : declared.indices) {
    if (kind == online::ChannelIndex::Kind::kFixed) absl::StrAppend(&word, "[", number, "]");
  }
  return word;
}

absl::StatusOr<Codec> Codec::Create(const spec::Spec& spec) {
  Codec codec;
  codec.spec_ = std::make_shared<const spec::Spec>(spec);
  codec.inputs_.resize(spec.actions.size());
  codec.outputs_.resize(spec.connections.size());
  for (int i = 0; i < std::ssize(spec.actions); ++i) RETURN_IF_ERROR(codec.AddOutput(i));
  for (int i = 0; i < std::ssize(spec.actions); ++i) RETURN_IF_ERROR(codec.AddInput(i));
  for (size_t i = 0; i < spec.connections.size(); ++i) RETURN_IF_ERROR(codec.AddIgnored(i));
  if (spec.sut.ready) {
    ASSIGN_OR_RETURN(codec.ready_, Compile(*spec.sut.ready));
  }
  return codec;
}

// Requires the outputs, since an input may repeat what they name.
absl::Status Codec::AddInput(int declaration) {
  const ActionDeclaration& declared = spec_->actions[declaration];
  const Wording& wording = spec_->wordings[declaration];
  if (declared.direction != online::Direction::kInput) return absl::OkStatus();
  BytePattern& pattern = inputs_[declaration];
  Strings known = declared.CarriedNames();
  const std::optional<text::PlacedText>& source = wording.bytes ? wording.bytes : wording.send;
  if (!source) {
    if (wording.signal != 0 || wording.change != Wording::Change::kNone) return absl::OkStatus();
    const std::string& delimiter = spec_->connections[wording.connection].framing.delimiter;
    std::vector<Field>& line = pattern.fields;
    line.push_back(Field::Literal(DefaultWord(declared, wording)));
    for (const std::string& name : known)
      line.insert(line.end(), {Field::Literal(" "), {.name = name}});
    line.push_back(Field::Literal(delimiter.empty() ? "\n" : delimiter));
    return absl::OkStatus();
  }
  const bool bytes = wording.bytes.has_value();
  if (!bytes && source->text.empty()) return text::InvalidAt(source->place, "send is empty");
  ASSIGN_OR_RETURN(pattern, bytes ? CompileBytes(*source) : BytePattern::ParseText(source->text));
  for (const std::vector<OutputRule>& rules : outputs_) {
    for (const OutputRule& rule : rules) Extend(known, rule.names);
  }
  for (const Field& field : pattern.fields) {
    if (field.constant) continue;
    if (field.name.empty())
      return text::InvalidAt(source->place, "send_bytes can have no wildcard");
    if (std::ranges::count(known, field.name) > 0) continue;
    return text::InvalidAt(source->place, bytes ? "send_bytes" : "send", " uses {", field.name,
                           "}, which is not among this input's values or bounds, and "
                           "which no output names; list it there",
                           bytes ? "" : ", or write {{" + field.name + "}} to send the braces");
  }
  return absl::OkStatus();
}

absl::Status Codec::AddOutput(int declaration) {
  const ActionDeclaration& declared = spec_->actions[declaration];
  const Wording& wording = spec_->wordings[declaration];
  if (declared.direction != online::Direction::kOutput || declared.simulated || wording.on_exit ||
      wording.change != Wording::Change::kNone) {
    return absl::OkStatus();
  }
  OutputRule rule = {.declaration = declaration};
  std::vector<text::PlacedText> texts = wording.bytes ? std::vector{*wording.bytes} : wording.match;
  if (texts.empty()) texts.push_back({DefaultPattern(declared, wording), declared.place});
  if (wording.bytes) {
    ASSIGN_OR_RETURN(rule.bytes, CompileBytes(*wording.bytes));
    rule.names = Map(rule.bytes->fields, &Field::name);
  } else {
    for (const text::PlacedText& text : texts) {
      ASSIGN_OR_RETURN(const auto pattern, Compile(text));
      const RE2& line = *rule.lines.emplace_back(pattern);
      const size_t first = rule.names.size();
      rule.names.resize(first + line.NumberOfCapturingGroups());
      for (const auto& [group, name] : line.CapturingGroupNames()) {
        rule.names[first + group - 1] = name;
      }
    }
  }
  ASSIGN_OR_RETURN(rule.sources, FindSources(rule.names, declared.CarriedNames(),
                                             rule.lines.empty(), texts[0].place));
  outputs_[wording.connection].push_back(std::move(rule));
  return absl::OkStatus();
}

absl::Status Codec::AddIgnored(size_t connection) {
  for (const auto* list : {&spec_->sut.ignore, &spec_->connections[connection].ignore}) {
    for (const text::PlacedText& source : *list) {
      ASSIGN_OR_RETURN(const auto pattern, Compile(source));
      outputs_[connection].push_back({.lines = {pattern}});
    }
  }
  for (const text::PlacedText& source : spec_->connections[connection].ignore_bytes) {
    ASSIGN_OR_RETURN(const auto pattern, CompileBytes(source));
    outputs_[connection].push_back({.bytes = pattern});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Codec::Encode(online::Action& input,
                                          const std::vector<online::Interval>& offered,
                                          const Echoes& echoes) const {
  const ActionDeclaration& declared = spec_->actions[input.declaration];
  const Wording& wording = spec_->wordings[input.declaration];
  return inputs_[input.declaration].Fill([&](const Field& field) -> absl::StatusOr<std::string> {
    const std::string& name = field.name;
    const size_t value = std::ranges::find(declared.values, name) - declared.values.begin();
    if (value < declared.values.size()) return absl::StrCat(input.values[value]);
    const size_t i = std::ranges::find(declared.bounds, name, &online::BoundsDeclaration::name) -
                     declared.bounds.begin();
    if (i >= input.signals.size() || i == declared.bounds.size()) {
      return Recall(echoes, wording.connection, name);
    }
    const online::Interval range = i < offered.size() ? offered[i] : online::Interval{-1e18, 1e18};
    const auto sent = ToWire(std::midpoint(input.signals[i].low, input.signals[i].high), range,
                             wording.scalings[i], field);
    if (!sent) {
      return absl::OutOfRangeError(absl::StrCat("the model offers ", online::Label(range), " for ",
                                                name, ", and the wire is too coarse for that"));
    }
    input.signals[i] = {sent->meaning, sent->meaning};
    return sent->text;
  });
}

Codec::Decoded Codec::Decode(size_t connection, std::span<const std::string> frames,
                             Echoes& echoes) const {
  const bool datagrams =
      spec_->connections[connection].framing.kind == spec::Framing::Kind::kDatagram;
  const auto text = [&](absl::string_view frame) {
    return datagrams && absl::ConsumeSuffix(&frame, "\n") ? absl::StripSuffix(frame, "\r") : frame;
  };
  size_t furthest = 0;  // The most lines that any reply began with.
  for (const OutputRule& rule : outputs_[connection]) {
    if (rule.declaration < 0 && furthest == frames.size()) break;
    Strings captures;
    size_t taken = 0;
    if (auto fields = rule.bytes ? rule.bytes->Match(frames[0]) : std::nullopt) {
      captures = *std::move(fields);
      taken = 1;
    }
    while (taken < std::min(rule.lines.size(), frames.size()) &&
           MatchLine(*rule.lines[taken], text(frames[taken]), captures)) {
      ++taken;
    }
    furthest = std::max(furthest, taken);
    if (taken == 0 || taken < rule.lines.size()) continue;
    if (rule.declaration < 0) return {taken};
    for (size_t i = 0; i < captures.size(); ++i) {
      const std::string& name = rule.names[i];
      if (!name.empty()) echoes.latest[name] = echoes.by_connection[connection][name] = captures[i];
    }
    return {taken, Observe(rule, captures, frames.first(taken))};
  }
  if (furthest == frames.size()) return {};
  Observation fault = Fault(connection, frames.first(furthest + 1), kUnmatchedClause);
  fault.unmatched = true;
  return {furthest + 1, std::move(fault)};
}

Observation Codec::Observe(const OutputRule& rule, const Strings& captures,
                           std::span<const std::string> frames) const {
  const Wording& wording = spec_->wordings[rule.declaration];
  const ActionDeclaration& declared = spec_->actions[rule.declaration];
  const size_t values = declared.values.size();
  Observation output = {.kind = Observation::Kind::kOutput, .action = {rule.declaration}};
  for (size_t i = 0; i < rule.sources.size(); ++i) {
    const std::string& text = captures[rule.sources[i]];
    if (i < values) {
      if (absl::SimpleAtoi(text, &output.action.values.emplace_back())) continue;
      return Fault(wording.connection, frames,
                   "where " + Quote(text) + " is not a whole number of 64 bits");
    }
    double measured = 0;
    if (!absl::SimpleAtod(text, &measured) || !(std::abs(measured) < 1e100)) {
      return Fault(wording.connection, frames, "where " + Quote(text) + " is not a finite number");
    }
    const auto from_wire = declared.bounds[i - values].variable.empty() ? FromWire : RealFromWire;
    output.action.signals.push_back(from_wire(measured, wording.scalings[i - values]));
  }
  return output;
}

Observation Codec::Fault(size_t connection, std::span<const std::string> frames,
                         const std::string& why) const {
  const spec::Connection& way = spec_->connections[connection];
  std::string text = way.is_console() ? "the program printed " : "the program sent ";
  for (const std::string& frame : frames) {
    absl::StrAppend(&text, &frame == frames.data() ? "" : " then ", Show(connection, frame));
  }
  if (!way.name.empty()) absl::StrAppend(&text, " on '", way.name, "'");
  return {.kind = Observation::Kind::kFault, .text = absl::StrCat(text, ", ", why)};
}

std::string Codec::Show(size_t connection, absl::string_view bytes) const {
  const bool binary = std::ranges::any_of(
      outputs_[connection], [](const OutputRule& rule) { return rule.bytes.has_value(); });
  return binary ? QuoteBytes(bytes) : Quote(bytes);
}

std::optional<online::Action> Codec::DecodeExit(int status) const {
  std::optional<online::Action> exit = DecodeDeath(0);
  if (!exit || spec_->actions[exit->declaration].values.empty()) {
    return status == 0 ? exit : std::nullopt;
  }
  exit->values = {status};
  return exit;
}

std::optional<online::Action> Codec::DecodeDeath(int signal) const {
  for (int i = 0; i < std::ssize(spec_->wordings); ++i) {
    if (spec_->wordings[i].on_exit && spec_->wordings[i].signal == signal) return {{i}};
  }
  return std::nullopt;
}

std::optional<online::Action> Codec::DecodeChange(size_t connection, Wording::Change change) const {
  for (int i = 0; i < std::ssize(spec_->wordings); ++i) {
    if (spec_->actions[i].direction == online::Direction::kOutput &&
        spec_->wordings[i].connection == connection && spec_->wordings[i].change == change) {
      return {{i}};
    }
  }
  return std::nullopt;
}

std::optional<Captures> Codec::MatchReady(absl::string_view line) const {
  Strings groups;
  if (!MatchLine(*ready_, line, groups)) return std::nullopt;
  Captures named;
  for (const auto& [name, group] : ready_->NamedCapturingGroups()) named[name] = groups[group - 1];
  return named;
}

bool Codec::ReadyHasGroup(const std::string& name) const {
  return has_ready_pattern() && ready_->NamedCapturingGroups().contains(name);
}

}  // namespace lockstep::adapter
