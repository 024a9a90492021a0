// The command of one run: a spec's [sut] table with {port}, {dir} and {seed} filled in.
#ifndef TESTER_ADAPTER_PROCESS_LAUNCH_H_
#define TESTER_ADAPTER_PROCESS_LAUNCH_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/spec/spec.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/scratch.h"
#include "vclock/world/world.h"

namespace lockstep::adapter {

class Launch {
 public:
  // Takes ports and makes a folder only if the spec uses them. No other launch on this machine
  // gets those ports while this one lives.
  static absl::StatusOr<std::unique_ptr<Launch>> Prepare(const spec::Spec& spec, uint64_t seed);

  // Whether Expand() knows `{name}`.
  static bool IsPlaceholder(const std::string& name);

  const vclock::Command& command() const { return command_; }

  // For text from the spec.
  std::string Expand(const std::string& text) const;

 private:
  absl::Status ChooseValues(const spec::Spec& spec, uint64_t seed);

  vclock::Command command_;
  vclock::ScratchFolder scratch_folder_;
  std::map<std::string, std::string> values_;  // By placeholder, with its braces.
  std::vector<vclock::Descriptor> port_claims_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_LAUNCH_H_
