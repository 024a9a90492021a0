// The threads, mutexes and conditions of the remote virtual clock, without the sockets.
//
// So that a seed fixes a run, threads take turns: nothing is decided while an active thread runs,
// and then the next one in order of connecting is served. So the order in which requests arrive
// makes no difference. A deactivated thread is served at once.
#ifndef TESTER_TRON_REMOTE_CLOCK_H_
#define TESTER_TRON_REMOTE_CLOCK_H_

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/tron/clock_protocol.h"
#include "vclock/page/instant.h"

namespace lockstep::tron {

class RemoteClock {
 public:
  using Duration = vclock::Duration;
  using Reply = std::function<void(int thread, const std::vector<int32_t>& numbers)>;

  explicit RemoteClock(Reply reply) : reply_(std::move(reply)) {}

  // A new thread runs. Returns its number.
  int Add();
  void Name(int thread, std::string name) { threads_.at(thread).name = std::move(name); }
  std::string NameOf(int thread) const;
  absl::Status Submit(int thread, const ClockRequest& request);

  // Its connection has closed.
  void Drop(int thread);

  // Serves one thread, if any may be served. `hold` keeps the active ones waiting for their turn,
  // unless a deactivated one is blocked, and so may need them.
  absl::StatusOr<bool> Step(bool hold);

  // An input follows another at once. Until MoveTo, a deactivated thread may take one mutex from
  // under an active one that has not run since it got it, as a real mutex allows. And if one waits
  // on a condition, as for room in a full mailbox, nobody is held.
  void BeginBurst();

  // Without turns, each thread is served at once.
  void TakeTurns(bool turns);

  // Whether a thread waits for its turn.
  bool HoldsBack() const;

  // No active thread runs or could.
  bool Still() const;

  Duration now() const { return now_; }
  std::optional<Duration> NextDeadline() const;

  // Requires stillness, and no deadline before `time`. Those at `time` stay until Expire.
  void MoveTo(Duration time);
  void Expire();

  // "the thread 'lamp'", for those that keep time from passing. Empty if there are none.
  std::string Culprits() const;

 private:
  static constexpr int kNobody = -1;

  struct Thread {
    std::string name;
    bool active = true;
    std::deque<ClockRequest> requests;
    bool blocked = false;
    std::vector<int32_t> answer;  // Not sent yet.

    // While it is blocked.
    int32_t condition = kNobody;
    int32_t mutex = kNobody;
    int depth = 0;
    int32_t status = kCallDone;
    std::optional<Duration> deadline;
    bool waits_in_burst = false;

    bool Servable() const { return !blocked && (!answer.empty() || !requests.empty()); }
    bool Runs() const;
  };
  struct Mutex {
    int owner = kNobody;
    int depth = 0;
    std::deque<int> queue;
  };

  absl::Status Serve(int number);
  absl::Status Execute(int number, const ClockRequest& request);
  absl::Status CheckIds(int number, const ClockRequest& request) const;
  absl::Status Wait(int number, const ClockRequest& request);
  void Overtake(int32_t mutex_id);
  void Acquire(int number);
  void Release(Mutex& mutex);
  void Wake(int number, int32_t status);

  Reply reply_;
  std::map<int, Thread> threads_;
  std::map<int32_t, Mutex> mutexes_;
  std::map<int32_t, std::deque<int>> conditions_;
  int next_thread_ = 0;
  int32_t next_mutex_ = 0;
  int32_t next_condition_ = 0;
  int last_served_ = kNobody;
  bool turns_ = false;
  bool in_burst_ = false;
  bool may_overtake_ = false;
  Duration now_{};
};

}  // namespace lockstep::tron

#endif  // TESTER_TRON_REMOTE_CLOCK_H_
