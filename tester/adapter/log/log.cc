#include "tester/adapter/log/log.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::adapter {
namespace {

using online::Cause;

// These endings do not follow from the events and the model alone.
bool TesterGaveUp(Cause cause) {
  return cause == Cause::kObstacle || cause == Cause::kInputRefused ||
         cause == Cause::kInputMissing || cause == Cause::kTooManyStates;
}

std::string OneLine(const std::string& text) { return absl::StrReplaceAll(text, {{"\n", " "}}); }

std::string VerdictLine(const online::Result& result) {
  return absl::StrCat(vclock::FormatSeconds(result.time), " verdict ", Name(result.verdict), " ",
                      OneLine(result.reason), "\n");
}

std::string EndingLines(const std::vector<online::ActionDeclaration>& actions,
                        const LogEnding& ending) {
  std::string lines;
  const auto add = [&](const char* name, vclock::Duration time, const std::string& text = "") {
    absl::StrAppend(&lines, name, " ", vclock::FormatSeconds(time), text.empty() ? "" : " ",
                    OneLine(text), "\n");
  };
  // Excuses come first, so that a log that is cut anywhere blames no more than the whole one.
  if (ending.stalled) add("stalled", *ending.stalled);
  if (ending.stopped) add("stopped", ending.stopped->time, ending.stopped->text);
  if (ending.doubt > vclock::Duration::zero()) add("doubt", ending.doubt);
  if (ending.late) add("late", ending.late->time, online::Label(actions, ending.late->action));
  if (ending.fault) add("fault", ending.fault->time, ending.fault->text);
  if (ending.ended) add("ended", *ending.ended);
  if (ending.quiet) add("quiet", *ending.quiet);
  return lines;
}

}  // namespace

const char* KindOf(Cause cause) {
  switch (cause) {
    case Cause::kNone:
      break;
    case Cause::kWrongOutput:
      return "wrong-output";
    case Cause::kWrongValues:
      return "wrong-values";
    case Cause::kEarlyOutput:
      return "early-output";
    case Cause::kLateOutput:
      return "late-output";
    case Cause::kSilence:
      return "silence";
    case Cause::kFault:
      return "program-fault";
    case Cause::kForbidden:
      return "forbidden-state";
    case Cause::kObstacle:
      return "obstacle";
    case Cause::kDoubt:
      return "near-miss";
    case Cause::kUnreceived:
      return "unreceived-output";
    case Cause::kInputRefused:
      return "refused-input";
    case Cause::kInputMissing:
      return "missing-input";
    case Cause::kTimeLock:
      return "time-lock";
    case Cause::kTooManyStates:
      return "too-many-states";
    case Cause::kEmpty:
      return "empty-run";
  }
  return "other";
}

std::string LogLine(const std::vector<online::ActionDeclaration>& actions,
                    const online::Event& event) {
  const std::string label = online::Label(actions, event.action);
  if (actions[event.action.declaration].direction == online::Direction::kOutput) {
    return absl::StrCat(vclock::FormatSeconds(event.time), " output ", label, "\n");
  }
  return absl::StrCat(
      vclock::FormatSeconds(event.time), " input ", label,
      event.order == online::Order::kInputFirst ? " input-first\n" : " program-first\n");
}

absl::StatusOr<Log> Log::Create(const std::string& path, const Header& header,
                                std::vector<online::ActionDeclaration> actions) {
  ASSIGN_OR_RETURN(auto file,
                   vclock::OutputFile::Prepare(path, vclock::OutputFile::Mode::kUnbuffered,
                                               vclock::OutputKind::kLog));
  Log log;
  log.file_ = std::move(file);
  log.actions_ = std::move(actions);
  log.file_->Write(absl::StrCat(
      "lockstep-log 1\nseed ", header.seed, "\nclock ", header.host_clock ? "host" : "virtual",
      "\nstart ", absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", header.start, absl::UTCTimeZone()),
      "\nduration ", vclock::FormatSeconds(header.duration), "\ntolerance ",
      vclock::FormatSeconds(header.tolerance), "\n"));
  return log;
}

void Log::NoteTransits(vclock::Duration input, vclock::Duration output) {
  file_->Write(absl::StrCat("input-transit ", vclock::FormatSeconds(input), "\noutput-transit ",
                            vclock::FormatSeconds(output), "\n"));
}

void Log::Record(const online::Event& event) {
  Begin();
  file_->Write(LogLine(actions_, event));
}

absl::Status Log::Finish(const online::Result& result) {
  file_->Write(VerdictLine(result));
  return file_->Close();
}

absl::Status Log::Finish(const online::Result& result, LogEnding seen) {
  seen.late = result.late_output;
  seen.doubt = std::max(seen.doubt, result.doubt);
  if (TesterGaveUp(result.cause)) seen.stopped = {result.time, result.reason};
  if (result.verdict == online::Verdict::kPass) {
    seen.quiet.reset();
    if (result.inputs + result.outputs == 0) file_->Write("expected silence\n");
  }
  const std::string cause =
      result.cause == Cause::kNone ? "" : absl::StrCat("cause ", KindOf(result.cause), "\n");
  file_->Write(cause + EndingLines(actions_, seen));
  return Finish(result);
}

}  // namespace lockstep::adapter
