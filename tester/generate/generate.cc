#include "tester/generate/generate.h"

#include <algorithm>
#include <map>
#include <set>

#include "vclock/base/errors.h"

namespace lockstep::generate {
namespace {

struct Draft {
  Path path;
  std::set<int> items;
};

Draft DraftOf(const Graph& graph, const Route& route) {
  Draft draft = {graph.StepsOf(route)};
  for (const Graph::Arc& arc : route) {
    draft.items.insert(graph.ItemsOf(arc).begin(), graph.ItemsOf(arc).end());
  }
  return draft;
}

class Generator {
 public:
  Generator(const SplitModel& system, const Observer& observer, const Options& options)
      : system_(system), options_(options), runner_(system, observer) {}

  absl::StatusOr<Suite> Run() && {
    suite_ = {.exact = true, .knows_all_items = runner_.knows_all_items()};
    for (const Races races : {Races::kAvoided, Races::kAllowed}) {
      Stepper stepper(system_, races);
      const std::vector<Draft> drafts = Drafts(stepper);
      RETURN_IF_ERROR(stepper.status());
      RETURN_IF_ERROR(runner_.status());
      for (const Draft& draft : drafts) {
        RETURN_IF_ERROR(Add(stepper, draft, races));
      }
      // After an unfinished search, what is left may well need no race.
      if (AllFound(0) || !stepper.avoided_a_race() || out_of_budget_) break;
    }
    if (!AllFound(0)) suite_.gap = WhyIncomplete();
    suite_.searched_all = suite_.gap.empty();
    suite_.exact = suite_.exact && !suite_.sampled_values;
    for (int item = 0; item < runner_.items(); ++item) {
      std::vector<std::string>& rest = suite_.searched_all ? suite_.unreachable : suite_.given_up;
      (covered_.contains(item) ? suite_.covered : rest).push_back(runner_.NameOf(item));
    }
    return std::move(suite_);
  }

 private:
  bool AllFound(size_t more) const {
    return runner_.knows_all_items() && std::cmp_equal(covered_.size() + more, runner_.items());
  }

  std::string WhyIncomplete() const {
    if (suite_.sampled_values) return "it tried only some values of the inputs";
    if (out_of_budget_) return "it ran out of --budget";
    if (held_inputs_back_) return "it gave no input while the most delayed sends were under way";
    return system_.model->outline ? system_.model->outline->missing_action : "";
  }

  // Covers all that is left and that the stepper can reach.
  std::vector<Draft> Drafts(Stepper& stepper) {
    suite_.sampled_values = stepper.samples_values();
    Graph untimed(stepper, runner_, Measure::kSteps);
    Walk walk(untimed);
    std::map<int, std::pair<int, Graph::Arc>> first_arcs;  // By item, each with its source.
    const bool saw_all = walk.Run(options_.budget, [&](int node) {
      for (const Graph::Arc& arc : untimed.ArcsOf(node)) {
        for (const int item : untimed.ItemsOf(arc)) {
          if (!covered_.contains(item)) first_arcs.try_emplace(item, node, arc);
        }
      }
      return !AllFound(first_arcs.size());
    });
    held_inputs_back_ |= stepper.held_inputs_back();
    out_of_budget_ = !saw_all && !AllFound(first_arcs.size());

    const std::vector<int> items = KeysOf(first_arcs);
    std::optional<Graph> timed;
    Graph& graph = options_.measure == Measure::kSteps
                       ? untimed
                       : timed.emplace(stepper, runner_, options_.measure);
    const Tour tour = FindCheapestTour(graph, items, options_.reset_cost, options_.budget);
    suite_.exact = suite_.exact && tour.exact;

    std::vector<Draft> drafts;
    std::map<int, int> counts;  // By item: how many drafts cover it.
    const auto add = [&](Draft draft) {
      for (const int item : draft.items) ++counts[item];
      drafts.push_back(std::move(draft));
    };
    for (const Route& route : tour.routes) add(DraftOf(graph, route));
    for (const auto& [item, first_arc] : first_arcs) {
      if (counts.contains(item)) continue;
      Route route = walk.RouteTo(first_arc.first);
      route.push_back(first_arc.second);
      add(DraftOf(untimed, route));
    }
    std::erase_if(drafts, [&](const Draft& draft) {
      const auto only_here = [&](int item) {
        return counts[item] == 1 && !covered_.contains(item);
      };
      if (std::ranges::any_of(draft.items, only_here)) return false;
      for (const int item : draft.items) --counts[item];
      return true;
    });
    return drafts;
  }

  absl::Status Add(Stepper& stepper, const Draft& draft, Races races) {
    ASSIGN_OR_RETURN(TimedPath run, Schedule(stepper, draft.path));
    const int64_t length = options_.measure == Measure::kTime
                               ? run.least_time
                               : std::ranges::count_if(draft.path, &Step::visible);
    suite_.cost += (length * kUnitCost) + (suite_.cases.empty() ? 0 : options_.reset_cost);
    suite_.cases.push_back({.run = std::move(run), .races = races});
    for (const int item : draft.items) suite_.cases.back().covers.push_back(runner_.NameOf(item));
    covered_.insert(draft.items.begin(), draft.items.end());
    return absl::OkStatus();
  }

  const SplitModel& system_;
  const Options& options_;
  ObserverRunner runner_;
  Suite suite_;
  std::set<int> covered_;
  bool out_of_budget_ = false;
  bool held_inputs_back_ = false;
};

}  // namespace

absl::StatusOr<Suite> Generate(const SplitModel& system, const Observer& observer,
                               const Options& options) {
  return Generator(system, observer, options).Run();
}

}  // namespace lockstep::generate
