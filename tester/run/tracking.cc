// Where an attempt meets the online tester: it makes the tracker and the planner, and calls the
// loop.
#include "absl/strings/str_cat.h"
#include "tester/online/inputs/guide.h"
#include "tester/online/inputs/planners.h"
#include "tester/online/tester.h"
#include "tester/run/attempt.h"
#include "tester/run/formats.h"
#include "tester/run/profile/planner.h"
#include "vclock/base/status_macros.h"

namespace lockstep::run {
namespace {

absl::StatusOr<std::optional<online::Destination>> DestinationOf(const Setup& setup,
                                                                 const Options& options) {
  if (!options.is_guided()) return std::nullopt;
  RETURN_IF_ERROR(NeedsTimedAutomata(setup, "--guide"));
  if (options.guide == "edges") return std::nullopt;
  const auto destination = online::Destination::Named(*setup.model, options.guide);
  if (destination.ok()) return *destination;
  return absl::InvalidArgumentError(absl::StrCat("--guide: ", destination.status().message()));
}

// A script or a passive test overrides the guide and the profile.
std::unique_ptr<online::Planner> MakePlanner(const Setup& setup, const online::Settings& settings,
                                             const Options& options, online::ZoneTracker& tracker,
                                             statistics::OutputCounts& counts) {
  if (settings.passive || settings.script) return online::MakePlanner(tracker, settings);
  std::unique_ptr<online::Planner> chooser;
  if (options.is_guided()) {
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

absl::Status Attempt::CheckGuide() const { return DestinationOf(*setup_, options_).status(); }

absl::StatusOr<online::Result> Attempt::Track(online::Adapter& adapter,
                                              absl::FunctionRef<void(const online::Event&)> record,
                                              hybrid::Values values,
                                              statistics::OutputCounts& counts) {
  const Setup& setup = *setup_;
  if (setup.format->make_tracker != nullptr) {
    const auto tracker = setup.format->make_tracker(setup, settings_, values);
    return online::Test(*tracker, *online::MakePlanner(*tracker, settings_), adapter, settings_,
                        record);
  }
  online::ZoneTracker tracker(setup.interface, setup.partition, settings_.timing,
                              settings_.max_states);
  const auto planner = MakePlanner(setup, settings_, options_, tracker, counts);
  const auto watch = [&](vclock::Duration now) {
    if (observers_.watch) observers_.watch(now, tracker);
  };
  ASSIGN_OR_RETURN(auto result, online::Test(tracker, *planner, adapter, settings_, record, watch));
  if (const auto goal = DestinationOf(setup, options_).value_or(std::nullopt);
      goal && result.verdict == online::Verdict::kPass &&
      !goal->ReachedIn(*setup.model, result.coverage)) {
    absl::StrAppend(&result.reason, ", but never reached ", options_.guide);
  }
  return result;
}

}  // namespace lockstep::run
