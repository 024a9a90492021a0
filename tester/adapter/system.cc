#include "tester/adapter/system.h"

#include "tester/adapter/process.h"

namespace lockstep::adapter {

absl::Status CheckWiring(const spec::Spec& spec) { return LineCodec::Create(spec).status(); }

absl::StatusOr<std::unique_ptr<System>> StartSystem(const spec::Spec& spec, uint64_t seed,
                                                    const vclock::WorldOptions& world) {
  auto codec = LineCodec::Create(spec);
  if (!codec.ok()) return codec.status();
  auto launch = Launch::Prepare(spec, seed);
  if (!launch.ok()) return launch.status();
  auto started = ProcessAdapter::Start((*launch)->command(), world, *std::move(codec));
  if (started.ok()) (*started)->Keep(*std::move(launch));
  return started;
}

}  // namespace lockstep::adapter
