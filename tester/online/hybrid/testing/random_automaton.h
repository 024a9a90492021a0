// Small random hybrid automata, and a simulator of them that shares no arithmetic with the product.
// It moves a nanosecond at a time, and all its numbers are short binary fractions, so doubles hold
// them exactly.
#ifndef TESTER_ONLINE_HYBRID_TESTING_RANDOM_AUTOMATON_H_
#define TESTER_ONLINE_HYBRID_TESTING_RANDOM_AUTOMATON_H_

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "tester/online/hybrid/testing/sketch.h"
#include "vclock/base/random.h"

namespace lockstep::hybrid::oracle {

using online::Interval;
using vclock::Duration;
using vclock::Random;

inline constexpr int kUnit = 4;  // Nanoseconds.
inline constexpr int kVariables = 2;

// In the order of their declarations. The last output reads every variable.
enum Label { kInput, kOutput, kReport, kInternal };

using Point = std::array<double, kVariables>;

// The sum is at most the bound.
struct HalfSpace {
  std::array<int, kVariables> factors{};
  int bound = 0;
  bool strict = false;

  double Excess(const Point& point) const;
  bool Holds(const Point& point) const { return strict ? Excess(point) < 0 : Excess(point) <= 0; }
};
using Convex = std::vector<HalfSpace>;

struct Site {
  std::array<Interval, kVariables> rates;
  Convex invariant;
};

struct Jump {
  int source = 0;
  int target = 0;
  Label label = kInternal;
  Convex guard;
  int assigns = -1;
  Interval value;     // What the variable gets,
  bool adds = false;  // plus the other one.
};

struct Automaton {
  std::vector<Site> sites;  // It starts in the first, with all variables at 0.
  std::vector<Jump> jumps;
  Convex forbidden;  // Nothing is, if this is empty.
};

enum class Family {
  kGeneral,
  kRectangular,  // No internal jumps, and each constraint is a closed bound on one variable.
  kStopwatches,
};

Automaton RandomAutomaton(Family family, Random& random);

// With `ballast` it has another variable, which changes nothing except that no zone can hold it.
std::unique_ptr<Subject> SubjectOf(const Automaton& automaton, bool ballast = false);

// One run of the automaton, as a program. Where the run can go no further it is an obstacle.
class Simulator final : public online::Adapter {
 public:
  Simulator(const Automaton& automaton, uint64_t seed, Duration end)
      : automaton_(automaton), random_(seed), end_(end) {}

  // The start of the first nanosecond in which it was, or was to be, in a forbidden state.
  std::optional<Duration> breach() const { return breach_; }

  // Whether it got an input while it could wait, and had no jump for it.
  bool surprised() const { return surprised_; }

  Duration Now() const override { return now_; }
  online::Observation WaitUntil(Duration time) override;
  online::Observation Settle() override;
  absl::Status Send(online::Event& input) override;

 private:
  std::optional<Point> Drifted();
  std::optional<Label> TryJump(bool input);
  void NoteWay(const Point& from, const Point& to);

  const Automaton& automaton_;
  Random random_;
  Duration end_;
  Duration now_{};
  int site_ = 0;
  Point point_{};
  std::optional<Point> next_;  // Where it will be in a nanosecond, once it has settled.
  std::optional<Duration> breach_;
  bool surprised_ = false;
};

// How many of the events a rectangular automaton can follow. Intervals are exact for those.
size_t EventsAllowed(const Automaton& automaton, const std::vector<online::Event>& events);

}  // namespace lockstep::hybrid::oracle

#endif  // TESTER_ONLINE_HYBRID_TESTING_RANDOM_AUTOMATON_H_
