// How a run reads time, chooses its inputs and ends.
#ifndef TESTER_ONLINE_SETTINGS_H_
#define TESTER_ONLINE_SETTINGS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/online/result.h"
#include "tester/online/window.h"
#include "vclock/page/instant.h"

namespace lockstep::online {

using vclock::Duration;

// One model time unit: `nanoseconds / divisor` ns, in lowest terms.
struct TimeUnit {
  int64_t nanoseconds = 1;
  int64_t divisor = 1;

  friend bool operator==(const TimeUnit&, const TimeUnit&) = default;
};

// How long an event is on its way between the tester and the program.
struct Transit {
  Duration least{};
  Duration most{};
};

struct Timing {
  TimeUnit unit;
  Duration tolerance{};  // Widens every stamp, either way.

  // Whether an output that is seen within the tolerances after any input may have been made before
  // it, as on the host's clock.
  bool events_may_cross = false;

  // An input reaches the program after its stamp, and an output left it before.
  Transit input_transit;
  Transit output_transit;

  // A stamp between two whole units stands for any time between them, as in TRON.
  bool whole_units = false;

  // Whether an output at the instant of an input that went first may have been made before it.
  bool ties_may_cross = true;

  // Inputs may act this much after their stamps, and outputs be this much older than theirs.
  void Widen(Duration input, Duration output) {
    input_transit.most += input;
    output_transit.most += output;
    events_may_cross = events_may_cross || input + output > Duration::zero();
  }

  // A stamp is a whole nanosecond, and stands for this stretch of true times, counted from it. That
  // is a single point unless there is a tolerance or a transit.
  Window Spread(Direction direction) const {
    if (direction == Direction::kInput) {
      return {input_transit.least - tolerance, input_transit.most + tolerance};
    }
    return {-output_transit.most - tolerance, -output_transit.least + tolerance};
  }

  // From the first time that an output's stamp stands for to the last that an input's does.
  Duration Width() const { return (2 * tolerance) + input_transit.most + output_transit.most; }

  // By how much an input's last stamp is earlier than an output's, for the same deadline.
  Duration Skew() const { return input_transit.least + output_transit.most; }

  // One unit, rounded up.
  Duration UnitLength() const {
    return Duration((unit.nanoseconds + unit.divisor - 1) / unit.divisor);
  }
};

// When, within its window, an input is given.
struct Pace {
  enum class Kind { kEdges, kEager, kLazy, kRandom };

  Kind kind = Kind::kEdges;

  // Unless empty, an input comes within one of these, picked at random, of its first chance.
  std::vector<Duration> caps;

  Duration latency{};  // Is kept free at the end of each window.
  Duration grain{1};   // Inputs come at multiples of this, where their windows hold one.

  // When no input is safe, give one that only some of the possible states take, as TRON does.
  bool risky_inputs = false;

  // Who goes first at a tie with the program's timeout, where either may. Otherwise it is random.
  std::optional<Order> order;
};

// "edges", "eager", "lazy" or "random".
absl::StatusOr<Pace::Kind> ParsePace(absl::string_view name);

// A part of the system that reads its inputs only now and then, and sees only the last that came.
struct Sampler {
  std::vector<int> inputs;  // Their declarations.
  Duration grain{1};        // An input reaches it at a multiple of this,
  Duration period{1};       // and has been read by the next multiple of this.

  Duration HasReadBy(Duration sent) const;

  // If the input is one of its own, puts off all of them. `ready` has a time for each declaration.
  void NoteInput(const Event& input, std::vector<Duration>& ready) const;
};

struct Settings {
  Timing timing;
  Duration duration{};
  uint64_t seed = 0;
  Pace pace;
  size_t max_states = 100'000;

  // An input waits until these have read the one before, if the model lets it.
  std::vector<Sampler> samplers;

  // The inputs to give instead of chosen ones. Each keeps its distance from the one before, as
  // nearly as the model allows. The run is inconclusive if one is left over, and it ends early if
  // the environment demands one more.
  std::optional<std::vector<Event>> script;

  // The tester gives no input, and the adapter reports those that others give.
  bool passive = false;

  // Time that polls have added may explain any failure, and not only a miss of up to as much.
  bool doubts_polls = false;

  // The run was made to judge a silence, as a script that is a test always is.
  bool expects_silence = false;

  // An output that is due at the very end of the run must come. Otherwise the run just stops there.
  bool judges_deadline_at_end = true;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_SETTINGS_H_
