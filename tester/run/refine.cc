#include "tester/run/refine.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "tester/adapter/fmi/cosimulation.h"
#include "tester/run/convergence.h"
#include "tester/run/inputs.h"
#include "tester/run/judge.h"
#include "tester/spec/cosimulation.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::run {
namespace {

using online::Cause;
using online::Result;
using online::Verdict;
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

bool Failed(const Trial& trial) { return trial.report.result.verdict == Verdict::kFail; }

// Looks closely where the trial could not locate an event.
fmi::Fineness WithBrackets(const Trial& trial) {
  fmi::Fineness fineness = trial.fineness;
  std::ranges::copy(trial.precision.brackets, std::back_inserter(fineness.brackets));
  return fineness;
}

int64_t FurtherDivision(const Trial& trial) {
  const bool first = trial.fineness.division == 1;
  const uint64_t room =
      (first ? kCallsOfAFirstRerun : kCallsOfALaterRerun) / (trial.precision.calls + 1);
  return static_cast<int64_t>(
      std::clamp(std::bit_floor(room), first ? kLeastDivision : 1, kMostDivision));
}

class Refinement {
 public:
  // `given` are the tester's inputs in the first run, unless they were too many to keep.
  Refinement(const Setup& setup, const Options& options, std::optional<Inputs> given,
             const Attempt& attempt)
      : setup_(setup), options_(options), by_seed_(options), attempt_(attempt) {
    by_seed_.log_path.clear();
    by_seed_.on_event = nullptr;
    by_seed_.watch = nullptr;
    by_seed_.world.on_paced_step = nullptr;
    by_seed_.events_kept = 0;
    if (fmi::HasFmuUnderTest(setup.spec)) by_seed_.world.speed.reset();
    by_list_ = by_seed_;
    if (!by_list_.script && given && !given->empty()) by_list_.script = std::move(given);
  }

  absl::StatusOr<Report> Review(Trial first) {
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
  std::optional<std::string> DoubtOfFailure(const Trial& first) {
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

  std::optional<std::string> DoubtOfPass(const Trial& first) {
    const fmi::Precision& precision = first.precision;
    const bool coarse = precision.blind || precision.excess_width > Duration::zero() ||
                        (precision.steered && !precision.brackets.empty());
    if (!coarse || first.fineness.width) return std::nullopt;
    Trial last = {.fineness = first.fineness, .precision = precision};
    for (int round = 0; round < kMostRounds; ++round) {
      fmi::Fineness narrow = WithBrackets(last);
      narrow.width = last.precision.lateness / fmi::kLooksInABracket;
      if (precision.blind && round == 0) narrow.division = FurtherDivision(last);
      std::optional<Trial> next = Try(by_list_, narrow);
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

  static std::string Late(const Trial& trial) {
    return "the FMUs' events and inputs came up to " + FormatDuration(trial.precision.lateness) +
           " late";
  }

  static bool IsFiner(const Trial& coarse, const Trial& fine) {
    return 2 * fine.precision.lateness <= coarse.precision.lateness;
  }

  // A rerun need not last much longer than it takes to fail.
  Options Shortened(Options options, const Trial& failed) const {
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
  std::optional<Trial> Try(const Options& options, const fmi::Fineness& fineness,
                           Cause expected = Cause::kNone) {
    if (interrupting_signal_ != 0) return std::nullopt;
    absl::StatusOr<Trial> trial = attempt_(options, fineness);
    if (!trial.ok()) return std::nullopt;
    interrupting_signal_ = trial->report.interrupting_signal;
    const Cause cause = trial->report.result.cause;
    if (cause == Cause::kObstacle && !trial->report.result.complete) return std::nullopt;
    if (cause == Cause::kFault && cause != expected) return std::nullopt;
    return *std::move(trial);
  }

  // Reruns a failure ever finer. `last` becomes the finest run.
  Trend Follow(Trial& last, const Options& options) {
    Trend trend = Trend::kUnknown;
    for (int round = 0; round < kMostRounds; ++round) {
      fmi::Fineness finer = WithBrackets(last);
      finer.division *= FurtherDivision(last);
      finer.finest_resolution = true;
      std::optional<Trial> next = Try(options, finer, last.report.result.cause);
      if (!next) break;
      const Trial before = std::exchange(last, *std::move(next));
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

  std::optional<std::string> DoubtOf(const Trial& first, const Options& options) {
    Trial last = {first.report, {}, first.precision};
    const Trend trend = Follow(last, options);
    if (trend == Trend::kVanishes) {
      return Failed(last) ? "the miss does not converge as the FMUs' steps get finer"
                          : "that goes away with finer steps of the FMUs";
    }
    return DoubtIfEarly(last, trend, options);
  }

  // The truth lies between a run whose events are late and one whose events are early.
  std::optional<std::string> DoubtIfEarly(const Trial& last, Trend trend, const Options& options) {
    const bool exact = trend == Trend::kConverges && last.precision.lateness <= kNanosecond &&
                       last.precision.last_tie != last.report.result.time;
    if (exact || !last.precision.steered) return std::nullopt;
    const Cause cause = last.report.result.cause;
    const auto biased = [&](fmi::Fineness::Bias bias) {
      fmi::Fineness fineness = last.fineness;
      fineness.bias = bias;
      return Try(options, fineness, cause);
    };
    const std::optional<Trial> early = biased(fmi::Fineness::Bias::kEarly);
    const Cause seen = early ? early->report.result.cause : Cause::kObstacle;
    const bool tells_nothing = seen == Cause::kObstacle || seen == Cause::kInputRefused;
    if (seen != cause && !(tells_nothing && trend == Trend::kConverges)) {
      return Late(last) + ", and it does not fail so if they come as much early";
    }

    // Not every crossing can be foreseen, so the miss is also extrapolated from a later run.
    if (trend == Trend::kConverges) return std::nullopt;
    const std::optional<Trial> late = biased(fmi::Fineness::Bias::kLate);
    if (!late || !HangsOnAStep(last, *late)) return std::nullopt;
    return Late(last) + ", which may be enough for that miss";
  }

  // Then it is not the steps that make the difference.
  bool IsFlaky(const Trial& first) {
    if (by_seed_.world.clock == vclock::ClockKind::kHost ||
        first.precision.lateness > spec::Fmu().resolution) {
      return false;
    }
    const std::optional<Trial> again = Try(by_seed_, first.fineness, first.report.result.cause);
    return again && again->report.result.reason != first.report.result.reason;
  }

  std::optional<std::string> DoubtOfPassFrom(Trial last) {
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

  // Runs it once more, for the log and the report.
  absl::StatusOr<Trial> Show(const fmi::Fineness& fineness) {
    Options options = by_list_;
    options.log_path = options_.log_path;
    options.events_kept = options_.events_kept;
    ASSIGN_OR_RETURN(Trial trial, attempt_(options, fineness));
    trial.report.notes.emplace_back(
        "this is a rerun with finer steps of the FMUs; the spec's own hid the failure");
    return trial;
  }

  const Setup& setup_;
  const Options& options_;
  Options by_seed_;  // Chooses its inputs as the first run did.
  Options by_list_;  // Gives those of the first run.
  const Attempt& attempt_;
  std::optional<fmi::Fineness> fault_;  // Shows one that the first run let pass.
  int interrupting_signal_ = 0;
};

}  // namespace

absl::StatusOr<Report> RunAndRefine(const Setup& setup, const Options& options,
                                    const Attempt& attempt) {
  const bool has_fmus = setup.spec.cosimulation && !options.simulate;
  std::optional<Inputs> given = Inputs();
  Options keeping = options;
  keeping.on_event = [&](const online::Event& event) {
    if (options.on_event) options.on_event(event);
    if (!given || !setup.interface.IsGivenByTester(event.action)) return;
    given->push_back({event.time, event.action, event.order});
    if (given->size() > kMaxListedInputs) given.reset();
  };

  // In real time a pass is not run twice, so it gets no allowance that a rerun would have to check.
  fmi::Fineness fineness;
  if (options.world.clock == vclock::ClockKind::kHost) fineness.width = Duration::zero();
  ASSIGN_OR_RETURN(Trial first, attempt(has_fmus ? keeping : options, fineness));
  Report& report = first.report;
  if (!has_fmus || report.result.verdict == Verdict::kInconclusive ||
      report.interrupting_signal != 0) {
    return std::move(report);
  }
  return Refinement(setup, options, std::move(given), attempt).Review(std::move(first));
}

}  // namespace lockstep::run
