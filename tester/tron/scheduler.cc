#include "tester/tron/scheduler.h"

#include <algorithm>
#include <ratio>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vclock/base/status_macros.h"

namespace lockstep::tron {
namespace {

using std::chrono::microseconds;
using std::chrono::seconds;

constexpr size_t kMostRequests = 100'000;

}  // namespace

bool Scheduler::Thread::Runs() const {
  if (!active || blocked || answer) return false;
  if (requests.empty()) return true;
  return requests.back().call != Call::kQuit && ShapeOf(requests.back().call).replies == 0;
}

int Scheduler::Add() {
  threads_.emplace(next_thread_, Thread());
  return next_thread_++;
}

void Scheduler::Name(int thread, std::string name) { threads_.at(thread).name = std::move(name); }

std::string Scheduler::NameOf(int thread) const {
  const auto found = threads_.find(thread);
  if (found == threads_.end() || found->second.name.empty()) {
    return absl::StrCat("thread number ", thread + 1);
  }
  return absl::StrCat("the thread '", absl::CHexEscape(found->second.name), "'");
}

absl::Status Scheduler::Submit(int thread, const Request& request) {
  std::deque<Request>& requests = threads_.at(thread).requests;
  requests.push_back(request);
  if (requests.size() <= kMostRequests) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(NameOf(thread), " sent the clock more than ",
                                                 kMostRequests, " commands without waiting"));
}

void Scheduler::Drop(int thread) {
  Thread& gone = threads_.at(thread);
  std::erase_if(gone.requests, [](const Request& one) { return ShapeOf(one.call).replies > 0; });
  gone.requests.push_back({Call::kQuit});
  if (!gone.blocked) return;
  std::erase(
      gone.condition == kNobody ? mutexes_.at(gone.mutex).queue : conditions_.at(gone.condition),
      thread);
  threads_.erase(thread);
}

absl::StatusOr<bool> Scheduler::Step(bool hold) {
  bool runs = false;
  std::optional<int> next;
  for (const auto& [number, thread] : threads_) {
    runs = runs || thread.Runs();
    hold = hold && (thread.active || !thread.blocked || thread.condition != kNobody);
    if (!thread.Servable()) continue;
    if (!thread.active) {
      RETURN_IF_ERROR(Serve(number));
      return true;
    }
    if (!next || (*next <= last_served_ && number > last_served_)) next = number;
  }
  if (!next || (turns_ && (runs || hold))) return false;
  last_served_ = *next;
  RETURN_IF_ERROR(Serve(*next));
  return true;
}

void Scheduler::TakeTurns(bool turns) {
  turns_ = turns;
  if (!turns) return;

  // Forget who happened to come first so far.
  last_served_ = kNobody;
  for (auto& [id, waiters] : conditions_) std::ranges::sort(waiters);
  for (auto& [id, mutex] : mutexes_) std::ranges::sort(mutex.queue);
}

bool Scheduler::HoldsBack() const {
  return std::ranges::any_of(threads_, [](const auto& one) { return one.second.Servable(); });
}

bool Scheduler::Still() const {
  return !HoldsBack() &&
         std::ranges::none_of(threads_, [](const auto& one) { return one.second.Runs(); });
}

std::optional<Scheduler::Duration> Scheduler::NextDeadline() const {
  std::optional<Duration> next;
  for (const auto& [number, thread] : threads_) {
    if (thread.deadline && (!next || thread.deadline < next)) next = thread.deadline;
  }
  return next;
}

void Scheduler::Expire() {
  for (const auto& [number, thread] : threads_) {
    if (thread.deadline && *thread.deadline <= now_) Wake(number, kCallTimedOut);
  }
}

std::string Scheduler::Culprits() const {
  std::vector<std::string> running;
  std::vector<std::string> waiting_for_turns;
  for (const auto& [number, thread] : threads_) {
    if (thread.Runs()) running.push_back(NameOf(number));
    if (thread.Servable()) waiting_for_turns.push_back(NameOf(number));
  }
  return absl::StrJoin(running.empty() ? waiting_for_turns : running, " and ");
}

absl::Status Scheduler::Serve(int number) {
  Thread& thread = threads_.at(number);
  while (thread.Servable() && !thread.answer) {
    const Request request = thread.requests.front();
    thread.requests.pop_front();
    if (request.call == Call::kQuit) {
      threads_.erase(number);
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(CheckIds(number, request));
    RETURN_IF_ERROR(Execute(number, request));
  }
  if (thread.answer) reply_(number, *std::exchange(thread.answer, std::nullopt));
  return absl::OkStatus();
}

absl::Status Scheduler::CheckIds(int number, const Request& request) const {
  const auto unknown = [&](absl::string_view kind, int32_t id) {
    return absl::InvalidArgumentError(
        absl::StrCat(NameOf(number), " named the ", kind, " ", id, ", which does not exist"));
  };
  const Call call = request.call;
  const bool waits = call >= Call::kWait && call <= Call::kDelay;
  if (waits || call == Call::kSignal || call == Call::kBroadcast) {
    const int32_t condition = request.arguments[0];
    if (!conditions_.contains(condition)) return unknown("condition", condition);
  }
  if (waits || call == Call::kMutexLock || call == Call::kMutexUnlock) {
    const int32_t mutex = request.arguments[waits ? 1 : 0];
    if (!mutexes_.contains(mutex)) return unknown("mutex", mutex);
  }
  return absl::OkStatus();
}

absl::Status Scheduler::Execute(int number, const Request& request) {
  Thread& thread = threads_.at(number);
  const int32_t id = request.arguments[0];
  switch (request.call) {
    case Call::kDeactivate:
    case Call::kActivate:
      thread.active = request.call == Call::kActivate;
      thread.answer = std::vector{kCallDone};
      break;
    case Call::kMutexInit:
      mutexes_.emplace(next_mutex_, Mutex());
      thread.answer = std::vector{next_mutex_++};
      break;
    case Call::kCondInit:
      conditions_.emplace(next_condition_, std::deque<int>());
      thread.answer = std::vector{next_condition_++};
      break;
    case Call::kMutexDestroy:  // An object that a thread waits on stays.
      if (std::ranges::none_of(threads_, [&](const auto& one) {
            return one.second.blocked && one.second.mutex == id;
          })) {
        mutexes_.erase(id);
      }
      break;
    case Call::kCondDestroy:
      if (conditions_.contains(id) && conditions_.at(id).empty()) conditions_.erase(id);
      break;
    case Call::kMutexLock:
      thread.mutex = id;
      thread.depth = 1;
      thread.status = kCallDone;
      Acquire(number);
      break;
    case Call::kMutexUnlock: {
      Mutex& mutex = mutexes_.at(id);
      thread.answer = std::vector{mutex.owner == number ? kCallDone : kCallRefused};
      if (mutex.owner == number && --mutex.depth == 0) Release(mutex);
      break;
    }
    case Call::kSignal:
    case Call::kBroadcast:
      for (const std::deque<int>& waiters = conditions_.at(id); !waiters.empty();) {
        Wake(waiters.front(), kCallDone);
        if (request.call == Call::kSignal) break;
      }
      break;
    case Call::kGetTime: {
      const int64_t micros = now_ / microseconds(1);
      thread.answer = std::vector{static_cast<int32_t>(micros / std::micro::den),
                                  static_cast<int32_t>(micros % std::micro::den)};
      break;
    }
    default:
      return Wait(number, request);
  }
  return absl::OkStatus();
}

absl::Status Scheduler::Wait(int number, const Request& request) {
  const auto [condition, mutex_id, whole, fraction] = request.arguments;
  Mutex& mutex = mutexes_.at(mutex_id);
  if (mutex.owner != number) {
    return absl::InvalidArgumentError(absl::StrCat(NameOf(number), " waits with the mutex ",
                                                   mutex_id, ", which it does not hold"));
  }
  Thread& thread = threads_.at(number);
  thread.blocked = true;
  thread.condition = condition;
  thread.mutex = mutex_id;
  thread.depth = mutex.depth;
  conditions_.at(condition).push_back(number);
  Release(mutex);
  if (request.call == Call::kWait) return absl::OkStatus();
  const Duration from = request.call == Call::kDelay ? now_ : Duration::zero();
  thread.deadline = from + seconds(whole) + microseconds(fraction);
  if (*thread.deadline <= now_) Wake(number, kCallTimedOut);
  return absl::OkStatus();
}

void Scheduler::Acquire(int number) {
  Thread& thread = threads_.at(number);
  Mutex& mutex = mutexes_.at(thread.mutex);
  thread.blocked = mutex.owner != kNobody && mutex.owner != number;
  if (thread.blocked) {
    mutex.queue.push_back(number);
    return;
  }
  mutex.owner = number;
  mutex.depth += thread.depth;
  thread.answer = std::vector{thread.status};
}

void Scheduler::Release(Mutex& mutex) {
  mutex.owner = kNobody;
  mutex.depth = 0;
  if (mutex.queue.empty()) return;
  const int next = mutex.queue.front();
  mutex.queue.pop_front();
  Acquire(next);
}

void Scheduler::Wake(int number, int32_t status) {
  Thread& thread = threads_.at(number);
  std::erase(conditions_.at(std::exchange(thread.condition, kNobody)), number);
  thread.deadline.reset();
  thread.status = status;
  Acquire(number);
}

}  // namespace lockstep::tron
