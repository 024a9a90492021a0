#include "tester/models/statechart/core/compile.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/hierarchy.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

template <typename Item>
absl::Status CheckDistinct(const std::vector<Item>& items, const char* what) {
  std::set<std::string> names;
  for (const Item& item : items) {
    if (names.insert(item.name).second) continue;
    return ErrorAt(item.place, "there are two ", what, " named ", Excerpt(item.name));
  }
  return absl::OkStatus();
}

absl::Status CompleteSystem(Design& design) {
  if (design.charts.empty()) return ErrorAt("", "there is no statechart");
  if (design.queues.empty()) design.queues.push_back({"queue", design.charts.front().place});
  if (design.objects.empty()) {
    for (int i = 0; i < std::ssize(design.charts); ++i) {
      design.objects.push_back({design.charts[i].name, design.charts[i].place, i});
    }
  }
  for (Object& object : design.objects) object.queue = std::max(object.queue, 0);
  RETURN_IF_ERROR(CheckDistinct(design.queues, "queues"));
  return CheckDistinct(design.objects, "objects");
}

absl::Status CheckVariables(const Design& design) {
  std::set<std::pair<int, std::string>> names;
  for (const Variable& it : design.variables) {
    const auto refusal = [&](const auto&... flaw) {
      return ErrorAt(it.place, "the variable ", Excerpt(it.name), " ", flaw...);
    };
    if (!names.emplace(it.chart, it.name).second) return refusal("is declared twice");
    if (!std::in_range<int32_t>(it.low) || !std::in_range<int32_t>(it.high)) {
      return refusal("has a range that does not fit 32 bits");
    }
    if (it.initial >= it.low && it.initial <= it.high) continue;
    return refusal("starts at ", it.initial, ", outside its range of ", it.low, " to ", it.high);
  }
  return absl::OkStatus();
}

void Declare(const std::optional<std::vector<Text>>& names, bool Event::* role, Design& design) {
  if (!names) return;
  for (const Text& name : *names) design.events[InternEvent(design, name.text)].*role = true;
}

absl::Status ResolveAddressees(Design& design) {
  absl::Status status;
  for (Chart& chart : design.charts) {
    ForEachStatementOf(chart, [&](Statement& statement) {
      if (statement.kind == Statement::Kind::kBroadcast && chart.is_scxml() &&
          design.objects.size() == 1) {
        statement.kind = Statement::Kind::kOutput;
      }
      if (statement.addressee.empty()) return;
      statement.object = FindNamed(design.objects, statement.addressee);
      if (statement.object != kNone) return;
      status.Update(
          ErrorAt(statement.place, NoSuch("object", statement.addressee, NamesOf(design.objects))));
    });
  }
  return status;
}

template <typename Visit>
void ForEachTrigger(Design& design, Trigger::Kind kind, const Visit& visit) {
  for (Chart& chart : design.charts) {
    for (Transition& transition : chart.transitions) {
      for (Trigger& trigger : transition.triggers) {
        if (trigger.kind == kind) visit(chart, transition.source, trigger);
      }
    }
    for (int i = 0; i < std::ssize(chart.vertices); ++i) {
      for (Trigger& trigger : chart.vertices[i].deferred) {
        if (trigger.kind == kind) visit(chart, i, trigger);
      }
    }
  }
}

// Returns, for each event, whether a trigger other than "*" matches it.
std::vector<bool> MatchNames(Design& design) {
  std::vector<bool> is_named(design.events.size());
  ForEachTrigger(design, Trigger::Kind::kEvent, [&](const Chart& chart, int, Trigger& trigger) {
    const std::string& text = trigger.text.text;
    for (int i = 0; i < std::ssize(design.events); ++i) {
      const std::string& name = design.events[i].name;
      if (!(chart.is_scxml() ? DescriptorMatches(text, name) : text == name)) continue;
      trigger.events.push_back(i);
      if (text != "*") is_named[i] = true;
    }
  });
  return is_named;
}

// Only an SCXML processor sends these.
bool IsReserved(const std::string& name) {
  const auto prefixes = {"done.state", "done.invoke", "error.execution", "error.communication",
                         "error.platform"};
  return absl::c_any_of(prefixes, [&](const char* it) { return DescriptorMatches(it, name); });
}

// Decides what is an input and what an output, and returns whether each event is sent to an object.
std::vector<bool> AssignRoles(Design& design, const std::vector<bool>& is_named) {
  using Kind = Statement::Kind;
  const bool is_lone = design.charts.size() == 1;
  const bool has_wildcard = FindNamed(design.events, "*") != kNone;
  std::vector<bool> is_sent(design.events.size());
  for (Chart& chart : design.charts) {
    ForEachStatementOf(chart, [&](Statement& statement) {
      if (statement.event == kNone) return;
      Event& event = design.events[statement.event];
      const bool is_to_wildcard = has_wildcard && chart.is_scxml() && statement.kind == Kind::kSend;
      const bool is_unheard =
          (statement.kind == Kind::kSend || statement.kind == Kind::kBroadcast) &&
          !is_named[statement.event] && !is_to_wildcard;
      event.to_outside |=
          statement.kind == Kind::kOutput || (is_unheard && is_lone && !design.outputs);
      if (is_unheard && event.to_outside && !statement.delay) statement.kind = Kind::kOutput;
      if (statement.kind != Kind::kOutput) is_sent[statement.event] = true;
      if (statement.kind != Kind::kSend || !statement.delay) return;
      statement.delayed = static_cast<int>(chart.delayed_sends.size());
      chart.delayed_sends.push_back(statement);
    });
  }
  if (is_lone && !design.inputs) {
    ForEachTrigger(design, Trigger::Kind::kEvent, [&](const Chart& chart, int, Trigger& trigger) {
      const std::string& name = trigger.text.text;
      if (std::ranges::none_of(trigger.events, [&](int event) -> bool { return is_sent[event]; }) &&
          !(chart.is_scxml() && IsReserved(name))) {
        design.events[FindNamed(design.events, name)].from_outside = true;
      }
    });
    if (has_wildcard) design.events[FindNamed(design.events, "*")].from_outside = true;
  }
  return is_sent;
}

void MatchAnyTriggers(Design& design, const std::vector<bool>& can_match) {
  ForEachTrigger(design, Trigger::Kind::kAny, [&](const Chart& chart, int source, Trigger& any) {
    std::vector<bool> matches = can_match;
    for (const Transition& transition : chart.transitions) {
      for (const Trigger& trigger : transition.triggers) {
        if (transition.source != source || trigger.kind != Trigger::Kind::kEvent) continue;
        for (const int event : trigger.events) matches[event] = false;
      }
    }
    for (int i = 0; i < std::ssize(matches); ++i) {
      if (matches[i]) any.events.push_back(i);
    }
  });
}

}  // namespace

absl::Status Compile(Design& design) {
  RETURN_IF_ERROR(CompleteSystem(design));
  RETURN_IF_ERROR(CheckVariables(design));
  for (Chart& chart : design.charts) RETURN_IF_ERROR(PrepareStructure(chart));
  Declare(design.inputs, &Event::from_outside, design);
  Declare(design.outputs, &Event::to_outside, design);
  ASSIGN_OR_RETURN(const std::vector<int> made_up, CompileTexts(design));
  if (design.events.size() > kMaxEvents) {
    return ErrorAt(design.charts.front().place, "the design has more than ", kMaxEvents, " events");
  }
  RETURN_IF_ERROR(ResolveTypes(design));
  RETURN_IF_ERROR(ResolveAddressees(design));
  const std::vector<bool> is_named = MatchNames(design);
  std::vector<bool> can_match = AssignRoles(design, is_named);
  for (int i = 0; i < std::ssize(can_match); ++i) {
    const Event& event = design.events[i];
    if (is_named[i] || event.from_outside || event.name == "*") can_match[i] = true;
  }
  for (const int event : made_up) can_match[event] = false;
  MatchAnyTriggers(design, can_match);
  ASSIGN_OR_RETURN(const std::vector<Hierarchy> hierarchies, BuildHierarchies(design));
  for (const Hierarchy& hierarchy : hierarchies) Extend(design.warnings, hierarchy.warnings);
  return absl::OkStatus();
}

int FindEvent(const Design& design, std::string_view name) {
  const bool has_prefixes = std::ranges::any_of(design.charts, &Chart::is_scxml);
  for (;;) {
    const int event = FindNamed(design.events, {name.data(), name.size()});
    if (event != kNone) return event;
    const size_t dot = name.rfind('.');
    if (!has_prefixes || dot == std::string_view::npos) return FindNamed(design.events, "*");
    name = name.substr(0, dot);
  }
}

std::set<int> MadeUpEvents(const Design& design) {
  std::set<int> events;
  for (int event = 0; event < std::ssize(design.events); ++event) {
    if (design.events[event].is_made_up) events.insert(event);
  }
  return events;
}

Design WithListenersApart(Design design, const std::set<int>& inner) {
  for (const int event : inner) {
    std::map<std::pair<int, int>, std::vector<Trigger*>> listeners;  // By chart and vertex.
    for (int chart = 0; chart < std::ssize(design.charts); ++chart) {
      for (Transition& transition : design.charts[chart].transitions) {
        for (Trigger& trigger : transition.triggers) {
          if (std::ranges::count(trigger.events, event) == 0) continue;
          listeners[{chart, transition.source}].push_back(&trigger);
        }
      }
    }
    for (const auto& [source, triggers] : listeners) {
      const auto objects = std::ranges::count(design.objects, source.first, &Object::chart);
      if (listeners.size() == 1 && objects == 1) continue;
      const Expression is_meant = {Expression::Kind::kFree, std::ssize(design.free_guards)};
      design.free_guards.push_back(triggers.front()->text);
      for (Trigger* trigger : triggers) {
        trigger->guard =
            trigger->guard ? Apply(Expression::Kind::kAnd, is_meant, *trigger->guard) : is_meant;
      }
    }
  }
  return design;
}

}  // namespace lockstep::statechart
