// Stands in for the program when an FMU is under test.
#include <algorithm>
#include <cmath>

#include "tester/adapter/process/start.h"
#include "vclock/world/cpus.h"

namespace lockstep::adapter {
namespace {

using online::Observation;
using vclock::Duration;
using vclock::kWorldStart;

constexpr Duration kPacedStep = std::chrono::milliseconds(5);

// Real time, and signals, come from a world with nothing in it.
class NoProgram final : public System {
 public:
  explicit NoProgram(vclock::WorldOptions options)
      : options_(std::move(options)),
        on_host_clock_(options_.clock == vclock::ClockKind::kHost),
        cpus_(on_host_clock_ ? std::nullopt : options_.cpus),
        real_(vclock::World::CreateOnHostClock(options_)) {}

  Duration Now() const override { return on_host_clock_ ? real_->Now() - kWorldStart : now_; }

  Observation WaitUntil(Duration time) override {
    if (on_host_clock_) return Sleep(time);
    const double speed = options_.speed.value_or(INFINITY);
    while (std::isfinite(speed) && now_ < time) {
      const Duration real = real_->Now() - kWorldStart;
      const double left =
          (static_cast<double>(time.count()) / speed) - static_cast<double>(real.count());
      const Duration nap(std::llround(std::clamp<double>(left, 0, kPacedStep.count())));
      if (Observation seen = Sleep(real + nap); seen.kind != Observation::Kind::kQuiet) return seen;
      const Duration paced(nap < kPacedStep ? time.count()
                                            : std::llround(speed * (real + nap).count()));
      now_ = std::clamp(paced, now_, time);
      if (options_.on_paced_step) options_.on_paced_step(kWorldStart + now_);
    }
    Observation seen = Settle();
    if (seen.kind == Observation::Kind::kQuiet) now_ = std::max(now_, time);
    return seen;
  }

  Observation Settle() override { return Sleep(Duration::zero()); }
  Duration NextChange() override { return Duration::max(); }

  absl::Status Send(online::Event& /*input*/) override {
    return absl::FailedPreconditionError("there is no program");
  }

  Diagnosis Diagnose() const override {
    return {.interrupting_signal = real_->interrupting_signal(),
            .unrepeatable = on_host_clock_ ? real_->why_unrepeatable() : ""};
  }

 private:
  Observation Sleep(Duration until) {
    if (real_->WaitUntil(kWorldStart + until, {}) != vclock::Wake::kInterrupted) return {};
    return SignalObstacle(real_->interrupting_signal());
  }

  const vclock::WorldOptions options_;
  const bool on_host_clock_;
  vclock::CpuClaim cpus_;
  std::unique_ptr<vclock::World> real_;
  Duration now_{};
};

}  // namespace

std::unique_ptr<System> StartNoProgram(vclock::WorldOptions options) {
  options.forward_signals = false;
  return std::make_unique<NoProgram>(std::move(options));
}

}  // namespace lockstep::adapter
