// Finds events that are sent but never received, or the reverse, without running anything.
#ifndef TESTER_MODELS_STATECHART_CORE_EVENT_CHECK_H_
#define TESTER_MODELS_STATECHART_CORE_EVENT_CHECK_H_

#include <string>
#include <vector>

#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

struct EventFinding {
  enum class Kind { kNeverReceived, kNeverSent };

  Kind kind = Kind::kNeverReceived;
  int event = kNone;
  std::string place;  // Of the first send or trigger.

  // False if the event was taken for an input or output only because none are declared. It is then
  // reported only for its near miss, the event that was probably meant, and should be a warning.
  bool is_certain = true;

  // It is about a declared input or output. An output that is never sent may be one that is
  // forbidden, so that is never certain.
  bool is_declared = false;

  bool near_miss_is_loose = false;  // The near miss lacks its counterpart too.

  std::string message;  // Without the place: "'Eror' is sent by ...; did you mean 'Error'?"
};

// `design` is compiled. A send to an object whose chart has no trigger for the event counts as
// never received, even if another chart has one.
std::vector<EventFinding> CheckEvents(const Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_EVENT_CHECK_H_
