#include "tester/run/campaign/runner.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/adapter/log/log.h"
#include "tester/run/campaign/isolation.h"
#include "tester/run/campaign/results_file.h"

namespace lockstep::campaign {
namespace {

std::string SymptomOf(const absl::StatusOr<run::Report>& report) {
  std::string symptom = absl::StrCat("error: ", report.status().message());
  if (report.ok()) {
    const online::Result& result = report->result;
    if (result.verdict == online::Verdict::kPass || result.cause == online::Cause::kDoubt)
      return "";
    symptom = absl::StrCat(adapter::KindOf(result.cause), ": ", result.reason,
                           report->error_lines.empty() ? "" : report->error_lines.back());
  }
  std::erase_if(symptom, [](char c) { return absl::ascii_isdigit(c) || c == '.' || c == '\n'; });
  return symptom;
}

}  // namespace

// The message has a line each for the last event, the symptom and the findings, and then the error.
std::string Runner::Do(Task task) {
  if (task.kind == Task::Kind::kShrink) {
    return absl::StrCat("0\n\n", EncodeFindings(ShrinkWorst(task.seed)), "\n");
  }
  // Claims are seen only within one network namespace, so this comes first.
  if (workload_.pin && !cpu_) cpu_.emplace(1);
  const bool repeats = task.kind == Task::Kind::kRepeat;
  const absl::Status ready = workload_.private_networks ? EnterPrivateNetwork() : absl::OkStatus();
  absl::StatusOr<run::Report> report = !ready.ok() ? ready
                                       : repeats   ? workload_.repeat(task.seed, task.repetition)
                                                   : workload_.run(task.seed);
  const bool any = report.ok() && !report->result.last_events.empty();
  const std::string head = absl::StrCat(any ? report->result.last_events.back().time.count() : 0,
                                        "\n", SymptomOf(report), "\n");
  const absl::Status error = report.ok() ? report->written : report.status();
  const Results findings =
      report.ok() && !repeats ? Findings(task.seed, *std::move(report)) : Results();
  return absl::StrCat(head, EncodeFindings(findings), "\n", error.message());
}

Results Runner::Findings(uint64_t seed, run::Report report) {
  Results findings = {.runs = {{seed, Run::Of(report)}},
                      .coverage = report.result.coverage,
                      .unseen_pulse = report.unseen_pulse,
                      .output_counts = report.output_counts};
  // Seeds ascend, so only a worse run than all before it can be the one that is shown in full.
  if (!worst_ || Severity(report.result.verdict) > Severity(worst_->result.verdict)) {
    worst_ = std::move(report);
    findings.detail = DescribeWorst(seed);
  }
  return findings;
}

Results Runner::ShrinkWorst(uint64_t seed) {
  if (!worst_) return {};
  workload_.shrink(*worst_);
  return {.detail = DescribeWorst(seed)};
}

// In a suite `seed` is the test's number, and not the report's seed.
Detail Runner::DescribeWorst(uint64_t seed) const {
  Detail detail = workload_.describe(*worst_);
  detail.seed = seed;
  return detail;
}

Reply ReadReply(const Message& message) {
  if (message.died) return {message.worker, message.task, message.text};
  const std::vector<absl::string_view> parts =
      absl::StrSplit(message.text, absl::MaxSplits('\n', 3));
  int64_t last_event = 0;
  absl::StatusOr<Results> findings;
  if (parts.size() == 4 && absl::SimpleAtoi(parts[0], &last_event))
    findings = DecodeFindings(parts[2]);
  if (!findings.ok()) return {message.worker, message.task, "gave an answer that cannot be read"};
  return {.worker = message.worker,
          .task = message.task,
          .symptom = std::string(parts[1]),
          .last_event = vclock::Duration(last_event),
          .findings = *std::move(findings),
          .error = std::string(parts[3])};
}

}  // namespace lockstep::campaign
