#include "tester/run/campaign/trial.h"

#include <algorithm>
#include <thread>

namespace lockstep::campaign {
namespace {

using vclock::Duration;

constexpr Duration kShortestHeadStart = std::chrono::milliseconds(30);
constexpr int kHeadStartsHeld = 4;

// Holds nothing back, but makes the clock tell of its steps.
constexpr double kAnySpeed = 1e15;

// Thrown and caught within this file. A shorter duration would change the inputs.
struct CutShort {};

}  // namespace

absl::StatusOr<run::Report> RunTrial(
    const run::Setup& setup, run::Options options, const Trial& trial,
    absl::FunctionRef<absl::StatusOr<run::Report>(const run::Options&)> play) {
  const Duration enough = 2 * (trial.time + online::Timing{.unit = setup.spec.unit}.UnitLength());
  const Duration head_start = std::max(trial.real_time, kShortestHeadStart);
  vclock::Instant latest_step = vclock::kWorldStart;
  vclock::Instant model_start = vclock::kWorldStart;
  const auto reach = [&](Duration model_time) {
    if (model_time > enough) throw CutShort();
    model_start = latest_step - model_time;
  };
  options.log_path.clear();
  options.watch = [&](Duration now, auto& /*tracker*/) { reach(now); };
  options.on_event = [&](const online::Event& event) { reach(event.time); };
  if (trial.stands_at) {
    options.world.speed = options.world.speed.value_or(kAnySpeed);
    options.world.on_paced_step = [&, instant = *trial.stands_at](vclock::Instant step) {
      if (latest_step <= model_start + instant && model_start + instant < step) {
        std::this_thread::sleep_for(kHeadStartsHeld * head_start);
      }
      latest_step = step;
    };
  }
  // On the host's clock nothing can stand still, and runs that start together stay together.
  const bool is_virtual =
      options.world.clock == vclock::ClockKind::kVirtual && !setup.spec.needs_host_clock();
  if (trial.starts_late && is_virtual) std::this_thread::sleep_for(head_start);
  try {
    return play(options);
  } catch (const CutShort&) {
    return run::Report();
  }
}

}  // namespace lockstep::campaign
