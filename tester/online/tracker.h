// What the tester's loop, its choice of inputs and its explanations ask of whatever follows a timed
// trace through a model: the Monitor for timed automata, and tester/hybrid for hybrid ones.
//
// A tracker holds every state that the model can be in from the last event up to a horizon, if
// nothing more is observed.
#ifndef TESTER_ONLINE_TRACKER_H_
#define TESTER_ONLINE_TRACKER_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/online/interface.h"
#include "tester/online/result.h"
#include "tester/online/window.h"
#include "vclock/base/random.h"

namespace lockstep::online {

using vclock::Random;

// The stamps at which one transition shows as `action`.
struct Opening {
  Action action;
  Window window;
};

// How an event's signals lie in the model's intervals.
struct Fit {
  std::vector<Interval> envelopes;
  bool inside = false;  // Some state holds all of each signal.
};

// Check status() before trusting any answer.
class Tracker {
 public:
  // Who has to act by the deadline.
  enum class Debtor {
    kNobody,       // There is no deadline.
    kProgram,      // With an output.
    kEnvironment,  // With an input. The program alone could wait longer.
    kModel,        // The program's model stops time, though it has had no output to give.
  };

  virtual ~Tracker() = default;

  virtual const absl::Status& status() const = 0;
  virtual const Interface& interface() const = 0;

  // As Stamps has them.
  virtual Duration reach() const = 0;
  virtual Duration skew() const = 0;

  // The states are complete up to here.
  virtual Duration horizon() const = 0;

  // The last stamp that an event can have, if the model must have one by the horizon.
  virtual std::optional<Duration> deadline() const = 0;
  virtual Debtor debtor() = 0;

  // Whether the deadline is not the tester's to meet: it is the program's, or inputs that a
  // simulator raises can meet it.
  virtual bool OthersOwe() = 0;

  // Notes a silence up to `stamp`, and moves the horizon beyond it. Returns false if there is a
  // deadline before it.
  virtual bool Wait(Duration stamp) = 0;

  // Notes a silence up to `stamp` and then an event. If the model has no such event it returns
  // false, and holds the states that the event was tried in.
  //
  // A program that wakes to both an input and a timeout may serve the timeout first. So outputs at
  // the instant of an input that went first may also count as having come before it.
  virtual bool Take(const Action& action, Duration stamp, Order order = Order::kProgramFirst) = 0;

  // At a deadline of the environment's: goes on without it, for when no more inputs can be given.
  virtual void DropEnvironment() = 0;

  // A clause, if every run that explains the trace has been in a state that the model forbids, or
  // gets there with any silence beyond `stamp`.
  virtual std::optional<std::string> Forbidden(std::optional<Duration> /*stamp*/) {
    return std::nullopt;
  }

  // Whether the states are too many to tell that the environment could give the inputs so far.
  virtual bool InputsAreInDoubt() const { return false; }

  // After a failure at an event, or at a silence that is known to have lasted beyond `silent`: a
  // clause, if the values of earlier inputs may be to blame rather than the program.
  virtual std::optional<std::string> Excuse(std::optional<Duration> /*silent*/) {
    return std::nullopt;
  }

  // For choosing inputs. These are the Stepper's functions, on the states that are held.
  virtual std::span<const int> free_variables() const { return {}; }
  virtual std::vector<Opening> Openings(std::span<const semantics::Assignment> chosen) = 0;
  virtual std::vector<Opening> OpeningsLike(const Action& action) = 0;
  virtual std::vector<Opening> Outputs() = 0;
  virtual WindowSet Refusals(const Action& input) = 0;
  virtual bool EnvironmentMayHurry() = 0;

  // Picks those signals of a planned input that depend on its time. Returns false if none are safe.
  virtual bool PickAtItsTime(Event& /*input*/, Random& /*random*/) { return true; }

  // Brings those signals up to date for the time at which the input is really given.
  virtual void Refresh(Event& /*input*/) {}

  // After Take has refused an output: whether only the environment stood in its way.
  virtual bool ProgramAllows(const Action& output, Duration stamp) = 0;

  // Likewise: whether the program could give the output before an input that it may have crossed.
  virtual bool ProgramAllowedBeforeInput(const Action& output, Duration stamp) = 0;

  // As explain.h and untangle.h describe them.
  virtual std::optional<Duration> MissOf(const Action& output, Duration stamp) = 0;
  virtual Fit FitAt(const Action& action, Duration stamp) = 0;
  virtual absl::StatusOr<std::vector<Action>> OrderOf(const std::vector<Strand>& strands,
                                                      Duration stamp) = 0;

  // Completes a result that has its verdict and time. The last event was at `since`. If status() is
  // an error, nothing counts as covered.
  virtual void Complete(Duration since, Result& result) = 0;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TRACKER_H_
