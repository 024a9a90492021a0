// What a kind of model has to provide to be tracked: symbolic states, each of which spans a stretch
// of time, and steps on lists of them. zones/space.h and hybrid/space.h are the two that exist.
//
// A state space never holds the present states. The tracker does, and lends them to each call. It
// is a concept rather than a base class so that states keep their own type, and are never boxed.
#ifndef TESTER_ONLINE_STATE_SPACE_H_
#define TESTER_ONLINE_STATE_SPACE_H_

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "tester/models/timed/zone/zone.h"
#include "tester/online/edge_set.h"
#include "tester/online/settings.h"
#include "tester/online/views.h"

namespace lockstep::online {

// The most that a time, a tolerance or a look ahead may be. Their sum still fits a zone's bound.
inline Duration LongestTime(TimeUnit unit) {
  return Duration(zone::Zone<int64_t>::Bound::kMaxValue / 4 / unit.divisor);
}

// Whose rules a step follows.
enum class Rules {
  kWhole,  // The program's and the environment's.

  // The environment demands nothing, sends any input and receives any output. Nothing is forbidden.
  kProgram,
};

// What a tracker holds: every state that the model can be in if nothing more is observed.
template <typename States>
struct Lookahead {
  Rules rules = Rules::kWhole;
  Duration last_event{};
  States after_event;       // Right after that event, before any delay.
  Duration silent_until{};  // Past the end of a run, if the program has gone.

  // They go a nanosecond past the horizon, which tells it from a deadline.
  States states;
  bool has_moved = false;  // They begin later than the last event.
  std::optional<Duration> deadline;
  bool inputs_are_in_doubt = false;  // One was given that only approximate states may allow.
};

// Beyond these, a state space answers those questions of the views that depend on the kind of
// model, such as Enabled and Refusals: under the same name, with the states as the first argument.
template <typename Space, typename States = typename Space::States>
concept StateSpace = requires(Space space, const States states, const States::value_type state,
                              Lookahead<States> ahead, Action action, Duration stamp, Rules rules,
                              States last, Result result, void (&visit)(model::Part)) {
  // The edges of a run that leads to the state, and the stamps at which the state holds.
  { state.taken } -> std::convertible_to<EdgeSet>;
  { space.StampsOf(state) } -> std::same_as<Window>;

  // Whether the first state leaves nothing for the second to add.
  { Includes(state, state) } -> std::same_as<bool>;

  // Whether its runs have kept out of all that the model forbids. Only such runs set deadlines.
  { IsClean(state) } -> std::same_as<bool>;

  { space.Initial() } -> std::same_as<States>;

  // The parts that hold at a stamp, the successors by an event, and all that delays and internal
  // steps reach by a stamp.
  { space.At(states, stamp) } -> std::same_as<States>;
  { space.After(states, action, stamp, rules) } -> std::same_as<States>;
  { space.Until(states, stamp) } -> std::same_as<States>;

  // The states to go on from: after a silence, and given the successors by an event.
  { space.AcceptSilence(ahead, stamp) } -> std::same_as<States>;
  { space.AcceptEvent(ahead, action, stamp, states) } -> std::same_as<States>;

  // Sets `states` in `ahead`, going as far from these as it can afford. Returns the horizon.
  { space.LookAhead(states, stamp, ahead) } -> std::same_as<Duration>;

  // How far the horizon has to lie beyond an event.
  { Space::kHeadroom } -> std::convertible_to<Duration>;

  // There is a deadline. The second is asked only if it is the environment's.
  { space.OwnerOf(ahead) } -> std::same_as<DeadlineOwner>;
  { space.SimulatorCanMeet(ahead) } -> std::same_as<bool>;

  // When the program's model gives an output that was refused at the stamp.
  { space.MissedWindows(states, action, stamp) } -> std::same_as<std::vector<Window>>;

  // Adds to a result what only this kind of model has, and may thin out the last states.
  space.Conclude(ahead, last, result);
  space.ForEachLocation(state, visit);
  { space.Describe(state) } -> std::same_as<std::string>;

  // Whether values change with time, so that wrong ones are explained by those of their own time.
  { Space::kValuesFlow } -> std::convertible_to<bool>;
};

// The last stamp that a clean run reaches.
template <typename Space>
Duration LastStamp(const Space& space, const typename Space::States& states) {
  Duration last{};
  for (const auto& state : states) {
    if (IsClean(state)) last = std::max(last, space.StampsOf(state).last);
  }
  return last;
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_STATE_SPACE_H_
