// A system under test that is a few lines of a test: timers that give outputs, set by inputs.
#ifndef TESTER_ONLINE_TESTING_SCRIPTED_H_
#define TESTER_ONLINE_TESTING_SCRIPTED_H_

#include <functional>
#include <map>

#include "tester/online/adapter.h"

namespace lockstep::online {

class Scripted final : public Adapter {
 public:
  std::multimap<Duration, Action> timers;
  std::function<void(Scripted&, const Action&)> on_input = [](Scripted&, const Action&) {};
  Duration time_added{};
  bool takes_bursts = false;

  void After(Duration delay, const Action& output) { timers.emplace(now_ + delay, output); }

  Duration Now() const override { return now_; }

  Observation WaitUntil(Duration time) override {
    const bool fires = !timers.empty() && timers.begin()->first < time;
    now_ = fires ? timers.begin()->first : time;
    return fires ? Settle() : Observation();
  }

  Observation Settle() override {
    if (!TimeoutIsDue()) return {};
    return {Observation::Kind::kOutput, timers.extract(timers.begin()).mapped()};
  }

  bool TimeoutIsDue() const override { return !timers.empty() && timers.begin()->first == now_; }

  absl::Status Send(Event& input) override {
    on_input(*this, input.action);
    return absl::OkStatus();
  }

  bool CanSendAtOnce(const Action& /*input*/) const override { return takes_bursts; }

  Evidence Inspect() override { return {.time_added = time_added}; }

 private:
  Duration now_{};
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TESTING_SCRIPTED_H_
