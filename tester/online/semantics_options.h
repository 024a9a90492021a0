// How the tester reads a model.
#ifndef TESTER_ONLINE_SEMANTICS_OPTIONS_H_
#define TESTER_ONLINE_SEMANTICS_OPTIONS_H_

#include <algorithm>
#include <vector>

#include "tester/online/interface.h"
#include "tester/online/time_unit.h"
#include "tester/semantics/semantics.h"

namespace lockstep::online {

// An output that one of the program's processes sends to another still moves them both.
inline bool StaysInTheProgram(const Interface& interface, int channel) {
  const model::Model& model = interface.model();
  if (interface.DirectionOf(channel) != Direction::kOutput) return false;
  const std::vector<int> senders = model.Users(channel, model::Direction::kSend);
  const std::vector<int> receivers = model.Users(channel, model::Direction::kReceive);
  const auto is_output = [&](int other) {
    return interface.DirectionOf(other) == Direction::kOutput;
  };
  const auto sends_output = [&](const model::Edge& edge) {
    return edge.direction == model::Direction::kSend &&
           std::ranges::any_of(edge.channels, is_output);
  };
  if (receivers.empty() || (receivers.size() == 1 && receivers == senders)) return false;
  return std::ranges::all_of(receivers, [&](int process) {
    return std::ranges::any_of(model.processes[process].edges, sends_output);
  });
}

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
  using semantics::ChannelRole;
  semantics::Options options = {.observer_clocks = observer_clocks,
                                .ticks_per_unit = unit.nanoseconds,
                                .read_clocks = interface.read_clocks()};
  options.roles.resize(interface.model().channels.size(), ChannelRole::kHidden);
  for (const int channel : interface.channels()) {
    const bool input = interface.DirectionOf(channel) == Direction::kInput;
    const ChannelRole open_role = input ? ChannelRole::kOpenInput : ChannelRole::kOpenOutput;
    options.roles[channel] =
        open && !StaysInTheProgram(interface, channel) ? open_role : ChannelRole::kObservable;
    if (!interface.has_clock_signals()) continue;
    options.set_clocks.resize(options.roles.size());
    options.set_clocks[channel] = ClocksSetOn(interface, channel);
  }
  return options;
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_SEMANTICS_OPTIONS_H_
