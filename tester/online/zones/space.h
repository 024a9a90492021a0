// zones/ is the state space of timed automata, and so of statecharts too. A state is a zone over
// the model's clocks and one more, which is never reset and so tells the time: a stamp is a bound
// on that clock (stamps.h), and a deadline is where all zones end. The Stepper takes the steps, and
// ZoneSpace adds what a tracker needs of them. Stopwatches leave sets that no zone holds, so those
// states carry a polyhedron as well (stopwatches.h).
#ifndef TESTER_ONLINE_ZONES_SPACE_H_
#define TESTER_ONLINE_ZONES_SPACE_H_

#include <string>
#include <utility>
#include <vector>

#include "tester/online/tracker.h"
#include "tester/online/zones/stepper.h"

namespace lockstep::online {

// state_space.h describes the functions.
class ZoneSpace : public Stepper {
 public:
  using States = online::States;
  using Ahead = Lookahead<States>;

  static constexpr Duration kHeadroom{0};
  static constexpr bool kValuesFlow = false;

  using Stepper::Stepper;

  States AcceptSilence(const Ahead& ahead, Duration stamp);
  States AcceptEvent(Ahead& ahead, const Action& action, Duration stamp, States after);
  Duration LookAhead(const States& from, Duration stamp, Ahead& ahead);
  DeadlineOwner OwnerOf(const Ahead& ahead);
  bool SimulatorCanMeet(const Ahead& ahead);

  SignalMatch MatchSignals(const States& states, const Action& action, Duration stamp);
  bool PickSignals(const States& from, Event& input, Random* random);

  bool ProgramAllows(const States& states, const Action& output, Duration stamp);
  std::vector<Window> MissedWindows(const States& states, const Action& output, Duration stamp);
  static std::nullopt_t Forbidden(const Ahead& /*ahead*/, std::optional<Duration> /*stamp*/) {
    return std::nullopt;
  }
  void Conclude(const Ahead& ahead, States& last, Result& result) const;
  void ForEachLocation(const State& state, absl::FunctionRef<void(model::Part)> visit) const {
    model::ForEachShownLocation(interface().model(), state.discrete, visit);
  }
  std::string Describe(const State& state) const {
    return semantics::Describe(interface().model(), state, timing().unit.nanoseconds);
  }

 private:
  Duration UsualSpan() const;
  bool RestsOnApproximation(const States& states, Duration stamp) const;

  Duration span_ = UsualSpan();    // How far to look ahead. It shrinks where the model is busy.
  bool passed_an_output_ = false;  // One was possible since the last event, before the held states.
};

extern template class TrackerOver<ZoneSpace>;

class ZoneTracker final : public TrackerOver<ZoneSpace> {
 public:
  // `interface` must outlive this.
  ZoneTracker(const Interface& interface, const Partition& partition, const Timing& timing,
              size_t max_states = Settings().max_states, Purpose purpose = {})
      : TrackerOver(interface, partition, timing, max_states, std::move(purpose)) {}
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_SPACE_H_
