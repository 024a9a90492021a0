#include "tester/run/campaign/collector.h"

#include "absl/strings/str_cat.h"
#include "tester/adapter/log/log.h"
#include "vclock/base/ending.h"
#include "vclock/base/system.h"

namespace lockstep::campaign {

void Collector::Add(Reply reply) {
  const uint64_t seed = reply.task.seed;
  const bool shrank = reply.task.kind == Task::Kind::kShrink;
  if (!reply.loss.empty()) {
    // After a signal to the campaign, the run is simply one that was not made.
    if (vclock::EndingSignal() != 0) return;
    if (shrank)
      return vclock::Warn(absl::StrCat("the worker that shrank seed ", seed, " ", reply.loss));
    reply.findings.runs[seed] = {online::Verdict::kInconclusive, "lost-worker",
                                 "the worker process of this run " + reply.loss};
  }
  if (!reply.error.empty()) errors_.emplace(seed, reply.error);
  if (!workload_.enough || shrank) return Take(std::move(reply));
  if (!reply.findings.runs.empty()) waiting_.emplace(seed, std::move(reply));
  while (!had_enough_ && !waiting_.empty() && waiting_.begin()->first == workload_.seeds[taken_]) {
    const uint64_t next = workload_.seeds[taken_++];
    Take(std::move(waiting_.extract(next).mapped()));
    had_enough_ = workload_.enough(results_.runs.at(next));
  }
  if (had_enough_) errors_.erase(errors_.upper_bound(workload_.seeds[taken_ - 1]), errors_.end());
}

void Collector::AddInDoubt(Reply reply) {
  for (auto& [seed, run] : reply.findings.runs) {
    run.verdict = online::Verdict::kInconclusive;
    run.kind = adapter::KindOf(online::Cause::kObstacle);
    run.reason += ", but the campaign ended before it could rule out a collision with another run";
  }
  results_.Add({.runs = std::move(reply.findings.runs)});
}

void Collector::NoteDeath(size_t worker) {
  if (finder_ == worker) finder_.reset();
}

absl::Status Collector::error() const {
  if (errors_.empty()) return absl::OkStatus();
  const auto& [seed, message] = *errors_.begin();
  if (seed == workload_.seeds.front()) return absl::FailedPreconditionError(message);
  return absl::FailedPreconditionError(absl::StrCat("with seed ", seed, ": ", message));
}

void Collector::Take(Reply reply) {
  results_.Add(std::move(reply.findings));
  if (results_.detail && results_.detail->seed == reply.task.seed) finder_ = reply.worker;
}

}  // namespace lockstep::campaign
