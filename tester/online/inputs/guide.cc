// Steers a run towards the edges that it has not covered, or again and again to one location.
//
// It follows a route (router.h) for as long as the program goes along. An edge that it keeps
// missing is set aside for longer each time. Whenever it has nowhere to go, the Strategy chooses.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "tester/online/inputs/offers.h"
#include "tester/online/inputs/planners.h"
#include "tester/online/inputs/router.h"
#include "tester/online/zones/space.h"
#include "tester/text/source.h"
#include "vclock/base/errors.h"

namespace lockstep::online {
namespace {

constexpr uint64_t kOtherStream = 0x9e3779b97f4a7c15;  // The Strategy has the seed itself.

// After a visit to its goal, a run looks around for up to this many plans.
constexpr uint64_t kLongestStay = 8;

// The tester waits at most this share of the test for an output that may never come.
constexpr int kPatienceDivisor = 64;

// Waits longer after each setback. Its times count plans.
struct Backoff {
  uint64_t until = 0;
  int setbacks = 0;

  void SetBack(uint64_t now) { until = now + (uint64_t{1} << std::min(2 * setbacks++, 40)) - 1; }
};

class Guide final : public Planner {
 public:
  Guide(ZoneTracker& tracker, const Settings& settings, std::optional<GoalLocation> goal)
      : tracker_(tracker), settings_(settings), goal_(goal) {
    for (const model::Process& process : tracker.interface().model().processes) {
      edges_.emplace_back(process.edges.size());
    }
  }

  std::optional<Event> Plan(Duration now) override {
    ++plans_;
    wake_.reset();
    lateness_ = {};
    legs_done_after_input_ = route_.size();
    std::optional<Departure> departure;
    if (!route_.empty() || plans_ >= search_.until) {
      const States here = tracker_.StatesAt(now);
      const Coverage covered = CoverageOf(tracker_.interface().model(), here);
      departure = Resume(here, covered);
      if (!departure && plans_ >= search_.until) departure = SetOut(here, covered);
    }
    if (departure) {
      const Window window = departure->window;
      const std::optional<Action>& action = departure->action;
      if (!action || !tracker_.interface().IsGivenByTester(*action)) {
        const Duration patience = action ? settings_.duration / kPatienceDivisor : Duration::zero();
        const Duration until = std::min(window.last, window.first + patience);
        if (WaitUntil(std::max(until, now + kNanosecond), now)) return std::nullopt;
      } else if (window.first > tracker_.horizon()) {
        if (WaitUntil(tracker_.horizon(), now)) return std::nullopt;
      } else if (std::optional<Event> input = PlanInput(*action, window, now)) {
        legs_done_after_input_ = legs_done_ + departure->leg + 1;
        return input;
      }
    }
    std::optional<Event> input = strategy_->Plan(now);
    lateness_ = strategy_->lateness();
    withheld_ = strategy_->withheld();
    had_a_chance_ = had_a_chance_ || strategy_->had_a_chance();
    return input;
  }

  void NoteInput(Duration time) override {
    last_input_ = time;
    legs_done_ = legs_done_after_input_;
    strategy_->NoteInput(time);
  }

 private:
  bool Wanted(semantics::Move move, const Coverage& covered) const {
    bool wanted = false;
    const model::Model& model = tracker_.interface().model();
    model::ForEachShownEdge(model, move.process, move.edge, [&](model::Part edge) {
      if (goal_) {
        wanted |= edge.process == goal_->process &&
                  std::ranges::count(model::LocationsReachedBy(model, edge), goal_->location) > 0;
      } else {
        wanted |= !covered.edges[edge.process][edge.number];
      }
    });
    return wanted && edges_[move.process][move.edge].until <= plans_;
  }

  std::optional<Departure> Resume(const States& here, const Coverage& covered) {
    if (route_.empty()) return std::nullopt;
    const std::vector<semantics::Move> last_moves = route_.back().transition.moves;
    const auto wanted = [&](semantics::Move move) { return Wanted(move, covered); };
    if (plans_ < give_up_at_ && std::ranges::any_of(last_moves, wanted)) {
      for (size_t leg = route_.size(); leg-- > legs_done_;) {
        auto departure = router_.Depart(here, std::span(route_).subspan(leg), settings_.duration);
        if (!departure) continue;
        legs_done_ = leg;
        return departure;
      }
    }
    route_.clear();
    if (goal_) {
      search_.until = plans_ + random_.Below(kLongestStay + 1);
    } else {
      for (const semantics::Move move : last_moves) edges_[move.process][move.edge].SetBack(plans_);
    }
    return std::nullopt;
  }

  std::optional<Departure> SetOut(const States& here, const Coverage& covered) {
    bool any_wanted = false;
    for (int process = 0; process < std::ssize(edges_); ++process) {
      for (int edge = 0; edge < std::ssize(edges_[process]); ++edge) {
        any_wanted = any_wanted || Wanted({process, edge}, covered);
      }
    }
    if (!any_wanted) return std::nullopt;
    route_ = router_.Find(here, [&](semantics::Move move) { return Wanted(move, covered); });
    legs_done_ = 0;
    legs_done_after_input_ = route_.size();
    give_up_at_ = plans_ + (2 * route_.size()) + 2;
    std::optional<Departure> departure;
    if (!route_.empty()) departure = router_.Depart(here, route_, settings_.duration);
    if (route_.empty() || (goal_ && !departure)) search_.SetBack(plans_);
    return departure;
  }

  // Soon, but not always at the same time, since the program may need more of it than the least.
  std::optional<Event> PlanInput(const Action& input, Window window, Duration now) {
    const Window range = {now, std::min(tracker_.horizon(), settings_.duration - kNanosecond)};
    Offer offer = offers_.For(input, range, tracker_.EnabledLike(input));
    offer.times.KeepWithin(window);
    if (offer.times.empty()) return std::nullopt;
    const Window first = offer.times.windows().front();
    const Duration spread = std::max(settings_.timing.UnitLength(), (first.first - now) / 2);
    const Duration length = std::min(first.last - first.first, spread);
    Duration time = first.first + Duration(random_.Between(0, length.count()));
    time = std::max(first.first, time - (time % settings_.pace.grain));
    lateness_ = time == now ? offer.lateness : Duration::zero();
    had_a_chance_ = true;
    withheld_.reset();
    return Event{time, std::move(offer.input), Order::kProgramFirst, std::move(offer.envelopes)};
  }

  // Returns false if there is no time to wait, because the environment owes an input.
  bool WaitUntil(Duration time, Duration now) {
    if (tracker_.deadline() && !tracker_.OthersOwe()) {
      time = std::min(time, offers_.LastSafeMoment(*tracker_.deadline()));
    }
    if (time <= now || time >= settings_.duration) return false;
    wake_ = time;
    return true;
  }

  ZoneTracker& tracker_;
  const Settings& settings_;
  std::optional<GoalLocation> goal_;
  Random random_{settings_.seed ^ kOtherStream};
  Router router_{tracker_.space(), random_};
  Offers offers_{tracker_, settings_, random_};
  std::unique_ptr<Planner> strategy_ = MakeStrategy(tracker_, settings_);

  uint64_t plans_ = 0;
  std::vector<Leg> route_;
  size_t legs_done_ = 0;
  size_t legs_done_after_input_ = 0;
  uint64_t give_up_at_ = 0;
  Backoff search_;
  std::vector<std::vector<Backoff>> edges_;
};

}  // namespace

absl::StatusOr<GoalLocation> GoalLocation::Named(const model::Model& model,
                                                 const std::string& name) {
  const std::vector<model::Process>& processes = model::ShownProcesses(model);
  std::vector<std::string> names = {"edges"};
  std::optional<GoalLocation> but_for_blanks;
  for (int i = 0; i < std::ssize(processes); ++i) {
    for (int j = 0; j < std::ssize(processes[i].locations); ++j) {
      names.push_back(absl::StrCat(processes[i].name, ".", processes[i].locations[j].name));
      if (names.back() == name) return GoalLocation{i, j};
      if (names.back() == model::WithoutBlanks(name)) but_for_blanks = {i, j};
    }
  }
  if (but_for_blanks) return *but_for_blanks;
  return Invalid("'", name, "' is neither 'edges' nor a PROCESS.LOCATION of ", model.file,
                 text::Suggestion(name, names));
}

bool GoalLocation::ReachedIn(const model::Model& model, const Coverage& coverage) const {
  return model::LocationsReached(model, process, coverage.edges[process])[location];
}

std::unique_ptr<Planner> MakeGuide(ZoneTracker& tracker, const Settings& settings,
                                   std::optional<GoalLocation> goal) {
  return std::make_unique<Guide>(tracker, settings, goal);
}

}  // namespace lockstep::online
