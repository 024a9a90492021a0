// Chooses an FMU's step, and how closely its events are located.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tester/adapter/fmi/host/unpacked.h"
#include "tester/text/source.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::fmi {
namespace {

using vclock::FormatDuration;

constexpr int64_t kMostLooksInAStep = 256;
constexpr int64_t kEvenLooksInARun = 50'000;

// Nothing unless it is a whole number of nanoseconds, of at most a year.
std::optional<Duration> Exactly(std::optional<double> seconds) {
  const double count = seconds.value_or(0) * 1e9;
  if (count < 1 || count > 3.2e16 || std::abs(count - std::round(count)) > 1e-3) return {};
  return Duration(std::llround(count));
}

// An FMU's time is a double, in seconds. This is the shortest step that it can always tell.
Duration FinestStep(Duration duration) {
  constexpr std::chrono::seconds kEndOfNanoseconds(1 << 23);
  constexpr int64_t kMostSteps = int64_t{1} << 50;  // That leaves two bits for rounding.
  Duration finest(1);
  while (duration >= kEndOfNanoseconds && duration / finest > kMostSteps) finest *= 10;
  return finest;
}

absl::Status ChooseStep(Unpacked& fmu, Duration duration) {
  const Description& description = fmu.description;
  const std::optional<Duration> internal = Exactly(description.internal_step);
  std::optional<Duration> step = fmu.spec.step ? fmu.spec.step : Exactly(description.step);
  if (!step) step = internal;
  const std::string name = "the FMU " + fmu.spec.name;
  if (!step) {
    return text::InvalidAt(
        fmu.spec.place,
        name + R"( suggests no step in whole nanoseconds; add one, as in step = "10ms")");
  }
  const auto require_multiple = [&](Duration of, const auto&... why) {
    if (*step % of == Duration::zero()) return absl::OkStatus();
    return text::InvalidAt(fmu.spec.place, why..., FormatDuration(of),
                           ", so step must be a multiple of that, and ", FormatDuration(*step),
                           " is not");
  };
  Duration grain = internal.value_or(Duration(1));
  RETURN_IF_ERROR(require_multiple(grain, name, " computes in steps of "));
  if (fmu.spec.fixed_step || !description.variable_step ||
      (description.internal_step && !internal)) {
    grain = *step;
  }
  if (const Duration finest = FinestStep(duration); grain < finest) {
    grain = Duration(std::lcm(grain.count(), finest.count()));
  }
  fmu.stepping = {.step = *step, .grain = grain, .under_test = fmu.under_test};
  return require_multiple(grain, "in a run of ", FormatDuration(duration), " ", name,
                          " can tell time only to ");
}

// An FMU that wants the same step each time gets one that divides the spec's, so that its samples
// stay where they are. Returns whether it has such a step.
bool DivideStep(const Unpacked& fmu, const HostSetup& setup, Stepping& stepping) {
  const Description& description = fmu.description;
  const int64_t wanted = setup.fineness.division;
  const std::optional<Duration> internal = Exactly(description.internal_step);
  if (fmu.spec.fixed_step || (description.internal_step && !internal)) return false;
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

// Decides how its events are located, and so how late they can be. Returns the remark.
std::string ChooseWidth(const Unpacked& fmu, bool alone, Stepping& stepping) {
  const Description& description = fmu.description;
  if (std::ranges::all_of(fmu.sources, &EventSource::is_sample)) return "";
  stepping.width = stepping.step;
  if (stepping.grain == stepping.step) return "takes only whole steps";
  if (stepping.resolution == stepping.step) return "";
  stepping.rolls_back = description.saves_state && fmu.spec.rollback;
  stepping.returns_early =
      description.returns_early && (stepping.rolls_back ? description.has_event_mode : alone);
  stepping.sees_events = stepping.returns_early && description.has_event_mode;
  const auto is_curve = [](const EventSource& source) {
    return source.is_output && !source.is_sample() && !source.watched.discrete;
  };
  if (stepping.rolls_back ||
      (stepping.sees_events && std::ranges::none_of(fmu.sources, is_curve))) {
    stepping.width = stepping.resolution;
    return "";
  }
  return description.saves_state ? "is not rolled back" : "cannot be rolled back";
}

// A pulse that nothing announces may come at any time, so the looks for it are spread evenly.
Duration UnseenPulse(const Unpacked& fmu, Duration duration) {
  const Stepping& stepping = fmu.stepping;
  const auto can_hide = [&](const EventSource& source) {
    return source.is_output && source.CanPulseInAStep(stepping);
  };
  if (std::ranges::none_of(fmu.sources, can_hide)) return {};
  const Duration even = duration / kEvenLooksInARun / stepping.division;
  return std::min(RoundedUp(std::max(even, stepping.shortest_look), stepping.resolution),
                  stepping.step);
}

// An FMU that declares an internal step has no times in between, so only a whole one is an error.
void Narrow(const Unpacked& fmu, const Fineness& fineness, Stepping& stepping) {
  const Duration internal = Exactly(fmu.description.internal_step).value_or(Duration(1));
  const Duration asked = std::max(fmu.spec.resolution, internal - Duration(1));
  stepping.may_narrow = std::max(stepping.width, stepping.lag) > asked;
  const bool whole_but_shorter =
      stepping.grain == stepping.step && stepping.division > 1 && !fmu.description.internal_step;
  if (!fineness.width || whole_but_shorter) return;
  stepping.width = std::min(stepping.width, std::max(asked, *fineness.width));
  stepping.lag = std::min(stepping.lag, asked);
}

}  // namespace

absl::Status ChooseStepping(Unpacked& fmu, bool alone, const HostSetup& setup) {
  const Fineness& fineness = setup.fineness;
  RETURN_IF_ERROR(ChooseStep(fmu, setup.duration));
  Stepping& stepping = fmu.stepping;
  stepping.blind = DivideStep(fmu, setup, stepping);
  const Duration resolution = fineness.finest_resolution ? Duration(1) : fmu.spec.resolution;
  stepping.resolution = std::min(RoundedUp(resolution, stepping.grain), stepping.step);
  stepping.lag = stepping.grain - Duration(1);
  stepping.shortest_look =
      std::max({stepping.step / kMostLooksInAStep, stepping.resolution, setup.shortest_look});
  if (fineness.bias == Fineness::Bias::kEarly) stepping.lead = stepping.resolution + Duration(1);
  if (fineness.bias == Fineness::Bias::kLate) stepping.delay = stepping.resolution;
  for (const EventSource& source : fmu.sources) {
    const spec::FmuTrigger& trigger = source.trigger;
    const Duration off_grain = (trigger.period % stepping.grain) + (trigger.first % stepping.grain);
    if (!source.is_sample() || off_grain <= Duration::zero()) continue;
    return text::InvalidAt(trigger.variable.place, "the FMU ", fmu.spec.name,
                           " can be read only each ", FormatDuration(stepping.grain),
                           ", so every and first must be multiples of that");
  }
  fmu.remark = ChooseWidth(fmu, alone, stepping);
  stepping.unseen_pulse = UnseenPulse(fmu, setup.duration);
  Narrow(fmu, fineness, stepping);
  return absl::OkStatus();
}

}  // namespace lockstep::fmi
