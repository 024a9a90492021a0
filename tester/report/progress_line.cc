#include <sys/ioctl.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "tester/report/live_view.h"

namespace lockstep::report {

void ProgressLine::Show(const campaign::Results& results) {
  if (!on_terminal_) return;
  const uint64_t total = results.Planned();
  const uint64_t done = results.runs.size();
  if (done == total) return Erase();  // Shrinking has its own message.
  const vclock::RealInstant now = vclock::RealClock::now();
  if (drawn_ && now - *drawn_ < std::chrono::milliseconds(100)) return;
  constexpr size_t kWidth = 24;
  const size_t filled = kWidth * done / total;
  std::string line = absl::StrCat("[", std::string(filled, '#'), std::string(kWidth - filled, '.'),
                                  "] ", done, "/", total);
  if (const uint64_t failed = results.Count(Verdict::kFail)) {
    absl::StrAppend(&line, ", ", failed, " failed");
  }
  if (const uint64_t open = results.Count(Verdict::kInconclusive)) {
    absl::StrAppend(&line, ", ", open, " inconclusive");
  }
  if (done > 0) {
    const absl::Duration left = absl::FromChrono(now - began_) / done * (total - done);
    absl::StrAppend(&line, ", ", absl::FormatDuration(absl::Ceil(left, absl::Seconds(1))), " left");
  }
  Draw(std::move(line));
}

void ProgressLine::Show(const search::Statistics& so_far) {
  constexpr std::chrono::milliseconds kPeriod(500);
  if (!on_terminal_ || vclock::RealClock::now() - drawn_.value_or(began_) < kPeriod) return;
  Draw(absl::StrFormat("searching: %d discrete states, %d zones, %d waiting, %d MiB",
                       so_far.discrete_states, so_far.zones, so_far.waiting, so_far.bytes >> 20));
}

void ProgressLine::Draw(std::string line) {
  drawn_ = vclock::RealClock::now();
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line = line.substr(0, size.ws_col - 1);  // A line that wraps cannot be drawn over.
  }
  absl::FPrintF(stderr, "\r%s\033[K", line);
}

void ProgressLine::Erase() {
  if (std::exchange(drawn_, std::nullopt)) std::fputs("\r\033[K", stderr);
}

}  // namespace lockstep::report
