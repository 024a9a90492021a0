// TRON's adapters, as the tester sees them.
#ifndef TESTER_TRON_DRIVER_H_
#define TESTER_TRON_DRIVER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/online/stalls.h"
#include "tester/online/zones/space.h"
#include "tester/tron/options.h"
#include "tester/tron/signature.h"
#include "vclock/base/real_time.h"

namespace lockstep::tron {

// A driver's error is Cancelled or DeadlineExceeded if it leaves the test inconclusive. Any other
// is a fault of the set-up.
class Driver : public online::Adapter {
 public:
  // The arguments must outlive this.
  Driver(const Options& options, Signature& signature) : options_(options), signature_(signature) {}

  // Reaches the adapter, and lets it fill in the signature.
  virtual absl::Status Configure() = 0;

  // Says what the driver needs of the tester.
  virtual void Adjust(online::Settings& settings) = 0;

  // Model time 0 is when this returns.
  virtual absl::Status Start() = 0;

  // Is told of each new set of states.
  virtual void Follow(Duration /*now*/, online::ZoneTracker& /*tracker*/) {}

  // Comes last, whatever has happened. `error` is why there was no verdict.
  virtual void Finish(const absl::Status& /*error*/) {}

  online::Observation WaitUntil(Duration time) final { return Observe(time, false); }
  online::Observation Settle() final { return Observe(Now(), true); }
  online::Stalls* stalls() final { return options_.clock_port ? nullptr : &stalls_; }

  // What is behind the last obstacle.
  const absl::Status& error() const { return error_; }

  // When the last wait ended.
  vclock::RealInstant woke() const { return woke_; }

 protected:
  // As WaitUntil, and with `settle` as Settle after that.
  virtual absl::StatusOr<online::Observation> Next(Duration time, bool settle) = 0;

  absl::Status Keep(absl::Status status) {
    error_.Update(status);
    return status;
  }

  const Options& options_;
  Signature& signature_;
  online::Stalls stalls_;

 private:
  online::Observation Observe(Duration time, bool settle) {
    absl::StatusOr<online::Observation> seen = Next(time, settle);
    woke_ = vclock::RealClock::now();
    if (seen.ok()) return *std::move(seen);
    return {.kind = online::Observation::Kind::kObstacle,
            .text = std::string(Keep(seen.status()).message())};
  }

  absl::Status error_;
  vclock::RealInstant woke_;
};

// The adapter_new and adapter_delete of a library, or of a program that embeds the tester.
struct AdapterFunctions {
  void* create = nullptr;
  void* destroy = nullptr;
};

std::unique_ptr<Driver> MakeSocketDriver(const Options& options, Signature& signature);
std::unique_ptr<Driver> MakeTraceDriver(const Options& options, Signature& signature);
std::unique_ptr<Driver> MakeLibraryDriver(const Options& options, Signature& signature,
                                          AdapterFunctions embedded);

}  // namespace lockstep::tron

#endif  // TESTER_TRON_DRIVER_H_
