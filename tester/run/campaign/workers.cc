#include "tester/run/campaign/workers.h"

#include "tester/run/campaign/results_file.h"

namespace lockstep::campaign {

Workers::Workers(size_t count, std::function<Reply(Task)> work)
    : pool_(count, [work = std::move(work)](const Texts& texts) {
        const auto task = FromBytes<Task>(texts[0]);
        const Reply reply = work(task);
        std::string findings = EncodeFindings(reply.findings);
        // A failure that is half shrunk is a result.
        if (task.kind != Task::Kind::kShrink) DieIfInterrupted();
        return Texts{reply.symptom, BytesOf(reply.last_event), std::move(findings), reply.error};
      }) {}

std::optional<Reply> Workers::Await() {
  const std::optional<WorkerPool::Answer> answer = pool_.Await();
  if (!answer) return std::nullopt;
  const auto& [worker, task_texts, texts, loss] = *answer;
  const auto task = FromBytes<Task>(task_texts[0]);
  if (!loss.empty()) return Reply{worker, task, loss};
  absl::StatusOr<Results> findings = DecodeFindings(texts[2]);
  if (!findings.ok()) return Reply{worker, task, "gave an answer that cannot be read"};
  return Reply{.worker = worker,
               .task = task,
               .symptom = texts[0],
               .last_event = FromBytes<vclock::Duration>(texts[1]),
               .findings = *std::move(findings),
               .error = texts[3]};
}

}  // namespace lockstep::campaign
