#include "tester/run/campaign/workers.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "tester/run/campaign/results_file.h"
#include "vclock/base/children.h"
#include "vclock/base/containers.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/streams.h"
#include "vclock/base/wording.h"

namespace lockstep::campaign {
namespace {

constexpr int kTickMilliseconds = 100;

// A reply goes as this, and then its three texts.
struct ReplyHead {
  vclock::Duration last_event;
  size_t symptom_size;
  size_t findings_size;
  size_t error_size;
};

bool Send(int socket, const void* data, size_t size) {
  return vclock::SendAll(socket, {static_cast<const char*>(data), size});
}

bool Receive(int socket, void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(recv(socket, static_cast<char*>(data) + done, size - done, 0));
    if (got <= 0) return false;
    done += got;
  }
  return true;
}

bool ReceiveText(int socket, size_t size, std::string& text) {
  text.resize(size);
  return Receive(socket, text.data(), size);
}

std::string Fate(int status) {
  if (WIFEXITED(status)) return vclock::DescribeExit(status);
  return "was killed by " + vclock::SignalName(WTERMSIG(status));
}

}  // namespace

Workers::Workers(size_t count, std::function<Reply(Task)> work)
    : work_(std::move(work)),
      workers_(count),
      strangers_(vclock::OwnChildren()),
      old_child_handler_(std::signal(SIGCHLD, SIG_DFL)) {
  vclock::DeferEndingSignals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Workers::~Workers() {
  for (Worker& worker : workers_) worker.socket = {};
  vclock::KillChildren(strangers_);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  std::signal(SIGCHLD, old_child_handler_);
}

absl::Status Workers::Give(size_t worker, Task task) {
  Worker& chosen = workers_[worker];
  if (chosen.pid == 0) RETURN_IF_ERROR(Start(chosen));
  chosen.task = task;
  Send(chosen.socket.get(), &task, sizeof task);  // If it has died, Await() will tell.
  return absl::OkStatus();
}

absl::Status Workers::Start(Worker& worker) {
  ASSIGN_OR_RETURN(vclock::StreamEnds ends, vclock::SocketToChild());
  worker.socket = std::move(ends.ours);
  std::fflush(nullptr);
  const int pid = fork();
  if (pid < 0) return absl::ErrnoToStatus(errno, "cannot start a worker");
  if (pid == 0) Serve(ends.theirs.get());
  worker.pid = pid;
  return absl::OkStatus();
}

void Workers::Serve(int socket) noexcept {
  workers_.clear();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  vclock::HandleEndingSignals(vclock::kWorkersGrace);
  for (Task task; Receive(socket, &task, sizeof task);) {
    const Reply reply = work_(task);
    const std::string findings = EncodeFindings(reply.findings);
    // A run that a signal has cut short is no result, but a failure that is half shrunk is.
    if (vclock::EndingSignal() != 0 && task.kind != Task::Kind::kShrink) {
      vclock::DieOf(vclock::EndingSignal());
    }
    const ReplyHead head = {reply.last_event, reply.symptom.size(), findings.size(),
                            reply.error.size()};
    if (!Send(socket, &head, sizeof head)) break;
    if (!vclock::SendAll(socket, reply.symptom + findings + reply.error)) break;
  }
  _exit(0);
}

bool Workers::AnyBusy() const {
  return std::ranges::any_of(workers_, [](const Worker& one) { return one.task.has_value(); });
}

std::optional<Reply> Workers::Await() {
  std::vector<pollfd> watches = Map(workers_, [](const Worker& worker) {
    return pollfd{worker.task ? worker.socket.get() : -1, POLLIN, 0};
  });
  poll(watches.data(), watches.size(), kTickMilliseconds);
  if (vclock::EndingSignal() != 0 && !std::exchange(passed_on_, true)) {
    for (const Worker& worker : workers_) {
      if (worker.task) kill(worker.pid, vclock::EndingSignal());
    }
  }
  for (size_t index = 0; index < workers_.size(); ++index) {
    if (watches[index].revents != 0) return Collect(index);
  }
  return std::nullopt;
}

Reply Workers::Collect(size_t index) {
  Worker& worker = workers_[index];
  const Task task = *std::exchange(worker.task, std::nullopt);
  const int socket = worker.socket.get();
  Reply reply = {index, task};
  std::string findings;
  if (ReplyHead head{}; Receive(socket, &head, sizeof head) &&
                        ReceiveText(socket, head.symptom_size, reply.symptom) &&
                        ReceiveText(socket, head.findings_size, findings) &&
                        ReceiveText(socket, head.error_size, reply.error)) {
    absl::StatusOr<Results> decoded = DecodeFindings(findings);
    if (!decoded.ok()) return {index, task, "gave an answer that cannot be read"};
    reply.last_event = head.last_event;
    reply.findings = *std::move(decoded);
    return reply;
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(worker.pid, &status, 0));
  worker = {};
  return {index, task, Fate(status)};
}

}  // namespace lockstep::campaign
