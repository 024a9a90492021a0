// The system under test that a spec describes, however it is reached.
#ifndef TESTER_ADAPTER_SYSTEM_H_
#define TESTER_ADAPTER_SYSTEM_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/spec/spec.h"
#include "vclock/world/world.h"

namespace lockstep::adapter {

class System : public online::Adapter {
 public:
  // The signal that cut the test short, or 0.
  virtual int interrupting_signal() const = 0;

  // The last lines of the program's standard error, escaped for printing.
  virtual std::vector<std::string> LastErrorLines() const = 0;

  // What about the connection might explain a silence.
  virtual std::vector<std::string> Hints() const = 0;

  // Why a fault may have passed. The hints include these.
  virtual std::vector<std::string> Caveats() const { return {}; }

  // After Settle() has found it quiet: without an input, it does nothing before this time.
  virtual online::Duration QuietUntil() { return Now(); }

  // Makes the stamps as wide as its events are uncertain.
  virtual void Adjust(online::Settings& /*settings*/) const {}
};

// Refuses a bad pattern, placeholder or address, with its place. It starts nothing.
absl::Status CheckWiring(const spec::Spec& spec);

// Returns at model time 0. `spec` must outlive the result.
absl::StatusOr<std::unique_ptr<System>> StartSystem(const spec::Spec& spec, uint64_t seed,
                                                    const vclock::WorldOptions& world);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_SYSTEM_H_
