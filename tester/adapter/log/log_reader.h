// Reads a log, whether a run or a person wrote it. It goes through the file twice, first to check
// it and learn how it ends and then for the events, so memory does not grow with its length.
#ifndef TESTER_ADAPTER_LOG_LOG_READER_H_
#define TESTER_ADAPTER_LOG_LOG_READER_H_

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/adapter/log/log.h"

namespace lockstep::adapter {

// All that a log says besides its events.
struct LogSummary {
  std::optional<uint64_t> seed;
  bool host_clock = false;
  std::optional<vclock::Duration> duration;
  std::optional<vclock::Duration> tolerance;
  vclock::Duration input_transit{};
  vclock::Duration output_transit{};
  bool expects_silence = false;

  int64_t events = 0;
  vclock::Duration last_event{};
  LogEnding ending;
  std::optional<Verdict> verdict;
  TimedText conclusion;   // The verdict's time and reason.
  int64_t torn_line = 0;  // The number of a last line that was cut short, and so left out.
};

class LogReader {
 public:
  // An error starts with "FILE:LINE: ", or "FILE: " if it has no line.
  static absl::StatusOr<LogReader> Open(const std::string& path,
                                        std::vector<online::ActionDeclaration> actions);

  const LogSummary& summary() const { return summary_; }

  // The next input or output, or nothing after the last. Fails only if the file has changed.
  absl::StatusOr<std::optional<online::Event>> Next();

 private:
  absl::Status Survey();
  absl::Status SurveyLine(absl::string_view line);
  absl::Status ReadFact(absl::string_view name, absl::string_view rest);
  absl::StatusOr<online::Event> ReadEvent(absl::string_view line) const;
  bool IsTorn(absl::string_view line) const;

  // The next that is no comment and not blank, without blanks at its ends. Empty at the file's end.
  absl::StatusOr<absl::string_view> NextLine();
  absl::Status AtLine(absl::string_view message) const;

  std::string path_;
  std::vector<online::ActionDeclaration> actions_;
  std::ifstream file_;
  std::vector<char> buffer_;
  int64_t line_number_ = 0;
  int64_t events_read_ = 0;
  bool has_version_ = false;
  bool has_cause_ = false;
  LogSummary summary_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_LOG_LOG_READER_H_
