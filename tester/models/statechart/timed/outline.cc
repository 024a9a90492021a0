#include "tester/models/statechart/timed/outline.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart::timed {
namespace {

model::Edge EdgeOf(const Transition& transition) {
  std::vector<std::string> triggers;
  std::ranges::transform(transition.triggers, std::back_inserter(triggers), TriggerText);
  std::vector<std::string> effects;
  std::ranges::transform(transition.effect.texts, std::back_inserter(effects), &Text::text);
  model::Edge edge = {
      .source = transition.source,
      .target = transition.targets.empty() ? transition.source : transition.targets[0],
      .guard_text = text::OneLine(transition.guard.is_else ? "else" : transition.guard.text.text),
      .sync_text = text::OneLine(absl::StrJoin(triggers, ", ")),
      .update_text = text::OneLine(absl::StrJoin(effects, "; "))};
  const std::string& place = transition.place;
  if (!absl::SimpleAtoi(place.substr(place.rfind(':') + 1), &edge.line)) edge.line = 0;
  return edge;
}

// The children of a <parallel> are entered without a transition of their own.
void AddWithChildren(const Chart& chart, int state, std::set<int>& entered) {
  if (!entered.insert(state).second || !chart.vertices[state].is_parallel) return;
  for (const int region : chart.vertices[state].regions) {
    for (const int child : chart.regions[region].vertices) AddWithChildren(chart, child, entered);
  }
}

std::vector<int> EnteredBy(const Chart& chart, const Transition& transition) {
  std::set<int> entered;
  for (const int target : transition.targets) {
    if (!IsState(chart.vertices[target])) {
      entered.insert(target);
      continue;
    }
    for (int state = target; state != kNone; state = chart.vertices[state].parent) {
      AddWithChildren(chart, state, entered);
    }
  }
  return {entered.begin(), entered.end()};
}

model::Process ProcessOf(const Object& object, const Chart& chart) {
  model::Process process = {.name = text::OneLine(object.name),
                            .template_name = text::OneLine(chart.name)};
  for (const Vertex& vertex : chart.vertices) {
    if (vertex.kind == Vertex::Kind::kInitial && vertex.parent == kNone) {
      process.initial = static_cast<int>(process.locations.size());
    }
    process.locations.push_back({.name = text::OneLine(vertex.label),
                                 .kind = IsState(vertex) ? model::Location::Kind::kNormal
                                                         : model::Location::Kind::kCommitted});
  }
  for (const Transition& transition : chart.transitions) {
    process.locations[transition.source].edges.push_back(static_cast<int>(process.edges.size()));
    process.edges.push_back(EdgeOf(transition));
  }
  return process;
}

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

  std::vector<UnreadAction> Find(const Design& design) && {
    for (const Chart& chart : design.charts) AddChart(chart);
    return std::move(actions_);
  }

 private:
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

model::Outline OutlineOf(const Design& design) {
  model::Outline outline = {.files = design.files};
  for (const Object& object : design.objects) {
    const Chart& chart = design.charts[object.chart];
    outline.processes.push_back(ProcessOf(object, chart));
    std::vector<std::vector<int>>& reaches = outline.reaches.emplace_back();
    for (const Transition& one : chart.transitions) reaches.push_back(EnteredBy(chart, one));
  }
  return outline;
}

std::string TimerName(const Design& design, const steps::Timer& timer) {
  const Chart& chart = design.ChartOf(timer.object);
  const std::string own =
      timer.delayed == kNone
          ? absl::StrCat(chart.vertices[timer.state].label, ".", timer.about)
          : absl::StrCat("delay(", design.events[chart.delayed_sends[timer.delayed].event].name,
                         ")");
  return text::OneLine(absl::StrCat(design.objects[timer.object].name, ".", own));
}

std::map<int, std::string> VariableNames(const Design& design, const steps::Program& program) {
  std::map<std::string, std::set<int>> cells_by_name;
  std::map<int, std::string> names;
  for (size_t object = 0; object < design.objects.size(); ++object) {
    for (size_t i = 0; i < design.variables.size(); ++i) {
      const int cell = program.objects[object].variables[i];
      if (cell == kNone) continue;
      const Variable& variable = design.variables[i];
      const std::string owner = variable.chart == kNone ? "" : design.objects[object].name + ".";
      cells_by_name[variable.name].insert(cell);
      names[cell] = text::OneLine(owner + variable.name);
    }
  }
  for (const auto& [name, cells] : cells_by_name) {
    if (cells.size() == 1) names[*cells.begin()] = text::OneLine(name);
  }
  return names;
}

std::vector<UnreadAction> UnreadActionsOf(const Design& design, const std::vector<Port>& ports) {
  return ActionTimes(design, ports).Find(design);
}

}  // namespace lockstep::statechart::timed
