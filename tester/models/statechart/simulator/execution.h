// One step while it is being taken.
#ifndef TESTER_MODELS_STATECHART_SIMULATOR_EXECUTION_H_
#define TESTER_MODELS_STATECHART_SIMULATOR_EXECUTION_H_

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/statechart/simulator/simulator.h"

namespace lockstep::statechart::stepping {

template <typename Item>
bool Has(const std::vector<Item>& sorted, const Item& item) {
  return std::ranges::binary_search(sorted, item);
}

template <typename Item>
void InsertSorted(std::vector<Item>& sorted, const Item& item) {
  sorted.insert(std::ranges::upper_bound(sorted, item), item);
}

// An object before it starts.
ObjectState FreshObject(const Simulator& simulator, int object);

// Reads one object of a system.
class View {
 public:
  View(const Simulator& simulator, const SystemState& system, int object);

  bool IsActive(int vertex) const;

  // Whether an active state does, of those strictly inside `state` unless that is kNone.
  bool Defers(int event, int state = kNone) const;
  bool HasFullDeferredList() const;

  // Whether each region of `state`, or at the top, has a final state active.
  bool IsComplete(int state) const;

  // All that a UML transition needs of an event in order to be enabled, apart from its guard.
  bool IsReady(const Compound& compound, int event) const;
  bool AreSourcesActive(const Compound& compound) const;

  // Whether the event would not have to wait.
  bool IsReleased(int event) const;

  // The position of the oldest deferred event that is released, or kNone.
  int FirstReleased() const;

  // Of a kVariable or a kIn.
  int64_t ValueOf(const Expression& leaf) const;

 protected:
  const Simulator& simulator_;
  const Design& design_;
  const int object_;
  const Chart& chart_;
  const Hierarchy& hierarchy_;

 private:
  const SystemState& system_;
  const ObjectState& seen_;
};

// What all objects that act in a step share.
class Execution {
 public:
  Execution(const Simulator& simulator, const SystemState& state, const Chooser& choose);

  Step Take(const Stimulus& stimulus) &&;

  const Simulator& simulator() const { return simulator_; }
  SystemState& state() { return step_.next; }
  bool has_failed() const { return step_.fault.has_value(); }

  void Fail(FaultKind kind, const std::string& place, const std::string& message);
  void Note(const Occurrence& occurrence) { step_.occurrences.push_back(occurrence); }
  int Choose(size_t count);
  void InAnyOrder(std::vector<int> items, absl::FunctionRef<void(int)> act);

  // `place` is that of the send, or empty for the surroundings.
  void Post(int queue, const Entry& entry, const std::string& place);

 private:
  void StartAll();
  void GiveOut(int queue, int position);
  void ActAlone(const Stimulus& stimulus);

  const Simulator& simulator_;
  const Chooser& choose_;
  Step step_;
  std::vector<int> started_;
};

// One object's part in a step.
class Actor : public View {
 public:
  Actor(Execution& execution, int object);

  // reactions.cc
  void Start();
  void ReactTo(int event, bool is_addressed);
  void ReactToCompletion(int state);
  void ReactToChange(int watch);
  void ReactToTimer(int timer);
  void UpdateWatches(bool has_just_started);

  // statements.cc
  void DoDelayed(int position);

 private:
  bool IsStopped() const { return execution_.has_failed() || self_.phase != Lifecycle::kRunning; }
  void Note(Occurrence::Kind kind, int index, int other = kNone);
  const std::string& Name() const { return design_.objects[object_].name; }

  // reactions.cc
  bool Fire(absl::FunctionRef<bool(const Compound&)> is_ready);
  bool Macrostep(int event);
  bool Microstep(int event);
  std::vector<int> Select(int event);
  bool GuardHolds(const Compound& compound);
  void FinishIfFinal();

  // plans.cc
  void Run(const TransitionPlan& plan);
  void Run(const PlanItem& item);
  void Leave(int region);
  void Enter(int state);
  void TakeArrow(int transition);
  void ChooseBranch(const PlanItem& choice);
  void Finish();

  // statements.cc
  int64_t Value(const Expression& expression, const std::string& place);
  void Run(const std::vector<Statement>& statements);
  void Run(const Statement& statement);
  void Assign(const Statement& statement);
  void Send(const Statement& statement);
  void Delay(const Statement& statement);
  void Create(const Statement& statement);

  Execution& execution_;
  ObjectState& self_;
  std::map<int64_t, bool> draws_;  // The free guards that have been asked for.
  std::vector<int> to_fire_;       // In UML.
  std::deque<int> raised_;         // In SCXML.
};

}  // namespace lockstep::statechart::stepping

#endif  // TESTER_MODELS_STATECHART_SIMULATOR_EXECUTION_H_
