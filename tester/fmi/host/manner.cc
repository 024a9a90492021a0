#include "tester/fmi/host/manner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "vclock/duration_text.h"

namespace lockstep::fmi {
namespace {

using vclock::FormatDuration;

constexpr size_t kMostVariablesCompared = 1000;

// Nothing unless it is a whole number of nanoseconds, of at most a year.
std::optional<Duration> Exactly(std::optional<double> seconds) {
  const double count = seconds.value_or(0) * 1e9;
  if (count < 1 || count > 3.2e16 || std::abs(count - std::round(count)) > 1e-3) return {};
  return Duration(std::llround(count));
}

// The bits of the outputs, so that NaN equals itself. Nothing if one cannot be read.
std::optional<std::vector<uint64_t>> Snapshot(Instance& instance, const Description& description) {
  std::vector<uint64_t> bits;
  for (const auto& [name, variable] : description.variables) {
    if (!variable.IsNumber() || variable.causality != "output") continue;
    const absl::StatusOr<double> value = instance.Get(variable);
    if (!value.ok()) return std::nullopt;
    bits.push_back(std::bit_cast<uint64_t>(*value));
    if (bits.size() == kMostVariablesCompared) break;
  }
  return bits;
}

// An FMU's time is a double, in seconds. This is the shortest step that it can always tell.
Duration FinestStep(Duration duration) {
  constexpr std::chrono::seconds kEndOfNanoseconds(1 << 23);
  constexpr int64_t kMostSteps = int64_t{1} << 50;  // That leaves two bits for rounding.
  Duration finest(1);
  while (duration >= kEndOfNanoseconds && duration / finest > kMostSteps) finest *= 10;
  return finest;
}

absl::Status ChooseStep(const spec::Fmu& fmu, const Description& description, Duration duration,
                        Manner& manner) {
  const std::optional<Duration> internal = Exactly(description.internal_step);
  std::optional<Duration> step = fmu.step ? fmu.step : Exactly(description.step);
  if (!step) step = internal;
  if (!step) {
    return absl::InvalidArgumentError(
        absl::StrCat(fmu.place, ": the FMU ", fmu.name,
                     R"( suggests no step in whole nanoseconds; add one, as in step = "10ms")"));
  }
  if (internal && *step % *internal != Duration::zero()) {
    return absl::InvalidArgumentError(absl::StrCat(
        fmu.place, ": the FMU ", fmu.name, " computes in steps of ", FormatDuration(*internal),
        ", so step must be a multiple of that, and ", FormatDuration(*step), " is not"));
  }
  const bool fixed =
      fmu.fixed_step || !description.variable_step || (description.internal_step && !internal);
  manner.step = *step;
  manner.grain = fixed ? *step : internal.value_or(Duration(1));
  if (const Duration finest = FinestStep(duration); manner.grain < finest) {
    manner.grain = Duration(std::lcm(manner.grain.count(), finest.count()));
    if (*step % manner.grain != Duration::zero()) {
      return absl::InvalidArgumentError(absl::StrCat(
          fmu.place, ": in a run of ", FormatDuration(duration), " the FMU ", fmu.name,
          " can tell time only to ", FormatDuration(manner.grain),
          ", so step must be a multiple of that, and ", FormatDuration(*step), " is not"));
    }
  }
  manner.resolution = std::min(RoundedUp(fmu.resolution, manner.grain), *step);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Manner> ChooseManner(const spec::Fmu& fmu, const Description& description,
                                    const std::vector<Source>& sources, bool alone,
                                    Duration duration) {
  Manner manner;
  if (absl::Status chosen = ChooseStep(fmu, description, duration, manner); !chosen.ok())
    return chosen;
  bool watches = false;
  bool watches_a_curve = false;
  for (const Source& source : sources) {
    const spec::Trigger& trigger = source.trigger;
    if (trigger.kind != spec::Trigger::Kind::kEvery) {
      watches = true;
      watches_a_curve = watches_a_curve || (source.is_output && !source.watched.discrete);
    } else if ((trigger.period % manner.grain) + (trigger.first % manner.grain) > Duration()) {
      return absl::InvalidArgumentError(absl::StrCat(
          trigger.variable.place, ": the FMU ", fmu.name, " can be read only each ",
          FormatDuration(manner.grain), ", so every and first must be multiples of that"));
    }
  }
  if (!watches) return manner;
  manner.width = manner.step;
  if (manner.resolution == manner.step) {
    if (manner.grain == manner.step) manner.remark = "takes only whole steps";
    return manner;
  }
  manner.rolls_back = description.saves_state && fmu.rollback;
  manner.returns_early = description.returns_early && !manner.rolls_back && alone;

  // In Event Mode, a discrete variable changes only where a step ends.
  if (manner.rolls_back ||
      (manner.returns_early && description.has_event_mode && !watches_a_curve)) {
    manner.width = manner.resolution;
  } else {
    manner.remark = description.saves_state ? "is not rolled back" : "cannot be rolled back";
  }
  return manner;
}

bool RollbackWorks(Instance& instance, const Description& description, Duration step) {
  const auto stepped = [&]() -> std::optional<std::vector<uint64_t>> {
    if (!instance.Step(Duration::zero(), step).ok()) return std::nullopt;
    auto outputs = Snapshot(instance, description);
    return instance.Restore().ok() ? outputs : std::nullopt;
  };
  if (!instance.Save().ok()) return false;
  const auto once = stepped();
  return once && once == stepped();
}

}  // namespace lockstep::fmi
