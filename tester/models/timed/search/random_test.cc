#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "tester/models/timed/search/search.h"
#include "tester/models/timed/search/testing/naive_network.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/models/timed/zone/testing/property.h"

namespace lockstep::search {
namespace {

model::Model Compile(const naive::Network& network, const std::vector<std::string>& queries) {
  RC_LOG() << naive::AsXta(network) << queries.back() << "\n";
  absl::StatusOr<model::Model> model =
      uppaal::ReadModel(naive::AsXta(network), "random", {.queries = queries});
  RC_ASSERT(model.status().ToString() == "OK");
  return *std::move(model);
}

// The states in which the naive semantics can be at the end of the trace, following its times.
std::set<naive::State> Follow(const naive::Explorer& explorer, const Trace& trace) {
  RC_ASSERT(trace.timed);
  std::set<naive::State> states = {{}};
  int64_t now = 0;
  for (const Trace::Step& step : trace.steps) {
    std::set<naive::State> next;
    for (naive::State state : states) {
      if (!explorer.Wait(state, static_cast<int>(step.time - now))) continue;
      for (const naive::State& target : explorer.Actions(state)) {
        if (target.value == step.target[0] &&
            std::equal(step.target.begin() + 1, step.target.end(), target.locations.begin())) {
          next.insert(target);
        }
      }
    }
    states = next;
    now = step.time;
  }
  std::set<naive::State> ends;
  for (naive::State state : states) {
    if (explorer.Wait(state, static_cast<int>(trace.end_time - now)) &&
        std::equal(trace.end_clocks.begin(), trace.end_clocks.end(), state.ticks.begin())) {
      ends.insert(state);
    }
  }
  return ends;
}

TEST(RandomNetworkTest, ClosedNetworksReachWhatWholeDelaysReach) {
  ExpectProperty([] {
    const naive::Network network = naive::RandomNetwork(Choose, /*closed=*/true);
    RC_ASSERT(Search(Compile(network, {"A[] true"})).statistics.discrete_states ==
              naive::Explorer(network, 1).Explore().discrete_states);
  });
}

TEST(RandomNetworkTest, AnswersAndTracesAgreeWithRegions) {
  ExpectProperty([] {
    const naive::Network network = naive::RandomNetwork(Choose, /*closed=*/false);
    const naive::Explorer::Findings expected =
        naive::Explorer(network, 2 * (network.clocks + 1)).Explore();

    // Each query changes the widening, so each has its own search.
    const auto answer = [&](const std::string& query) {
      const Result result = Search(Compile(network, {"A[] true", query}));
      RC_ASSERT(result.statistics.discrete_states == expected.discrete_states);
      return result.answers[1];
    };
    RC_ASSERT(answer("E<> false").holds == false);

    const Answer goal = answer("E<> " + naive::GoalAsText(network));
    RC_ASSERT(goal.holds == expected.reaches_goal);
    if (expected.reaches_goal) {
      const naive::Explorer explorer(network, static_cast<int>(goal.trace->ticks_per_unit));
      const std::set<naive::State> ends = Follow(explorer, *goal.trace);
      RC_ASSERT(!ends.empty() && explorer.IsGoal(*ends.begin()));
    }

    const Answer live = answer("A[] not deadlock");
    RC_ASSERT(live.holds == !expected.deadlocks);
    if (expected.deadlocks) {
      const naive::Explorer explorer(network, static_cast<int>(live.trace->ticks_per_unit));
      const std::set<naive::State> ends = Follow(explorer, *live.trace);
      RC_ASSERT(!ends.empty() && explorer.Actions(*ends.begin()).empty());
    }
  });
}

}  // namespace
}  // namespace lockstep::search
