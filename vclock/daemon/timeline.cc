#include "vclock/daemon/timeline.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "vclock/base/errors.h"
#include "vclock/base/json.h"
#include "vclock/page/syscalls.h"

namespace lockstep::vclock {
namespace {

// The format counts in microseconds.
std::string Microseconds(Duration span) {
  return absl::StrFormat("%d.%03d", span.count() / 1000, span.count() % 1000);
}

}  // namespace

absl::Status Timeline::Open(const std::string& path) {
  ASSIGN_OR_RETURN(file_,
                   OutputFile::Prepare(path, OutputFile::Mode::kBuffered, OutputKind::kTrace));
  file_->Write(R"({"displayTimeUnit":"ns","traceEvents":[)");
  return absl::OkStatus();
}

void Timeline::Begin() {
  if (is_open()) file_->Begin();
}

void Timeline::Rests(const Member& member, const Slot& slot, Instant now) {
  const bool waits = slot.state.load().phase() == Phase::kWaiting;
  const long call = waits ? slot.wait.call : member.sighting.call;
  Slice& slice = open_[member.tid];
  if (slice.pid == 0 || slice.programs_run != member.programs_run) WriteNames(member);
  if (slice.pid != 0) {
    const bool spins_on = call == SYS_clock_gettime;
    if (slice.call == call && (slice.turns == slot.turns || spins_on)) return;
    WriteSlice(member.tid, slice, now);
  }
  const bool timed = waits && slot.wait.kind != Wait::Kind::kSpinStep;
  slice = {
      member.pid, member.programs_run, call, slot.turns, now, timed ? slot.wait.deadline : kNever};
}

void Timeline::Ends(const Member& member, Instant now) {
  if (auto slice = open_.extract(member.tid)) WriteSlice(member.tid, slice.mapped(), now);
}

void Timeline::Close(Instant now) {
  if (!is_open()) return;
  for (const auto& [tid, slice] : open_) WriteSlice(tid, slice, now);
  file_->Write("\n]}\n");
  file_.reset();
}

void Timeline::WriteSlice(int tid, const Slice& slice, Instant now) {
  if (now == slice.began) return;
  WriteEvent(absl::StrFormat(
      R"({"ph":"X","name":"%s","pid":%d,"tid":%d,"ts":%s,"dur":%s,"args":{"timed_out":%s}})",
      CallName(slice.call), slice.pid, tid, Microseconds(slice.began.time_since_epoch()),
      Microseconds(now - slice.began), now >= slice.deadline ? "true" : "false"));
}

void Timeline::WriteNames(const Member& member) {
  for (const auto& [kind, id] : {std::pair("process", member.pid), {"thread", member.tid}}) {
    WriteEvent(
        absl::StrFormat(R"({"ph":"M","name":"%s_name","pid":%d,"tid":%d,"args":{"name":%s}})", kind,
                        member.pid, member.tid, Dump(ThreadName(id))));
  }
}

void Timeline::WriteEvent(const std::string& json) {
  file_->Write(absl::StrCat(std::exchange(separator_, ","), "\n", json));
}

}  // namespace lockstep::vclock
