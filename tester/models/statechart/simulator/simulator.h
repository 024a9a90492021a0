// simulator/ runs a design directly, by the rules in core/semantics.h. It serves `lockstep
// simulate`, through a Session (session.h) that a player feeds (player.h), and it is the oracle for
// the translations, which is why it shares no code with steps/.
//
// An oracle must be plainly right, so it follows the rules one by one and is not tuned for speed. A
// Simulator keeps no state: it lists what can come next in a SystemState, and takes a step from a
// copy of it. Each choice that the rules leave open goes to the caller. So one implementation gives
// a user one run, and a test every run, with states that can be compared and kept in a set.
#ifndef TESTER_MODELS_STATECHART_SIMULATOR_SIMULATOR_H_
#define TESTER_MODELS_STATECHART_SIMULATOR_SIMULATOR_H_

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/statechart/core/hierarchy.h"
#include "tester/models/statechart/core/semantics.h"
#include "tester/models/statechart/design.h"
#include "vclock/page/instant.h"

namespace lockstep::statechart {

struct Entry {
  int event = kNone;
  int addressee = kNone;  // kNone for a broadcast.

  auto operator<=>(const Entry&) const = default;
};

// A running timer or a pending delayed send.
struct Countdown {
  int index = kNone;        // In Hierarchy::timers or Chart::delayed_sends.
  vclock::Duration left{};  // Zero where time is not modelled.

  auto operator<=>(const Countdown&) const = default;
};

struct ObjectState {
  Lifecycle phase = Lifecycle::kDormant;
  int queue = kNone;
  std::vector<int> active;      // For each region a vertex, or kNone.
  std::vector<int> memories;    // Likewise for each of Hierarchy::memories.
  std::vector<int64_t> values;  // For each of Design::variables; 0 for those that are not its own.
  std::vector<int> completed;   // States with a completion event, ascending.
  std::vector<int> holding;     // Watches that were true after the last step, ascending.
  std::vector<int> changed;     // Watches with a change event, ascending.
  std::vector<int> deferred;    // Events, oldest first.
  std::vector<Countdown> timers;   // Ascending.
  std::vector<Countdown> delayed;  // Oldest first. Without time: ascending.

  auto operator<=>(const ObjectState&) const = default;
};

struct SystemState {
  std::vector<ObjectState> objects;
  std::vector<int64_t> shared;             // For each of Design::variables; 0 if it is not shared.
  std::vector<std::vector<Entry>> queues;  // Oldest first. A set is ascending.
  vclock::Duration now{};

  auto operator<=>(const SystemState&) const = default;
};

// What a step begins with.
struct Stimulus {
  enum class Kind {
    kStart,       // Of the system.
    kCreated,     // `object` starts.
    kCompletion,  // Of the vertex `index` of `object`.
    kChange,      // Of the watch `index` of `object`.
    kReleased,    // The event at position `index` of those that `object` has deferred.
    kQueue,       // The entry at position `index` of `queue`.
    kTimer,       // The timer `index` of `object`.
    kDelayed,     // The send at position `index` of ObjectState::delayed of `object`.
    kInput,       // The event `index`, from the surroundings.
  };

  Kind kind = Kind::kStart;
  int object = kNone;
  int index = kNone;
  int event = kNone;  // Stimuli() tells that of a kQueue, kReleased or kDelayed.
  int queue = kNone;
};

// Something that `object` did in a step.
struct Occurrence {
  enum class Kind {
    kTook,      // The arrow `index`.
    kEntered,   // The vertex `index`.
    kLeft,      // The vertex `index`.
    kSent,      // The event `index` to the object `other`, or with kNone to all.
    kOutput,    // The event `index`, which the surroundings see.
    kDeferred,  // The event `index`.
    kIgnored,   // The event `index`, which was addressed to it, is lost.
    kAssumed,   // The free guard `index` has the value `other`.
    kCreated,   // The object `index`.
    kMoved,     // The object `index` to the queue `other`.
    kFinished,
  };

  Kind kind = Kind::kTook;
  int object = kNone;
  int index = kNone;
  int other = kNone;
};

struct Fault {
  FaultKind kind = FaultKind::kQueueOverflow;
  std::string place;
  std::string message;
};

struct TakenStep {
  std::vector<Occurrence> occurrences;
  std::optional<Fault> fault;
  SystemState next;  // After a fault, as far as the step got.
};

struct SimulatorOptions {
  bool timed = false;  // Otherwise time is not modelled.
  bool eager = false;  // Inputs and timers need not wait for an idle system.
};

// Picks one of `count` alternatives, of which there are at least two. Alternative 0 is the first in
// document order, and for a free guard it is true.
using Chooser = std::function<int(int count)>;

class Simulator {
 public:
  // `design` is compiled, and outlives the simulator.
  static absl::StatusOr<Simulator> Create(const Design& design, SimulatorOptions options = {});

  const Design& design() const { return *design_; }
  const SimulatorOptions& options() const { return options_; }
  const Hierarchy& HierarchyOf(int object) const {
    return hierarchies_[design_->objects[object].chart];
  }
  const Chart& ChartOf(int object) const { return design_->ChartOf(object); }

  // The state before the start, which is the one that a kStart applies to.
  SystemState Unstarted() const;

  // What can come next in a started system: own work, queues, timers, inputs. With time, only
  // timers and delayed sends that have none left.
  std::vector<Stimulus> Stimuli(const SystemState& state) const;

  // One way to take the step. A kInput may be of any event, at any moment.
  TakenStep Take(const SystemState& state, const Stimulus& stimulus, const Chooser& choose) const;

  // With time: how long until a timer or delayed send is due, and letting at most that much pass.
  static std::optional<vclock::Duration> NextDue(const SystemState& state);
  static void Pass(vclock::Duration time, SystemState& state);

  // The active states of `object` that have no active state inside them, in document order.
  std::vector<int> ActiveLeaves(const SystemState& state, int object) const;

 private:
  Simulator(const Design& design, SimulatorOptions options) : design_(&design), options_(options) {}

  const Design* design_;
  SimulatorOptions options_;
  std::vector<Hierarchy> hierarchies_;
};

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_SIMULATOR_SIMULATOR_H_
