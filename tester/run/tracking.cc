#include "tester/run/tracking.h"

#include "absl/strings/str_cat.h"
#include "tester/online/inputs/guide.h"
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

// Null for the usual one.
std::unique_ptr<online::Planner> MakePlanner(const Setup& setup, const online::Settings& settings,
                                             const Options& options, online::Monitor& monitor,
                                             statistics::OutputCounts& counts) {
  std::unique_ptr<online::Planner> chooser;
  if (!options.guide.empty() && options.guide != "uniform") {
    chooser = std::make_unique<online::Guide>(monitor, setup.partition, settings,
                                              DestinationOf(setup, options).value_or(std::nullopt));
  }
  const bool by_usage = setup.profile && !setup.profile->usage.empty() && options.guide.empty();
  if (!by_usage && (!setup.profile || setup.profile->implementation.empty())) return chooser;
  if (!by_usage && !chooser) {
    chooser = std::make_unique<online::Strategy>(monitor, settings.timing, settings.duration,
                                                 settings.seed, settings.pace);
  }
  return profile::MakePlanner(*setup.profile, monitor, setup.partition, settings,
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
  const auto make_planner = [&](online::Monitor& monitor) {
    return MakePlanner(setup, settings, options, monitor, counts);
  };
  ASSIGN_OR_RETURN(auto result,
                   setup.hybrid ? online::Test(*hybrid::MakeMonitor(*setup.hybrid, setup.interface,
                                                                    settings, values),
                                               settings, adapter, record)
                                : online::Test(setup.interface, setup.partition, settings, adapter,
                                               record, make_planner));
  if (const auto goal = DestinationOf(setup, options).value_or(std::nullopt);
      goal && result.verdict == online::Verdict::kPass &&
      !goal->ReachedIn(*setup.model, result.coverage)) {
    absl::StrAppend(&result.reason, ", but never reached ", options.guide);
  }
  return result;
}

}  // namespace lockstep::run
