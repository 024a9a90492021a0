// Which ends of its channels a model has, once it is known which are inputs and outputs.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_ROLES_H_
#define TESTER_MODELS_TIMED_SEMANTICS_ROLES_H_

#include <cstdint>
#include <vector>

#include "tester/models/timed/model/model.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::semantics {

enum class ChannelUse : uint8_t { kInternal, kInput, kOutput };

// There is a use for each channel. In an open model the environment is outside, but an output that
// one of the program's processes sends to another still moves them both.
std::vector<ChannelRole> RolesOf(const model::Model& model, const std::vector<ChannelUse>& uses,
                                 bool open);

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_ROLES_H_
