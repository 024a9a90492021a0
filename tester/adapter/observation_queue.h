// What an adapter has observed, and not yet handed to the tester.
#ifndef TESTER_ADAPTER_OBSERVATION_QUEUE_H_
#define TESTER_ADAPTER_OBSERVATION_QUEUE_H_

#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "tester/online/adapter.h"

namespace lockstep::adapter {

struct ObservationQueue {
  using Kind = online::Observation::Kind;

  bool empty() const { return events.empty() && !last; }

  // Only the first end counts.
  void End(online::Observation end) {
    if (!last) last = std::move(end);
  }
  void End(Kind kind, std::string text) { End({.kind = kind, .text = std::move(text)}); }

  // Quiet if it is empty.
  online::Observation Pop() {
    if (events.empty()) {
      if (last && last->kind == Kind::kOutput) return std::exchange(*last, {.kind = Kind::kGone});
      return last.value_or(online::Observation());
    }
    online::Observation first = std::move(events.front());
    events.pop_front();
    return first;
  }

  std::deque<online::Observation> events;

  // How the system has ended. It comes after all events, and repeats. An output comes only once,
  // and then the system is gone.
  std::optional<online::Observation> last;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_OBSERVATION_QUEUE_H_
