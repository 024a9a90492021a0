#include "tester/models/statechart/core/doubts.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/event_check.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"

namespace lockstep::statechart {
namespace {

std::string DoubtAbout(const Design& design, const Text& guard) {
  for (const std::string& name : NamesIn(guard.text)) {
    if (FindNamed(design.variables, name) == kNone) continue;
    return absl::StrCat("the guard ", Cited(guard), " cannot be read, and depends on ",
                        Excerpt(name), "; bind it");
  }
  return "";
}

// As "set 'level'" or "send 'ack'", or nothing.
std::string UnmetNeed(const Design& design, const Transition& transition,
                      const std::set<int>& unset, const std::set<int>& unsent) {
  for (const int variable : unset) {
    const auto reads = [&](const std::optional<Expression>& condition) {
      return condition && Reads(*condition, variable);
    };
    if (reads(transition.guard.condition) ||
        std::ranges::any_of(transition.triggers, reads, &Trigger::condition)) {
      return "set " + Excerpt(design.variables[variable].name);
    }
  }
  for (const Trigger& trigger : transition.triggers) {
    for (const int event : trigger.events) {
      if (unsent.contains(event)) return "send " + Excerpt(design.events[event].name);
    }
  }
  return "";
}

}  // namespace

std::string DoubtAboutGuards(const Design& design) {
  for (const Text& guard : design.free_guards) {
    if (std::string doubt = DoubtAbout(design, guard); !doubt.empty()) return doubt;
  }
  return "";
}

std::string DoubtAboutAssuming(const Design& design, const std::set<int>& assumed) {
  std::map<std::string, const Text*> first_with;  // By name.
  for (const int index : assumed) {
    const Text& guard = design.free_guards[index];
    if (FindNamed(design.events, guard.text) != kNone) continue;  // It is for a made-up event.
    if (std::string doubt = DoubtAbout(design, guard); !doubt.empty()) return doubt;
    for (const std::string& name : NamesIn(guard.text)) {
      const auto [first, is_new] = first_with.emplace(name, &guard);
      if (is_new) continue;
      return absl::StrCat("values are assumed for the guards ", Cited(*first->second), " and ",
                          Cited(guard), ", which may not go together; bind them");
    }
  }
  return "";
}

std::string DoubtAboutAssuming(const Design& design) {
  std::set<int> all;
  for (int guard = 0; guard < std::ssize(design.free_guards); ++guard) all.insert(guard);
  return DoubtAboutAssuming(design, all);
}

std::string DoubtAboutActions(const Design& design, const std::set<std::pair<int, int>>& taken,
                              const std::set<std::string>& variables_of_inputs) {
  if (design.ignored_actions.empty()) return "";
  std::set<int> unset;
  for (int i = 0; i < std::ssize(design.variables); ++i) {
    const Variable& variable = design.variables[i];
    if (variable.low == variable.high || variables_of_inputs.contains(variable.name)) continue;
    unset.insert(i);
  }
  for (const Chart& chart : design.charts) {
    ForEachStatementOf(chart, [&](const Statement& statement) { unset.erase(statement.variable); });
  }
  std::set<int> unsent;
  for (const EventFinding& finding : CheckEvents(design)) {
    if (finding.kind == EventFinding::Kind::kNeverSent && finding.is_certain &&
        !finding.near_miss_is_loose) {
      unsent.insert(finding.event);
    }
  }
  for (int chart = 0; chart < std::ssize(design.charts); ++chart) {
    for (int index = 0; const Transition& transition : design.charts[chart].transitions) {
      if (taken.contains({chart, index++})) continue;
      const std::string need = UnmetNeed(design, transition, unset, unsent);
      if (need.empty()) continue;
      return absl::StrCat("an action that cannot be read, such as ",
                          Cited(design.ignored_actions.front()), ", may ", need,
                          ", which nothing else does; bind each such action");
    }
  }
  return "";
}

}  // namespace lockstep::statechart
