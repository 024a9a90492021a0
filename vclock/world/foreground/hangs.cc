#include "vclock/world/foreground/hangs.h"

#include <csignal>

#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/terminal.h"

namespace lockstep::vclock {
namespace {

constexpr Duration kQuietBeforeNotice = std::chrono::seconds(1);

}  // namespace

// A wait of the participant's would not end for a thread that computes while nothing is due.
void HangWatcher::OnLook(Page& page) {
  if (!real_limit_ || RealClock::now() - began_ < *real_limit_) return;
  if (std::exchange(out_of_time_, true)) return;
  waits_ = ListWaits(page);
  page.ForEachSlot([](const Slot& slot) {
    if (const int pid = slot.pid; pid > 0 && slot.parent_pid == 0) kill(pid, SIGKILL);
  });
  page.everyone_suspected = page.pause = true;
}

absl::Status HangWatcher::OnNothingDue(Page& page) {
  if (noticed_ || out_of_time_) return absl::OkStatus();
  const RealInstant real = RealClock::now();
  if (std::exchange(changes_, page.changes) != page.changes) {
    survey_at_ = is_fatal_ ? real : real + kQuietBeforeNotice;
  }
  if (real < survey_at_) return absl::OkStatus();
  survey_at_ = RealInstant::max();
  if (SurveyWaits(page) > (is_fatal_ ? Awaits::kSignal : Awaits::kMember)) return absl::OkStatus();
  const std::string when = FormatDuration(page.now.load() - kWorldStart);
  deadlocked_ = is_fatal_;
  noticed_ = true;
  if (is_fatal_) return absl::AbortedError(absl::StrCat("deadlock at ", when, ":\n", WhoWaits()));
  Warn(absl::StrCat("deadlock at ", when, ", unless a signal comes from outside:\n", WhoWaits()));
  return absl::OkStatus();
}

}  // namespace lockstep::vclock
