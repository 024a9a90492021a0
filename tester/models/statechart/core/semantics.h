// What a step of a system of objects is. The simulator and every translation follow these rules.
// hierarchy.h has the rules for running one compound transition.
//
// STATE. Shared variables; for each queue its entries, each an event with an addressee or, for a
// broadcast, without; and for each object its Lifecycle, queue, variables, configuration, memories,
// completion events, change events, deferred events, running timers and delayed sends.
//
// START. One step starts all objects that run at the start: first those that are not `start_acts`,
// then the others, one by one in any order. All count as running from the outset. Starting runs
// Hierarchy::start, and in SCXML then the rest of a macrostep.
//
// STEPS. Each is indivisible, and any that is possible may come next.
//
// 1. An object does its own work. Of these it must do the first kind that it has:
//    a. it is kCreated, and starts;
//    b. it reacts to any one of its completion events, which is then gone, whatever fires;
//    c. likewise to any one of its change events;
//    d. it removes the oldest of its deferred events that is released, and reacts to it. An event
//       is released if no active state defers it, or if it enables a compound transition that is
//       not `is_free`.
// 2. A queue gives out an entry: its oldest, or any if it is a set. This needs that neither the
//    addressee nor any object that the queue serves has own work. The addressee reacts if it is
//    running, even if it has moved since. To a broadcast, all running objects that the queue serves
//    as the step begins react, one by one in any order.
// 3. A timer expires and its object reacts; or a delayed send is done as a plain kSend. This needs
//    that the object has no own work.
// 4. The surroundings put an event that is `from_outside` in every queue, as a broadcast. This
//    needs that no queue would overflow, and that no object has a full list of deferred events
//    unless the event would count as released there.
//
// The system is idle if no step of kinds 1 and 2 is possible. Steps take no time, so kinds 3 and 4
// need an idle system, unless the surroundings are "eager". Where time is not modelled, any running
// timer may expire, and an object counts each of Chart::delayed_sends as pending up to
// kCountedSends or "many" times: doing one of many leaves kCountedSends or many.
//
// After each step, each watch of each running object is evaluated. If it is true, was false after
// the step before, and its state is active, the object gets its change event, unless it has it. The
// step in which an object starts gives it none.
//
// REACTING IN UML. Free guards are drawn, each once for this reaction.
// 1. A compound transition is enabled if its sources are active, the event sets it off, no active
//    state strictly inside a source defers the event, and its guard holds. Guards are evaluated
//    last, and before anything changes.
// 2. Each that is `beaten_by` an enabled one is dropped, all at once.
// 3. While any is left, any one is picked, it and its `conflicts` are dropped, and its plan runs.
// 4. If none was enabled and an active state defers the event, it joins the end of the object's
//    deferred events. That list is as long as the queue that the object was declared with, and one
//    more is a kDeferredOverflow. Otherwise the event is lost.
//
// REACTING IN SCXML is a macrostep: a microstep for the event; then, again and again, a microstep
// of eventless transitions if any is enabled, or else one for the oldest raised event, until there
// is neither or the object has finished. A microstep draws free guards anew, and then:
// 1. Each active state without regions, in document order, selects the first of its `compounds`
//    that is set off and whose guard holds, or else the first of its parent's, and so on outwards.
// 2. Each selected one is considered once, in that order. If every one kept so far that is in its
//    `conflicts` is `beaten_by` it, it is kept and those are not. Otherwise it is dropped.
// 3. The scopes of those kept are left, last first. Their effects run, first to last. Their plans
//    run, first to last.
// The reader has written done.state events as kRaise statements, so they need no rule.
//
// FINISHING. An object finishes at a kTerminate, or if each top region is in a final state after
// its start, a UML reaction or a microstep. It keeps its variables, its queue and those final
// states. All else of it is cleared, delayed sends included.
//
// STATEMENTS. kSend adds an entry to the queue that serves the addressee now, running or not.
// kBroadcast adds one to every queue, even one that serves nobody. Adding to a set what it holds
// does nothing; otherwise adding to a full queue is a kQueueOverflow. The surroundings see each
// kOutput, and each kSend and kBroadcast of an event that is `to_outside`. kCreate takes the first
// object of the chart that is kDormant or kFinished, gives it its declared queue, initial values
// and no active state, and makes it kCreated. kMove leaves queued entries where they are.
//
// A FAULT ends the run in the middle of its step.
#ifndef TESTER_MODELS_STATECHART_CORE_SEMANTICS_H_
#define TESTER_MODELS_STATECHART_CORE_SEMANTICS_H_

namespace lockstep::statechart {

enum class Lifecycle { kDormant, kCreated, kRunning, kFinished };

enum class FaultKind {
  kQueueOverflow,
  kDeferredOverflow,
  kOutOfRange,    // An assignment outside the variable's range.
  kArithmetic,    // Division by zero, or a result beyond 32 bits.
  kNoBranch,      // A kChoose with no true guard.
  kNoObjectLeft,  // For a kCreate.
  kEndlessStep,   // A macrostep goes beyond one of the limits below.
};

inline constexpr int kMaxMicrosteps = 10'000;  // In a macrostep, counting those that fire nothing.
inline constexpr int kMaxRaised = 64;          // Raised events that wait at one time.
inline constexpr int kCountedSends = 3;        // Copies of one delayed send, without time.

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_SEMANTICS_H_
