// What a test run reports: its events as they happen, and its result.
#ifndef TESTER_ONLINE_RESULT_H_
#define TESTER_ONLINE_RESULT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/online/action.h"
#include "vclock/instant.h"

namespace lockstep::online {

enum class Verdict { kPass, kFail, kInconclusive };

// Who went first at the instant of an input, had the program a timeout due at that instant.
enum class Order { kProgramFirst, kInputFirst };

struct Event {
  vclock::Duration time{};
  Action action;
  Order order = Order::kProgramFirst;  // Of an input.
};

struct Result {
  Verdict verdict = Verdict::kPass;
  std::string reason;       // One sentence that stands alone, without a capital or a full stop.
  vclock::Duration time{};  // When the verdict was reached.
  uint64_t inputs = 0;
  uint64_t outputs = 0;

  // The rest is left empty by a pass.
  std::vector<Event> last_events;
  std::vector<std::string> allowed;  // Such as "level(3) from 1s to 1.05s".
  std::vector<std::string> states;   // Where the model could be.
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_RESULT_H_
