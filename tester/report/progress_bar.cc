#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tester/report/campaign.h"

namespace lockstep::report {

void ProgressBar::Show(const campaign::Results& results) {
  const uint64_t total = results.Planned();
  const uint64_t done = results.runs.size();
  if (done == total) return Erase();  // Shrinking has its own message.
  const absl::Time now = absl::Now();
  if (drawn_ && now - *drawn_ < absl::Milliseconds(100)) return;
  drawn_ = now;
  constexpr size_t kWidth = 24;
  const size_t filled = kWidth * done / total;
  std::string line = absl::StrCat("[", std::string(filled, '#'), std::string(kWidth - filled, '.'),
                                  "] ", done, "/", total);
  if (const uint64_t failed = results.Count(online::Verdict::kFail)) {
    absl::StrAppend(&line, ", ", failed, " failed");
  }
  if (const uint64_t open = results.Count(online::Verdict::kInconclusive)) {
    absl::StrAppend(&line, ", ", open, " inconclusive");
  }
  if (done > 0) {
    const absl::Duration left = (now - began_) / done * (total - done);
    absl::StrAppend(&line, ", ", absl::FormatDuration(absl::Ceil(left, absl::Seconds(1))), " left");
  }
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line = line.substr(0, size.ws_col - 1);  // A line that wraps cannot be drawn over.
  }
  absl::FPrintF(stderr, "\r%s\033[K", line);
}

void ProgressBar::Erase() {
  if (std::exchange(drawn_, std::nullopt)) std::fputs("\r\033[K", stderr);
}

}  // namespace lockstep::report
