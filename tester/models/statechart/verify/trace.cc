#include "tester/models/statechart/verify/trace.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/steps/build.h"

namespace lockstep::statechart::verify {
namespace {

class TraceWriter {
 public:
  TraceWriter(const Design& design, const steps::Program& program)
      : design_(design),
        program_(program),
        queues_(design.queues.size()),
        deferred_(design.objects.size()) {}

  Trace Tell(const Trail& trail) && {
    for (size_t i = 0; i < trail.steps.size(); ++i) {
      if (trail.cycle == i) trace_.cycle = trace_.steps.size();
      Tell(trail.steps[i]);
    }
    if (trail.cycle == trail.steps.size()) {
      trace_.cycle = trace_.steps.size();
    } else if (trace_.cycle == trace_.steps.size()) {
      trace_.ending = "from here on, nothing heeds the events that come";
    }
    if (const int fault = trail.steps.back().state.fault; fault != kNone) {
      trace_.cycle.reset();
      trace_.ending = program_.faults[fault].about;
      if (program_.faults[fault].kind == steps::FaultSite::Kind::kOverflow) ListWaiting();
    }
    return std::move(trace_);
  }

 private:
  using Stimulus = TraceStep::Stimulus;
  using Note = steps::Note::Kind;

  struct Queued {
    int message = 0;
    int sender = kNone;
    int sent_in = kNone;
  };

  void Tell(const steps::Successor& successor) {
    const size_t first = trace_.steps.size();
    given_.reset();
    for (const auto& [note, value] : successor.notes) Add(program_.notes[note], value);
    if (given_ && trace_.steps.size() == first) {
      const int addressee = program_.messages[given_->message].object;
      if (addressee != kNone) Receive(addressee, *given_);
    }
    for (size_t i = first; i < trace_.steps.size(); ++i) {
      TraceStep& row = trace_.steps[i];
      row.states = steps::ActiveStates(program_.objects[row.object], successor.state);
      if (row.stimulus == Stimulus::kStart || !row.transitions.empty() || !row.sent.empty()) {
        row.reaction = TraceStep::Reaction::kFired;
      }
    }
    if (successor.state.fault != kNone && trace_.steps.size() > first &&
        trace_.steps.back().reaction == TraceStep::Reaction::kIgnored) {
      trace_.steps.back().reaction = TraceStep::Reaction::kFired;
    }
  }

  void NewRow(int object, Stimulus stimulus, const std::string& label) {
    trace_.steps.push_back({object, stimulus, label});
    trace_.steps.back().reaction = TraceStep::Reaction::kIgnored;
  }

  int EventOf(const Queued& queued) const { return program_.messages[queued.message].event; }

  void Receive(int object, const Queued& queued) {
    NewRow(object, Stimulus::kEvent, design_.events[EventOf(queued)].name);
    trace_.steps.back().sender = queued.sender;
    trace_.steps.back().sent_in = queued.sent_in;
    received_ = queued;
  }

  static Queued Remove(std::vector<Queued>& queue, const auto& test) {
    const auto found = std::ranges::find_if(queue, test);
    const Queued queued = *found;
    queue.erase(found);
    return queued;
  }

  void Add(const steps::Note& note, int64_t value) {
    std::vector<TraceStep>& rows = trace_.steps;
    const auto remark = [&](const auto&... parts) {
      rows.back().remarks.push_back(absl::StrCat(parts...));
    };
    const int object = note.object;
    const int index = note.index;
    switch (note.kind) {
      case Note::kStart:
        return NewRow(object, Stimulus::kStart, "start");
      case Note::kTake:
        return Receive(object, *given_);
      case Note::kComplete:
        return NewRow(object, Stimulus::kCompletion,
                      design_.ChartOf(object).vertices[index].label + " completes");
      case Note::kChange:
        return NewRow(object, Stimulus::kChange, program_.objects[object].watches[index]);
      case Note::kTimeout:
        return NewRow(object, Stimulus::kTimeout, program_.timers[index].about);
      case Note::kRecall:
        Receive(object,
                Remove(deferred_[object], [&](const Queued& it) { return EventOf(it) == index; }));
        return remark("was deferred");
      case Note::kPost:
        return queues_[index].push_back(
            {static_cast<int>(value), object,
             object == kNone ? kNone : static_cast<int>(rows.size()) - 1});
      case Note::kGiveOut:
        given_ = Remove(queues_[index], [&](const Queued& it) { return it.message == value; });
        return;
      case Note::kDefer:
        rows.back().reaction = TraceStep::Reaction::kDeferred;
        return deferred_[object].push_back(received_);
      case Note::kTransition:
        return rows.back().transitions.push_back(index);
      case Note::kSend:
        return rows.back().sent.push_back({index, note.other, rows.back().remarks.size()});
      case Note::kOutput:
        return remark("outputs ", design_.events[index].name);
      case Note::kRaise:
        return remark("raises ", design_.events[index].name);
      case Note::kAssign:
        return remark(design_.variables[index].name, " = ", value);
      case Note::kAssume:
        return remark("assumes ", value != 0 ? "[" : "not [", design_.free_guards[index].text, "]");
      case Note::kCreate:
        return remark("creates ", design_.objects[note.other].name);
      case Note::kMove:
        return remark("moves ", design_.objects[note.other].name, " to ",
                      design_.queues[index].name);
      case Note::kStop:
        deferred_[object].clear();
        return remark("finishes");
      default:
        return;
    }
  }

  void ListWaiting() {
    for (size_t queue = 0; queue < queues_.size(); ++queue) {
      if (std::ssize(queues_[queue]) < design_.queues[queue].size) continue;
      const auto name = [&](const Queued& it) { return design_.events[EventOf(it)].name; };
      absl::StrAppend(&trace_.ending, "; '", design_.queues[queue].name, "' holds ",
                      absl::StrJoin(Map(queues_[queue], name), ", "));
    }
  }

  const Design& design_;
  const steps::Program& program_;
  std::vector<std::vector<Queued>> queues_;
  std::vector<std::vector<Queued>> deferred_;  // For each object.
  std::optional<Queued> given_;                // By a queue, in this step.
  Queued received_;
  Trace trace_;
};

}  // namespace

Trace TraceOf(const Design& design, const steps::Program& program, const Trail& trail) {
  return TraceWriter(design, program).Tell(trail);
}

std::string DescribeStates(const Chart& chart, const std::vector<int>& states) {
  std::vector<std::string> labels;
  for (const int state : states) {
    const auto is_inside = [&](int other) { return chart.vertices[other].parent == state; };
    if (std::ranges::none_of(states, is_inside)) labels.push_back(chart.vertices[state].label);
  }
  return absl::StrJoin(labels, ", ");
}

}  // namespace lockstep::statechart::verify
