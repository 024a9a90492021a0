// How the tester reaches a system under test. tester/adapter/ has the implementations.
#ifndef TESTER_ONLINE_ADAPTER_H_
#define TESTER_ONLINE_ADAPTER_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/online/action.h"
#include "tester/online/result.h"
#include "vclock/page/instant.h"

namespace lockstep::online {

// A length of time, or the time since model time 0.
using vclock::Duration;

class Stalls;

// The outputs of one connection at one instant, in their order.
struct Strand {
  std::vector<Action> outputs;
  bool ranked = true;  // Its first output came after those of the ranked strands before it.
};

struct Observation {
  enum class Kind {
    kQuiet,     // The wait is over, and every output so far has been handed on.
    kOutput,    // See `action`.
    kGone,      // The system has ended in a declared way, and is silent from now on.
    kFault,     // It did what no model allows, such as crash.
    kObstacle,  // The test cannot go on, which says nothing against the system.
    kInput,     // Someone else gave it an input: a simulator, or anyone if the tester is passive.
  };

  Kind kind = Kind::kQuiet;
  Action action;
  std::string text;  // For a fault or an obstacle, a clause: "the program exited with status 3".
  Order order = Order::kProgramFirst;  // Of an input.

  // If not empty: several outputs, of which `action` is one, and all that is known of their order.
  std::vector<Strand> strands;

  bool busy = false;  // The obstacle is the busy limit.
};

class Adapter {
 public:
  virtual ~Adapter() = default;

  // The time of the last observation, or later on a clock that runs by itself.
  virtual Duration Now() const = 0;

  // Returns the next observation up to `time`. After kQuiet the system's own timeouts that are due
  // at `time` have not fired, so an input can still come before them.
  virtual Observation WaitUntil(Duration time) = 0;

  // Fires those timeouts and returns the next observation. After kQuiet the system does nothing
  // more at this instant unless it gets an input.
  virtual Observation Settle() = 0;

  // Whether it is known that one of the system's timeouts is due now and has not fired.
  virtual bool TimeoutIsDue() const { return false; }

  // The earliest time at which the system can tell this input from the one before.
  virtual Duration ReadyFor(const Action& /*input*/) const { return {}; }

  // An error is an obstacle, and its message is a clause.
  virtual absl::Status Send(const Action& input) = 0;

  // What the tester calls. Each of the input's signals holds the tester's pick from the interval
  // that the model offers. An adapter that sends another part of that interval writes it back.
  virtual absl::Status Give(Action& input, const std::vector<Interval>& /*offered*/) {
    return Send(input);
  }

  // After a quiet Settle(): lets threads that poll go on at this instant until they wait, as they
  // would if polls took no time. Settle() then has what they did.
  virtual void FinishSpins() {}

  // By how much the clock has been moved on for the system's polls.
  virtual Duration TimeAdded() const { return {}; }

  // Null unless time is the host's.
  virtual Stalls* stalls() { return nullptr; }

  // Whether the system was sent inputs, and nothing shows that it has read one.
  virtual bool InputsAreUnread() { return false; }

  // Whether, beyond that, they can all be seen to wait in the kernel's queues.
  virtual bool InputsAreQueued() { return false; }

  // A clause, if an output from up to `time` may have been lost on its way.
  virtual std::optional<std::string> LostOutput(Duration /*time*/) const { return std::nullopt; }

  // Comes last, since it may let time pass. A clause, if the system has begun an output that it
  // does not go on to finish.
  virtual std::optional<std::string> UnfinishedOutput() { return std::nullopt; }

  // Lets it ask whether the model has an action now, to order events whose order it cannot know.
  // That can be called during WaitUntil() and Settle().
  using Fits = std::function<bool(const Action&)>;
  virtual void Consult(const Fits& /*fits*/) {}
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ADAPTER_H_
