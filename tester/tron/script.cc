#include "tester/tron/script.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "tester/text/scanner.h"
#include "tester/text/source.h"
#include "tester/tron/wire.h"
#include "vclock/base/errors.h"
#include "vclock/base/streams.h"

namespace lockstep::tron {
namespace {

using online::Direction;
using std::chrono::microseconds;

constexpr int kEnd = -1;
constexpr size_t kBlock = 16'384;
constexpr size_t kLongestWord = 1024;
constexpr size_t kLongestList = 65'535;
constexpr size_t kDecimals = 18;
constexpr int64_t kDecimalScale = 1'000'000'000'000'000'000;
constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool InWord(unsigned char letter) { return absl::ascii_isalnum(letter) || letter == '_'; }

// With a decimal point it counts model units, and otherwise microseconds.
std::optional<Duration> ParseTime(const std::string& text, Duration unit) {
  std::pair<std::string, std::string> parts = absl::StrSplit(text, '.');
  if (text.find('.') == std::string::npos) unit = microseconds(1);
  parts.second.resize(kDecimals, '0');
  int64_t whole = 0;
  int64_t fraction = 0;
  if (text.starts_with('-') || !absl::SimpleAtoi(parts.first, &whole) ||
      !absl::SimpleAtoi(parts.second, &fraction) || whole > vclock::kCentury / unit) {
    return std::nullopt;
  }
  const absl::int128 rest = (absl::int128(fraction) * unit.count()) + (kDecimalScale / 2);
  return (whole * unit) + Duration(static_cast<int64_t>(rest / kDecimalScale));
}

}  // namespace

absl::Status ScriptReader::ErrorAt(int64_t line, absl::string_view message) const {
  return text::InvalidAt(text::FileLine(name_, line), message);
}

bool ScriptReader::HasCommand() const {
  const absl::string_view rest = absl::string_view(bytes_).substr(next_);
  if (exhausted_ || !status_.ok() || rest.size() >= kBlock) return true;

  // A semicolon in a comment ends no command.
  for (size_t end = 0; (end = rest.find(';', end)) != absl::string_view::npos;) {
    const auto tokens = text::Scan({.comments = true, .tolerant = true}, rest.substr(0, ++end));
    if (!tokens.empty() && tokens.back().Is(";")) return true;
  }
  return false;
}

void ScriptReader::Fetch() {
  bytes_.erase(0, std::exchange(next_, 0));
  std::array<pollfd, 1> watched = {{{descriptor_}}};
  while (CaughtInterrupt() == 0 && !AwaitReadable(watched, vclock::kCentury)) continue;
  status_.Update(CheckInterrupts());
  const ssize_t size = status_.ok() ? vclock::ReadSome(descriptor_, bytes_) : 0;
  if (size < 0) Fail(std::strerror(errno));
  exhausted_ = size <= 0;
}

int ScriptReader::Peek(size_t ahead) {
  while (status_.ok() && !exhausted_ && next_ + ahead >= bytes_.size()) Fetch();
  if (!status_.ok() || next_ + ahead >= bytes_.size()) return kEnd;
  return static_cast<unsigned char>(bytes_[next_ + ahead]);
}

void ScriptReader::Skip(size_t count) {
  for (; count > 0 && Peek() != kEnd; --count) line_ += bytes_[next_++] == '\n' ? 1 : 0;
}

int ScriptReader::SkipBlanks() {
  while (true) {
    if (Peek() != kEnd && absl::ascii_isspace(Peek())) {
      Skip();
    } else if (At("//")) {
      while (Peek() != kEnd && Peek() != '\n') Skip();
    } else if (At("/*")) {
      last_line_ = line_;
      for (Skip(2); Peek() != kEnd && !At("*/");) Skip();
      if (Peek() == kEnd) Fail("this comment has no end");
      Skip(2);
    } else if (At(kByteOrderMark)) {
      Skip(kByteOrderMark.size());  // Also between two files that were joined.
    } else {
      return Peek();
    }
  }
}

bool ScriptReader::At(absl::string_view mark) {
  size_t ahead = 0;
  return std::ranges::all_of(mark, [&](unsigned char byte) { return Peek(ahead++) == byte; });
}

bool ScriptReader::Take(absl::string_view mark) {
  SkipBlanks();
  if (!At(mark)) return false;
  last_line_ = line_;
  Skip(mark.size());
  return true;
}

void ScriptReader::Check(const absl::Status& status) {
  if (!status.ok()) Fail(status.message());
}

void ScriptReader::Expected(absl::string_view what) {
  std::string found = "the end";
  if (Peek() != kEnd) {
    if (what != "';'") last_line_ = line_;
    const std::string rest = bytes_.substr(next_, 20);
    found = absl::StrCat("'", absl::CHexEscape(rest.substr(0, rest.find_first_of("\r\n"))), "'");
  }
  Fail(absl::StrCat("expected ", what, ", but found ", found));
}

void ScriptReader::Expect(absl::string_view mark) {
  if (!Take(mark)) Expected(absl::StrCat("'", mark, "'"));
}

std::string ScriptReader::Span(bool (*belongs)(unsigned char)) {
  std::string text;
  for (; Peek() != kEnd && belongs(Peek()); Skip()) {
    last_line_ = line_;
    text += static_cast<char>(Peek());
    if (text.size() > kLongestWord) {
      Fail(absl::StrCat("a word has over ", kLongestWord, " letters"));
    }
  }
  return text;
}

std::string ScriptReader::Word(absl::string_view what) {
  SkipBlanks();
  std::string word = Span(InWord);
  if (word.empty()) Expected(what);
  return word;
}

// With its indices and fields.
std::string ScriptReader::Name(std::string word) {
  while (word.size() <= kLongestWord) {
    if (Take("[")) {
      absl::StrAppend(&word, "[", Integer(), "]");
      Expect("]");
    } else if (Peek() == '.' && Peek(1) != '.' && Take(".")) {
      absl::StrAppend(&word, ".", Word("a field"));
    } else {
      break;
    }
  }
  return word;
}

std::string ScriptReader::Number() {
  std::string text = Take("-") ? "-" : "";
  const std::string whole = Span(absl::ascii_isdigit);
  if (whole.empty()) Expected("a number");
  text += whole;
  if (Peek() == '.' && Peek(1) != '.') {
    Skip();
    text += "." + Span(absl::ascii_isdigit);
  }
  return text;
}

int64_t ScriptReader::Integer() {
  const std::string text = Number();
  int64_t number = 0;
  if (!absl::SimpleAtoi(text, &number)) Fail(text + " is too large, or not an integer");
  return number;
}

void ScriptReader::ReadChannels(Signature& signature, Direction direction) {
  const bool inputs = direction == Direction::kInput;
  if (!Take(inputs ? "input" : "output")) {
    return Expected(inputs ? "a preamble, which starts with 'input'" : "'output'");
  }
  if (Take(";")) return;
  do {
    const absl::StatusOr<int32_t> id = signature.AddChannel(direction, Name(Word("a channel")));
    Check(id.status());
    Expect("(");
    if (!status_.ok() || Take(")")) continue;
    do {
      const std::string name = Name(Word("a variable"));
      Check(Take("..") ? signature.AddBounds(direction, *id, name, Name(Word("a variable")))
                       : signature.AddVariable(direction, *id, name));
    } while (Take(","));
    Expect(")");
  } while (Take(","));
  Expect(";");
}

absl::Status ScriptReader::ReadPreamble(Signature& signature, bool timed) {
  ReadChannels(signature, Direction::kInput);
  ReadChannels(signature, Direction::kOutput);
  if (SkipBlanks() == kEnd && !timed) return status_;
  Expect("precision");
  Check(signature.SetUnit(Integer()));
  Expect(";");
  Expect("timeout");
  Check(signature.SetTimeout(Integer()));
  Expect(";");
  return status_;
}

absl::Status ScriptReader::ExpectEnd() {
  if (SkipBlanks() != kEnd) Expected("only a preamble, since the script comes on standard input");
  return status_;
}

When ScriptReader::ReadWhen(Duration unit) {
  const bool all_absolute = Take("@");
  const auto moment = [&]() -> Moment {
    const bool absolute = Take("@") || all_absolute;
    const std::string text = Number();
    const std::optional<Duration> time = ParseTime(text, unit);
    if (!time) Fail(text + " is not a time from 0 to a century");
    return {time.value_or(Duration::zero()), absolute};
  };
  const bool window = Take("[");
  const Moment first = moment();
  if (!window) return {first, first};
  Expect(",");
  const Moment last = moment();
  Expect("]");
  if (first.absolute == last.absolute && last.time < first.time) {
    Fail("this window ends before it starts");
  }
  return {first, last};
}

online::Action ScriptReader::ReadAction(const Signature& signature, std::string word) {
  const absl::StatusOr<int32_t> id = signature.FindChannel(Name(std::move(word)));
  Check(id.status());
  const auto real = [&] {
    double number = 0;
    if (!absl::SimpleAtod(Number(), &number)) Expected("a number");
    return number;
  };
  std::vector<online::Interval> parts;
  Expect("(");
  if (!Take(")")) {
    do {
      const double low = real();
      parts.push_back({low, Take("..") ? real() : low});
    } while (parts.size() <= kLongestList && Take(","));
    Expect(")");
  }
  if (!status_.ok()) return {};
  absl::StatusOr<online::Action> action = signature.Compose(*id, parts);
  Check(action.status());
  return std::move(action).value_or(online::Action());
}

std::vector<Expectation> ScriptReader::ReadExpectations(const Signature& signature) {
  std::vector<Expectation> expectations;
  do {
    Expectation& expected = expectations.emplace_back();
    if (!Take("*")) expected.action = ReadAction(signature, Word("a channel or '*'"));
    if (SkipBlanks() == '@' || Peek() == '[' || absl::ascii_isdigit(Peek())) {
      expected.when = ReadWhen(signature.unit());
    }
  } while (expectations.size() <= kLongestList && Take(","));
  return expectations;
}

absl::StatusOr<ScriptCommand> ScriptReader::ReadCommand(const Signature& signature) {
  using Kind = ScriptCommand::Kind;
  SkipBlanks();
  ScriptCommand command = {.line = line_};
  if (Peek() == kEnd) return status_.ok() ? absl::StatusOr<ScriptCommand>(command) : status_;
  const std::string word = Word("delay, input or output");
  const bool bare_event = SkipBlanks() == '(' || (Peek() == '[' && word != "delay");
  if (word == "delay" && !bare_event) {
    command.kind = Kind::kDelay;
    command.when = ReadWhen(signature.unit());

    // In form 1.4 a delay has no semicolon, and counts from the start of the test.
    if (!old_form_) old_form_ = SkipBlanks() != ';' && Peek() != ',';
    if (*old_form_) command.when.first.absolute = command.when.last.absolute = true;
  } else if (bare_event && old_form_ != false) {
    old_form_ = true;
    command.action = ReadAction(signature, word);
    command.kind = status_.ok() && signature.IsInput(command.action) ? Kind::kInput : Kind::kOutput;
    if (command.kind == Kind::kInput) command.expectations = {{command.action}};
  } else if (old_form_ == true) {
    Fail("'" + word + "' is no event of a 1.4 log; or does the first delay lack its ';'?");
  } else if (word == "input") {
    command.kind = Kind::kInput;
    command.expectations = ReadExpectations(signature);
  } else if (word == "output") {
    command.kind = Kind::kOutput;
    command.action = ReadAction(signature, Word("a channel"));
  } else if (word == "stop") {
    command.kind = Kind::kStop;
  } else {
    Fail("expected delay, input or output, but found '" + word + "'");
  }
  old_form_ = old_form_.value_or(false);
  if (!*old_form_) {
    if (command.kind != Kind::kInput && Take(","))
      command.expectations = ReadExpectations(signature);
    Expect(";");
  }
  RETURN_IF_ERROR(status_);
  return command;
}

std::string WritePreamble(const Signature& signature) {
  return absl::StrCat("input ", signature.List(Direction::kInput), ";\noutput ",
                      signature.List(Direction::kOutput), ";\nprecision ",
                      signature.unit() / microseconds(1), ";\ntimeout ", signature.timeout(),
                      ";\n");
}

std::string WriteDelayUntil(Duration time, Duration unit) {
  if (time % microseconds(1) == Duration::zero()) {
    return absl::StrCat("delay @", time / microseconds(1), ";\n");
  }
  const absl::int128 fraction = absl::int128((time % unit).count()) * kDecimalScale / unit.count();
  return absl::StrFormat("delay @%d.%018d;\n", time / unit, static_cast<int64_t>(fraction));
}

}  // namespace lockstep::tron
