// The time that polls cost can reorder outputs, change the values that a program measures, and
// carry an input across a bound. So such a run is made again with polls that cost nothing.
#include <array>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tester/run/judge.h"
#include "vclock/base/output_file.h"
#include "vclock/base/scratch.h"
#include "vclock/base/status_macros.h"

namespace lockstep::run {
namespace {

absl::Status CopyLog(const std::string& from, const std::string& to) {
  ASSIGN_OR_RETURN(const auto file,
                   vclock::OutputFile::Prepare(to, vclock::OutputFile::Mode::kWhole));
  file->Begin();
  std::ifstream log(from, std::ios::binary);
  std::array<char, size_t{64} << 10> buffer{};
  while (log.read(buffer.data(), buffer.size()).gcount() > 0) {
    file->Write({buffer.data(), static_cast<size_t>(log.gcount())});
  }
  return file->Close();
}

// Returns the report that stands, and leaves its log.
absl::StatusOr<Report> RerunWithFreePolls(const Setup& setup, const Options& options,
                                          Report first) {
  Options again = options;
  again.world.free_polls = true;
  again.world.on_paced_step = nullptr;
  again.on_event = nullptr;
  again.watch = nullptr;
  absl::StatusOr<vclock::ScratchFolder> scratch;
  if (!options.log_path.empty()) {
    scratch = vclock::MakeScratchFolder();
    RETURN_IF_ERROR(scratch.status());
    again.log_path = (*scratch)->path() + "/log";
  }
  absl::StatusOr<Report> rerun = RunAndLog(setup, again);
  if (!rerun.ok()) {
    first.notes.push_back(
        absl::StrCat("a rerun with free polls could not be made: ", rerun.status().message()));
    return first;
  }
  first.interrupting_signal = rerun->interrupting_signal;
  if (rerun->result.busy || rerun->interrupting_signal != 0) return first;
  rerun->result.polls_were_free = true;
  rerun->notes.emplace_back("this is a rerun in which the program's polls took no time");
  if (!scratch.ok()) return rerun;
  RETURN_IF_ERROR(CopyLog(again.log_path, options.log_path));
  return rerun;
}

}  // namespace

// A failure that polls could explain has been made inconclusive already.
bool PollsMayBeToBlame(const Options& options, const Report& report) {
  const online::Result& result = report.result;
  return result.verdict == online::Verdict::kInconclusive &&
         result.time_added > vclock::Duration::zero() && !options.world.fast_spins &&
         !result.busy && report.interrupting_signal == 0;
}

absl::StatusOr<Report> RunOnce(const Setup& setup, const Options& options) {
  const absl::Time began = absl::Now();
  absl::StatusOr<Report> report = RunAndLog(setup, options);
  if (report.ok() && options.reruns_for_polls && !options.simulate &&
      PollsMayBeToBlame(options, *report)) {
    report = RerunWithFreePolls(setup, options, *std::move(report));
  }
  if (report.ok()) report->real_time = absl::ToChronoNanoseconds(absl::Now() - began);
  return report;
}

}  // namespace lockstep::run
