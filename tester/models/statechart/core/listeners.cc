#include "tester/models/statechart/core/listeners.h"

#include <algorithm>
#include <map>
#include <utility>

#include "tester/models/statechart/core/expressions.h"

namespace lockstep::statechart {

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
