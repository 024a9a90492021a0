// Ending the turn of a thread that does not block. It ends after a counted number of calls, at a
// switch point that the seed picks, or in a spin that changes nothing. None of these depends on
// real time in a way that shows, so the run repeats. Past the busy limit the daemon steps in.
#ifndef INTERPOSE_RUNTIME_PREEMPTION_H_
#define INTERPOSE_RUNTIME_PREEMPTION_H_

#include "interpose/runtime/member.h"

namespace lockstep::shim {

// Lets those that are ready run first.
void YieldTurn(long call);

// For a call that the shim serves, or a batch of clock reads.
inline void CountCall(long call) {
  constexpr uint32_t kCallsInATurn = 256;
  const uint32_t calls = globals.calls.load(std::memory_order_relaxed) + 1;
  globals.calls.store(calls, std::memory_order_relaxed);
  if (calls >= kCallsInATurn) YieldTurn(call);
}

// Only if Globals::races. `call` is -1 for a hook's.
void PassSwitchPoint(long call);

// In a seeded world, a timer on the thread's user time samples its registers. Its signal comes only
// outside system calls, so it cuts none short.
void StartSampling(Slot& self);
bool IsSample(const siginfo_t& info);
void TakeSample(Context context);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_PREEMPTION_H_
