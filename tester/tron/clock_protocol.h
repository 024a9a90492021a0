// The commands that a thread sends to the remote virtual clock, and the statuses it gets back.
#ifndef TESTER_TRON_CLOCK_PROTOCOL_H_
#define TESTER_TRON_CLOCK_PROTOCOL_H_

#include <array>
#include <cstdint>

namespace lockstep::tron {

enum class ClockCall : uint8_t {
  kDeactivate = 1,
  kActivate,
  kMutexInit,
  kMutexDestroy,
  kMutexLock,
  kMutexUnlock,
  kCondInit,
  kCondDestroy,
  kWait,
  kTimedWait,
  kDelay,
  kSignal,
  kBroadcast,
  kGetTime,
  kQuit = 127,
};

inline constexpr int32_t kCallDone = 0;
inline constexpr int32_t kCallRefused = 64;
inline constexpr int32_t kCallTimedOut = 65;

struct ClockRequest {
  ClockCall call = ClockCall::kQuit;
  std::array<int32_t, 4> arguments{};
};

// How many integers go each way.
struct Shape {
  int arguments = 0;
  int replies = 0;
};

constexpr bool IsCall(ClockCall call) {
  return call == ClockCall::kQuit ||
         (call >= ClockCall::kDeactivate && call <= ClockCall::kGetTime);
}

constexpr Shape ShapeOf(ClockCall call) {
  using enum ClockCall;
  if (call == kMutexDestroy || call == kCondDestroy) return {1, 0};
  if (call == kSignal || call == kBroadcast) return {1, 0};
  if (call == kMutexLock || call == kMutexUnlock) return {1, 1};
  if (call == kWait) return {2, 1};
  if (call == kTimedWait || call == kDelay) return {4, 1};
  if (call == kGetTime) return {0, 2};
  return {0, call == kQuit ? 0 : 1};
}

}  // namespace lockstep::tron

#endif  // TESTER_TRON_CLOCK_PROTOCOL_H_
