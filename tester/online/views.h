// What others may ask of a tracker, in three views: one for whoever feeds it a trace, one for
// whoever chooses inputs, and one for whoever says what went wrong. None shows a state, so code
// that takes a view works with every kind of model.
#ifndef TESTER_ONLINE_VIEWS_H_
#define TESTER_ONLINE_VIEWS_H_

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
struct EnabledAction {
  Action action;
  Window window;
};

// How an event's signals lie in the model's intervals.
struct SignalMatch {
  std::vector<Interval> envelopes;
  bool inside = false;  // Some state holds all of each signal.
};

// Why the model does not have an output at its stamp.
struct OutputMismatch {
  bool unreceived = false;  // Only the environment stands in its way.
  bool crossed = false;     // The program could give it before an input that it may have crossed.

  // How far the stamp is from the nearest time at which the program's model gives it: positive if
  // it is late. Nothing if the model does not give it at all, as things stand.
  std::optional<Duration> miss;
};

// Who has to act by the deadline.
enum class DeadlineOwner {
  kNobody,       // There is no deadline.
  kProgram,      // With an output.
  kEnvironment,  // With an input. The program alone could wait longer.
  kModel,        // The program's model stops time, though it has had no output to give.
};

// What the three views share: how far time can go if nothing more is observed.
class TrackerView {
 public:
  virtual ~TrackerView() = default;

  // The first error, such as an invalid model or too many states. After it no answer is valid.
  virtual const absl::Status& status() const = 0;
  const Interface& interface() const { return *interface_; }

  // How far a true time may be from the middle of those that its stamp stands for.
  Duration reach() const { return reach_; }

  // The states are complete up to here.
  Duration horizon() const { return horizon_; }

  // The last stamp that an event can have, if the model must have one by the horizon.
  std::optional<Duration> deadline() const { return deadline_; }
  virtual DeadlineOwner deadline_owner() = 0;
  std::optional<Duration> ProgramsDeadline() {
    return deadline_owner() == DeadlineOwner::kProgram ? deadline_ : std::nullopt;
  }

  // Whether the deadline is not the tester's to meet: it is the program's, or inputs that a
  // simulator raises can meet it. That takes a search of its own.
  virtual bool OthersOwe() = 0;

 protected:
  const Interface* interface_ = nullptr;
  Duration reach_{};
  Duration horizon_{};
  std::optional<Duration> deadline_;
};

// Moves the tracker along a trace.
class FollowView : public virtual TrackerView {
 public:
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

  // Notes a silence up to `stamp` first. Nothing matches beyond a deadline.
  virtual SignalMatch MatchSignals(const Action& action, Duration stamp) = 0;

  // An order that the model allows for outputs that came on several connections at once, or else
  // one that it follows furthest. `stamp` is within the horizon. An error is a clause: why no one
  // order can stand for all.
  virtual absl::StatusOr<std::vector<Action>> Interleave(
      const std::vector<OutputSequence>& connections, Duration stamp) = 0;
};

// Tells a planner what can happen next, up to the horizon.
class OfferView : public virtual TrackerView {
 public:
  // Values of inputs that are the tester's to choose: the model has no environment to set them,
  // and does not write them as it receives them.
  std::span<const int> free_variables() const { return free_variables_; }

  // All inputs and outputs. `chosen` is empty, or has a value for each free variable.
  virtual std::vector<EnabledAction> Enabled(std::span<const semantics::Assignment> chosen) = 0;

  // Those on the channel of `action`, with its values where they are free.
  virtual std::vector<EnabledAction> EnabledLike(const Action& action) = 0;

  // The stamps at which the program may be waiting in a state that has no edge for `input`.
  virtual WindowSet Refusals(const Action& input) = 0;

  // Whether `input` may come at the stamp of the last event however far the program has got with
  // that: it has no output to give then, and each state that it passes through takes the input.
  virtual bool TakesAtOnce(const Action& input, Duration stamp) = 0;

  // Whether, in some state, a location of the environment limits how long it stays there.
  virtual bool EnvironmentMayHurry() = 0;

  // Picks those signals of an input that depend on its time. Returns false if none are safe.
  // Without `random` it brings earlier picks up to date, for the time at which it is really given.
  virtual bool PickSignals(Event& input, Random* random) = 0;

 protected:
  std::span<const int> free_variables_;
};

// Tells who is to blame when a run cannot go on, and what the model allowed instead.
class ExplainView : public virtual TrackerView {
 public:
  // The outputs that the program's model has, whether or not anyone receives them.
  virtual std::vector<EnabledAction> EnabledOutputs() = 0;

  // For an output that Take has refused, or that came after the program's deadline.
  virtual OutputMismatch MismatchOf(const Action& output, Duration stamp) = 0;

  // A clause, if every run that explains the trace has been in a state that the model forbids, or
  // gets there with any silence beyond `stamp`.
  virtual std::optional<std::string> Forbidden(std::optional<Duration> stamp) = 0;

  // A clause, if earlier inputs may be to blame for a failure rather than the program. If it is a
  // silence, that is known to have lasted beyond `watched`.
  virtual std::optional<std::string> Excuse(const Result& failure, Duration watched) = 0;

  // Adds where the model was and how it got there, and unless the run passed what it allowed, to a
  // result that has its verdict and time. If status() is an error, nothing counts as covered.
  virtual void Complete(Result& result) = 0;
};

// A tracker of any kind of model. TrackerOver in tracker.h is the implementation.
class Tracker : public FollowView, public OfferView, public ExplainView {};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_VIEWS_H_
