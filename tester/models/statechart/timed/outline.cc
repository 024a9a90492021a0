#include "tester/models/statechart/timed/outline.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart::timed {
namespace {

model::Edge EdgeOf(const Transition& transition) {
  model::Edge edge = {
      .source = transition.source,
      .target = transition.targets.empty() ? transition.source : transition.targets[0],
      .guard_text = text::OneLine(transition.guard.is_else ? "else" : transition.guard.text.text),
      .sync_text = text::OneLine(absl::StrJoin(Map(transition.triggers, &TriggerText), ", ")),
      .update_text = text::OneLine(absl::StrJoin(Map(transition.effect.texts, &Text::text), "; "))};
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
    process.locations[transition.source].edges.push_back(Append(process.edges, EdgeOf(transition)));
  }
  return process;
}

using UnreadAction = model::Outline::UnreadAction;

// Unread actions go by the outermost state, so they may count too many transitions, never too few.
bool HaveOneRoot(const Chart& chart, int one, int other) {
  while (chart.vertices[one].parent != kNone) one = chart.vertices[one].parent;
  return other == one || IsInside(chart, other, one);
}

bool MayEnter(const Chart& chart, const Transition& transition, int vertex) {
  return std::ranges::any_of(transition.targets,
                             [&](int target) { return HaveOneRoot(chart, target, vertex); });
}

// It is followed only as a part of entering the state around it.
bool IsInnerStart(const Chart& chart, const Transition& transition) {
  const Vertex& source = chart.vertices[transition.source];
  return source.kind == Vertex::Kind::kInitial && source.parent != kNone;
}

// By event, the channels of the inputs that nothing sends or defers.
std::map<int, int> PromptInputs(const Design& design, const std::vector<Port>& ports) {
  std::map<int, int> inputs;
  for (int channel = 0; channel < std::ssize(ports); ++channel) {
    if (ports[channel].is_input) inputs[ports[channel].event] = channel;
  }
  for (const Chart& chart : design.charts) {
    ForEachStatementOf(chart, [&](const Statement& one) { inputs.erase(one.event); });
    for (const Vertex& vertex : chart.vertices) {
      for (const Trigger& trigger : vertex.deferred) {
        for (const int event : trigger.events) inputs.erase(event);
      }
    }
  }
  return inputs;
}

}  // namespace

model::Outline OutlineOf(const Design& design) {
  model::Outline outline = {.files = design.files};
  for (const Object& object : design.objects) {
    const Chart& chart = design.charts[object.chart];
    outline.processes.push_back(ProcessOf(object, chart));
    outline.reaches.push_back(
        Map(chart.transitions, [&](const Transition& it) { return EnteredBy(chart, it); }));
  }
  return outline;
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
  const std::map<int, int> prompt_inputs = PromptInputs(design, ports);
  const bool all_start_together = std::ranges::all_of(design.objects, &Object::runs_at_start);
  const auto add_firing = [&](const Chart& chart, const Transition& transition,
                              UnreadAction& action) {
    if (transition.triggers.empty()) {
      const bool starts = chart.vertices[transition.source].kind == Vertex::Kind::kInitial;
      (starts && all_start_together ? action.at_start : action.at_any_time) = true;
    }
    for (const Trigger& trigger : transition.triggers) {
      action.at_any_time |= trigger.kind != Trigger::Kind::kEvent;
      for (const int event : trigger.events) {
        action.at_any_time |= !prompt_inputs.contains(event);
        if (prompt_inputs.contains(event)) action.inputs.push_back(prompt_inputs.at(event));
      }
    }
  };
  std::vector<UnreadAction> actions;
  for (const Chart& chart : design.charts) {
    const auto add = [&](const Behaviour& behaviour, const auto& may_run_it) {
      if (!behaviour.unread) return;
      actions.push_back({Cited(*behaviour.unread)});
      for (const Transition& it : chart.transitions) {
        if (!IsInnerStart(chart, it) && may_run_it(it)) add_firing(chart, it, actions.back());
      }
    };
    for (int index = 0; index < std::ssize(chart.vertices); ++index) {
      const Vertex& vertex = chart.vertices[index];
      add(vertex.entry, [&](const Transition& it) { return MayEnter(chart, it, index); });
      add(vertex.exit, [&](const Transition& it) {
        return !it.targets.empty() && HaveOneRoot(chart, it.source, index);
      });
      if (vertex.activity.unread)
        actions.push_back({Cited(*vertex.activity.unread), /*at_any_time=*/true});
    }
    for (const Transition& own : chart.transitions) {
      add(own.effect, [&](const Transition& it) {
        return IsInnerStart(chart, own) ? MayEnter(chart, it, own.source) : &it == &own;
      });
    }
  }
  return actions;
}

}  // namespace lockstep::statechart::timed
