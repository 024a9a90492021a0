#include "tester/run/tracking.h"

#include "absl/strings/str_cat.h"
#include "tester/online/inputs/guide.h"
#include "tester/online/inputs/planners.h"
#include "tester/online/tester.h"
#include "tester/run/profile/planner.h"
#include "tester/run/usage.h"
#include "vclock/base/status_macros.h"

namespace lockstep::run {
namespace {

absl::StatusOr<std::optional<online::Destination>> DestinationOf(const Setup& setup,
                                                                 const Options& options) {
  const std::string& guide = options.guide;
  if (setup.hybrid && !guide.empty() && guide != "uniform") {
    return NeedsTimedAutomata(setup, "--guide");
  }
  if (guide.empty() || guide == "edges" || guide == "uniform") return std::nullopt;
  const auto destination = online::Destination::Named(*setup.model, guide);
  if (destination.ok()) return *destination;
  return absl::InvalidArgumentError(absl::StrCat("--guide: ", destination.status().message()));
}

// A script or a passive test overrides the guide and the profile.
std::unique_ptr<online::Planner> MakePlanner(const Setup& setup, const online::Settings& settings,
                                             const Options& options, online::ZoneTracker& tracker,
                                             statistics::OutputCounts& counts) {
  if (settings.passive || settings.script) return online::MakePlanner(tracker, settings);
  std::unique_ptr<online::Planner> chooser;
  if (!options.guide.empty() && options.guide != "uniform") {
    chooser = std::make_unique<online::Guide>(tracker, setup.partition, settings,
                                              DestinationOf(setup, options).value_or(std::nullopt));
  }
  const bool by_usage = setup.profile && !setup.profile->usage.empty() && options.guide.empty();
  if (!by_usage && (!setup.profile || setup.profile->implementation.empty())) {
    return chooser ? std::move(chooser) : online::MakePlanner(tracker, settings);
  }
  if (!by_usage && !chooser) chooser = std::make_unique<online::Strategy>(tracker, settings);
  return profile::MakePlanner(*setup.profile, tracker, setup.partition, settings,
                              std::move(chooser), counts);
}

}  // namespace

absl::Status CheckGuide(const Setup& setup, const Options& options) {
  return DestinationOf(setup, options).status();
}

absl::StatusOr<online::Result> TestOnline(const Setup& setup, const online::Settings& settings,
                                          const Options& options, online::Adapter& adapter,
                                          absl::FunctionRef<void(const online::Event&)> record,
                                          hybrid::Values values, statistics::OutputCounts& counts) {
  if (setup.hybrid) {
    const auto tracker = hybrid::MakeTracker(*setup.hybrid, setup.interface, settings, values);
    return Test(*tracker, *online::MakePlanner(*tracker, settings), adapter, settings, record);
  }
  online::ZoneTracker tracker(setup.interface, setup.partition, settings.timing,
                              settings.max_states);
  const auto planner = MakePlanner(setup, settings, options, tracker, counts);
  const auto watch = [&](vclock::Duration now) {
    if (options.watch) options.watch(now, tracker);
  };
  ASSIGN_OR_RETURN(auto result, Test(tracker, *planner, adapter, settings, record, watch));
  if (const auto goal = DestinationOf(setup, options).value_or(std::nullopt);
      goal && result.verdict == online::Verdict::kPass &&
      !goal->ReachedIn(*setup.model, result.coverage)) {
    absl::StrAppend(&result.reason, ", but never reached ", options.guide);
  }
  return result;
}

}  // namespace lockstep::run
