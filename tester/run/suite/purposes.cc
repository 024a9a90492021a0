#include "tester/run/suite/purposes.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "tester/models/timed/search/goal.h"
#include "tester/online/zones/semantics_options.h"
#include "tester/online/zones/space.h"
#include "tester/run/models.h"
#include "vclock/base/status_macros.h"

namespace lockstep::suite {
namespace {

absl::StatusOr<bool> Held(const model::Query& query, const online::Interface& interface,
                          const run::Setup& setup, const online::Timing& timing,
                          const std::vector<online::Event>& events, vclock::Duration end) {
  absl::Status status = query.status;
  RETURN_IF_ERROR(status);
  search::GoalTester<int64_t> goals(
      interface.model(),
      online::OptionsFor(interface, timing.unit, !setup.partition.HasEnvironment()));
  const auto parts = [&](const online::State& state) {
    const auto zones = goals.Satisfying(query, state);
    status.Update(zones.status());
    return zones.value_or(std::vector<online::Stamps::Zone>());
  };
  online::ZoneTracker tracker(interface, setup.partition, timing, setup.spec.max_states,
                              {query.footprint.clocks, parts});

  // A run that ends at a dead end of the model has a last event that the model does not take.
  for (const online::Event& event : events) {
    if (tracker.Take(event.action, event.time, event.order)) continue;
    end = event.time;
    break;
  }
  if (!tracker.Wait(end)) end = tracker.deadline().value_or(end);
  status.Update(tracker.status());
  RETURN_IF_ERROR(status);
  return std::ranges::any_of(tracker.StatesAt(end), &online::State::met_purpose);
}

}  // namespace

absl::StatusOr<std::optional<std::string>> MissedPurpose(const run::Setup& setup,
                                                         const online::Timing& timing,
                                                         const std::vector<std::string>& covers,
                                                         const std::vector<online::Event>& events,
                                                         vclock::Duration end) {
  std::vector<std::string> purposes;
  for (absl::string_view item : covers) {
    if (absl::ConsumePrefix(&item, "purpose ") && absl::StartsWith(item, "E"))
      purposes.emplace_back(item);
  }
  if (purposes.empty()) return std::nullopt;

  // A query is compiled along with its model.
  spec::Spec spec = setup.spec;
  const absl::StatusOr<model::Model> model =
      run::ReadModelOf(spec, purposes, run::QueryUse::kPurposes);
  RETURN_IF_ERROR(model.status());
  ASSIGN_OR_RETURN(const online::Interface interface,
                   online::Interface::Bind(*model, spec.actions));
  for (const model::Query& query : model->queries) {
    ASSIGN_OR_RETURN(const bool held, Held(query, interface, setup, timing, events, end));
    if (!held) return query.text;
  }
  return std::nullopt;
}

}  // namespace lockstep::suite
