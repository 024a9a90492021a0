#include <algorithm>
#include <map>

#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/timed/outline.h"

namespace lockstep::statechart::timed {
namespace {

using UnreadAction = model::Outline::UnreadAction;

int OutermostOf(const Chart& chart, int vertex) {
  while (chart.vertices[vertex].parent != kNone) vertex = chart.vertices[vertex].parent;
  return vertex;
}

// It is followed only as a part of entering the state around it.
bool IsInnerStart(const Chart& chart, const Transition& transition) {
  const Vertex& source = chart.vertices[transition.source];
  return source.kind == Vertex::Kind::kInitial && source.parent != kNone;
}

class ActionTimes {
 public:
  ActionTimes(const Design& design, const std::vector<Port>& ports)
      : all_start_together_(std::ranges::all_of(design.objects, &Object::runs_at_start)) {
    for (int channel = 0; channel < std::ssize(ports); ++channel) {
      if (ports[channel].is_input) prompt_inputs_[ports[channel].event] = channel;
    }
    for (const Chart& chart : design.charts) {
      ForEachStatementOf(chart, [&](const Statement& one) { prompt_inputs_.erase(one.event); });
      for (const Vertex& vertex : chart.vertices) {
        for (const Trigger& trigger : vertex.deferred) {
          for (const int event : trigger.events) prompt_inputs_.erase(event);
        }
      }
    }
  }

  void AddChart(const Chart& chart) {
    for (int index = 0; index < std::ssize(chart.vertices); ++index) {
      const Vertex& vertex = chart.vertices[index];
      if (vertex.entry.unread) AddEntering(chart, index, Add(*vertex.entry.unread));
      if (vertex.exit.unread) AddLeaving(chart, index, Add(*vertex.exit.unread));
      if (vertex.activity.unread) Add(*vertex.activity.unread).at_any_time = true;
    }
    for (const Transition& transition : chart.transitions) {
      if (!transition.effect.unread) continue;
      UnreadAction& action = Add(*transition.effect.unread);
      if (IsInnerStart(chart, transition)) {
        AddEntering(chart, transition.source, action);
      } else {
        AddFiring(chart, transition, action);
      }
    }
  }

  std::vector<UnreadAction> Take() { return std::move(actions_); }

 private:
  UnreadAction& Add(const Text& text) { return actions_.emplace_back(UnreadAction{Cited(text)}); }

  void AddFiring(const Chart& chart, const Transition& transition, UnreadAction& action) const {
    if (transition.triggers.empty()) {
      const bool starts = chart.vertices[transition.source].kind == Vertex::Kind::kInitial;
      (starts && all_start_together_ ? action.at_start : action.at_any_time) = true;
    }
    for (const Trigger& trigger : transition.triggers) {
      if (trigger.kind != Trigger::Kind::kEvent) action.at_any_time = true;
      for (const int event : trigger.events) {
        if (const auto input = prompt_inputs_.find(event); input != prompt_inputs_.end()) {
          action.inputs.push_back(input->second);
        } else {
          action.at_any_time = true;
        }
      }
    }
  }

  // These two go by the outermost state, so they may count too many transitions but never too few.
  void AddEntering(const Chart& chart, int vertex, UnreadAction& action) const {
    const auto is_near = [&](int other) {
      return OutermostOf(chart, other) == OutermostOf(chart, vertex);
    };
    for (const Transition& transition : chart.transitions) {
      if (std::ranges::any_of(transition.targets, is_near) && !IsInnerStart(chart, transition)) {
        AddFiring(chart, transition, action);
      }
    }
  }

  void AddLeaving(const Chart& chart, int vertex, UnreadAction& action) const {
    for (const Transition& transition : chart.transitions) {
      if (OutermostOf(chart, transition.source) == OutermostOf(chart, vertex) &&
          !transition.targets.empty() && !IsInnerStart(chart, transition)) {
        AddFiring(chart, transition, action);
      }
    }
  }

  bool all_start_together_;
  std::map<int, int> prompt_inputs_;  // Channels of the events that nothing sends or defers.
  std::vector<UnreadAction> actions_;
};

}  // namespace

std::vector<UnreadAction> UnreadActionsOf(const Design& design, const std::vector<Port>& ports) {
  ActionTimes times(design, ports);
  for (const Chart& chart : design.charts) times.AddChart(chart);
  return times.Take();
}

}  // namespace lockstep::statechart::timed
