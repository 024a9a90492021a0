// How the tester reads a model.
#ifndef TESTER_ONLINE_ZONES_SEMANTICS_OPTIONS_H_
#define TESTER_ONLINE_ZONES_SEMANTICS_OPTIONS_H_

#include <vector>

#include "tester/models/timed/semantics/semantics.h"
#include "tester/online/interface.h"
#include "tester/online/time_unit.h"

namespace lockstep::online {

inline std::vector<zone::Clock> ClocksSetOn(const Interface& interface, int channel) {
  const std::vector<ActionDeclaration>& declarations = interface.declarations();
  const std::string& name = declarations[interface.Blank(channel).declaration].channel;
  std::vector<zone::Clock> set;
  for (int i = 0; i < std::ssize(declarations); ++i) {
    if (declarations[i].channel != name) continue;
    for (const Interface::Clocks& clocks : interface.clocks({i})) {
      if (clocks.sets != 0) set.push_back(clocks.sets);
    }
  }
  return set;
}

// The first observer clock tells the time. In an open model, the environment is outside.
inline semantics::Options OptionsFor(const Interface& interface, TimeUnit unit, bool open,
                                     int observer_clocks = 1) {
  using semantics::ChannelUse;
  semantics::Options options = {.observer_clocks = observer_clocks,
                                .ticks_per_unit = unit.nanoseconds,
                                .read_clocks = interface.read_clocks()};
  std::vector<ChannelUse> uses(interface.model().channels.size(), ChannelUse::kInternal);
  for (const int channel : interface.channels()) {
    const bool input = interface.DirectionOf(channel) == Direction::kInput;
    uses[channel] = input ? ChannelUse::kInput : ChannelUse::kOutput;
    if (!interface.has_clock_signals()) continue;
    options.set_clocks.resize(uses.size());
    options.set_clocks[channel] = ClocksSetOn(interface, channel);
  }
  options.roles = semantics::RolesOf(interface.model(), uses, open);
  return options;
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_SEMANTICS_OPTIONS_H_
