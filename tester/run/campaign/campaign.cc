#include "tester/run/campaign/campaign.h"

#include <sched.h>

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "tester/adapter/log/log.h"
#include "tester/run/campaign/collisions.h"
#include "tester/run/campaign/isolation.h"
#include "tester/run/campaign/runner.h"
#include "vclock/base/ending.h"
#include "vclock/base/real_time.h"
#include "vclock/base/terminal.h"

namespace lockstep::campaign {
namespace {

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

// Adds the workers' replies to the results, in order of seed where a campaign may end early.
class Collector {
 public:
  Collector(const Workload& workload, Results& results) : workload_(workload), results_(results) {}

  void Add(Reply reply) {
    const uint64_t seed = reply.task.seed;
    const bool shrank = reply.task.kind == Task::Kind::kShrink;
    if (!reply.loss.empty()) {
      // After a signal to the campaign, the run is simply one that was not made.
      if (Interrupted()) return;
      if (shrank)
        return vclock::Warn(absl::StrCat("the worker that shrank seed ", seed, " ", reply.loss));
      reply.findings.runs[seed] = {Verdict::kInconclusive, "lost-worker",
                                   "the worker process of this run " + reply.loss};
    }
    if (!reply.error.empty()) errors_.emplace(seed, reply.error);
    if (!workload_.enough || shrank) return Take(std::move(reply));
    if (!reply.findings.runs.empty()) waiting_.emplace(seed, std::move(reply));
    while (!had_enough_ && !waiting_.empty() &&
           waiting_.begin()->first == workload_.seeds[taken_]) {
      const uint64_t next = workload_.seeds[taken_++];
      Take(std::move(waiting_.extract(next).mapped()));
      had_enough_ = workload_.enough(results_.runs.at(next));
    }
    if (had_enough_) errors_.erase(errors_.upper_bound(workload_.seeds[taken_ - 1]), errors_.end());
  }

  // For a run that went wrong and may have collided, when there is no time left to find out.
  void AddInDoubt(Reply reply) {
    for (auto& [seed, run] : reply.findings.runs) {
      run.verdict = Verdict::kInconclusive;
      run.kind = adapter::KindOf(online::Cause::kObstacle);
      run.reason +=
          ", but the campaign ended before it could rule out a collision with another run";
    }
    results_.Add({.runs = std::move(reply.findings.runs)});
  }

  void NoteLoss(size_t worker) {
    if (finder_ == worker) finder_.reset();
  }

  // That of the first seed that has one.
  absl::Status error() const {
    if (errors_.empty()) return absl::OkStatus();
    const auto& [seed, message] = *errors_.begin();
    if (seed == workload_.seeds.front()) return absl::FailedPreconditionError(message);
    return absl::FailedPreconditionError(absl::StrCat("with seed ", seed, ": ", message));
  }

  bool has_error() const { return !errors_.empty(); }
  bool had_enough() const { return had_enough_; }

  // The worker that has the run that is shown in full, if it lives.
  std::optional<size_t> finder() const { return finder_; }

 private:
  void Take(Reply reply) {
    results_.Add(std::move(reply.findings));
    if (results_.detail && results_.detail->seed == reply.task.seed) finder_ = reply.worker;
  }

  const Workload& workload_;
  Results& results_;
  std::map<uint64_t, std::string> errors_;  // By seed.
  std::map<uint64_t, Reply> waiting_;       // For the runs before them.
  size_t taken_ = 0;
  bool had_enough_ = false;
  std::optional<size_t> finder_;
};

// Decides which worker does what, and when.
class Dispatcher {
 public:
  Dispatcher(const Workload& workload, Results& results)
      : workload_(workload),
        results_(results),
        runner_(workload),
        collector_(workload, results),
        jobs_(std::min(workload.jobs, workload.seeds.size())),
        company_(std::max<size_t>(jobs_, 2)),
        lock_(workload.shared_name),
        workers_(company_ + 1, [this](Task task) {
          lock_.Release();
          return runner_.Do(task);
        }) {}

  absl::Status RunAll() {
    if (workload_.alone) GoOneAtATime();
    while (HasRunsToMake() && lock_.Share()) {
      for (size_t worker = 0; worker < (one_at_a_time_ ? 1 : jobs_); ++worker) {
        Feed(one_at_a_time_ ? company_ : worker);
      }
      Drain();
      ResolveSuspects();
      if (!one_at_a_time_) lock_.Release();
    }
    if (workload_.repeat && !results_.IsSuite() && !results_.runs.empty() &&
        !results_.SkipsEmptyRuns()) {
      LookElsewhere();
    }
    if (workload_.shrink && !Stopping() && collector_.finder() &&
        results_.runs.at(results_.detail->seed).verdict == Verdict::kFail && lock_.Share() &&
        workers_.Give(*collector_.finder(), {Task::Kind::kShrink, results_.detail->seed}).ok()) {
      Drain();
    }
    return collector_.error();
  }

 private:
  bool Stopping() const { return Interrupted() || collector_.has_error(); }

  bool HasRunsToMake() const {
    return !Stopping() && !collector_.had_enough() &&
           (!collided_.empty() || next_ < workload_.seeds.size());
  }

  void GoOneAtATime() {
    lock_.TakeAlone();
    one_at_a_time_ = true;
  }

  void Feed(size_t worker) {
    if (!HasRunsToMake() || !suspects_.empty() || !lock_.TryShare()) return;
    const Task task = {Task::Kind::kRun, collided_.empty()
                                             ? workload_.seeds[next_++]
                                             : collided_.extract(collided_.begin()).value()};
    const absl::Status given = workers_.Give(worker, task);
    if (!given.ok()) collector_.Add({.task = task, .error = std::string(given.message())});
  }

  void AwaitReplies(absl::FunctionRef<void(Reply)> take) {
    while (workers_.AnyBusy()) {
      if (std::optional<Reply> reply = workers_.Await()) {
        if (!reply->loss.empty()) collector_.NoteLoss(reply->worker);
        take(*std::move(reply));
      }
      if (workload_.progress) workload_.progress(results_);
    }
  }

  void Drain() {
    AwaitReplies([this](Reply reply) {
      const size_t worker = reply.worker;
      if (IsSuspect(reply)) {
        suspects_[reply.task.seed] = std::move(reply);
      } else {
        collector_.Add(std::move(reply));
      }
      Feed(worker);
    });
  }

  bool IsSuspect(const Reply& reply) const {
    const bool had_company = !one_at_a_time_ && (jobs_ > 1 || !workload_.shared_name.empty());
    return workload_.repeat && had_company && collisions_.IsSuspect(reply);
  }

  // With all workers idle.
  void ResolveSuspects() {
    const auto repeat = [this](Task task, size_t at_once) { return RepeatAtOnce(task, at_once); };
    for (auto& [seed, reply] : std::exchange(suspects_, {})) {
      if (!collector_.had_enough() && !Interrupted() && IsSuspect(reply)) {
        lock_.TakeAlone();
        if (collisions_.HasCollided(reply, company_, repeat)) {
          GoOneAtATime();
          vclock::Warn(absl::StrCat(
              "the runs go one at a time, because seed ", seed,
              " goes wrong only beside another run; they may share a port, a socket or a lock"));
        }
      }
      if (one_at_a_time_) {
        collided_.insert(seed);
      } else if (Interrupted() && IsSuspect(reply)) {
        collector_.AddInDoubt(std::move(reply));
      } else {
        collector_.Add(std::move(reply));
      }
    }
  }

  // Nothing may ever merge the shards, as under Bazel. So one with only empty runs finds out for
  // itself whether the whole campaign is empty.
  void LookElsewhere() {
    const Repetition to_its_end = {.time = vclock::Duration::max() / 4};
    for (const uint64_t seed : SeedsElsewhere(results_)) {
      if (Stopping() || !lock_.Share()) return;
      const auto symptoms = RepeatAtOnce({Task::Kind::kRepeat, seed, to_its_end}, 1);
      if (symptoms.empty() || OfOneKind(symptoms[0], adapter::KindOf(online::Cause::kEmpty)))
        continue;
      results_.seed_elsewhere = seed;
      return;
    }
  }

  // Their symptoms, or none after a signal. Only the first stands still.
  std::vector<std::string> RepeatAtOnce(Task task, size_t at_once) {
    for (size_t worker = 0; worker < at_once; ++worker) {
      workers_.Give(worker, task).IgnoreError();
      task.repetition.stands_at.reset();
      task.repetition.starts_late = true;
    }
    std::vector<std::string> symptoms;
    AwaitReplies([&](Reply reply) { symptoms.push_back(std::move(reply.symptom)); });
    if (Interrupted()) symptoms.clear();
    return symptoms;
  }

  const Workload& workload_;
  Results& results_;
  Runner runner_;
  Collector collector_;
  CollisionCheck collisions_;
  size_t jobs_;
  // Workers for the experiment. One more, which has seen no collision, is for runs alone.
  size_t company_;
  ShardLock lock_;
  Workers workers_;
  size_t next_ = 0;
  std::map<uint64_t, Reply> suspects_;  // Runs that may have collided, by seed.
  std::set<uint64_t> collided_;         // To be made again.
  bool one_at_a_time_ = false;
};

}  // namespace

absl::Status RunAll(const Workload& workload, Results& results) {
  const vclock::RealInstant began = vclock::RealClock::now();
  absl::Status status = Dispatcher(workload, results).RunAll();
  results.real_time += vclock::RealClock::now() - began;
  return status;
}

size_t UsableCpus() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace lockstep::campaign
