// A chart as an extended hierarchical automaton. Each region is a sequential automaton, and arrows
// that meet in pseudostates are joined into compound transitions from states to states. What a
// compound transition does is spelt out as a plan, so nothing that runs or translates a chart needs
// to know about pseudostates. semantics.h says which compound transitions fire.
//
// "State" includes final states. An object's configuration is the active state, or none, of each
// region.
#ifndef TESTER_MODELS_STATECHART_CORE_HIERARCHY_H_
#define TESTER_MODELS_STATECHART_CORE_HIERARCHY_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "vclock/page/instant.h"

namespace lockstep::statechart {

struct PlanItem;
using TransitionPlan = std::vector<PlanItem>;  // Run in order. It is a tree, with no loops.

struct Branch {
  std::optional<Expression> guard;  // For kChoose. None is true.
  int state = kNone;                // For kRecall.
  TransitionPlan plan;
};

struct PlanItem {
  enum class Kind {
    // If the region `index` has an active state S:
    //  1. each Memory whose `saved_by` is S takes the active state, or none, of its region;
    //  2. the regions of S are left in this same way. In SCXML the last goes first. In UML those
    //     that are not `exit_acts` go first, and then the others, one by one in any order;
    //  3. S's exit statements run;
    //  4. the region has no active state. S's timers stop, and its completion and change events
    //     are forgotten. The region's Memory without a `saved_by`, if it has one, takes S, or none
    //     if S is final.
    // Also, the compound transitions in `drops` can no longer fire in this step.
    kLeave,

    // The arrow Chart::transitions[index] is taken: its effect, which may be empty, runs.
    kEffect,

    // The state `index` becomes active, its timers start, and its entry statements run, and then
    // those of its activity. Its regions are entered by later items. Then, in UML, a state
    // that `awaits_completion` gets a completion event: this one if it has no regions, and its
    // parent if this one is final and each region of the parent now has a final state active.
    kEnter,

    // All `branches` run, one by one in any order. There are two or more, and only in UML.
    kAnyOrder,

    // Free guards are drawn anew, all guards are evaluated, and any one of the `branches` whose
    // guard holds runs. If none does, that is a fault at the vertex `index`. Only in UML.
    kChoose,

    // The one of `branches` runs whose `state` is in Hierarchy::memories[index]. The last branch
    // has kNone, for an empty memory.
    kRecall,

    // The object finishes at once with no state active, at the vertex `index`. No exit statements
    // run, nor anything else of this object's reaction. Only in UML.
    kTerminate,
  };

  Kind kind = Kind::kEffect;
  int index = kNone;
  std::vector<Branch> branches;
  std::vector<int> drops;  // Empty except after a choice, since `conflicts` covers the rest.
};

// One way from states through junctions, joins, forks, entry and exit points, up to states or to a
// choice.
struct Compound {
  std::vector<int> sources;   // The source restriction: all must be active. Several for a join.
  std::vector<int> segments;  // Its arrows up to the first choice. The first leaves sources[0].

  // The automaton that holds it: the outermost region whose state it leaves, before any choice.
  // kNone if it leaves nothing.
  int scope = kNone;

  // Any of these sets it off.
  std::vector<int> events;   // Ascending.
  std::vector<int> timers;   // In Hierarchy::timers.
  std::vector<int> watches;  // In Hierarchy::watches.

  // Or it has no trigger. In SCXML it is then eventless. In UML the completion event of any source
  // sets it off, if every source is complete: each of its regions, if any, is in a final state.
  bool is_triggerless = false;

  std::optional<Expression> guard;  // Those of all `segments`. None is true.
  bool is_free = false;             // Whether `guard` has a kFree in it.

  // In UML, all that it does. In SCXML only the entering, which follows a kLeave of `scope` and a
  // kEffect of segments[0].
  TransitionPlan plan;

  // Other compound transitions, ascending. Those whose sources cannot be active together with
  // these are left out. In UML two conflict if a source of one is, or lies in, a source or the
  // scope of the other; only those that share a trigger are listed. In SCXML they conflict if both
  // have scopes and one is, or lies in, the other.
  std::vector<int> conflicts;

  // Those of `conflicts` with a source strictly inside one of `sources`, and not also the reverse.
  std::vector<int> beaten_by;
};

// A region.
struct Automaton {
  std::vector<int> states;  // Vertices, in document order.
  bool exit_acts = false;   // Whether a state in it, at any depth, has exit statements.
};

// What history keeps: a state of `region`, or none, as at the start. Recalling does not clear it.
struct Memory {
  int region = kNone;
  int saved_by = kNone;  // A state in SCXML, kNone in UML. See kLeave.
};

// Of a time event: "after(5s)", or "after(period)" for a variable.
std::string TimerText(const Trigger& trigger);

// Starts when `state` is entered, and expires at most once for each entry. An absolute one starts
// only if its time is still to come, or if time is not modelled.
struct StateTimer {
  int state = kNone;
  bool is_absolute = false;
  vclock::Duration time{};
  std::string text;  // For people: "after(5s)".
};

// A change event. Its condition has no kFree.
struct Watch {
  int state = kNone;
  Expression condition;
  std::string text;  // For people: "when(x > 3)".
};

// What is derived for a vertex. It is empty for a pseudostate.
struct StateFacts {
  std::vector<int> compounds;  // Those with this among their sources, in document order.
  std::vector<int> timers;
  std::vector<int> defers;         // Events, ascending.
  bool awaits_completion = false;  // In UML: one of `compounds` is triggerless.
};

struct Hierarchy {
  std::vector<Automaton> automata;  // One for each of Chart::regions.
  std::vector<StateFacts> states;   // One for each of Chart::vertices.
  std::vector<Compound> compounds;  // In the document order of their first segments.
  std::vector<Memory> memories;
  std::vector<StateTimer> timers;
  std::vector<Watch> watches;
  TransitionPlan start;               // Enters the top regions.
  bool start_acts = false;            // Whether `start` can run a statement or evaluate a guard.
  std::vector<std::string> warnings;  // Compile() has put these in Design::warnings.
};

// One for each chart of a compiled design.
absl::StatusOr<std::vector<Hierarchy>> BuildHierarchies(const Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_HIERARCHY_H_
