#include <algorithm>

#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::semantics {
namespace {

bool StaysInTheProgram(const model::Model& model, const std::vector<ChannelUse>& uses, int output) {
  const std::vector<int> senders = model.Users(output, model::Direction::kSend);
  const std::vector<int> receivers = model.Users(output, model::Direction::kReceive);
  const auto is_output = [&](int channel) { return uses[channel] == ChannelUse::kOutput; };
  const auto sends_output = [&](const model::Edge& edge) {
    return edge.direction == model::Direction::kSend &&
           std::ranges::any_of(edge.channels, is_output);
  };
  if (receivers.empty() || (receivers.size() == 1 && receivers == senders)) return false;
  return std::ranges::all_of(receivers, [&](int process) {
    return std::ranges::any_of(model.processes[process].edges, sends_output);
  });
}

}  // namespace

std::vector<ChannelRole> RolesOf(const model::Model& model, const std::vector<ChannelUse>& uses,
                                 bool open) {
  std::vector<ChannelRole> roles(uses.size(), ChannelRole::kObservable);
  for (int channel = 0; channel < std::ssize(uses); ++channel) {
    if (uses[channel] == ChannelUse::kInternal) {
      roles[channel] = ChannelRole::kHidden;
    } else if (open && uses[channel] == ChannelUse::kInput) {
      roles[channel] = ChannelRole::kOpenInput;
    } else if (open && !StaysInTheProgram(model, uses, channel)) {
      roles[channel] = ChannelRole::kOpenOutput;
    }
  }
  return roles;
}

}  // namespace lockstep::semantics
