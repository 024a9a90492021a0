#include "tester/campaign/campaign.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "tester/campaign/summary.h"
#include "tester/campaign/workers.h"
#include "vclock/cpus.h"
#include "vclock/system.h"

namespace lockstep::campaign {
namespace {

using online::Verdict;

// The first byte of a worker's answer.
constexpr char kFindings = 'F';
constexpr char kError = 'E';
constexpr char kInterrupted = 'I';

bool WriteOnce(const char* path, const std::string& text) {
  const vclock::Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  return write(file.get(), text.data(), text.size()) == std::ssize(text);
}

// Programs keep their user and group, and lose at exec the powers that this gives us.
bool EnterUserNamespace() {
  const std::string user = absl::StrCat(geteuid(), " ", geteuid(), " 1");
  const std::string group = absl::StrCat(getegid(), " ", getegid(), " 1");
  return unshare(CLONE_NEWUSER) == 0 && WriteOnce("/proc/self/setgroups", "deny") &&
         WriteOnce("/proc/self/uid_map", user) && WriteOnce("/proc/self/gid_map", group);
}

// A new one for each run, so that no connection lingers from the run before.
absl::Status EnterPrivateNetwork() {
  if (unshare(CLONE_NEWNET) != 0 &&
      (errno != EPERM || !EnterUserNamespace() || unshare(CLONE_NEWNET) != 0)) {
    return absl::ErrnoToStatus(errno, "cannot make a network namespace");
  }
  const vclock::Descriptor handle(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq request{};
  absl::string_view("lo").copy(request.ifr_name, IFNAMSIZ);
  request.ifr_flags = IFF_UP;
  if (ioctl(handle.get(), SIOCSIFFLAGS, &request) != 0) {
    return absl::ErrnoToStatus(errno, "cannot bring up the loopback interface");
  }
  return absl::OkStatus();
}

// A worker's side.
class Tester {
 public:
  explicit Tester(const Plan& plan) : plan_(plan) {}

  std::string Do(Task task) { return task.kind == Task::Kind::kRun ? Test(task.seed) : Refine(); }

 private:
  std::string Test(uint64_t seed) {
    // Claims are seen only within one network namespace, so this comes first.
    if (plan_.pin && !cpu_) cpu_.emplace(1);
    const absl::Status ready = plan_.private_networks ? EnterPrivateNetwork() : absl::OkStatus();
    absl::StatusOr<report::Report> report = ready.ok() ? plan_.run(seed) : ready;
    if (!report.ok()) return kError + std::string(report.status().message());
    if (report->interrupting_signal != 0) return {kInterrupted};
    Results findings = {.runs = {{seed, Run::Of(*report)}},
                        .coverage = report->result.coverage,
                        .output_counts = report->output_counts};
    // Seeds ascend, so only a worse run than all before it can be the one that is shown in full.
    if (!worst_ || Severity(report->result.verdict) > Severity(worst_->result.verdict)) {
      findings.detail = plan_.describe(*report);
      worst_ = *std::move(report);
    }
    return kFindings + EncodeFindings(findings);
  }

  std::string Refine() {
    if (!worst_) return {kInterrupted};
    plan_.refine(*worst_);
    return kFindings + EncodeFindings({.detail = plan_.describe(*worst_)});
  }

  const Plan& plan_;
  std::optional<vclock::CpuClaim> cpu_;
  std::optional<report::Report> worst_;
};

class Conductor {
 public:
  Conductor(const Plan& plan, Results& results)
      : plan_(plan),
        results_(results),
        tester_(plan),
        workers_(std::min(plan.jobs, plan.seeds.size()),
                 [this](Task task) { return tester_.Do(task); }) {}

  absl::StatusOr<int> Conduct() {
    for (size_t worker = 0; worker < std::min(plan_.jobs, plan_.seeds.size()); ++worker) {
      Feed(worker);
    }
    Drain();
    if (had_enough_) errors_.clear();
    if (plan_.refine && !Stopping() && finder_ && results_.detail &&
        results_.runs.at(results_.detail->seed).verdict == Verdict::kFail &&
        workers_.Give(*finder_, {Task::Kind::kRefine, results_.detail->seed}).ok()) {
      Drain();
    }
    if (errors_.empty()) return workers_.interrupting_signal();
    const auto& [seed, message] = *errors_.begin();
    if (seed == plan_.seeds.front()) return absl::FailedPreconditionError(message);
    return absl::FailedPreconditionError(absl::StrCat("with seed ", seed, ": ", message));
  }

 private:
  struct Found {
    Results findings;
    std::optional<size_t> worker;
  };

  bool Stopping() const { return workers_.interrupting_signal() != 0 || !errors_.empty(); }

  void Feed(size_t worker) {
    if (Stopping() || had_enough_ || next_ == plan_.seeds.size()) return;
    const uint64_t seed = plan_.seeds[next_++];
    const absl::Status given = workers_.Give(worker, {Task::Kind::kRun, seed});
    if (!given.ok()) errors_.emplace(seed, given.message());
  }

  void Drain() {
    while (workers_.AnyBusy()) {
      if (const std::optional<Answer> answer = workers_.Await()) {
        Note(*answer);
        Feed(answer->worker);
      }
      if (plan_.progress) plan_.progress(results_);
    }
  }

  void Note(const Answer& answer) {
    if (answer.died) {
      if (finder_ == answer.worker) finder_.reset();
      return Lose(answer.task, answer.text);
    }
    const absl::string_view body = absl::string_view(answer.text).substr(1);
    if (answer.text.front() == kInterrupted) return Lose(answer.task, "was interrupted");
    if (answer.text.front() == kError) {
      errors_.emplace(answer.task.seed, body);
      return;
    }
    absl::StatusOr<Results> findings = DecodeFindings(body);
    if (!findings.ok()) return Lose(answer.task, "gave an answer that cannot be read");
    if (!plan_.enough || answer.task.kind == Task::Kind::kRefine) {
      return Take(answer.task.seed, {*std::move(findings), answer.worker});
    }
    TakeInTurn(answer.task.seed, {*std::move(findings), answer.worker});
  }

  void Take(uint64_t seed, Found found) {
    results_.Add(std::move(found.findings));
    if (results_.detail && results_.detail->seed == seed) finder_ = found.worker;
  }

  void TakeInTurn(uint64_t seed, Found found) {
    waiting_.emplace(seed, std::move(found));
    while (!had_enough_ && !waiting_.empty() && waiting_.begin()->first == plan_.seeds[taken_]) {
      const uint64_t next = plan_.seeds[taken_++];
      Take(next, std::move(waiting_.extract(next).mapped()));
      had_enough_ = plan_.enough(results_.runs.at(next));
    }
  }

  // After a signal to the campaign, the run is simply one that was not made.
  void Lose(Task task, const std::string& fate) {
    if (workers_.interrupting_signal() != 0) return;
    if (task.kind == Task::Kind::kRefine) {
      return vclock::Warn(absl::StrCat("the worker that shrank seed ", task.seed, " ", fate));
    }
    Found lost;
    lost.findings.runs[task.seed] = {Verdict::kInconclusive, "lost-worker",
                                     "the worker process of this run " + fate};
    if (!plan_.enough) return Take(task.seed, std::move(lost));
    TakeInTurn(task.seed, std::move(lost));
  }

  const Plan& plan_;
  Results& results_;
  Tester tester_;
  Workers workers_;
  size_t next_ = 0;
  std::optional<size_t> finder_;            // The worker that has the run shown in full.
  std::map<uint64_t, std::string> errors_;  // By seed.
  std::map<uint64_t, Found> waiting_;       // For the runs before them.
  size_t taken_ = 0;
  bool had_enough_ = false;
};

}  // namespace

absl::StatusOr<int> Conduct(const Plan& plan, Results& results) {
  const vclock::RealInstant began = vclock::RealClock::now();
  absl::StatusOr<int> signal = Conductor(plan, results).Conduct();
  results.real_time += vclock::RealClock::now() - began;
  return signal;
}

absl::Status ProbePrivateNetworks() {
  std::optional<Answer> answer;
  int signal = 0;
  {
    Workers probe(1, [](Task) { return std::string(EnterPrivateNetwork().message()); });
    if (absl::Status given = probe.Give(0, {}); !given.ok()) return given;
    while (!answer) answer = probe.Await();
    signal = probe.interrupting_signal();
  }
  if (signal != 0) std::raise(signal);
  if (answer->text.empty()) return absl::OkStatus();
  return absl::UnavailableError((answer->died ? "a trial " : "") + answer->text);
}

size_t UsableCpus() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace lockstep::campaign
