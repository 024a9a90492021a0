#include "tester/adapter/log/log_reader.h"

#include <algorithm>
#include <cerrno>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/text/source.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::adapter {
namespace {

using absl::string_view;
using vclock::Duration;

constexpr size_t kMaxLineBytes = size_t{1} << 20;

absl::Status Wrong(string_view word, string_view complaint) {
  return Invalid("'", absl::Utf8SafeCHexEscape(word.substr(0, 60)), "' ", complaint);
}

string_view TakeWord(string_view& text) {
  const string_view word =
      text.substr(0, std::ranges::find_if(text, absl::ascii_isspace) - text.begin());
  text = absl::StripLeadingAsciiWhitespace(text.substr(word.size()));
  return word;
}

// Seconds, or a duration with its unit as a report shows it.
template <typename Target>
absl::Status TakeTime(string_view& text, Target& target) {
  const string_view word = TakeWord(text);
  const bool bare = !word.empty() && absl::ascii_isdigit(word.back());
  const auto time = vclock::ParseDuration(absl::StrCat(word, bare ? "s" : ""));
  if (!time.ok()) {
    return Wrong(word, "is not a time; write seconds, such as 12.5, or a duration, such as 250ms");
  }
  target = *time;
  return absl::OkStatus();
}

absl::Status TakeTimedText(string_view text, std::optional<TimedText>& target) {
  absl::Status status = TakeTime(text, target.emplace().time);
  target->text = std::string(text);
  return status;
}

absl::StatusOr<online::Action> ParseAction(const std::vector<online::ActionDeclaration>& actions,
                                           string_view label, bool input) {
  ASSIGN_OR_RETURN(online::Action action, online::ParseLabel(actions, label));
  if ((actions[action.declaration].direction == online::Direction::kInput) == input) return action;
  return Wrong(label, input ? "is an output in the spec" : "is an input in the spec");
}

bool IsTimed(string_view line) { return !absl::ascii_isalpha(line.front()); }

std::optional<Duration> DurationAfter(string_view text, string_view before) {
  const size_t at = text.rfind(before);
  if (at == string_view::npos) return std::nullopt;
  text.remove_prefix(at + before.size());
  const auto duration = vclock::ParseDuration(text.substr(0, text.find_first_of(" ,;")));
  return duration.ok() ? std::optional(*duration) : std::nullopt;
}

void InferMiss(const std::vector<online::ActionDeclaration>& actions, string_view clause,
               Duration time, LogEnding& ending) {
  if (const auto step = DurationAfter(clause, "moved it on by ")) ending.doubt = *step;
  if (const auto used = DurationAfter(clause, "used up to ")) ending.doubt = *used + Duration(1);
  if (!absl::ConsumePrefix(&clause, "the model requires an output, but the program gave none; ")) {
    return;
  }
  const auto output = ParseAction(actions, TakeWord(clause), false);
  const std::optional<Duration> later = DurationAfter(clause, "came ");
  if (output.ok() && later) ending.late = {time + *later, *output};
}

// A log without a `cause` line tells how its run ended only in the verdict's reason. These are the
// words of the versions that wrote no such line.
void InferEnding(const std::vector<online::ActionDeclaration>& actions, LogSummary& log) {
  const auto& [time, reason] = log.conclusion;
  LogEnding& ending = log.ending;
  string_view clause = reason;
  absl::ConsumePrefix(&clause, absl::StrCat("at ", vclock::FormatDuration(time), " "));
  const auto starts = [&](string_view words) { return absl::StartsWith(clause, words); };
  if (log.verdict == Verdict::kPass) {
    if (starts("the program kept to the model until it ended")) ending.ended = time;
    if (log.host_clock && log.last_event > time) ending.stalled = time;
    return;
  }
  if (starts("the model ") || starts("no input could be given")) ending.quiet = time;
  if (starts("the model requires an output, but the program has ended")) {
    ending.ended = log.last_event;
  } else if (starts("the program gave ") || starts("the model requires ")) {
    InferMiss(actions, clause, time, ending);
  } else if (log.verdict == Verdict::kFail) {
    if (starts("the program ")) ending.fault = {time, std::string(clause)};
  } else if (!starts("the model stops time")) {
    ending.stopped = log.conclusion;
    if (const auto delay = DurationAfter(clause, "held it up by ")) ending.stalled = time - *delay;
  }
}

}  // namespace

absl::StatusOr<LogReader> LogReader::Open(const std::string& path,
                                          std::vector<online::ActionDeclaration> actions) {
  LogReader reader;
  reader.path_ = path;
  reader.actions_ = std::move(actions);
  reader.buffer_.resize(kMaxLineBytes + 1);
  reader.file_.open(path, std::ios::binary);
  if (!reader.file_) return absl::ErrnoToStatus(errno, path + ": cannot read the log");
  if (!reader.file_.seekg(0))
    return text::InvalidAt(path, "a log is read twice, so it cannot be a pipe");
  RETURN_IF_ERROR(reader.Survey());
  reader.file_.clear();
  reader.file_.seekg(0);
  reader.line_number_ = 0;
  return reader;
}

absl::StatusOr<std::optional<online::Event>> LogReader::Next() {
  if (events_read_ == summary_.events) return std::nullopt;
  ++events_read_;
  while (true) {
    ASSIGN_OR_RETURN(const string_view line, NextLine());
    if (line.empty()) return absl::DataLossError(path_ + ": the log changed while it was read");
    if (!IsTimed(line)) continue;
    absl::StatusOr<online::Event> event = ReadEvent(line);
    if (!event.ok()) return AtLine(event.status().message());
    return *std::move(event);
  }
}

absl::Status LogReader::Survey() {
  while (true) {
    ASSIGN_OR_RETURN(const string_view line, NextLine());
    if (line.empty()) break;
    if (file_.eof() && IsTorn(line)) {
      summary_.torn_line = line_number_;
    } else if (const absl::Status read = SurveyLine(line); !read.ok()) {
      return AtLine(read.message());
    }
  }
  if (summary_.verdict && !has_cause_) InferEnding(actions_, summary_);
  if (has_version_ || summary_.events > 0 || summary_.verdict || summary_.ending.quiet) {
    return absl::OkStatus();
  }
  return text::InvalidAt(
      path_, "this is no log; it has no line such as '1.5 input press' or 'lockstep-log 1'");
}

absl::Status LogReader::SurveyLine(string_view line) {
  string_view rest = line;
  const string_view first = TakeWord(rest);
  if (!IsTimed(line)) return ReadFact(first, rest);
  if (summary_.verdict) return Invalid("nothing can happen after the verdict");
  if (TakeWord(rest) == "verdict") {
    RETURN_IF_ERROR(TakeTime(line, summary_.conclusion.time));
    const string_view name = TakeWord(rest);
    summary_.verdict = online::VerdictNamed(name);
    summary_.conclusion.text = std::string(rest);
    return summary_.verdict ? absl::OkStatus() : Wrong(name, "is not pass, fail or inconclusive");
  }
  ASSIGN_OR_RETURN(const online::Event event, ReadEvent(line));
  if (event.time < summary_.last_event) {
    return Wrong(first, "is earlier than the event before it, at " +
                            vclock::FormatSeconds(summary_.last_event));
  }
  summary_.last_event = event.time;
  ++summary_.events;
  return absl::OkStatus();
}

absl::Status LogReader::ReadFact(string_view name, string_view rest) {
  LogEnding& ending = summary_.ending;
  if (name == "duration") return TakeTime(rest, summary_.duration);
  if (name == "tolerance") return TakeTime(rest, summary_.tolerance);
  if (name == "input-transit") return TakeTime(rest, summary_.input_transit);
  if (name == "output-transit") return TakeTime(rest, summary_.output_transit);
  if (name == "ended") return TakeTime(rest, ending.ended);
  if (name == "quiet") return TakeTime(rest, ending.quiet);
  if (name == "stalled") return TakeTime(rest, ending.stalled);
  if (name == "doubt") return TakeTime(rest, ending.doubt);
  if (name == "fault") return TakeTimedText(rest, ending.fault);
  if (name == "stopped") return TakeTimedText(rest, ending.stopped);
  if (name == "late") {
    RETURN_IF_ERROR(TakeTime(rest, ending.late.emplace().time));
    ASSIGN_OR_RETURN(ending.late->action, ParseAction(actions_, rest, false));
  }
  if (name == "input" || name == "output" || name == "verdict") {
    return Wrong(name, "needs a time before it");
  }
  if (name == "lockstep-log" && rest != "1") {
    return Wrong(rest, "is a version of the log that this Lockstep cannot read; it reads 1");
  }
  if (name == "seed" && !absl::SimpleAtoi(rest, &summary_.seed.emplace())) {
    return Wrong(rest, "is not a seed");
  }
  if (name == "clock") {
    if (rest != "host" && rest != "virtual") return Wrong(rest, "is neither virtual nor host");
    summary_.host_clock = rest == "host";
  }
  if (name == "unrepeatable") ending.unrepeatable = std::string(rest);
  if (name == "expected") summary_.expects_silence = rest == "silence";
  has_version_ = has_version_ || name == "lockstep-log";
  has_cause_ = has_cause_ || name == "cause";
  return absl::OkStatus();
}

absl::StatusOr<online::Event> LogReader::ReadEvent(string_view line) const {
  online::Event event;
  RETURN_IF_ERROR(TakeTime(line, event.time));
  const string_view kind = TakeWord(line);
  const bool input = kind == "input";
  if (!input && kind != "output") return Wrong(kind, "is not input, output or verdict");
  ASSIGN_OR_RETURN(event.action, ParseAction(actions_, TakeWord(line), input));
  const string_view word = line.substr(0, line.find_first_of(" \t\r#"));
  if (const std::optional<online::Order> order = online::OrderNamed(word); input && order) {
    event.order = *order;
    line.remove_prefix(word.size());
  }
  line = absl::StripLeadingAsciiWhitespace(line);
  if (line.empty() || line.front() == '#') return event;
  return Wrong(line, input ? "is not program-first, input-first or at-once" : "was not expected");
}

// A run's own log, which has a seed, may stop in the middle of a line. But an editor may also have
// dropped the last newline, so the line counts unless it can be the start of a longer one.
bool LogReader::IsTorn(string_view line) const {
  if (!summary_.seed || summary_.verdict) return false;
  if (!IsTimed(line)) return true;
  string_view rest = line;
  TakeWord(rest);
  const string_view kind = TakeWord(rest);
  const string_view word = TakeWord(rest);
  if (kind == "verdict") return !online::VerdictNamed(word);
  if (!ReadEvent(line).ok()) return true;
  if (kind == "input") return rest.empty();
  return std::ranges::any_of(actions_, [&](const online::ActionDeclaration& other) {
    const bool has_more = other.channel != word || !other.values.empty() || !other.bounds.empty();
    return has_more && absl::StartsWith(other.channel, word);
  });
}

absl::StatusOr<string_view> LogReader::NextLine() {
  while (true) {
    ++line_number_;
    file_.getline(buffer_.data(), std::ssize(buffer_));
    if (file_.bad()) return absl::ErrnoToStatus(errno, path_ + ": cannot read the log");
    if (file_.gcount() == 0) return string_view();
    if (file_.fail()) return AtLine("a line can have 1 MiB at most");
    string_view line(buffer_.data(), file_.gcount() - (file_.eof() ? 0 : 1));
    if (absl::StrContains(line, '\0'))
      return AtLine("a log is text in UTF-8, and this line has a NUL");
    if (line_number_ == 1) absl::ConsumePrefix(&line, "\xEF\xBB\xBF");
    line = absl::StripAsciiWhitespace(line);
    if (!line.empty() && line.front() != '#') return line;
  }
}

absl::Status LogReader::AtLine(string_view message) const {
  return text::InvalidAt(text::FileLine(path_, line_number_), message);
}

}  // namespace lockstep::adapter
