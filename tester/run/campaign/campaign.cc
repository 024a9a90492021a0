#include "tester/run/campaign/campaign.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tester/adapter/log/log.h"
#include "tester/run/campaign/collisions.h"
#include "tester/run/campaign/results_file.h"
#include "tester/run/campaign/shard_lock.h"
#include "tester/run/campaign/workers.h"
#include "vclock/base/ending.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/system.h"
#include "vclock/world/cpus.h"

namespace lockstep::campaign {
namespace {

using online::Verdict;

// A worker answers with a line that has the time of the run's last event, a space and its symptom.
// Then comes one of these, and the rest.
constexpr char kFindings = 'F';
constexpr char kError = 'E';

// How a run went wrong, as "KIND: DETAILS" without numbers, so that many runs share it. Empty if it
// passed, or if only the tester's imprecision is in doubt.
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

std::string HeadOf(const absl::StatusOr<run::Report>& report) {
  const bool any = report.ok() && !report->result.last_events.empty();
  return absl::StrCat(any ? report->result.last_events.back().time.count() : 0, " ",
                      SymptomOf(report), "\n");
}

vclock::Duration LastEventIn(const Answer& answer) {
  return vclock::Duration(std::stoll(answer.text));
}

std::string SymptomIn(const Answer& answer) {
  const size_t start = answer.text.find(' ') + 1;
  return answer.died ? "" : answer.text.substr(start, answer.text.find('\n') - start);
}

absl::string_view BodyOf(const Answer& answer) {
  return absl::string_view(answer.text).substr(answer.text.find('\n') + 1);
}

// A blank one for an error.
Run RunIn(const Answer& answer) {
  const absl::StatusOr<Results> findings = DecodeFindings(BodyOf(answer).substr(1));
  return findings.ok() ? findings->runs.at(answer.task.seed) : Run();
}

bool OfOneKind(const std::string& symptom, const std::string& other) {
  return symptom.substr(0, symptom.find(':')) == other.substr(0, other.find(':'));
}

// The first seeds that are not of this shard.
std::vector<uint64_t> SeedsElsewhere(const Results& results) {
  constexpr size_t kMost = 100;
  const Identity& identity = results.identity;
  std::vector<uint64_t> seeds;
  for (uint64_t run = 0; run < identity.runs && seeds.size() < kMost; ++run) {
    if (!results.shards.contains((run % identity.shards) + 1)) {
      seeds.push_back(identity.first_seed + run);
    }
  }
  return seeds;
}

bool Interrupted() { return vclock::EndingSignal() != 0; }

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

  std::string Do(Task task) {
    if (task.kind == Task::Kind::kRefine) return HeadOf(run::Report()) + Refine();
    // Claims are seen only within one network namespace, so this comes first.
    if (plan_.pin && !cpu_) cpu_.emplace(1);
    const bool is_trial = task.kind == Task::Kind::kTrial;
    const absl::Status ready = plan_.private_networks ? EnterPrivateNetwork() : absl::OkStatus();
    absl::StatusOr<run::Report> report = !ready.ok() ? ready
                                         : is_trial  ? plan_.trial(task.seed, task.trial)
                                                     : plan_.run(task.seed);
    const std::string head = HeadOf(report);
    return is_trial ? head : head + Describe(task.seed, std::move(report));
  }

 private:
  std::string Describe(uint64_t seed, absl::StatusOr<run::Report> report) {
    if (!report.ok()) return kError + std::string(report.status().message());
    Results findings = {.runs = {{seed, Run::Of(*report)}},
                        .coverage = report->result.coverage,
                        .unseen_pulse = report->unseen_pulse,
                        .output_counts = report->output_counts};
    // Seeds ascend, so only a worse run than all before it can be the one that is shown in full.
    if (!worst_ || Severity(report->result.verdict) > Severity(worst_->result.verdict)) {
      findings.detail = plan_.describe(*report);
      worst_ = *std::move(report);
    }
    return kFindings + EncodeFindings(findings);
  }

  std::string Refine() {
    if (!worst_) return kFindings + EncodeFindings({});
    plan_.refine(*worst_);
    return kFindings + EncodeFindings({.detail = plan_.describe(*worst_)});
  }

  const Plan& plan_;
  std::optional<vclock::CpuClaim> cpu_;
  std::optional<run::Report> worst_;
};

class Conductor {
 public:
  Conductor(const Plan& plan, Results& results)
      : plan_(plan),
        results_(results),
        tester_(plan),
        jobs_(std::min(plan.jobs, plan.seeds.size())),
        company_(std::max<size_t>(jobs_, 2)),
        lock_(plan.shared_name),
        workers_(company_ + 1, [this](Task task) {
          lock_.Release();
          return tester_.Do(task);
        }) {}

  absl::Status Conduct() {
    if (plan_.alone) GoOneAtATime();
    while (HasRunsToMake() && AwaitTurn()) {
      for (size_t worker = 0; worker < (one_at_a_time_ ? 1 : jobs_); ++worker) {
        Feed(one_at_a_time_ ? company_ : worker);
      }
      Drain();
      ResolveSuspects();
      if (!one_at_a_time_) lock_.Release();
    }
    if (had_enough_) errors_.clear();
    if (plan_.trial && !results_.IsSuite() && !results_.runs.empty() &&
        !results_.SkipsEmptyRuns()) {
      LookElsewhere();
    }
    if (plan_.refine && !Stopping() && finder_ && results_.detail &&
        results_.runs.at(results_.detail->seed).verdict == Verdict::kFail && AwaitTurn() &&
        workers_.Give(*finder_, {Task::Kind::kRefine, results_.detail->seed}).ok()) {
      Drain();
    }
    if (errors_.empty()) return absl::OkStatus();
    const auto& [seed, message] = *errors_.begin();
    if (seed == plan_.seeds.front()) return absl::FailedPreconditionError(message);
    return absl::FailedPreconditionError(absl::StrCat("with seed ", seed, ": ", message));
  }

 private:
  struct Found {
    Results findings;
    std::optional<size_t> worker;
  };

  bool Stopping() const { return Interrupted() || !errors_.empty(); }

  bool HasRunsToMake() const {
    return !Stopping() && !had_enough_ && (!collided_.empty() || next_ < plan_.seeds.size());
  }

  // False after a signal.
  bool AwaitTurn() {
    while (!Interrupted() && !lock_.TryShare()) {
      lock_.Release();
      PauseForOtherShards();
    }
    return !Interrupted();
  }

  void GoOneAtATime() {
    lock_.TakeAlone();
    one_at_a_time_ = true;
  }

  void Feed(size_t worker) {
    if (!HasRunsToMake() || !suspects_.empty() || !lock_.TryShare()) return;
    const uint64_t seed =
        collided_.empty() ? plan_.seeds[next_++] : collided_.extract(collided_.begin()).value();
    const absl::Status given = workers_.Give(worker, {Task::Kind::kRun, seed});
    if (!given.ok()) errors_.emplace(seed, given.message());
  }

  void Drain() {
    while (workers_.AnyBusy()) {
      if (const std::optional<Answer> answer = workers_.Await()) {
        if (IsSuspect(*answer)) {
          suspects_.emplace(answer->task.seed, *answer);
        } else {
          Note(*answer);
        }
        Feed(answer->worker);
      }
      if (plan_.progress) plan_.progress(results_);
    }
  }

  bool IsSuspect(const Answer& answer) const {
    const bool had_company = !one_at_a_time_ && (jobs_ > 1 || !plan_.shared_name.empty());
    return plan_.trial && had_company && !genuine_.contains(SymptomIn(answer));
  }

  // With all workers idle.
  void ResolveSuspects() {
    for (const auto& [seed, answer] : std::exchange(suspects_, {})) {
      if (!had_enough_ && !Interrupted() && IsSuspect(answer) && HasCollided(answer)) {
        GoOneAtATime();
        vclock::Warn(absl::StrCat(
            "the runs go one at a time, because seed ", seed,
            " goes wrong only beside another run; they may share a port, a socket or a lock"));
      }
      if (one_at_a_time_) {
        collided_.insert(seed);
      } else if (Interrupted() && IsSuspect(answer)) {
        LeaveInDoubt(answer);
      } else {
        Note(answer);
      }
    }
  }

  void LeaveInDoubt(const Answer& suspect) {
    Run run = RunIn(suspect);
    if (run.verdict == Verdict::kPass) return;  // It never started.
    run.verdict = Verdict::kInconclusive;
    run.kind = adapter::KindOf(online::Cause::kObstacle);
    run.reason += ", but the campaign ended before it could rule out a collision with another run";
    Take(suspect.task.seed, {.findings = {.runs = {{suspect.task.seed, run}}}});
  }

  bool HasCollided(const Answer& suspect) {
    const std::string symptom = SymptomIn(suspect);
    lock_.TakeAlone();
    const Run run = RunIn(suspect);
    Task task = {Task::Kind::kTrial, suspect.task.seed, {run.time, run.real_time}};
    const std::vector<std::string> alone = Try(task, 1);
    if (alone.empty()) return false;
    if (OfOneKind(alone.front(), symptom)) {
      genuine_.insert(alone.front());
      return false;
    }
    // A run that finds a lock taken may fail at once, or wait for it until a deadline.
    std::array instants = {run.time, LastEventIn(suspect)};
    const bool collided = IsCollision(company_, [&](size_t at_once) -> std::optional<size_t> {
      task.trial.stands_at = at_once > 1 ? std::optional(instants[0]) : std::nullopt;
      std::swap(instants[0], instants[1]);
      const std::vector<std::string> symptoms = Try(task, at_once);
      if (symptoms.empty()) return std::nullopt;
      return std::ranges::count_if(symptoms,
                                   [&](const auto& one) { return OfOneKind(one, symptom); });
    });
    if (!collided) genuine_.insert(symptom);
    return collided;
  }

  // Nothing may ever merge the shards, as under Bazel. So one with only empty runs finds out for
  // itself whether the whole campaign is empty.
  void LookElsewhere() {
    const Trial to_its_end = {.time = vclock::Duration::max() / 4};
    for (const uint64_t seed : SeedsElsewhere(results_)) {
      if (Stopping() || !AwaitTurn()) return;
      const std::vector<std::string> symptoms = Try({Task::Kind::kTrial, seed, to_its_end}, 1);
      if (symptoms.empty() || OfOneKind(symptoms[0], adapter::KindOf(online::Cause::kEmpty)))
        continue;
      results_.seed_elsewhere = seed;
      return;
    }
  }

  // Their symptoms, or none after a signal. Only the first stands still.
  std::vector<std::string> Try(Task task, size_t at_once) {
    std::vector<std::string> symptoms;
    for (size_t worker = 0; worker < at_once; ++worker) {
      workers_.Give(worker, task).IgnoreError();
      task.trial.stands_at.reset();
      task.trial.starts_late = true;
    }
    while (workers_.AnyBusy()) {
      if (const std::optional<Answer> answer = workers_.Await()) {
        if (answer->died && finder_ == answer->worker) finder_.reset();
        symptoms.push_back(SymptomIn(*answer));
      }
      if (plan_.progress) plan_.progress(results_);
    }
    if (Interrupted()) symptoms.clear();
    return symptoms;
  }

  void Note(const Answer& answer) {
    if (answer.died) {
      if (finder_ == answer.worker) finder_.reset();
      return Lose(answer.task, answer.text);
    }
    const absl::string_view body = BodyOf(answer).substr(1);
    if (BodyOf(answer).front() == kError) {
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
    if (Interrupted()) return;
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
  size_t jobs_;
  // Workers for a trial. One more, which has seen no collision, is for runs alone.
  size_t company_;
  ShardLock lock_;
  Workers workers_;
  size_t next_ = 0;
  std::optional<size_t> finder_;            // The worker that has the run shown in full.
  std::map<uint64_t, std::string> errors_;  // By seed.
  std::map<uint64_t, Found> waiting_;       // For the runs before them.
  size_t taken_ = 0;
  bool had_enough_ = false;

  std::map<uint64_t, Answer> suspects_;   // Runs that may have collided, by seed.
  std::set<std::string> genuine_ = {""};  // Symptoms that are known to need no collision.
  std::set<uint64_t> collided_;           // To be made again.
  bool one_at_a_time_ = false;
};

}  // namespace

absl::Status Conduct(const Plan& plan, Results& results) {
  const vclock::RealInstant began = vclock::RealClock::now();
  absl::Status status = Conductor(plan, results).Conduct();
  results.real_time += vclock::RealClock::now() - began;
  return status;
}

absl::Status ProbePrivateNetworks() {
  std::optional<Answer> answer;
  Workers probe(1, [](Task) { return std::string(EnterPrivateNetwork().message()); });
  RETURN_IF_ERROR(probe.Give(0, {}));
  while (!answer) answer = probe.Await();
  if (answer->text.empty()) return absl::OkStatus();
  return absl::UnavailableError((answer->died ? "a trial " : "") + answer->text);
}

size_t UsableCpus() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace lockstep::campaign
