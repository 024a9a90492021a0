// How the tester reads a model.
#ifndef TESTER_ONLINE_SEMANTICS_OPTIONS_H_
#define TESTER_ONLINE_SEMANTICS_OPTIONS_H_

#include "tester/online/interface.h"
#include "tester/online/time_unit.h"
#include "tester/semantics/semantics.h"

namespace lockstep::online {

// The first observer clock tells the time. In an open model, the environment is outside.
inline semantics::Options OptionsFor(const Interface& interface, TimeUnit unit, bool open,
                                     int observer_clocks = 1) {
  using semantics::ChannelRole;
  semantics::Options options = {.observer_clocks = observer_clocks,
                                .ticks_per_unit = unit.nanoseconds};
  options.roles.resize(interface.model().channels.size(), ChannelRole::kHidden);
  for (const int channel : interface.channels()) {
    const bool input = interface.DirectionOf(channel) == Direction::kInput;
    const ChannelRole open_role = input ? ChannelRole::kOpenInput : ChannelRole::kOpenOutput;
    options.roles[channel] = open ? open_role : ChannelRole::kObservable;
  }
  return options;
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_SEMANTICS_OPTIONS_H_
