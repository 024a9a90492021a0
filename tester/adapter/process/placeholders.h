// The values of {port}, {dir} and {seed} in one run, and a spec's command with them filled in.
#ifndef TESTER_ADAPTER_PROCESS_PLACEHOLDERS_H_
#define TESTER_ADAPTER_PROCESS_PLACEHOLDERS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/spec/spec.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/scratch.h"
#include "vclock/world/world.h"

namespace lockstep::adapter {

class Placeholders {
 public:
  // Takes ports and makes a folder only if the spec uses them. No other run on this machine gets
  // those ports while this lives. They follow from the seed as far as they are free. A port in
  // TIME_WAIT is free only in virtual time, where the shim lets the program bind it.
  static absl::StatusOr<Placeholders> Choose(const spec::Spec& spec, uint64_t seed,
                                             bool virtual_time);

  // Whether Expand() knows `{name}`.
  static bool Has(const std::string& name);

  // For text from the spec.
  std::string Expand(const std::string& text) const;

  // It has no words if the spec has none.
  absl::StatusOr<vclock::Command> CommandOf(const spec::Spec& spec) const;

 private:
  vclock::ScratchFolder scratch_folder_;
  std::map<std::string, std::string> values_;  // By placeholder, with its braces.
  std::vector<vclock::Descriptor> port_claims_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_PLACEHOLDERS_H_
