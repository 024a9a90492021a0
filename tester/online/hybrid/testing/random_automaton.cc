#include "tester/online/hybrid/testing/random_automaton.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"

namespace lockstep::hybrid::oracle {
namespace {

using online::Observation;

constexpr std::array<const char*, kVariables> kNames = {"x", "y"};
constexpr std::array<const char*, 4> kLabels = {"in", "out", "report", ""};

int Between(Random& random, int low, int high) {
  return static_cast<int>(random.Between(low, high));
}

Interval RandomInterval(Random& random, int reach, int longest) {
  const double low = Between(random, -reach, reach);
  return {low, low + Between(random, 0, longest)};
}

Convex RandomConvex(Family family, Random& random, int count, int least, int most) {
  Convex convex(count);
  for (HalfSpace& half : convex) {
    const size_t variable = random.Below(kVariables);
    half.factors[variable] = random.OneIn(2) ? 1 : -1;
    half.bound = Between(random, least, most);
    half.strict = family != Family::kRectangular && random.OneIn(4);
    if (family == Family::kGeneral && random.OneIn(2)) {
      half.factors[1 - variable] = Between(random, -3, 3);
    }
  }
  return convex;
}

std::string TextOf(const Convex& convex) {
  return absl::StrJoin(convex, " & ", [](std::string* text, const HalfSpace& half) {
    absl::StrAppend(text, half.factors[0], "*x + ", half.factors[1], "*y",
                    half.strict ? " < " : " <= ", half.bound);
  });
}

std::string Within(const std::string& sum, Interval interval) {
  if (interval.low == interval.high) return absl::StrCat(sum, " == ", interval.low);
  return absl::StrCat(interval.low, " <= ", sum, " <= ", interval.high);
}

bool Holds(const Convex& convex, const Point& point) {
  return std::ranges::all_of(convex, [&](const HalfSpace& half) { return half.Holds(point); });
}

// An end, or the middle.
double Pick(Interval interval, Random& random) {
  return interval.low + ((interval.high - interval.low) * Between(random, 0, 2) / 2);
}

struct Box {
  int site = 0;
  std::array<Interval, kVariables> sides{};

  bool Keep(size_t variable, Interval kept) {
    Interval& side = sides[variable];
    side = {std::max(side.low, kept.low), std::min(side.high, kept.high)};
    return side.low <= side.high;
  }

  bool Keep(const Convex& convex) {
    return std::ranges::all_of(convex, [&](const HalfSpace& half) {
      const size_t variable = half.factors[0] == 0 ? 1 : 0;
      const double bound = half.bound;
      return Keep(variable, half.factors[variable] > 0 ? Interval{-HUGE_VAL, bound}
                                                       : Interval{-bound, HUGE_VAL});
    });
  }

  friend bool operator==(const Box&, const Box&) = default;
};

}  // namespace

double HalfSpace::Excess(const Point& point) const {
  return (factors[0] * point[0]) + (factors[1] * point[1]) - bound;
}

Automaton RandomAutomaton(Family family, Random& random) {
  const bool stopwatches = family == Family::kStopwatches;
  const Point speeds = {random.OneIn(2) ? 1.0 : -3.0, random.OneIn(2) ? 1.0 : 2.0};
  Automaton automaton = {.sites = std::vector<Site>(Between(random, 1, 3))};
  const int last = static_cast<int>(automaton.sites.size()) - 1;
  for (int source = 0; source <= last; ++source) {
    Site& site = automaton.sites[source];
    for (size_t variable = 0; variable < kVariables; ++variable) {
      const double speed = random.OneIn(3) ? 0 : speeds[variable];
      site.rates[variable] = stopwatches ? Interval{speed, speed} : RandomInterval(random, 2, 2);
    }
    site.invariant = RandomConvex(family, random, Between(random, 0, 2), 3, 9);
    for (int jumps = Between(random, 2, 4); jumps > 0; --jumps) {
      const int label =
          Between(random, kInput, family == Family::kRectangular ? kReport : kInternal);
      automaton.jumps.push_back(
          {source, Between(random, 0, last), static_cast<Label>(label),
           RandomConvex(family, random, Between(random, label == kInternal ? 1 : 0, 1), -4, 2),
           Between(random, -1, kVariables - 1), RandomInterval(random, 2, stopwatches ? 0 : 1),
           family == Family::kGeneral && label != kInternal && random.OneIn(5)});
    }
    automaton.jumps.push_back({source, source, kReport});
  }
  if (family != Family::kRectangular && random.OneIn(2)) {
    automaton.forbidden = RandomConvex(family, random, Between(random, 1, 2), -8, -1);
  }
  return automaton;
}

std::unique_ptr<Subject> SubjectOf(const Automaton& automaton, bool ballast) {
  std::vector<Sketch> sketches = {{"random", "x y !in !out !report"}};
  for (const auto& [rates, invariant] : automaton.sites) {
    sketches[0].locations.push_back({absl::StrCat("s", sketches[0].locations.size()),
                                     TextOf(invariant),
                                     Within("x'", rates[0]) + " & " + Within("y'", rates[1])});
  }
  for (const auto& [source, target, label, guard, assigns, value, adds] : automaton.jumps) {
    const std::string assignment =
        assigns < 0
            ? ""
            : Within(absl::StrCat(kNames[assigns], "' - ", adds ? kNames[1 - assigns] : "0"),
                     value);
    sketches[0].edges.push_back({absl::StrCat("s", source), absl::StrCat("s", target),
                                 kLabels[label], TextOf(guard), assignment});
  }
  if (ballast) sketches.push_back({"ballast", "z", {{"only", "", "0 <= z' <= 1"}}});
  return std::make_unique<Subject>(
      sketches, ConfigOf("x == 0 & y == 0 & loc(random) == s0", TextOf(automaton.forbidden)),
      std::vector<std::string>{"<in", ">out", ">report x y"});
}

// A way that only touches what is forbidden counts too, since these divisions round.
void Simulator::NoteWay(const Point& from, const Point& to) {
  if (breach_ || automaton_.forbidden.empty()) return;
  Interval shares = {0, 1};
  for (const HalfSpace& half : automaton_.forbidden) {
    const double before = half.Excess(from);
    const double after = half.Excess(to);
    if (before > 0 && after > 0) return;
    if (before > 0) shares.low = std::max(shares.low, before / (before - after));
    if (after > 0) shares.high = std::min(shares.high, before / (before - after));
  }
  if (shares.low <= shares.high + 1e-9) breach_ = now_;
}

std::optional<Point> Simulator::Drifted() {
  const auto& [rates, invariant] = automaton_.sites[site_];
  for (int tries = 0; tries < 20; ++tries) {
    Point next = point_;
    for (size_t at = 0; at < kVariables; ++at) next[at] += Pick(rates[at], random_) / kUnit;
    if (Holds(invariant, next)) return next;
  }
  return std::nullopt;
}

std::optional<Label> Simulator::TryJump(bool input) {
  std::vector<std::pair<const Jump*, Point>> ways;
  for (const Jump& jump : automaton_.jumps) {
    if (jump.source != site_ || (jump.label == kInput) != input || !Holds(jump.guard, point_)) {
      continue;
    }
    for (const double value : {jump.value.low, jump.value.high}) {
      Point after = point_;
      if (jump.assigns >= 0) {
        after[jump.assigns] = value + (jump.adds ? point_[1 - jump.assigns] : 0);
      }
      if (Holds(automaton_.sites[jump.target].invariant, after)) ways.emplace_back(&jump, after);
    }
  }
  if (ways.empty()) return std::nullopt;
  const auto& [jump, after] = random_.Pick(ways);
  site_ = jump->target;
  point_ = after;
  next_.reset();
  NoteWay(point_, point_);
  return jump->label;
}

Observation Simulator::Settle() {
  constexpr double kLargest = 1e6;
  while (!next_) {
    const std::optional<Point> drifted = Drifted();
    const bool spent = now_ >= end_ || std::abs(point_[0]) + std::abs(point_[1]) > kLargest;
    if (spent || (!drifted && random_.OneIn(30))) return {Observation::Kind::kObstacle};
    if (drifted && !random_.OneIn(4)) {
      next_ = drifted;
      NoteWay(point_, *next_);
      break;
    }
    const Point before = point_;
    const Label label = TryJump(false).value_or(kInternal);
    if (label == kOutput) return {Observation::Kind::kOutput, {kOutput}};
    if (label != kReport) continue;
    const double error = random_.OneIn(2) ? 0 : 0.5;
    return {Observation::Kind::kOutput,
            {kReport, {}, {{before[0] - error, before[0]}, {before[1], before[1] + error}}}};
  }
  return {};
}

Observation Simulator::WaitUntil(Duration time) {
  for (; now_ < time; ++now_) {
    if (Observation seen = Settle(); seen.kind != Observation::Kind::kQuiet) return seen;
    point_ = *std::exchange(next_, std::nullopt);
  }
  return {};
}

absl::Status Simulator::Send(online::Event& /*input*/) {
  if (TryJump(true)) return absl::OkStatus();
  surprised_ = Drifted().has_value();
  return absl::UnavailableError("it is passing through");
}

size_t EventsAllowed(const Automaton& automaton, const std::vector<online::Event>& events) {
  std::vector<Box> boxes(1);
  Duration now{};
  for (size_t count = 0; count < events.size(); ++count) {
    const online::Action& action = events[count].action;
    const Duration before = std::exchange(now, events[count].time);
    const double delay = static_cast<double>((now - before).count()) / kUnit;
    std::vector<Box> after;
    for (Box box : boxes) {
      const Site& site = automaton.sites[box.site];
      bool possible = true;
      for (size_t at = 0; at < kVariables; ++at) {
        box.sides[at].low += delay * site.rates[at].low;
        box.sides[at].high += delay * site.rates[at].high;
        possible = possible && (action.signals.empty() || box.Keep(at, action.signals[at]));
      }
      if (!possible || !box.Keep(site.invariant)) continue;
      for (const Jump& jump : automaton.jumps) {
        Box next = {jump.target, box.sides};
        if (jump.source != box.site || jump.label != action.declaration || !next.Keep(jump.guard)) {
          continue;
        }
        if (jump.assigns >= 0) next.sides[jump.assigns] = jump.value;
        if (!next.Keep(automaton.sites[jump.target].invariant)) continue;
        if (std::ranges::count(after, next) == 0) after.push_back(next);
      }
    }
    if (after.empty()) return count;
    boxes = std::move(after);
  }
  return events.size();
}

}  // namespace lockstep::hybrid::oracle
