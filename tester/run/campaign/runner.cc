#include "tester/run/campaign/runner.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tester/adapter/log/log.h"
#include "tester/run/campaign/isolation.h"

namespace lockstep::campaign {
namespace {

std::string SymptomOf(const absl::StatusOr<run::Report>& report) {
  std::string symptom = absl::StrCat("error: ", report.status().message());
  if (report.ok()) {
    const online::Result& result = report->result;
    if (result.verdict == Verdict::kPass || result.cause == online::Cause::kDoubt) return "";
    symptom = absl::StrCat(adapter::KindOf(result.cause), ": ", result.reason,
                           report->error_lines.empty() ? "" : report->error_lines.back());
  }
  std::erase_if(symptom, [](char c) { return absl::ascii_isdigit(c) || c == '.' || c == '\n'; });
  return symptom;
}

}  // namespace

Reply Runner::Do(Task task) {
  if (task.kind == Task::Kind::kShrink) {
    if (!worst_) return {};
    workload_.shrink(*worst_);
    return {.findings = {.detail = DescribeWorst(task.seed)}};
  }
  if (workload_.prepare) workload_.prepare();
  // Claims are seen only within one network namespace, so this comes first.
  if (workload_.pin && !cpu_) cpu_.emplace(1);
  const bool repeats = task.kind == Task::Kind::kRepeat;
  const absl::Status ready = workload_.private_networks ? EnterPrivateNetwork() : absl::OkStatus();
  absl::StatusOr<run::Report> report = !ready.ok() ? ready
                                       : repeats   ? workload_.repeat(task.seed, task.repetition)
                                                   : workload_.run(task.seed);
  const absl::Status error = report.ok() ? report->written : report.status();
  Reply reply = {.symptom = SymptomOf(report), .error = std::string(error.message())};
  if (!report.ok() || repeats) return reply;
  const online::Result& result = report->result;
  if (!result.last_events.empty()) reply.last_event = result.last_events.back().time;
  reply.findings = {.runs = {{task.seed, Run::Of(*report)}},
                    .coverage = result.coverage,
                    .unseen_pulse = report->unseen_pulse,
                    .output_counts = report->output_counts};

  // Seeds ascend, so only a worse run than all before it can be the one that is shown in full.
  if (!worst_ || Severity(result.verdict) > Severity(worst_->result.verdict)) {
    worst_ = *std::move(report);
    reply.findings.detail = DescribeWorst(task.seed);
  }
  return reply;
}

// In a suite `seed` is the test's number, and not the report's seed.
Detail Runner::DescribeWorst(uint64_t seed) const {
  Detail detail = workload_.describe(*worst_);
  detail.seed = seed;
  return detail;
}

}  // namespace lockstep::campaign
