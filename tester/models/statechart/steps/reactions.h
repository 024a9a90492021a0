// How one object picks and fires transitions, by the rules of UML or of SCXML.
#ifndef TESTER_MODELS_STATECHART_STEPS_REACTIONS_H_
#define TESTER_MODELS_STATECHART_STEPS_REACTIONS_H_

#include <memory>

#include "tester/models/statechart/steps/actions.h"

namespace lockstep::statechart::steps {

class Reactions : public Actions {
 public:
  using Actions::Actions;
  virtual ~Reactions() = default;

  virtual Block Start() {
    Block block = Run(hierarchy_.start);
    return std::move(block) + FinishIfFinal();
  }

  virtual Block OnEvent(int event) = 0;

  // What follows OnEvent, whatever the event was.
  virtual Block AfterEvent() { return {}; }

  // False only where the event would change nothing. Other objects cannot make it true.
  virtual Term Handles(int event) = 0;

  // Whether the event can fire a transition.
  virtual Term MayFire(int event) = 0;

  // Whether an active state defers the event.
  virtual Term Keeps(int /*event*/) { return Number(0); }

  // Whether the event may have to be deferred, and there is no room for it.
  virtual Term Refuses(int /*event*/) { return Number(0); }

  // For Hierarchy::timers.
  virtual Block OnTimer(int /*timer*/) { return {}; }

  // Completion, change and released events.
  virtual Term HasWork() { return Number(0); }
  virtual Block Work() { return {}; }
};

std::unique_ptr<Reactions> UmlReactions(const Layout& layout, int object);
std::unique_ptr<Reactions> ScxmlReactions(const Layout& layout, int object);

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_REACTIONS_H_
