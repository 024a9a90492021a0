// Where a program keeps the state of a design's objects and queues. A part that a design does not
// use has no cell, and costs nothing.
#ifndef TESTER_MODELS_STATECHART_STEPS_LAYOUT_H_
#define TESTER_MODELS_STATECHART_STEPS_LAYOUT_H_

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tester/models/statechart/core/hierarchy.h"
#include "tester/models/statechart/core/semantics.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/builder.h"

namespace lockstep::statechart::steps {

struct ObjectCells {
  int phase = kNone;     // None if it always runs.
  int queue = kNone;     // None if it never moves.
  std::set<int> queues;  // All that may serve it.
  std::vector<int> variables;
  std::vector<int> regions;      // Each is 0, or the Code() of its active state.
  std::vector<int> memories;     // Likewise.
  std::map<int, int> completed;  // By state.
  std::vector<int> holding;      // By watch.
  std::vector<int> changed;
  std::vector<int> timers;
  std::vector<std::vector<int>> delayed;  // By delayed send, a timer for each copy.

  int event = kNone;                   // Scratch for an event's position plus 1.
  int raised = kNone;                  // A FIFO of such values.
  int deferred = kNone;                // Likewise.
  std::map<int, int> deferred_counts;  // By event.
};

struct QueueCells {
  std::set<int> messages;  // All that it may hold.

  // For a FIFO. Where objects move, its oldest entry has to be seen, and is kept apart in `front`.
  int fifo = kNone;
  int front = kNone;

  // For a set.
  std::map<int, int> has;  // By message.
  int count = kNone;
};

inline bool HasTerminate(const Chart& chart) {
  return std::ranges::count(chart.vertices, Vertex::Kind::kTerminate, &Vertex::kind) > 0;
}

class Layout {
 public:
  Layout(const Design& design, std::vector<Hierarchy> hierarchies, ProgramBuilder& builder);

  const Design& design() const { return design_; }
  ProgramBuilder& builder() const { return builder_; }
  const Chart& ChartOf(int object) const { return design_.ChartOf(object); }
  const Hierarchy& HierarchyOf(int object) const {
    return hierarchies_[design_.objects[object].chart];
  }
  const ObjectCells& CellsOf(int object) const { return objects_[object]; }
  const QueueCells& QueueOf(int queue) const { return queues_[queue]; }

  // The scratch cell for the message that is being given out.
  int message_cell() const { return message_cell_; }
  int MessageOf(int event, int addressee) const { return messages_.at({event, addressee}); }

  // For names: `words`, after the object's name if there are several objects.
  std::string Words(int object, const std::string& words) const;

  int Code(int object, int state) const;
  Term IsActive(int object, int vertex) const;
  Term IsFinal(int object, const std::vector<int>& regions) const;  // Each of them.
  Term IsIn(int object, Lifecycle phase) const;
  Term IsServedBy(int object, int queue) const;

  // Whether adding the message would not overflow the queue.
  Term HasRoom(int queue, int message) const;

  // Adds it, or is a fault. `sender` is kNone for the outside.
  Block Post(int queue, int message, int sender, const std::string& place) const;

 private:
  void AddMessage(int event, int addressee);
  void AddObject(int object);
  void AddRegions(int object);
  void AddEventLists(int object);
  void AddTimers(int object);
  void AddQueue(int queue);
  int AddVariable(const Variable& variable, const std::string& words);

  const Design& design_;
  std::vector<Hierarchy> hierarchies_;
  ProgramBuilder& builder_;
  std::vector<ObjectCells> objects_;
  std::vector<QueueCells> queues_;
  std::vector<int> shared_;
  std::set<int> created_charts_;
  std::map<std::pair<int, int>, int> messages_;
  int message_cell_ = kNone;
};

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_LAYOUT_H_
