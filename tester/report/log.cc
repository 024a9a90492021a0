#include "tester/report/log.h"

#include <fcntl.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/report/report.h"

namespace lockstep::report {

absl::StatusOr<Log> Log::Create(const std::string& path, const Header& header,
                                std::vector<online::ActionDeclaration> actions) {
  Log log;
  log.path_ = path;
  log.actions_ = std::move(actions);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) return absl::ErrnoToStatus(errno, path + ": cannot write the log");
  log.file_ = vclock::Descriptor(file);
  log.Write(absl::StrCat(
      "lockstep-log 1\nseed ", header.seed, "\nclock ", header.host_clock ? "host" : "virtual",
      "\nstart ", absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", header.start, absl::UTCTimeZone()),
      "\nduration ", Seconds(header.duration), "\ntolerance ", Seconds(header.tolerance), "\n"));
  if (!log.status_.ok()) return log.status_;
  return log;
}

void Log::Record(const online::Event& event) {
  const std::string label = online::Label(actions_, event.action);
  if (actions_[event.action.declaration].direction == online::Direction::kOutput) {
    return Write(absl::StrCat(Seconds(event.time), " output ", label, "\n"));
  }
  Write(absl::StrCat(
      Seconds(event.time), " input ", label,
      event.order == online::Order::kInputFirst ? " input-first\n" : " program-first\n"));
}

absl::Status Log::Finish(const online::Result& result) {
  Write(absl::StrCat(Seconds(result.time), " verdict ", Name(result.verdict), " ",
                     absl::StrReplaceAll(result.reason, {{"\n", " "}}), "\n"));
  return status_;
}

void Log::Write(const std::string& text) {
  for (size_t done = 0; done < text.size() && status_.ok();) {
    const ssize_t written = write(file_.get(), &text[done], text.size() - done);
    if (written >= 0) {
      done += written;
    } else if (errno != EINTR) {
      status_ = absl::ErrnoToStatus(errno, path_ + ": cannot write the log");
    }
  }
}

}  // namespace lockstep::report
