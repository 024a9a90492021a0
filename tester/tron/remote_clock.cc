#include "tester/tron/remote_clock.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vclock/base/errors.h"

namespace lockstep::tron {
namespace {

using enum ClockCall;
using std::chrono::microseconds;
using std::chrono::seconds;

constexpr size_t kMostRequests = 100'000;

}  // namespace

bool RemoteClock::Thread::Runs() const {
  if (!active || blocked || !answer.empty()) return false;
  if (requests.empty()) return true;
  return requests.back().call != kQuit && ShapeOf(requests.back().call).replies == 0;
}

int RemoteClock::Add() {
  threads_.emplace(next_thread_, Thread());
  return next_thread_++;
}

std::string RemoteClock::NameOf(int thread) const {
  const auto found = threads_.find(thread);
  if (found == threads_.end() || found->second.name.empty()) {
    return absl::StrCat("thread number ", thread + 1);
  }
  return absl::StrCat("the thread '", absl::CHexEscape(found->second.name), "'");
}

absl::Status RemoteClock::Submit(int thread, const ClockRequest& request) {
  std::deque<ClockRequest>& requests = threads_.at(thread).requests;
  requests.push_back(request);
  if (requests.size() <= kMostRequests) return absl::OkStatus();
  return Invalid(NameOf(thread), " sent the clock more than ", kMostRequests,
                 " commands without waiting");
}

void RemoteClock::Drop(int thread) {
  Thread& gone = threads_.at(thread);
  std::erase_if(gone.requests,
                [](const ClockRequest& one) { return ShapeOf(one.call).replies > 0; });
  gone.requests.push_back({kQuit});
  if (!gone.blocked) return;
  std::erase(
      gone.condition == kNobody ? mutexes_.at(gone.mutex).queue : conditions_.at(gone.condition),
      thread);
  threads_.erase(thread);
}

absl::StatusOr<bool> RemoteClock::Step(bool hold) {
  bool runs = false;
  std::optional<int> next;
  for (const auto& [number, thread] : threads_) {
    runs = runs || thread.Runs();
    const bool idles = thread.condition != kNobody && !thread.waits_in_burst;
    hold = hold && (thread.active || !thread.blocked || idles);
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

void RemoteClock::BeginBurst() { in_burst_ = may_overtake_ = true; }

void RemoteClock::MoveTo(Duration time) {
  now_ = time;
  may_overtake_ = false;
  if (!std::exchange(in_burst_, false)) return;
  for (auto& [number, thread] : threads_) thread.waits_in_burst = false;
}

void RemoteClock::TakeTurns(bool turns) {
  turns_ = turns;
  if (!turns) return;

  // Forget who happened to come first so far.
  last_served_ = kNobody;
  for (auto& [id, waiters] : conditions_) std::ranges::sort(waiters);
  for (auto& [id, mutex] : mutexes_) std::ranges::sort(mutex.queue);
}

bool RemoteClock::HoldsBack() const {
  return std::ranges::any_of(threads_, [](const auto& one) { return one.second.Servable(); });
}

bool RemoteClock::Still() const {
  return !HoldsBack() &&
         std::ranges::none_of(threads_, [](const auto& one) { return one.second.Runs(); });
}

std::optional<RemoteClock::Duration> RemoteClock::NextDeadline() const {
  std::optional<Duration> next;
  for (const auto& [number, thread] : threads_) {
    if (thread.deadline && (!next || thread.deadline < next)) next = thread.deadline;
  }
  return next;
}

void RemoteClock::Expire() {
  for (const auto& [number, thread] : threads_) {
    if (thread.deadline && *thread.deadline <= now_) Wake(number, kCallTimedOut);
  }
}

std::string RemoteClock::Culprits() const {
  std::vector<std::string> running;
  std::vector<std::string> waiting_for_turns;
  for (const auto& [number, thread] : threads_) {
    if (thread.Runs()) running.push_back(NameOf(number));
    if (thread.Servable()) waiting_for_turns.push_back(NameOf(number));
  }
  return absl::StrJoin(running.empty() ? waiting_for_turns : running, " and ");
}

absl::Status RemoteClock::Serve(int number) {
  Thread& thread = threads_.at(number);
  while (thread.Servable() && thread.answer.empty()) {
    const ClockRequest request = thread.requests.front();
    thread.requests.pop_front();
    if (request.call == kQuit) {
      threads_.erase(number);
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(CheckIds(number, request));
    RETURN_IF_ERROR(Execute(number, request));
  }
  if (!thread.answer.empty()) reply_(number, std::exchange(thread.answer, {}));
  return absl::OkStatus();
}

absl::Status RemoteClock::CheckIds(int number, const ClockRequest& request) const {
  const auto unknown = [&](absl::string_view kind, int32_t id) {
    return Invalid(NameOf(number), " named the ", kind, " ", id, ", which does not exist");
  };
  const auto& [call, ids] = request;
  const bool waits = call >= kWait && call <= kDelay;
  const bool has_condition = waits || call == kSignal || call == kBroadcast;
  if (has_condition && !conditions_.contains(ids[0])) return unknown("condition", ids[0]);
  const bool has_mutex = waits || call == kMutexLock || call == kMutexUnlock;
  const int32_t mutex = ids[waits ? 1 : 0];
  return has_mutex && !mutexes_.contains(mutex) ? unknown("mutex", mutex) : absl::OkStatus();
}

absl::Status RemoteClock::Execute(int number, const ClockRequest& request) {
  Thread& thread = threads_.at(number);
  const int32_t id = request.arguments[0];
  switch (request.call) {
    case kDeactivate:
    case kActivate:
      thread.active = request.call == kActivate;
      thread.answer = {kCallDone};
      break;
    case kMutexInit:
      mutexes_.emplace(next_mutex_, Mutex());
      thread.answer = {next_mutex_++};
      break;
    case kCondInit:
      conditions_.emplace(next_condition_, std::deque<int>());
      thread.answer = {next_condition_++};
      break;
    case kMutexDestroy:  // An object that a thread waits on stays.
      if (std::ranges::none_of(threads_, [&](const auto& one) {
            return one.second.blocked && one.second.mutex == id;
          })) {
        mutexes_.erase(id);
      }
      break;
    case kCondDestroy:
      if (conditions_.contains(id) && conditions_.at(id).empty()) conditions_.erase(id);
      break;
    case kMutexLock:
      if (may_overtake_ && turns_ && !thread.active) Overtake(id);
      thread.mutex = id;
      thread.depth = 1;
      thread.status = kCallDone;
      Acquire(number);
      break;
    case kMutexUnlock: {
      Mutex& mutex = mutexes_.at(id);
      thread.answer = {mutex.owner == number ? kCallDone : kCallRefused};
      if (mutex.owner == number && --mutex.depth == 0) Release(mutex);
      break;
    }
    case kSignal:
    case kBroadcast:
      for (const std::deque<int>& waiters = conditions_.at(id); !waiters.empty();) {
        Wake(waiters.front(), kCallDone);
        if (request.call == kSignal) break;
      }
      break;
    case kGetTime:
      thread.answer = {static_cast<int32_t>(now_ / seconds(1)),
                       static_cast<int32_t>(now_ % seconds(1) / microseconds(1))};
      break;
    default:
      return Wait(number, request);
  }
  return absl::OkStatus();
}

absl::Status RemoteClock::Wait(int number, const ClockRequest& request) {
  const auto [condition, mutex_id, whole, fraction] = request.arguments;
  Mutex& mutex = mutexes_.at(mutex_id);
  if (mutex.owner != number) {
    return Invalid(NameOf(number), " waits with the mutex ", mutex_id, ", which it does not hold");
  }
  Thread& thread = threads_.at(number);
  thread.blocked = true;
  thread.condition = condition;
  thread.waits_in_burst = in_burst_;
  thread.mutex = mutex_id;
  thread.depth = mutex.depth;
  conditions_.at(condition).push_back(number);
  Release(mutex);
  if (request.call == kWait) return absl::OkStatus();
  const Duration from = request.call == kDelay ? now_ : Duration::zero();
  thread.deadline = from + seconds(whole) + microseconds(fraction);
  if (*thread.deadline <= now_) Wake(number, kCallTimedOut);
  return absl::OkStatus();
}

// An answer that has not been sent can only be that of a lock or a wait: Serve sends all others.
void RemoteClock::Overtake(int32_t mutex_id) {
  Mutex& mutex = mutexes_.at(mutex_id);
  const auto owner = threads_.find(mutex.owner);
  if (owner == threads_.end()) return;
  Thread& heir = owner->second;
  if (!heir.active || heir.answer.empty() || heir.mutex != mutex_id) return;
  may_overtake_ = false;
  heir.answer.clear();
  heir.blocked = true;
  mutex.queue.push_front(std::exchange(mutex.owner, kNobody));
  mutex.depth = 0;
}

void RemoteClock::Acquire(int number) {
  Thread& thread = threads_.at(number);
  Mutex& mutex = mutexes_.at(thread.mutex);
  thread.blocked = mutex.owner != kNobody && mutex.owner != number;
  if (thread.blocked) return mutex.queue.push_back(number);
  mutex.owner = number;
  mutex.depth += thread.depth;
  thread.answer = {thread.status};
}

void RemoteClock::Release(Mutex& mutex) {
  mutex.owner = kNobody;
  mutex.depth = 0;
  if (mutex.queue.empty()) return;
  const int next = mutex.queue.front();
  mutex.queue.pop_front();
  Acquire(next);
}

void RemoteClock::Wake(int number, int32_t status) {
  Thread& thread = threads_.at(number);
  std::erase(conditions_.at(std::exchange(thread.condition, kNobody)), number);
  thread.deadline.reset();
  thread.status = status;
  Acquire(number);
}

}  // namespace lockstep::tron
