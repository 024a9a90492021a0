#ifndef TESTS_TRON_TRON_TEST_H_
#define TESTS_TRON_TRON_TEST_H_

#include <string>

#include "tests/support/support.h"

namespace lockstep::tests {

// Each ping is answered with its value after 2 to 3 units. The next comes 1 to 10 units later.
inline constexpr const char* kEcho = R"(
chan ping, pong; int[0,9] asked, answered = 4; int low, high;
process Echo() { clock x; state Idle, Busy { x <= 3 }; init Idle; trans
  Idle -> Busy { sync ping?; assign x = 0; },
  Busy -> Idle { guard x >= 2; sync pong!; assign answered = asked; }; }
process User() { clock x; state Idle { x <= 10 }, Waiting; init Idle; trans
  Idle -> Waiting { select i : int[0,9]; guard x >= 1; sync ping!;
                    assign asked = i, low = 5, high = 10; },
  Waiting -> Idle { sync pong?; assign x = 0; }; }
system Echo, User;)";

inline Words Tron(const Words& words) { return Words{LockstepPath(), "tron"} + words; }

// Only a failure may have the word FAILED.
inline testing::AssertionResult Ends(const Completed& outcome, int exit_code, const Words& parts) {
  const std::string all = outcome.out + outcome.err;
  testing::AssertionResult result = ExitedWith(outcome, exit_code);
  for (const std::string& part : parts) {
    if (result) result = Contains(exit_code == 1 ? outcome.err : all, part);
  }
  if (result && (all.find("FAILED") != std::string::npos) != (exit_code == 2)) {
    return testing::AssertionFailure() << "the word FAILED is misused in\n" << all;
  }
  return result;
}

// The port that follows `text` on standard error, once it is there.
inline std::string PortAfter(const Process& tester, const std::string& text) {
  if (!tester.AwaitErr(text)) return "0";
  const std::string said = tester.Err();
  return std::to_string(std::stoi(said.substr(said.find(text) + text.size())));
}

inline std::string ClockPort(const Process& tester) { return PortAfter(tester, "is on port "); }
inline std::string AdapterPort(const Process& tester) {
  return PortAfter(tester, "adapter on 127.0.0.1 port ");
}

inline Completed Replay(const std::string& model, const std::string& log) {
  return Execute(Tron({"-Q", "log", "-I", "TraceAdapter", model, "--", "-m"}), {.input = log});
}

}  // namespace lockstep::tests

#endif  // TESTS_TRON_TRON_TEST_H_
