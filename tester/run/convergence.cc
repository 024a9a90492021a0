#include "tester/run/convergence.h"

#include <algorithm>
#include <cmath>

namespace lockstep::run {
namespace {

using online::Cause;
using online::Result;
using vclock::Duration;

// A miss that keeps this share of itself has converged.
constexpr double kShareKept = 0.75;

// Of the last output from what the model allowed.
double MissOfValues(const online::Event& output) {
  double miss = 0;
  for (size_t i = 0; i < output.envelopes.size(); ++i) {
    const online::Interval signal = output.action.signals[i];
    miss = std::max(
        {miss, signal.low - output.envelopes[i].high, output.envelopes[i].low - signal.high});
  }
  return miss > 0 ? miss : HUGE_VAL;
}

// In nanoseconds, from the nearest time at which the model had the last output's channel.
double MissOfTime(const SteppedRun& run) {
  const Result& result = run.report.result;
  const std::string label = online::Label(run.report.actions, result.last_events.back().action);
  const auto channel = [](const std::string& text) { return text.substr(0, text.find('(')); };
  for (const online::Allowance& allowed : result.allowances) {
    if (channel(allowed.action) != channel(label)) continue;
    const Duration miss =
        std::max(allowed.first - result.time, result.time - allowed.last.value_or(result.time));
    if (miss > Duration::zero()) return static_cast<double>(miss.count());
  }
  return HUGE_VAL;
}

// By how much a run failed, or infinity if that is no matter of degree.
double MissOf(const SteppedRun& run) {
  const Result& result = run.report.result;
  switch (result.cause) {
    case Cause::kWrongValues:
      return MissOfValues(result.last_events.back());
    case Cause::kEarlyOutput:
    case Cause::kLateOutput:
      return MissOfTime(run);
    case Cause::kSilence:
    case Cause::kForbidden: {
      // What comes after the deadline may be the input that the output was waiting for.
      const std::optional<Duration> next =
          result.late_output ? result.late_output->time : run.precision.last_raised;
      return next > result.time ? static_cast<double>((*next - result.time).count()) : HUGE_VAL;
    }
    default:
      return HUGE_VAL;
  }
}

}  // namespace

bool Converged(const SteppedRun& coarse, const SteppedRun& fine) {
  return coarse.report.result.cause == fine.report.result.cause &&
         MissOf(fine) >= kShareKept * MissOf(coarse);
}

bool ShrankAlong(const SteppedRun& coarse, const SteppedRun& fine) {
  const auto lateness = [](const SteppedRun& run) {
    return static_cast<double>(std::max(run.precision.lateness, Duration(1)).count());
  };
  return coarse.report.result.cause != fine.report.result.cause ||
         MissOf(fine) < MissOf(coarse) * std::sqrt(lateness(fine) / lateness(coarse));
}

bool HangsOnAStep(const SteppedRun& run, const SteppedRun& delayed) {
  const Result& result = delayed.report.result;
  if (result.cause != run.report.result.cause) return result.verdict == online::Verdict::kPass;
  const double miss = MissOf(run);
  return std::isfinite(miss) && 2 * (MissOf(delayed) - miss) >= miss;
}

}  // namespace lockstep::run
