// Compares suites with a brute-force search in whole time units, which has its own idea of a model.
// Whole units are enough: bounds are closed, and only models with one clock have races to avoid.
#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>
#include <string>

#include "gtest/gtest.h"
#include "tester/generate/generate.h"
#include "tester/models/timed/uppaal/reader.h"

namespace lockstep::generate {
namespace {

using std::to_string;
using Items = std::set<std::string>;

constexpr int kNone = -1;
constexpr int kLargest = 3;  // Of the constants.
constexpr std::array<const char*, 3> kSyncs = {"in?", "out!", ""};

struct Edge {
  int from, to, sync, clock, least, most, reset, wants, sets;
};

struct Point {
  int location = 0;
  int value = 0;
  int definition = kNone;
  std::array<int64_t, 2> clocks = {};

  auto operator<=>(const Point&) const = default;
};

class Toy {
 public:
  explicit Toy(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    const auto maybe = [&](int count) { return below(3) == 0 ? below(count) : kNone; };
    criterion = std::array{"edges", "locations", "def-use"}[seed % 3];
    timed = below(2) == 0;
    reset_cost = below(4);
    const int clocks = 1 + below(2);
    const int locations = 2 + below(3);
    for (int i = 0; i < locations; ++i) limits_.push_back(maybe(kLargest + 1));
    for (int i = 0, count = 4 + below(4); i < count; ++i) {
      const int from = below(std::min(i + 1, locations));
      const int sync = clocks == 1 ? below(3) : (from % 2) * (1 + below(2));
      edges_.push_back({from, i + 1 < locations ? i + 1 : below(locations), sync, below(clocks),
                        below(kLargest + 1), sync == 0 ? maybe(kLargest + 1) : kNone,
                        below(clocks + 1) - 1, maybe(2), below(3) - 1});
      // Otherwise an invariant would disable the edge, and an input could come just after that.
      if (clocks == 1 && sync != 0 && limits_[edges_.back().to] != kNone) edges_.back().reset = 0;
    }
  }

  std::string Text() const {
    std::string text = "chan in, out; clock c0, c1; int[0,1] v; process P() { state ";
    for (size_t i = 0; i < limits_.size(); ++i) {
      text += (i == 0 ? "L" : ", L") + to_string(i);
      if (limits_[i] != kNone) text += " { c0 <= " + to_string(limits_[i]) + " }";
    }
    text += "; init L0; trans";
    for (const Edge& edge : edges_) {
      const std::string clock = "c" + to_string(edge.clock);
      text += "\nL" + to_string(edge.from) + " -> L" + to_string(edge.to);
      text += " { guard " + clock + " >= " + to_string(edge.least);
      if (edge.most != kNone) text += " && " + clock + " <= " + to_string(edge.most);
      if (edge.wants != kNone) text += " && v == " + to_string(edge.wants);
      if (edge.sync != 2) text += std::string("; sync ") + kSyncs[edge.sync];
      if (edge.reset != kNone) text += "; assign c" + to_string(edge.reset) + " = 0";
      if (edge.sets != kNone) {
        text += (edge.reset == kNone ? "; assign v = " : ", v = ") + to_string(edge.sets);
      }
      text += &edge == &edges_.back() ? "; };" : "; },";
    }
    return text + "} system P;";
  }

  bool Holds(const Point& point, int64_t scale) const {
    return limits_[point.location] == kNone || point.clocks[0] <= limits_[point.location] * scale;
  }

  // Returns false if the edge cannot be taken.
  bool Take(int number, bool races, int64_t scale, Point& point, Items& items) const {
    const Edge& edge = edges_[number];
    const int64_t clock = point.clocks[edge.clock];
    if (edge.from != point.location || clock < edge.least * scale ||
        (edge.most != kNone && clock > edge.most * scale) ||
        (edge.wants != kNone && edge.wants != point.value)) {
      return false;
    }
    for (size_t other = 0; !races && edge.sync == 0 && other < edges_.size(); ++other) {
      Point copy = point;
      Items ignored;
      if (edges_[other].sync != 0 && Take(static_cast<int>(other), true, scale, copy, ignored)) {
        return false;
      }
    }
    if (criterion == "edges") items.insert("edge " + Name(number));
    if (criterion == "locations") items.insert("location P.L" + to_string(edge.to));
    if (criterion == "def-use" && edge.wants != kNone && point.definition != kNone) {
      items.insert("pair v; " + Name(point.definition) + "; " + Name(number));
    }
    point.location = edge.to;
    if (edge.reset != kNone) point.clocks[edge.reset] = 0;
    if (edge.sets != kNone) point.value = edge.sets;
    if (edge.sets != kNone && criterion == "def-use") point.definition = number;
    return Holds(point, scale);
  }

  Items AtStart() const { return criterion == "locations" ? Items{"location P.L0"} : Items(); }

  // Adds to `known` all that can be covered, and returns the least cost of that, or kNone if there
  // is nothing new.
  int Cheapest(bool races, Items& known) const {
    const size_t before = known.size();
    Items start = known;
    start.merge(AtStart());
    std::multimap<int, std::pair<Point, Items>> waiting = {{0, {Point(), start}}};
    std::set<std::pair<Point, Items>> seen;
    int least = kNone;
    while (!waiting.empty()) {
      const auto [cost, state] = *waiting.begin();
      waiting.erase(waiting.begin());
      if (!seen.insert(state).second) continue;
      if (state.second.size() > known.size())
        std::tie(known, least) = std::pair(state.second, cost);
      waiting.insert({cost + reset_cost, {Point(), state.second}});
      Point later = state.first;
      for (int64_t& clock : later.clocks) clock = std::min<int64_t>(clock + 1, kLargest + 1);
      if (Holds(later, 1)) waiting.insert({cost + (timed ? 1 : 0), {later, state.second}});
      for (int edge = 0; edge < std::ssize(edges_); ++edge) {
        auto next = state;
        if (!Take(edge, races, 1, next.first, next.second)) continue;
        waiting.insert({cost + (timed || edges_[edge].sync == 2 ? 0 : 1), next});
      }
    }
    return known.size() > before ? least : kNone;
  }

  std::string criterion;
  bool timed;
  int reset_cost;

 private:
  std::string Name(int number) const {
    const Edge& edge = edges_[number];
    return "P: L" + to_string(edge.from) + " -> L" + to_string(edge.to) + " (" + kSyncs[edge.sync] +
           (edge.sync == 2 ? "" : ", ") + "line " + to_string(number + 2) + ")";
  }

  std::vector<int> limits_;
  std::vector<Edge> edges_;
};

// Replays each case on the toy, and returns what the suite costs there.
int64_t Replay(const Toy& toy, const Suite& suite, Items& all) {
  int64_t cost = 0;
  for (const Case& one : suite.cases) {
    Point point;
    Items items = toy.AtStart();
    int64_t now = 0;
    const int64_t scale = one.run.ticks_per_unit;
    for (const auto& [step, time, after] : std::span(one.run.moments).subspan(1)) {
      EXPECT_GE(time, now);
      for (int64_t& clock : point.clocks) clock += time - now;
      now = time;
      EXPECT_TRUE(toy.Holds(point, scale));
      EXPECT_TRUE(toy.Take(step.transition.moves[0].edge, one.races == Races::kAllowed, scale,
                           point, items));
      cost += !toy.timed && step.visible() ? 1 : 0;
    }
    cost += (toy.timed ? now / scale : 0) + (&one == suite.cases.data() ? 0 : toy.reset_cost);
    EXPECT_EQ(items, Items(one.covers.begin(), one.covers.end()));
    all.merge(items);
  }
  return cost;
}

TEST(RandomModels, GetTheCheapestSuiteWhichCoversWhatItClaims) {
  using Use = SplitModel::Channel::Use;
  int racing = 0;
  int resetting = 0;
  for (unsigned seed = 0; seed < 240; ++seed) {
    const Toy toy(seed);
    SCOPED_TRACE("seed " + to_string(seed) + "\n" + toy.Text());
    const absl::StatusOr<model::Model> model = uppaal::ReadModel(toy.Text());
    ASSERT_TRUE(model.ok()) << model.status();
    const SplitModel system = {&*model, {{Use::kInput}, {Use::kOutput}}, {false}};
    const Observer observer = *ReadObserver(*BuiltInObserver({toy.criterion}), "observer", *model);
    Options options = {toy.timed ? Measure::kTime : Measure::kSteps, toy.reset_cost * kUnitCost};
    const absl::StatusOr<Suite> suite = Generate(system, observer, options);
    ASSERT_TRUE(suite.ok()) << suite.status();

    Items reachable;
    const int calm = toy.Cheapest(false, reachable);
    const int raced = toy.Cheapest(true, reachable);
    const int least = std::max(calm, 0) + std::max(raced, 0) +
                      (calm != kNone && raced != kNone ? toy.reset_cost : 0);
    Items covered;
    EXPECT_TRUE(suite->exact);
    EXPECT_EQ(suite->cost, least * kUnitCost);
    EXPECT_EQ(Replay(toy, *suite, covered), least);
    EXPECT_EQ(covered, reachable);
    EXPECT_EQ(covered, Items(suite->covered.begin(), suite->covered.end()));
    racing += raced != kNone ? 1 : 0;
    resetting += suite->cases.size() > 1 ? 1 : 0;

    // With too small a budget the tests are still right, and nothing reachable is ruled out.
    options.budget = 1 + (seed % 40);
    const absl::StatusOr<Suite> hasty = Generate(system, observer, options);
    ASSERT_TRUE(hasty.ok()) << hasty.status();
    covered.clear();
    EXPECT_EQ(Replay(toy, *hasty, covered) * kUnitCost, hasty->cost);
    for (const std::string& item : hasty->unreachable) EXPECT_FALSE(reachable.contains(item));
    EXPECT_TRUE(!hasty->searched_all || covered == reachable);
    EXPECT_TRUE(!hasty->searched_all || !hasty->exact || hasty->cost == suite->cost);
  }
  EXPECT_GT(racing, 10);
  EXPECT_GT(resetting, 30);
}

}  // namespace
}  // namespace lockstep::generate
