// A folder with a model and a spec, as a user would have it.
#ifndef TESTS_TESTER_PROJECT_H_
#define TESTS_TESTER_PROJECT_H_

#include <string>

#include "tests/support/support.h"

namespace lockstep::tests {

inline constexpr const char* kPingPong =
    "[[input]]\nchannel = 'ping'\n[[output]]\nchannel = 'pong'\n";

// Each ping is answered once, within the invariant and the guard.
inline std::string Responder(const std::string& invariant = "x <= 5",
                             const std::string& guard = "x >= 2") {
  return "process P() { state Idle, Busy { " + invariant + " }; init Idle; trans\n" +
         "Idle -> Busy { sync ping?; assign x = 0; },\n" +  //
         "Busy -> Idle { guard " + guard + "; sync pong!; }; }\nsystem P;";
}

// Anything goes.
inline constexpr const char* kChaos = R"(process P() { state A; init A; trans
    A -> A { sync ping?; }, A -> A { sync pong!; }; } system P;)";

inline Words Watchdog(long nanoseconds) {
  return {"--", DataPath("tests/tester/watchdog"), std::to_string(nanoseconds)};
}

inline Words Shell(const std::string& script) { return {"--", "sh", "-c", script}; }

class Project : public Scratch {
 public:
  // The unit is 1 ms and the duration 1 s. The channels ping and pong and two clocks are declared.
  explicit Project(const std::string& model, const std::string& spec = kPingPong) {
    Write("model.xta", "chan ping, pong; clock x, y;\n" + model);
    Write("spec.toml", "model = 'model.xta'\nunit = '1ms'\nduration = '1s'\n" + spec);
  }

  Words Command(const Words& arguments) const {
    return Words{LockstepPath(), "test", Path("spec.toml")} + arguments;
  }

  Completed Test(const Words& arguments = {}) const {
    return Execute(Command(Words{"--no-shrink"} + arguments));
  }

  Completed Replay(const std::string& log, const Words& flags = {}) const {
    return Lockstep(Words{"replay", Path("spec.toml"), log} + flags);
  }
};

inline testing::AssertionResult Passes(const Completed& outcome) {
  return Says(outcome, 0, {"PASS: "});
}

inline testing::AssertionResult Fails(const Completed& outcome, const Words& parts) {
  return Says(outcome, 1, Words{"FAIL: "} + parts);
}

inline testing::AssertionResult IsInconclusive(const Completed& outcome, const Words& parts) {
  return Says(outcome, 3, Words{"INCONCLUSIVE: "} + parts);
}

inline testing::AssertionResult IsRefused(const Completed& outcome, const Words& parts) {
  const testing::AssertionResult result = ExitedWith(outcome, 2);
  return result ? SaidOnce(outcome, parts) : result;
}

}  // namespace lockstep::tests

#endif  // TESTS_TESTER_PROJECT_H_
