#include "tester/run/suite/purposes.h"

#include <algorithm>

#include "tester/models/timed/search/goal.h"
#include "tester/online/zones/semantics_options.h"
#include "tester/online/zones/space.h"
#include "tester/run/formats.h"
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

absl::StatusOr<Purposes> Purposes::Of(const run::Setup& setup, std::span<const Test> tests) {
  RETURN_IF_ERROR(run::NeedsTimedAutomata(setup, "a test of a suite"));
  Purposes purposes;
  purposes.setup_ = &setup;
  std::vector<std::string> queries;
  for (const Test& test : tests) {
    for (const std::string& item : test.covers) {
      if (item.starts_with("purpose E") && purposes.queries_.emplace(item, queries.size()).second) {
        queries.push_back(item.substr(item.find('E')));
      }
    }
  }
  if (queries.empty()) return purposes;
  spec::Spec spec = setup.spec;
  ASSIGN_OR_RETURN(model::Model model,
                   setup.format->read_with_queries(spec, queries, run::QueryUse::kPurposes));
  purposes.model_ = std::make_unique<model::Model>(std::move(model));
  ASSIGN_OR_RETURN(purposes.interface_, online::Interface::Bind(*purposes.model_, spec.actions));
  return purposes;
}

absl::StatusOr<std::optional<std::string>> Purposes::Missed(
    const Test& test, const online::Timing& timing, const std::vector<online::Event>& events,
    vclock::Duration end) const {
  for (const std::string& item : test.covers) {
    if (!queries_.contains(item)) continue;
    const model::Query& query = model_->queries[queries_.at(item)];
    ASSIGN_OR_RETURN(const bool held, Held(query, *interface_, *setup_, timing, events, end));
    if (!held) return query.text;
  }
  return std::nullopt;
}

}  // namespace lockstep::suite
