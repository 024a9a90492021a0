// object/ is the adapter for code in the tester's own process, as the library's TestObject() tests
// it. The shim serves whole processes, and would take over the tester's and the caller's threads
// too. So there is no world here: the object asks for its timers by itself, and the clock is a
// discrete-event simulation that moves only between calls into the object. Its code thus takes no
// time, every stamp is exact, and a run needs no process and no system call.
//
// This class is the clock. A subclass hands the object its inputs and takes its outputs, since only
// a front end knows the types that the user's code has for them.
#ifndef TESTER_ADAPTER_OBJECT_OBJECT_H_
#define TESTER_ADAPTER_OBJECT_OBJECT_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "tester/adapter/observation_queue.h"
#include "tester/adapter/system.h"

namespace lockstep::adapter {

class ObjectAdapter : public System {
 public:
  online::Duration Now() const override { return now_; }
  online::Observation WaitUntil(online::Duration time) override;
  online::Observation Settle() override;
  bool TimeoutIsDue() const override { return NextDue() == now_; }

 protected:
  // Returns the timer's number, which is never 0. Those that are due together fire in their order.
  uint64_t SetTimer(online::Duration delay, std::function<void()> callback);

  // Returns its callback, or null if it is not set.
  std::function<void()> RemoveTimer(uint64_t timer);

  // One at a time, since a callback may own the object, whose destructor may remove others.
  void RemoveAllTimers();

  // Runs some of the object's code. An exception is a fault.
  void Call(absl::FunctionRef<void()> code);

  void NoteOutput(online::Action output);
  void NoteFault(const std::string& deed);  // It follows "the object".

 private:
  online::Duration NextDue() const;
  void MoveTo(online::Duration time);
  void Fire();

  online::Duration now_{};
  int fired_now_ = 0;
  uint64_t last_timer_ = 0;
  std::map<uint64_t, online::Duration> due_;
  std::map<std::pair<online::Duration, uint64_t>, std::function<void()>> timers_;
  ObservationQueue seen_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_OBJECT_OBJECT_H_
