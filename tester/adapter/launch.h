// The command of one run: a spec's [sut] table with {port}, {dir} and {seed} filled in.
#ifndef TESTER_ADAPTER_LAUNCH_H_
#define TESTER_ADAPTER_LAUNCH_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "tester/spec/spec.h"
#include "vclock/world.h"

namespace lockstep::adapter {

class Launch {
 public:
  // Requires a command in `spec`. Takes a port and makes a folder only if the spec uses them.
  static absl::StatusOr<std::unique_ptr<Launch>> Prepare(const spec::Spec& spec, uint64_t seed);

  Launch() = default;
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();  // Removes the scratch folder.

  const vclock::Command& command() const { return command_; }

 private:
  vclock::Command command_;
  std::string scratch_folder_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_LAUNCH_H_
