// Chooses an FMU's step, and how closely its events are located.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "tester/adapter/fmi/host/loader.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::fmi {
namespace {

using vclock::FormatDuration;

constexpr size_t kMostVariablesCompared = 1000;
constexpr int64_t kMostLooksInAStep = 256;
constexpr int64_t kEvenLooksInARun = 50'000;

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
    if (!variable.IsNumber() || variable.causality != "output" || !variable.clocks.empty())
      continue;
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
                        Stepping& stepping) {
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
  stepping.step = *step;
  stepping.grain = fixed ? *step : internal.value_or(Duration(1));
  if (const Duration finest = FinestStep(duration); stepping.grain < finest) {
    stepping.grain = Duration(std::lcm(stepping.grain.count(), finest.count()));
    if (*step % stepping.grain != Duration::zero()) {
      return absl::InvalidArgumentError(absl::StrCat(
          fmu.place, ": in a run of ", FormatDuration(duration), " the FMU ", fmu.name,
          " can tell time only to ", FormatDuration(stepping.grain),
          ", so step must be a multiple of that, and ", FormatDuration(*step), " is not"));
    }
  }
  return absl::OkStatus();
}

// An FMU that wants the same step each time gets one that divides the spec's, so that its samples
// stay where they are. Returns whether it has such a step.
bool DivideStep(const spec::Fmu& fmu, const Description& description, const HostSetup& setup,
                Stepping& stepping) {
  const int64_t wanted = setup.fineness.division;
  const std::optional<Duration> internal = Exactly(description.internal_step);
  if (fmu.fixed_step || (description.internal_step && !internal)) return false;
  if (description.variable_step) {
    const Duration step =
        std::max(RoundedUp(stepping.step / wanted, stepping.grain), stepping.grain);
    stepping.division = stepping.step / step;
    stepping.step = step;
    return false;
  }
  const int64_t parts = stepping.step.count() / std::lcm(internal.value_or(Duration(1)).count(),
                                                         FinestStep(setup.duration).count());
  stepping.division = std::clamp<int64_t>(parts, 1, wanted);
  while (parts % stepping.division != 0) --stepping.division;
  stepping.grain = stepping.step /= stepping.division;
  return parts > 1;
}

// Decides how its events are located, and so how late they can be.
void ChooseWidth(const spec::Fmu& fmu, const Description& description, bool watches_a_curve,
                 bool alone, Stepping& stepping) {
  stepping.width = stepping.step;
  if (stepping.resolution == stepping.step) {
    if (stepping.grain == stepping.step) stepping.remark = "takes only whole steps";
    return;
  }
  stepping.rolls_back = description.saves_state && fmu.rollback;
  stepping.returns_early =
      description.returns_early && (stepping.rolls_back ? description.has_event_mode : alone);
  stepping.sees_events = stepping.returns_early && description.has_event_mode;
  if (stepping.rolls_back || (stepping.sees_events && !watches_a_curve)) {
    stepping.width = stepping.resolution;
  } else {
    stepping.remark = description.saves_state ? "is not rolled back" : "cannot be rolled back";
  }
}

// A pulse that nothing announces may come at any time, so the looks for it are spread evenly.
Duration UnseenPulse(const std::vector<EventSource>& sources, const Stepping& stepping,
                     Duration duration) {
  const auto can_hide = [&](const EventSource& source) {
    return source.is_output && source.CanPulseInAStep(stepping);
  };
  if (std::ranges::none_of(sources, can_hide)) return {};
  const Duration even = duration / kEvenLooksInARun / stepping.division;
  return std::min(RoundedUp(std::max(even, stepping.shortest_look), stepping.resolution),
                  stepping.step);
}

// An FMU that declares an internal step has no times in between, so only a whole one is an error.
void Narrow(const spec::Fmu& fmu, const Description& description, const Fineness& fineness,
            Stepping& stepping) {
  const Duration internal = Exactly(description.internal_step).value_or(Duration(1));
  const Duration asked = std::max(fmu.resolution, internal - Duration(1));
  stepping.may_narrow = std::max(stepping.width, stepping.lag) > asked;
  const bool whole_but_shorter =
      stepping.grain == stepping.step && stepping.division > 1 && !description.internal_step;
  if (!fineness.width || whole_but_shorter) return;
  stepping.width = std::min(stepping.width, std::max(asked, *fineness.width));
  stepping.lag = std::min(stepping.lag, asked);
}

}  // namespace

absl::StatusOr<Stepping> ChooseStepping(const spec::Fmu& fmu, const Description& description,
                                        const std::vector<EventSource>& sources, bool alone,
                                        const HostSetup& setup) {
  const Fineness& fineness = setup.fineness;
  Stepping stepping;
  RETURN_IF_ERROR(ChooseStep(fmu, description, setup.duration, stepping));
  const bool divisible = DivideStep(fmu, description, setup, stepping);
  const Duration resolution = fineness.finest_resolution ? Duration(1) : fmu.resolution;
  stepping.resolution = std::min(RoundedUp(resolution, stepping.grain), stepping.step);
  stepping.lag = stepping.grain - Duration(1);
  stepping.shortest_look =
      std::max({stepping.step / kMostLooksInAStep, stepping.resolution, setup.shortest_look});
  if (fineness.bias == Fineness::Bias::kEarly) stepping.lead = stepping.resolution + Duration(1);
  if (fineness.bias == Fineness::Bias::kLate) stepping.delay = stepping.resolution;
  bool watches = false;
  bool watches_a_curve = false;
  for (const EventSource& source : sources) {
    const spec::FmuTrigger& trigger = source.trigger;
    if (trigger.kind != spec::FmuTrigger::Kind::kEvery) {
      watches = true;
      watches_a_curve = watches_a_curve || (source.is_output && !source.watched.discrete);
    } else if ((trigger.period % stepping.grain) + (trigger.first % stepping.grain) > Duration()) {
      return absl::InvalidArgumentError(absl::StrCat(
          trigger.variable.place, ": the FMU ", fmu.name, " can be read only each ",
          FormatDuration(stepping.grain), ", so every and first must be multiples of that"));
    }
  }
  if (watches) ChooseWidth(fmu, description, watches_a_curve, alone, stepping);
  stepping.blind = divisible;
  stepping.unseen_pulse = UnseenPulse(sources, stepping, setup.duration);
  Narrow(fmu, description, fineness, stepping);
  return stepping;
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
