#include "tester/models/statechart/timed/inputs.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "tester/models/statechart/core/hierarchy.h"
#include "tester/models/statechart/core/listeners.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/timed/outline.h"

namespace lockstep::statechart::timed {
namespace {

std::set<int> CellsSet(const Design& design, const steps::Program& program,
                       const std::vector<DeclaredInput>& inputs) {
  std::set<int> cells;
  for (const DeclaredInput& input : inputs) {
    if (input.values.empty()) continue;
    for (const auto& [cell, name] : VariableNames(design, program)) {
      if (std::ranges::count(input.values, name) > 0) cells.insert(cell);
    }
  }
  return cells;
}

}  // namespace

std::string LabelOf(const std::string& name) {
  std::string label = text::OneLine(name);
  std::ranges::replace_if(
      label, [](char letter) { return absl::StrContains(" []();,#", letter); }, '_');
  return label;
}

bool Declares(const Design& design, const DeclaredInput& input, int event) {
  if (const int named = FindNamed(design.events, input.channel); named != kNone) {
    return named == event;
  }

  // A label that is taken gets underscores at its end.
  const std::string label = LabelOf(design.events[event].name);
  return input.channel == text::OneLine(design.events[event].name) ||
         (input.channel.starts_with(label) &&
          input.channel.find_first_not_of('_', label.size()) == std::string::npos);
}

std::set<int> InnerEvents(const Design& design, const std::vector<DeclaredInput>& inputs) {
  std::set<int> inner = MadeUpEvents(design);
  std::erase_if(inner, [&](int event) {
    return std::ranges::any_of(
        inputs, [&](const DeclaredInput& one) { return Declares(design, one, event); });
  });
  return inner;
}

int64_t LongestOf(const steps::Program& program, const SetTime& time) {
  return std::max<int64_t>(program.cells[time.cell].high, 0);
}

std::vector<SetTime> SetTimes(const Design& design, const steps::Program& program,
                              const std::vector<DeclaredInput>& inputs) {
  const std::set<int> set = CellsSet(design, program, inputs);
  std::vector<SetTime> times;
  for (const steps::Timer& timer : program.timers) {
    SetTime& time = times.emplace_back();
    const Chart& chart = design.ChartOf(timer.object);
    for (const Transition& transition : chart.transitions) {
      for (const Trigger& trigger : transition.triggers) {
        if (trigger.variable == kNone || TimerText(trigger) != timer.about) continue;
        const int cell = program.objects[timer.object].variables[trigger.variable];
        if (set.contains(cell)) time = {cell, trigger.unit};
      }
    }
  }
  return times;
}

absl::Status CheckValues(const Design& design, const steps::Program& program,
                         const std::vector<DeclaredInput>& inputs) {
  const std::set<int> set = CellsSet(design, program, inputs);
  for (size_t i = 0; i < design.variables.size(); ++i) {
    const Variable& variable = design.variables[i];
    const std::set<int64_t> values(variable.literals.begin(), variable.literals.end());
    if (values.empty() || std::ssize(values) > variable.high - variable.low) continue;
    for (const steps::ObjectView& object : program.objects) {
      if (!set.contains(object.variables[i])) continue;
      return ErrorAt(variable.place,
                     "an input cannot set " + Excerpt(variable.name) +
                         ", since the values of its literals have gaps; to have any number sent, "
                         "give it a range in a system file");
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep::statechart::timed
