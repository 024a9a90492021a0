// steps/ lowers a design to a Program: bounded integers, FIFO queues, timers and indivisible steps.
// All that a chart means (priorities, history, completion, deferral, sets, objects) is spelt out in
// it, so a translation to Promela or to timed automata needs to know nothing about statecharts.
//
// A run executes `start`, and then, again and again, any step whose condition holds.
#ifndef TESTER_MODELS_STATECHART_STEPS_PROGRAM_H_
#define TESTER_MODELS_STATECHART_STEPS_PROGRAM_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/timed/model/program.h"
#include "vclock/page/instant.h"

namespace lockstep::statechart::steps {

using model::Op;

// Each `name` below is unique in the program, matches [a-z]+_[A-Za-z0-9_]+, and is no keyword.
// Each `about` is in the designer's words, so it may hold any bytes.

// Has no effects. Neither it nor a part of it leaves 32 bits or divides by zero where it is
// evaluated, given that kAnd, kOr and kConditional skip operands as they do in C.
struct Term {
  enum class Kind {
    kConstant,  // `number` is the value.
    kCell,      // `number` is in Program::cells.
    kLength,    // Of the queue `number`.
    kNot,
    kBinary,  // `op` is one of + - * / % < <= ==.
    kAnd,     // Of two or more.
    kOr,      // Likewise.
    kConditional,
  };

  Kind kind = Kind::kConstant;
  Op op = Op::kAdd;
  int64_t number = 0;
  std::vector<Term> operands;

  bool is_equality() const { return kind == Kind::kBinary && op == Op::kEqual; }

  friend bool operator==(const Term&, const Term&) = default;
};

struct Operation;
using Block = std::vector<Operation>;

struct Option {
  Term guard;
  Block body;

  friend bool operator==(const Option&, const Option&) = default;
};

// None ever blocks, and each loop ends.
struct Operation {
  enum class Kind {
    kAssign,      // The cell `index` = `value`, which is in its range.
    kIf,          // The one option whose guard holds, or else `otherwise`. At most one holds.
    kChoose,      // Any option whose guard holds, or else `otherwise`. The only nondeterminism.
    kWhile,       // Its only option, for as long as the guard holds.
    kCall,        // The routine `index`.
    kPush,        // `value` to the back of the queue `index`, which has room.
    kPop,         // The front of the queue `index`, which is not empty, into the cell `target`.
    kStartTimer,  // Restarts the clock of the timer `index`, and sets its cell to 1.
    kStopTimer,   // Sets its cell to 0.
    kOutput,      // The outside sees the event `index`.
    kFault,       // The run ends here, with the fault `index`.
    kNote,        // Does nothing. It tells a trace the note `index`, with `value`.
  };

  Kind kind = Kind::kAssign;
  int index = kNone;
  int target = kNone;
  Term value;
  std::vector<Option> options;
  Block otherwise;

  friend bool operator==(const Operation&, const Operation&) = default;
};

struct Cell {
  std::string name;
  std::string about;
  int64_t low = 0;
  int64_t high = 1;
  int64_t initial = 0;
  bool scratch = false;  // It is 0 between steps.

  // If there are any, names for the values from 0 on.
  std::vector<std::string> value_names;
};

// Its entries are values of the cell `like`. Notes number the design's queues, not these.
struct Fifo {
  std::string name;
  std::string about;
  int size = 0;
  int like = kNone;
};

struct Timer {
  std::string name;
  std::string about;
  std::string label;  // On one line: "lamp.On.after(5s)", "lamp.delay(tick)".
  int object = kNone;
  int cell = kNone;  // 1 while it runs.
  vclock::Duration time{};
  bool absolute = false;  // `time` counts from the start of the run, not from kStartTimer.
  int more = kNone;       // Without time, the cell that counts a send's other copies.
};

// It calls only routines that come before it.
struct Routine {
  std::string name;
  Block body;
};

// A guarded command. A run's step is one execution of its body.
struct StepRule {
  enum class Kind {
    kInternal,  // Takes no time, and none passes while its condition holds.
    kInput,     // The outside broadcasts the event `index`.
    kTimeout,   // The timer `index` is due. The condition says that it runs, and the body stops it.
  };

  Kind kind = Kind::kInternal;
  int index = kNone;
  std::string about;
  Term condition;
  Block body;
  Term matters;  // For an input to an idle system: if this does not hold, nothing would come of it.
};

// A place where a run may end in a fault.
struct FaultSite {
  enum class Kind {
    kOverflow,   // Of a queue, or of the objects that can be created.
    kRange,      // A variable out of its range, or a division by zero.
    kStuckStep,  // A choice with no way out, or a macrostep with no end.
    kLimit,      // Not the design's fault: a bound of the translation was too small.
  };

  Kind kind = Kind::kOverflow;
  std::string place;
  std::string about;
};

struct Note {
  enum class Kind {
    kStart,       // `object` begins a reaction: it starts.
    kTake,        // Likewise, to the message that was given out last.
    kComplete,    // Likewise, since the vertex `index` has completed.
    kChange,      // Likewise, to the change event of Hierarchy::watches[index].
    kTimeout,     // Likewise, to the timer `index`.
    kRecall,      // Likewise, to the event `index`, which it had deferred.
    kDefer,       // `object` keeps the event `index` for later.
    kTransition,  // `object` follows the transition `index` of its chart.
    kEnter,       // `object` enters the vertex `index`.
    kPost,     // `object`, or the outside, puts the message that is the value in the queue `index`.
    kGiveOut,  // The queue `index` gives out the message that is the value.
    kSend,     // `object` sends the event `index` to the object `other`, or to all.
    kOutput,   // `object` sends the event `index` to the outside alone.
    kRaise,    // `object` raises the event `index`.
    kAssign,   // `object` gives the value to the variable `index`.
    kAssume,   // `object` takes the free guard `index` to have the value.
    kCreate,   // `object` creates the object `other`.
    kMove,     // `object` moves the object `other` to the queue `index`.
    kStop,     // `object` has finished.
    kMicrostep,     // `object` begins a microstep, in a macrostep of SCXML that may have several.
    kMacrostepEnd,  // `object` has ended such a macrostep.
    kStartClock,  // The timer `index` starts. Lower() writes it for each send that is only counted.
    kStopClock,   // Lower() writes none. The timer `index` is stopped, with all its copies.
    kMissClock,   // Likewise: it does not start, since its time is past.
    kMark,        // Lower() writes none. `index` means what its writer likes.
  };

  Kind kind = Kind::kTake;
  int object = kNone;
  int index = kNone;
  int other = kNone;
};

// What a queue holds. Message 0 is none.
struct Message {
  int event = kNone;
  int object = kNone;  // kNone for a broadcast.
};

// How to read an object's state between steps.
struct ObjectView {
  std::vector<Term> active;          // For each vertex of its chart. 0 for a pseudostate.
  std::vector<int> variables;        // The cell of each of the design's variables, or kNone.
  std::vector<std::string> watches;  // The text of each of Hierarchy::watches.
  Term running;
  Term may_end;  // It does not run, or rests in valid end states.
};

struct Program {
  std::vector<Cell> cells;
  std::vector<Fifo> fifos;
  std::vector<Timer> timers;
  std::vector<Routine> routines;
  Block start;
  std::vector<StepRule> steps;
  Block after;  // Ends `start` and each step. Lower() leaves it empty.

  std::vector<FaultSite> faults;
  std::vector<Note> notes;
  std::vector<Message> messages;
  std::vector<ObjectView> objects;

  Term idle;              // No internal step is possible.
  Term has_spare_copies;  // With time: no delayed send has all its copies under way.

  // No timer runs, no input would fire a transition, and some object is not where a run may end.
  // In an idle system, that is a deadlock.
  Term stuck;
};

// With time, how many copies of one delayed send can be under way. More is a kLimit.
inline constexpr int kDelayedCopies = 4;

struct LowerOptions {
  // Without time, copies of a delayed send are only counted. With time, the body of an input
  // can also run where its condition does not hold, and a full queue is then a fault.
  bool timed = true;

  // Whether a timer waits for those of its object that are sure to be due before it.
  bool order_timers = false;
};

// `design` is compiled. The conditions of inputs and timeouts say only that they are possible: it
// is for the caller to add Program::idle if they should wait for the system.
absl::StatusOr<Program> Lower(const Design& design, const LowerOptions& options = {});

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_PROGRAM_H_
