// Stands between the tester and a system, and notes what a log needs beyond the events for a replay
// to come to the same end.
#ifndef TESTER_RUN_WITNESS_H_
#define TESTER_RUN_WITNESS_H_

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tester/adapter/log/log.h"
#include "tester/online/adapter.h"

namespace lockstep::run {

class Witness final : public online::Adapter {
 public:
  using Duration = vclock::Duration;
  using Observation = online::Observation;

  explicit Witness(online::Adapter& system) : system_(system) {}

  report::LogEnding ending() const {
    report::LogEnding ending = ending_;
    if (TimeAdded() > Duration::zero()) ending.doubt = TimeAdded() + Duration(1);
    return ending;
  }

  Duration Now() const override { return system_.Now(); }
  bool TimeoutIsDue() const override { return system_.TimeoutIsDue(); }
  Duration ReadyFor(const online::Action& input) const override { return system_.ReadyFor(input); }
  void FinishSpins() override { system_.FinishSpins(); }
  Duration TimeAdded() const override { return system_.TimeAdded(); }
  online::Stalls* stalls() override { return system_.stalls(); }
  bool InputsAreUnread() override { return system_.InputsAreUnread(); }
  bool InputsAreQueued() override { return system_.InputsAreQueued(); }
  std::optional<std::string> LostOutput(Duration time) const override {
    return system_.LostOutput(time);
  }
  std::optional<std::string> UnfinishedOutput() override { return system_.UnfinishedOutput(); }
  void Consult(const Fits& fits) override { system_.Consult(fits); }

  Observation WaitUntil(Duration time) override {
    if (time >= Now()) ending_.stalled.reset();
    awaited_ = time;
    return Note(system_.WaitUntil(time), time - Duration(1));
  }

  Observation Settle() override { return Note(system_.Settle(), std::max(awaited_, last_event_)); }

  absl::Status Send(const online::Action& input) override {
    NoteEvent();
    return system_.Send(input);
  }

  absl::Status Give(online::Action& input, const std::vector<online::Interval>& offered) override {
    NoteEvent();
    return system_.Give(input, offered);
  }

 private:
  Observation Note(Observation seen, Duration quiet_until) {
    if (seen.kind == Observation::Kind::kQuiet) {
      if (quiet_until >= last_event_) ending_.quiet = quiet_until;
      return seen;
    }
    const std::optional<Duration> quiet = ending_.quiet;
    NoteEvent();
    if (seen.kind == Observation::Kind::kObstacle)
      ending_.quiet = quiet;  // It is not the system's.
    if (seen.kind == Observation::Kind::kGone) ending_.ended = Now();
    if (seen.kind == Observation::Kind::kFault) ending_.fault = {Now(), seen.text};
    return seen;
  }

  void NoteEvent() {
    last_event_ = Now();
    ending_.quiet.reset();
    if (!ending_.stalled && Now() > awaited_) ending_.stalled = awaited_;
  }

  online::Adapter& system_;
  Duration awaited_{};
  Duration last_event_{};
  report::LogEnding ending_;
};

}  // namespace lockstep::run

#endif  // TESTER_RUN_WITNESS_H_
