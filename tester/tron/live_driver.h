// What drivers of running programs share: waiting, on the host's clock or on the virtual one.
//
// Virtual time moves only when a poll of every connection has found nothing, no active thread runs,
// and each input has been acknowledged. Real time decides nothing but when to give up.
#ifndef TESTER_TRON_LIVE_DRIVER_H_
#define TESTER_TRON_LIVE_DRIVER_H_

#include <deque>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "tester/tron/clock.h"
#include "tester/tron/driver.h"

namespace lockstep::tron {

class LiveDriver : public Driver {
 public:
  using Driver::Driver;

  void Adjust(online::Settings& settings) override;
  Duration Now() const override;
  bool CanSendAtOnce(const online::Action& /*input*/) const override {
    return clock_ && outputs_.empty() && error().ok();
  }

 protected:
  // What to poll beside the clock, or -1. Receive is called when it is readable.
  virtual int descriptor() const = 0;
  virtual absl::Status Receive() = 0;

  // A clause about a frame of which only a part has come, or nothing.
  virtual std::string Unfinished() const { return ""; }

  absl::Status OpenClock(int port);

  // Serves the connections until `done`. If that takes `limit` of real time, the error blames a
  // thread, or else says `otherwise`. With `time_passes`, waits on the virtual clock end.
  absl::Status Await(absl::FunctionRef<bool()> done, Duration limit, absl::string_view otherwise,
                     bool time_passes = false);

  // Makes this moment model time 0.
  void Begin();

  // Send() calls this first.
  void NoteSending(const online::Event& input);

  struct Output {
    online::Action action;
    vclock::RealInstant seen;  // It counts only on the host's clock.
  };

  std::optional<ClockServer> clock_;
  std::deque<Output> outputs_;
  int64_t unacknowledged_ = 0;  // The inputs that are still on their way.
  bool begun_ = false;

 private:
  absl::StatusOr<online::Observation> Next(Duration time, bool settle) override;
  absl::Status WaitOnHost(Duration time);
  absl::Status WaitVirtually(Duration time, bool settle);
  absl::StatusOr<bool> Pump(Duration patience);
  absl::StatusOr<bool> Work(Duration limit, absl::string_view otherwise);
  absl::Status Stalled(Duration limit, absl::string_view otherwise);
  Duration SinceStart(vclock::RealInstant instant) const;

  bool unsettled_ = true;  // Threads have not been still since the test began.

  Duration origin_{};  // On the virtual clock.
  vclock::RealInstant start_;
  mutable Duration now_{};
  bool at_an_output_ = false;

  // Real time spent in this wait, and since anything arrived.
  Duration waited_{};
  Duration silent_{};
  vclock::RealInstant counted_;

  // After a lost connection time is held for a moment, in case the whole program is going.
  Duration grace_ = std::chrono::milliseconds(500);
  vclock::RealInstant held_until_;
};

}  // namespace lockstep::tron

#endif  // TESTER_TRON_LIVE_DRIVER_H_
