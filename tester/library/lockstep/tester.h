// Lockstep's tester as a library: it tests a program, or an object in this process, against the
// model in a spec. This header needs C++17 and nothing else. See library.md in the manual.
//
//   const lockstep::TestResult result = lockstep::TestProgram("lamp.toml");
//   EXPECT_TRUE(result.passed()) << result;
#ifndef LOCKSTEP_TESTER_H_
#define LOCKSTEP_TESTER_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace lockstep {

// Each means what the flag of `lockstep test` beside it does.
struct TestOptions {
  uint64_t seed = 1;                                   // --seed
  std::optional<std::chrono::nanoseconds> duration{};  // --for
  std::string input_timing{};                          // --input-timing
  std::string inputs{};                                // --inputs
  bool shrink = true;                                  // Unless --no-shrink
  std::string log{};                                   // --log
  std::vector<std::string> command{};                  // -- COMMAND...

  // The text of one test of a suite, to follow in place of chosen inputs. See generate.md.
  std::string test{};
};

struct TestResult {
  // The numbers are the exit codes of `lockstep test`. With kError there was no test: the spec, the
  // model or an option is wrong, or the program cannot be started.
  enum class Verdict { kPass = 0, kFail = 1, kError = 2, kInconclusive = 3 };

  Verdict verdict = Verdict::kError;
  std::string reason;
  std::string report;  // What `lockstep test` prints, with any warnings about the model.
  std::string json;    // What it prints with --json; empty after an error.
  uint64_t inputs = 0;
  uint64_t outputs = 0;
  std::string shrunk_inputs;  // For TestOptions::inputs; empty unless a failure was shrunk.
  std::string unrepeatable;   // Why the seed may not repeat this run; empty if it will.

  bool passed() const { return verdict == Verdict::kPass; }

  friend std::ostream& operator<<(std::ostream& stream, const TestResult& result) {
    return stream << result.report;
  }
};

// Runs the spec's program in virtual time. All of it happens in a child process, so the caller's
// signal handlers, CPU affinity and children stay as they are, and threads may call it at once.
TestResult TestProgram(const std::string& spec_path, const TestOptions& options = {});

// An input or an output.
struct Action {
  std::string channel;            // With the indices that the spec fixes, as in "appr[2]".
  std::vector<int64_t> values{};  // In the spec's order. An index written as {i} is one of them.
  std::vector<double> signals{};  // One for each of the action's bounds.
};

// The world of an object under test. Its clock moves only between calls into the object.
class Simulation {
 public:
  using Timer = uint64_t;  // Never 0.

  virtual ~Simulation() = default;

  // Since model time 0.
  virtual std::chrono::nanoseconds Now() const = 0;

  // Timers that are due together fire in the order in which they were set.
  virtual Timer After(std::chrono::nanoseconds delay, std::function<void()> callback) = 0;

  // Does nothing if the timer is 0, has fired or was cancelled.
  virtual void Cancel(Timer timer) = 0;

  virtual void Output(const Action& output) = 0;
};

// Owns the object, and hands it each input. It is destroyed before its simulation.
using InputHandler = std::function<void(const Action& input)>;

// Tests an object on a simulated clock, in the calling thread and with no process. `start` makes a
// fresh object: once for the run, and again for each rerun that shrinks a failure. If the object
// throws, the test fails. Of the spec, [sut] and the patterns are not used.
TestResult TestObject(const std::string& spec_path,
                      const std::function<InputHandler(Simulation&)>& start,
                      const TestOptions& options = {});

}  // namespace lockstep

#endif  // LOCKSTEP_TESTER_H_
