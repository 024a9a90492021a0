#include "tester/run/campaign/worker_pool.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "vclock/base/children.h"
#include "vclock/base/containers.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/streams.h"
#include "vclock/base/wording.h"

namespace lockstep::campaign {
namespace {

constexpr int kTickMilliseconds = 100;

// Each list and each text goes after its size.
bool Send(int socket, const Texts& texts) {
  std::string bytes = BytesOf(texts.size());
  for (const std::string& text : texts) bytes += BytesOf(text.size()) + text;
  return vclock::SendAll(socket, bytes);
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

std::optional<Texts> ReceiveTexts(int socket) {
  size_t size = 0;
  if (!Receive(socket, &size, sizeof size)) return std::nullopt;
  Texts texts(size);
  for (std::string& text : texts) {
    if (!Receive(socket, &size, sizeof size)) return std::nullopt;
    text.resize(size);
    if (!Receive(socket, text.data(), size)) return std::nullopt;
  }
  return texts;
}

std::string Fate(int status) {
  if (WIFEXITED(status)) return vclock::DescribeExit(status);
  return "was killed by " + vclock::SignalName(WTERMSIG(status));
}

}  // namespace

WorkerPool::WorkerPool(size_t count, std::function<Texts(const Texts&)> work)
    : work_(std::move(work)),
      workers_(count),
      strangers_(vclock::OwnChildren()),
      old_child_handler_(std::signal(SIGCHLD, SIG_DFL)) {
  vclock::DeferEndingSignals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

WorkerPool::~WorkerPool() {
  for (Worker& worker : workers_) worker.socket = {};
  vclock::KillChildren(strangers_);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  std::signal(SIGCHLD, old_child_handler_);
}

absl::Status WorkerPool::Give(size_t worker, Texts task) {
  Worker& chosen = workers_[worker];
  if (chosen.pid == 0) RETURN_IF_ERROR(Start(chosen));
  Send(chosen.socket.get(), task);  // If it has died, Await() will tell.
  chosen.task = std::move(task);
  return absl::OkStatus();
}

absl::Status WorkerPool::Start(Worker& worker) {
  ASSIGN_OR_RETURN(vclock::StreamEnds ends, vclock::SocketToChild());
  worker.socket = std::move(ends.ours);
  std::fflush(nullptr);
  const int pid = fork();
  if (pid < 0) return absl::ErrnoToStatus(errno, "cannot start a worker");
  if (pid == 0) Serve(ends.theirs.get());
  worker.pid = pid;
  return absl::OkStatus();
}

void WorkerPool::Serve(int socket) noexcept {
  workers_.clear();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  vclock::HandleEndingSignals(vclock::kWorkersGrace);
  while (const std::optional<Texts> task = ReceiveTexts(socket)) {
    if (!Send(socket, work_(*task))) break;
  }
  _exit(0);
}

void WorkerPool::Interrupt(size_t worker, int signal) const {
  if (workers_[worker].task) kill(workers_[worker].pid, signal);
}

bool WorkerPool::AnyBusy() const {
  return std::ranges::any_of(workers_, [](const Worker& one) { return one.task.has_value(); });
}

std::optional<WorkerPool::Answer> WorkerPool::Await() {
  std::vector<pollfd> watches = Map(workers_, [](const Worker& worker) {
    return pollfd{worker.task ? worker.socket.get() : -1, POLLIN, 0};
  });
  poll(watches.data(), watches.size(), kTickMilliseconds);
  if (vclock::EndingSignal() != 0 && !std::exchange(passed_on_, true)) {
    for (size_t index = 0; index < workers_.size(); ++index)
      Interrupt(index, vclock::EndingSignal());
  }
  for (size_t index = 0; index < workers_.size(); ++index) {
    if (watches[index].revents != 0) return Collect(index);
  }
  return std::nullopt;
}

WorkerPool::Answer WorkerPool::Collect(size_t index) {
  Worker& worker = workers_[index];
  const Texts task = *std::exchange(worker.task, std::nullopt);
  if (std::optional<Texts> texts = ReceiveTexts(worker.socket.get())) {
    return {index, task, *std::move(texts)};
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(worker.pid, &status, 0));
  worker = {};
  return {index, task, {}, Fate(status)};
}

void DieIfInterrupted() {
  if (vclock::EndingSignal() != 0) vclock::DieOf(vclock::EndingSignal());
}

}  // namespace lockstep::campaign
