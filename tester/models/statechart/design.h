// statechart/ reads UML and SCXML statecharts into one form, the Design, which keeps each chart's
// own semantics. input/ makes one from a user's files, through xmi/ and scxml/. core/ compiles its
// texts and turns each chart into a hierarchical automaton. From there the meaning of a step is
// written twice on purpose, so that tests can hold one against the other: simulator/ runs a design
// directly, and steps/ lowers it to a program over integers, queues and timers. That program is all
// that the two translations need: timed/ makes timed automata of it, to test against and to search,
// and verify/ makes Promela, for SPIN. Neither of them uses the other.
//
// A reader fills in the structure, and guards and actions as Text. Compile() then gives each text
// its meaning and checks that the charts are well formed. All else takes a compiled design.
// Parts refer to each other by their positions in the lists of their Chart or Design.
#ifndef TESTER_MODELS_STATECHART_DESIGN_H_
#define TESTER_MODELS_STATECHART_DESIGN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tester/text/source.h"
#include "vclock/page/instant.h"

namespace lockstep::statechart {

inline constexpr int kNone = -1;

using Text = text::PlacedText;

// Over integers, as in C: a truth value is 0 or 1, division truncates, and kAnd, kOr and
// kConditional evaluate only what they need. Dividing by zero is a fault, as is a result that does
// not fit 32 bits.
struct Expression {
  enum class Kind {
    kConstant,  // `number` is the value.
    kVariable,  // `number` is in Design::variables.
    kIn,        // Whether the vertex `number` of `object` is active.
    kFree,      // `number` is in Design::free_guards. It is drawn anew at each step and choice.
    kNot,
    kNegate,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kRemainder,
    kLess,
    kAtMost,
    kEqual,
    kAnd,
    kOr,
    kConditional,
  };

  Kind kind = Kind::kConstant;
  int64_t number = 0;
  std::vector<Expression> operands;
  int object = kNone;  // kNone is the object that evaluates it.

  // For ECMAScript, where these differ from 1 or 0 and from "==". Compile() takes them into
  // account.
  bool is_boolean = false;  // Of a kConstant.
  bool is_strict = false;   // Of a kEqual.
};

struct Statement {
  enum class Kind {
    kAssign,     // `variable` = `expression`. A value outside its range is a fault of the design.
    kIf,         // `expression`, `then`, `otherwise`.
    kSend,       // `event` to `object`, or to the sender if that is kNone. See `delay`.
    kBroadcast,  // `event` to every queue, for all its objects. The outside sees it too.
    kRaise,      // `event` to the sender, ahead of its queue, as in SCXML.
    kCancel,     // The sender's delayed sends that are named `label`.
    kCreate,     // Starts the first object of `chart` that is not running. None left is a fault.
    kMove,       // From now on `object`, or the sender if that is kNone, is served by `queue`.
    kOutput,     // `event` to the outside alone.
  };

  Kind kind = Kind::kAssign;
  std::string place;
  Expression expression;
  std::vector<Statement> then;
  std::vector<Statement> otherwise;
  int variable = kNone;
  int event = kNone;
  int object = kNone;
  int chart = kNone;
  int queue = kNone;
  std::optional<vclock::Duration> delay;
  std::string label;
  std::string addressee;  // A reader may name the `object` of a kSend, for Compile() to look up.
  int delayed = kNone;    // From Compile(): with a `delay`, its position in Chart::delayed_sends.
};

// An effect, or an entry, exit or do action.
struct Behaviour {
  std::vector<Text> texts;            // UML's, in order. Compile() turns them into statements.
  std::vector<Statement> statements;  // SCXML's reader writes these itself.
  std::optional<Text> unread;         // The first of its actions that has been left out.
};

struct Guard {
  Text text;  // Empty if there is no guard.

  bool is_else = false;
  std::optional<Expression> condition;  // Compile() spells out an `else` here too.
};

struct Trigger {
  enum class Kind {
    kEvent,   // `text` is a name, or an SCXML descriptor.
    kAny,     // UML's "all": any event that no other transition from the vertex names.
    kAfter,   // `text` is a length of time since the source was entered.
    kAt,      // `text` is a time since the start.
    kChange,  // `text` is a condition. The event is its turning true.
  };

  Kind kind = Kind::kEvent;
  Text text;

  std::vector<int> events;  // All that match, ascending.
  vclock::Duration time{};
  std::optional<Expression> condition;

  // If `text` names a variable, `time` is its first value times `unit`. Only a tester can set it.
  int variable = kNone;
  vclock::Duration unit{};

  std::optional<Expression> guard;  // For this trigger alone, on top of the transition's.
};

struct Vertex {
  enum class Kind {
    kState,
    kFinal,
    kInitial,
    kShallowHistory,
    kDeepHistory,
    kChoice,
    kJunction,
    kFork,
    kJoin,
    kEntryPoint,
    kExitPoint,
    kTerminate,
  };

  Kind kind = Kind::kState;
  std::string name;  // May be empty, and need not be unique.
  std::string place;
  int parent = kNone;  // The state that it lies in or on.

  // kNone for what is on its parent as a whole: an entry or exit point, a <parallel>'s history.
  int region = kNone;

  // A <parallel> has a region for each child state, with that child as its only state.
  std::vector<int> regions;
  bool is_parallel = false;

  Behaviour entry;
  Behaviour exit;
  Behaviour activity;
  std::vector<Trigger> deferred;

  // For verification: a run may stop here; must come here again and again; must not.
  bool valid_end = false;
  bool progress = false;
  bool accept = false;

  std::string label;  // From Compile(): the name, made unique in its chart by those above it.
};

struct Region {
  std::string name;
  int state = kNone;          // kNone at the top.
  std::vector<int> vertices;  // In document order.
};

// One arrow as it is drawn. SCXML's `initial` is an arrow from a kInitial vertex, as in UML.
struct Transition {
  // SCXML's type="internal" is kLocal, and a transition without a target is kInternal.
  enum class Kind { kExternal, kLocal, kInternal };

  Kind kind = Kind::kExternal;
  std::string place;
  int source = kNone;
  std::vector<int> targets;       // None if kInternal. Several only in SCXML.
  std::vector<Trigger> triggers;  // Alternatives. None means completion in UML, eventless in SCXML.
  Guard guard;
  Behaviour effect;
};

// A reader has replaced each submachine state by a copy of its machine.
struct Chart {
  enum class Semantics { kUml, kScxml };

  Semantics semantics = Semantics::kUml;
  std::string name;
  std::string place;
  std::vector<int> top;          // Regions.
  std::vector<Vertex> vertices;  // In document order, each after its parent.
  std::vector<Region> regions;
  std::vector<Transition> transitions;  // In document order.
  int queue = kNone;  // That of its package in UML, for objects that are given none.

  std::vector<Statement> delayed_sends;  // From Compile(): a copy of each kSend with a `delay`.

  bool is_scxml() const { return semantics == Semantics::kScxml; }
};

struct Variable {
  enum Type : uint8_t { kUndefined = 0, kNumber = 1, kBoolean = 2 };  // Bits, to form sets.

  std::string name;
  std::string place;
  int chart = kNone;  // Each object of this chart has its own. With kNone, all share one.
  int64_t low = -32768;
  int64_t high = 32767;
  int64_t initial = 0;

  std::vector<int64_t> literals;          // If its type is an enumeration, their values.
  std::vector<std::string> enumerations;  // If it is a literal, those that have it.

  Type initial_type = Type::kNumber;  // As ECMAScript sees it.
};

// Its objects take one event at a time, and a broadcast is offered to each of them in one step.
struct Queue {
  // A set holds an event for one addressee at most once, and gives out its events in any order.
  enum class Policy { kFifo, kSet };

  std::string name;
  std::string place;
  int size = 8;
  Policy policy = Policy::kFifo;
};

struct Object {
  std::string name;
  std::string place;
  int chart = kNone;
  int queue = kNone;
  bool runs_at_start = true;  // Otherwise it waits for a kCreate.
};

struct Event {
  std::string name;
  bool from_outside = false;  // The surroundings may broadcast it.
  bool to_outside = false;    // The surroundings listen, so it needs no receiver.

  // It stands for a time, change or activity that cannot be read, and is no declared input.
  bool is_made_up = false;
};

// The user's meaning for a guard, action or time that is not in the built-in language.
struct Binding {
  std::string text;
  Text meaning;
};

struct Design {
  std::vector<std::string> files;  // All that was read. The first is the one that was named.
  std::vector<Chart> charts;
  std::vector<Variable> variables;
  std::vector<Event> events;

  // If readers leave these empty, Compile() makes an object for each chart, all on one queue.
  std::vector<Queue> queues;
  std::vector<Object> objects;

  // If these are not declared, a lone chart's inputs are the events that it receives but never
  // sends, and its outputs the reverse. Several charts are then a closed system.
  std::optional<std::vector<Text>> inputs;
  std::optional<std::vector<Text>> outputs;

  std::vector<Binding> bindings;
  std::optional<vclock::Duration> unit;  // Of a time that is a bare number.

  std::vector<Text> free_guards;      // Each distinct text once.
  std::vector<Text> ignored_actions;  // Likewise.
  std::vector<std::string> warnings;  // Each is "FILE:LINE: warning: ...".

  const Chart& ChartOf(int object) const { return charts[objects[object].chart]; }
};

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_DESIGN_H_
