// The commands that a thread sends to the remote virtual clock, and the statuses it gets back.
#ifndef TESTER_TRON_CLOCK_PROTOCOL_H_
#define TESTER_TRON_CLOCK_PROTOCOL_H_

#include <array>
#include <cstdint>

namespace lockstep::tron {

enum class Call : uint8_t {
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

struct Request {
  Call call = Call::kQuit;
  std::array<int32_t, 4> arguments{};
};

// How many integers go each way.
struct Shape {
  int arguments = 0;
  int replies = 0;
};

constexpr bool IsCall(Call call) {
  return call == Call::kQuit || (call >= Call::kDeactivate && call <= Call::kGetTime);
}

constexpr Shape ShapeOf(Call call) {
  switch (call) {
    case Call::kMutexDestroy:
    case Call::kCondDestroy:
    case Call::kSignal:
    case Call::kBroadcast:
      return {1, 0};
    case Call::kMutexLock:
    case Call::kMutexUnlock:
      return {1, 1};
    case Call::kWait:
      return {2, 1};
    case Call::kTimedWait:
    case Call::kDelay:
      return {4, 1};
    case Call::kGetTime:
      return {0, 2};
    case Call::kQuit:
      return {0, 0};
    default:
      return {0, 1};
  }
}

}  // namespace lockstep::tron

#endif  // TESTER_TRON_CLOCK_PROTOCOL_H_
