// A system that plays back a list of inputs and outputs, for a passive tester.
#ifndef TESTER_ONLINE_TESTING_RECORDED_H_
#define TESTER_ONLINE_TESTING_RECORDED_H_

#include <span>

#include "tester/online/adapter.h"
#include "tester/online/interface.h"

namespace lockstep::online {

class Recorded final : public Adapter {
 public:
  Recorded(const Interface& interface, std::span<const Event> events)
      : interface_(interface), left_(events) {}

  Duration Now() const override { return now_; }

  Observation WaitUntil(Duration time) override {
    if (left_.empty() || left_.front().time > time) {
      now_ = time;
      return {};
    }
    const Event& event = left_.front();
    left_ = left_.subspan(1);
    now_ = event.time;
    using Kind = Observation::Kind;
    return {interface_.IsInput(event.action) ? Kind::kInput : Kind::kOutput, event.action, "",
            event.order};
  }

  Observation Settle() override { return {}; }
  absl::Status Send(Event&) override { return absl::InternalError("a recording"); }

 private:
  const Interface& interface_;
  std::span<const Event> left_;
  Duration now_{};
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TESTING_RECORDED_H_
