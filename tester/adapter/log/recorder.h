// Stands between the tester and a system, and notes what a log needs beyond the events for a replay
// to come to the same end.
#ifndef TESTER_ADAPTER_LOG_RECORDER_H_
#define TESTER_ADAPTER_LOG_RECORDER_H_

#include <optional>
#include <string>

#include "tester/adapter/log/log.h"
#include "tester/online/adapter.h"

namespace lockstep::adapter {

class LogEndingRecorder final : public online::Adapter {
 public:
  explicit LogEndingRecorder(online::Adapter& system) : system_(system) {}

  LogEnding ending() const;

  online::Observation WaitUntil(vclock::Duration time) override;
  online::Observation Settle() override;
  absl::Status Send(online::Event& input) override;

  vclock::Duration Now() const override { return system_.Now(); }
  bool TimeoutIsDue() const override { return system_.TimeoutIsDue(); }
  void FinishSpins() override { system_.FinishSpins(); }
  online::Stalls* stalls() override { return system_.stalls(); }
  online::Evidence Inspect() override { return system_.Inspect(); }
  std::optional<std::string> Drain() override { return system_.Drain(); }

 private:
  online::Observation Note(online::Observation seen, vclock::Duration quiet_until);
  void NoteEvent();

  online::Adapter& system_;
  vclock::Duration awaited_{};
  vclock::Duration last_event_{};
  LogEnding ending_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_LOG_RECORDER_H_
