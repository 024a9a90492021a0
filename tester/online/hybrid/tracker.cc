#include "tester/online/hybrid/tracker.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "tester/online/hybrid/space.h"
#include "tester/online/tracker.h"

namespace lockstep::hybrid {
namespace {

using online::Cause;
using PlainTracker = online::TrackerOver<Space>;

// An input's value can say more than the program answers for: one that was rounded hides which side
// of a guard the true value is on, and a pick can fix the program's hidden choices, or its true
// times within a tolerance. From the first such input a second, lenient tracker follows the trace.
// In that one an input sets its variables, so it tells nothing about the others. Under a tolerance
// the time of an input can fix true times too, so there the environment may give it at any time. A
// failure stands only if the lenient tracker fails too.
class CrossCheckedTracker final : public PlainTracker {
 public:
  using PlainTracker::PlainTracker;

  bool Take(const Action& action, Duration stamp, online::Order order) override {
    Wait(stamp);
    TellLenient(action, stamp, order);
    return PlainTracker::Take(action, stamp, order);
  }

  void DropEnvironment() override {
    if (lenient_) lenient_->DropEnvironment();
    PlainTracker::DropEnvironment();
  }

  std::optional<std::string> Excuse(const online::Result& failure, Duration watched) override {
    if (std::optional<std::string> doubt = PlainTracker::Excuse(failure, watched)) return doubt;
    if (!lenient_ || lenient_has_failed_ || failure.cause == Cause::kFault) return std::nullopt;
    const bool silent = failure.cause == Cause::kSilence || failure.cause == Cause::kForbidden;
    const bool owes = silent && !lenient_->Wait(watched + kNanosecond) &&
                      lenient_->ProgramsDeadline() && lenient_->status().ok();
    return owes ? std::nullopt : std::optional(excuse_);
  }

 private:
  // The input with all that each signal may stand for. Sets `excuse_` if that can matter.
  Action Loosened(const Action& input, Duration stamp) {
    const Readings& readings = space().readings();
    Action loose = input;
    std::optional<Firings> firings;
    for (size_t signal = 0; signal < input.signals.size(); ++signal) {
      const size_t variable = readings.VariableOf(input, signal);
      const auto note = [&](absl::string_view before, absl::string_view after) {
        if (!excuse_.empty()) return;
        excuse_ = absl::StrCat(before, split_.network.variables[variable].name, after);
      };
      if (space().IsPicked(input) && split_.up_to_program[variable]) {
        note("the tester picked values of ", ", which is up to the program");
        loose.signals[signal] = {-HUGE_VAL, HUGE_VAL};
        continue;
      }
      if (space().MayFixTrueTimes(input)) {
        note("the values that the tester picked for ", " may have used up the tolerance");
      } else if (!lenient_ && !split_.read_by_program[variable]) {
        loose.signals[signal] = AsInterval(readings.Meant(input, signal));
        continue;
      }
      if (!firings) firings = space().FiringsAt(states(), input, stamp, Rules::kWhole);
      if (readings.IsExact(*firings, input, signal)) continue;
      note("the program was told only rounded values of ", "");
      loose.signals[signal] = AsInterval(readings.Meant(input, signal));
    }
    return loose;
  }

  void TellLenient(const Action& action, Duration stamp, online::Order order) {
    const bool input = interface().IsInput(action);
    const Action told = input ? Loosened(action, stamp) : action;
    const bool untied = split_.untied && reach() > Duration::zero();
    if (untied && excuse_.empty() && space().MayFixTrueTimes(action)) {
      excuse_ = "the times that the tester picked for inputs may have used up the tolerance";
    }
    if (excuse_.empty() || lenient_has_failed_) return;
    if (!lenient_) {
      lenient_.emplace(Options{untied ? *split_.untied : split_, interface(), timing(),
                               options_.max_states, options_.values, InputEffect::kSet});
      lenient_->Resume(states(), stamp);
    }
    if (!lenient_->status().ok()) return;
    const bool fails = lenient_->Take(told, stamp, order)
                           ? lenient_->Forbidden(std::nullopt).has_value()
                           : !input && !lenient_->ProgramAllows(told, stamp);
    lenient_has_failed_ = fails && lenient_->status().ok();
  }

  const Options& options_ = space().options();
  const SplitNetwork& split_ = options_.split;
  std::string excuse_;  // Why there is a lenient tracker.
  std::optional<PlainTracker> lenient_;
  bool lenient_has_failed_ = false;
};

}  // namespace

std::unique_ptr<online::Tracker> MakeTracker(const SplitNetwork& split,
                                             const online::Interface& interface,
                                             const online::Settings& settings, Values values) {
  return std::make_unique<CrossCheckedTracker>(Options{split, interface, settings.timing,
                                                       settings.max_states, values,
                                                       InputEffect::kRead, !settings.passive});
}

}  // namespace lockstep::hybrid
