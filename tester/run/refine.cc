// An FMU's events come a little late, and physics can magnify that without bound. So a verdict that
// may hang on how finely the FMUs were stepped is tried again with finer steps. A failure that they
// do not bear out is inconclusive. A pass gives way to a failure that they find and bear out.
#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "tester/adapter/fmi/cosimulation.h"
#include "tester/run/inputs.h"
#include "tester/run/systems.h"
#include "tester/spec/cosimulation.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::run {
namespace {

using online::Cause;
using online::Result;
using vclock::Duration;
using vclock::FormatDuration;

constexpr int kMostRounds = 3;
constexpr Duration kNanosecond(1);

// Steps are divided at least so much, and further while a rerun stays within so many calls.
constexpr uint64_t kLeastDivision = 4;
constexpr uint64_t kMostDivision = 256;
constexpr uint64_t kCallsOfAFirstRerun = 300'000;
constexpr uint64_t kCallsOfALaterRerun = 5'000'000;

// Unless the lateness has shrunk this much, a miss may stay by chance, so it must stay twice.
constexpr int64_t kDecisiveFactor = 500;

// A miss that keeps this share of itself has converged.
constexpr double kShareKept = 0.75;

struct SteppedRun {
  Report report;
  fmi::Fineness fineness;    // That was asked for,
  fmi::Precision precision;  // and what came of it.
};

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

// Whether they failed in the same way, and the miss has hardly shrunk.
bool Converged(const SteppedRun& coarse, const SteppedRun& fine) {
  return coarse.report.result.cause == fine.report.result.cause &&
         MissOf(fine) >= kShareKept * MissOf(coarse);
}

// Whether the failure has changed, or its miss has shrunk about as the lateness has, so that the
// lateness may be all of it.
bool ShrankAlong(const SteppedRun& coarse, const SteppedRun& fine) {
  const auto lateness = [](const SteppedRun& run) {
    return static_cast<double>(std::max(run.precision.lateness, Duration(1)).count());
  };
  return coarse.report.result.cause != fine.report.result.cause ||
         MissOf(fine) < MissOf(coarse) * std::sqrt(lateness(fine) / lateness(coarse));
}

// Whether a run whose inputs waited a step more shows that two steps less may leave no miss.
bool HangsOnAStep(const SteppedRun& run, const SteppedRun& delayed) {
  const Result& result = delayed.report.result;
  if (result.cause != run.report.result.cause) return result.verdict == Verdict::kPass;
  const double miss = MissOf(run);
  return std::isfinite(miss) && 2 * (MissOf(delayed) - miss) >= miss;
}

absl::StatusOr<SteppedRun> RunFmus(Attempt& attempt, const fmi::Fineness& fineness) {
  ASSIGN_OR_RETURN(const auto fmus, fmi::StartCosimulation(attempt.setup().spec, attempt.settings(),
                                                           attempt.options().world, fineness));
  ASSIGN_OR_RETURN(Report report, attempt.TestAndDiagnose(*fmus));
  fmi::Precision precision = fmus->precision();
  report.unseen_pulse = precision.unseen_pulse;
  return SteppedRun{std::move(report), fineness, std::move(precision)};
}

bool Failed(const SteppedRun& run) { return run.report.result.verdict == Verdict::kFail; }

// Looks closely where the run could not locate an event.
fmi::Fineness WithBrackets(const SteppedRun& run) {
  fmi::Fineness fineness = run.fineness;
  std::ranges::copy(run.precision.brackets, std::back_inserter(fineness.brackets));
  return fineness;
}

int64_t FurtherDivision(const SteppedRun& run) {
  const bool first = run.fineness.division == 1;
  const uint64_t room =
      (first ? kCallsOfAFirstRerun : kCallsOfALaterRerun) / (run.precision.calls + 1);
  return static_cast<int64_t>(
      std::clamp(std::bit_floor(room), first ? kLeastDivision : 1, kMostDivision));
}

class Refinement {
 public:
  // `given` are the tester's inputs in the first run, unless they were too many to keep.
  Refinement(Attempt& first, std::optional<Inputs> given)
      : setup_(first.setup()), logged_(first), by_seed_(first.options()) {
    if (fmi::HasFmuUnderTest(setup_.spec)) by_seed_.world.speed.reset();
    by_list_ = by_seed_;
    if (!by_list_.script && given && !given->empty()) by_list_.script = std::move(given);
  }

  absl::StatusOr<Report> Review(SteppedRun first) {
    const bool failed = Failed(first);
    std::optional<std::string> doubt = failed ? DoubtOfFailure(first) : DoubtOfPass(first);
    if (interrupting_signal_ != 0) {
      first.report.interrupting_signal = interrupting_signal_;
      doubt = "the rerun with finer steps of the FMUs was stopped";
    } else if (fault_) {
      ASSIGN_OR_RETURN(first, Show(*fault_));
      if (first.report.result.verdict != Verdict::kPass) doubt.reset();
    }
    if (doubt) Withdraw(first.report.result, failed ? Cause::kDoubt : Cause::kObstacle, *doubt);
    return std::move(first.report);
  }

 private:
  enum class Trend {
    kConverges,
    kVanishes,
    kUnknown,  // The FMUs do not go fine enough to tell.
  };

  // Each returns a clause if the verdict must be withdrawn.
  std::optional<std::string> DoubtOfFailure(const SteppedRun& first) {
    const Result& result = first.report.result;
    const fmi::Precision& precision = first.precision;
    if (!precision.watches && !precision.steered) return std::nullopt;
    if (result.cause == Cause::kFault && !fmi::HasFmuUnderTest(setup_.spec)) return std::nullopt;
    if (setup_.spec.attached()) {
      if (precision.lateness <= SettingsFor(setup_.spec, by_seed_).timing.tolerance)
        return std::nullopt;
      return Late(first) + ", and a program that Lockstep did not start cannot be run again";
    }
    std::optional<std::string> doubt = DoubtOf(first, Shortened(by_list_, first));

    // A fault that needs an input at the very edge of its window moves with that edge.
    if (doubt && by_list_.script && !by_seed_.script && !DoubtOf(first, by_seed_))
      return std::nullopt;
    return doubt && IsFlaky(first) ? std::nullopt : doubt;
  }

  std::optional<std::string> DoubtOfPass(const SteppedRun& first) {
    const fmi::Precision& precision = first.precision;
    const bool coarse = precision.blind || precision.excess_width > Duration::zero() ||
                        (precision.steered && !precision.brackets.empty());
    if (!coarse || first.fineness.width) return std::nullopt;
    SteppedRun last = {.fineness = first.fineness, .precision = precision};
    for (int round = 0; round < kMostRounds; ++round) {
      fmi::Fineness narrow = WithBrackets(last);
      narrow.width = last.precision.lateness / fmi::kLooksInABracket;
      if (precision.blind && round == 0) narrow.division = FurtherDivision(last);
      std::optional<SteppedRun> next = Try(by_list_, narrow);
      if (!next && std::exchange(narrow.division, 1) > 1) next = Try(by_list_, narrow);
      if (!next) return "a rerun that was to look closer at its FMUs could not go on";
      if (Failed(*next)) return DoubtOfPassFrom(*std::move(next));
      if (const Result& result = next->report.result;
          narrow.division > 1 &&
          (result.cause == Cause::kInputRefused || result.cause == Cause::kUnreceived)) {
        return "with finer steps of the FMUs, " + result.reason;
      }
      if (next->precision.brackets.empty() || !IsFiner(last, *next)) break;
      last = *std::move(next);
    }
    return std::nullopt;
  }

  static std::string Late(const SteppedRun& run) {
    return "the FMUs' events and inputs came up to " + FormatDuration(run.precision.lateness) +
           " late";
  }

  static bool IsFiner(const SteppedRun& coarse, const SteppedRun& fine) {
    return 2 * fine.precision.lateness <= coarse.precision.lateness;
  }

  // A rerun need not last much longer than it takes to fail.
  Options Shortened(Options options, const SteppedRun& failed) const {
    const online::Settings settings = SettingsFor(setup_.spec, options);
    const Duration time = failed.report.result.time;
    const Duration spare =
        (time / 4) + settings.timing.UnitLength() + (4 * failed.precision.lateness);
    if (options.script || failed.report.result.inputs == 0) {
      options.duration = std::min(settings.duration, time + spare);
    }
    return options;
  }

  // Nothing if it could not be run so, as when an FMU refuses its steps.
  std::optional<SteppedRun> Try(const Options& options, const fmi::Fineness& fineness,
                                Cause expected = Cause::kNone) {
    if (interrupting_signal_ != 0) return std::nullopt;
    absl::StatusOr<Attempt> unobserved = Attempt::Open(setup_, options, {});
    absl::StatusOr<SteppedRun> run =
        unobserved.ok() ? RunFmus(*unobserved, fineness) : unobserved.status();
    if (!run.ok()) return std::nullopt;
    interrupting_signal_ = run->report.interrupting_signal;
    const Cause cause = run->report.result.cause;
    if (cause == Cause::kObstacle && !run->report.result.complete) return std::nullopt;
    if (cause == Cause::kFault && cause != expected) return std::nullopt;
    return *std::move(run);
  }

  // Reruns a failure ever finer. `last` becomes the finest run.
  Trend Follow(SteppedRun& last, const Options& options) {
    Trend trend = Trend::kUnknown;
    for (int round = 0; round < kMostRounds; ++round) {
      fmi::Fineness finer = WithBrackets(last);
      finer.division *= FurtherDivision(last);
      finer.finest_resolution = true;
      std::optional<SteppedRun> next = Try(options, finer, last.report.result.cause);
      if (!next) break;
      const SteppedRun before = std::exchange(last, *std::move(next));
      if (!Failed(last)) return Trend::kVanishes;
      if (!IsFiner(before, last)) break;
      const bool converged = Converged(before, last);
      const bool decisive = trend == Trend::kConverges || !last.precision.steered ||
                            kDecisiveFactor * last.precision.lateness <= before.precision.lateness;
      trend = converged                   ? Trend::kConverges
              : ShrankAlong(before, last) ? Trend::kVanishes
                                          : Trend::kUnknown;
      if ((converged && decisive) || last.precision.lateness <= kNanosecond) break;
    }
    return trend;
  }

  std::optional<std::string> DoubtOf(const SteppedRun& first, const Options& options) {
    SteppedRun last = {first.report, {}, first.precision};
    const Trend trend = Follow(last, options);
    if (trend == Trend::kVanishes) {
      return Failed(last) ? "the miss does not converge as the FMUs' steps get finer"
                          : "that goes away with finer steps of the FMUs";
    }
    return DoubtIfEarly(last, trend, options);
  }

  // The truth lies between a run whose events are late and one whose events are early.
  std::optional<std::string> DoubtIfEarly(const SteppedRun& last, Trend trend,
                                          const Options& options) {
    const bool exact = trend == Trend::kConverges && last.precision.lateness <= kNanosecond &&
                       last.precision.last_tie != last.report.result.time;
    if (exact || !last.precision.steered) return std::nullopt;
    const Cause cause = last.report.result.cause;
    const auto biased = [&](fmi::Fineness::Bias bias) {
      fmi::Fineness fineness = last.fineness;
      fineness.bias = bias;
      return Try(options, fineness, cause);
    };
    const std::optional<SteppedRun> early = biased(fmi::Fineness::Bias::kEarly);
    const Cause seen = early ? early->report.result.cause : Cause::kObstacle;
    const bool tells_nothing = seen == Cause::kObstacle || seen == Cause::kInputRefused;
    if (seen != cause && !(tells_nothing && trend == Trend::kConverges)) {
      return Late(last) + ", and it does not fail so if they come as much early";
    }

    // Not every crossing can be foreseen, so the miss is also extrapolated from a later run.
    if (trend == Trend::kConverges) return std::nullopt;
    const std::optional<SteppedRun> late = biased(fmi::Fineness::Bias::kLate);
    if (!late || !HangsOnAStep(last, *late)) return std::nullopt;
    return Late(last) + ", which may be enough for that miss";
  }

  // Then it is not the steps that make the difference.
  bool IsFlaky(const SteppedRun& first) {
    if (by_seed_.world.clock == vclock::ClockKind::kHost ||
        first.precision.lateness > spec::Fmu().resolution) {
      return false;
    }
    const std::optional<SteppedRun> again =
        Try(by_seed_, first.fineness, first.report.result.cause);
    return again && again->report.result.reason != first.report.result.reason;
  }

  std::optional<std::string> DoubtOfPassFrom(SteppedRun last) {
    const Duration seen_at = last.report.result.time;
    const Options options = Shortened(by_list_, last);
    const Trend trend = Follow(last, options);
    if (trend == Trend::kVanishes) return std::nullopt;
    const Result& result = last.report.result;
    if (trend == Trend::kUnknown) {
      return absl::StrCat("only within a step of the FMUs: without that allowance, ", result.reason,
                          "; a resolution as long as the step accepts that");
    }

    // An FMU that takes no heed of the length of a step fails ever sooner.
    const bool stays = abs(result.time - seen_at) <= seen_at / 4;
    if (stays && !DoubtIfEarly(last, trend, options)) fault_ = last.fineness;
    return "with finer steps of the FMUs, " + result.reason;
  }

  // Runs it once more, for the log and the report. Unlike a rerun with free polls, this one stands
  // whatever comes of it, so its log is written in place and not aside.
  absl::StatusOr<SteppedRun> Show(const fmi::Fineness& fineness) {
    logged_.AbandonLog();
    ASSIGN_OR_RETURN(logged_, Attempt::Open(setup_, by_list_, {logged_.observers().records}));
    ASSIGN_OR_RETURN(SteppedRun run, RunFmus(logged_, fineness));
    run.report.notes.emplace_back(
        "this is a rerun with finer steps of the FMUs; the spec's own hid the failure");
    return run;
  }

  const Setup& setup_;
  Attempt& logged_;                     // The one whose report stands.
  Options by_seed_;                     // Chooses its inputs as the first run did.
  Options by_list_;                     // Gives those of the first run.
  std::optional<fmi::Fineness> fault_;  // Shows one that the first run let pass.
  int interrupting_signal_ = 0;
};

}  // namespace

std::string PulseProviso(Duration unseen_pulse) {
  if (unseen_pulse == Duration::zero()) return "";
  return absl::StrCat(", but an FMU's pulse of less than ", FormatDuration(unseen_pulse),
                      " may have gone unseen");
}

absl::StatusOr<Report> RunAndRefine(Attempt& attempt) {
  std::optional<Inputs> given = Inputs();
  auto& on_event = attempt.observers().on_event;
  on_event = [&, also = on_event](const online::Event& event) {
    if (also) also(event);
    if (!given || !attempt.setup().interface.IsGivenByTester(event.action)) return;
    given->push_back({event.time, event.action, event.order});
    if (given->size() > kMaxListedInputs) given.reset();
  };

  // In real time a pass is not run twice, so it gets no allowance that a rerun would have to check.
  fmi::Fineness fineness;
  if (attempt.options().world.clock == vclock::ClockKind::kHost) fineness.width = Duration::zero();
  ASSIGN_OR_RETURN(SteppedRun first, RunFmus(attempt, fineness));
  Report& report = first.report;
  if (report.result.verdict == Verdict::kInconclusive || report.interrupting_signal != 0) {
    return std::move(report);
  }
  return Refinement(attempt, std::move(given)).Review(std::move(first));
}

}  // namespace lockstep::run
