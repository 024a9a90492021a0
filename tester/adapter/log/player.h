// A log as the system under test, for a passive tester. Its only obstacle is the end of the log.
#ifndef TESTER_ADAPTER_LOG_PLAYER_H_
#define TESTER_ADAPTER_LOG_PLAYER_H_

#include "tester/adapter/log/log_reader.h"
#include "tester/adapter/system.h"
#include "tester/spec/spec.h"

namespace lockstep::adapter {

class LogPlayer final : public System {
 public:
  // `spec` must outlive this.
  LogPlayer(LogReader reader, const spec::Spec& spec);

  const LogSummary& log() const { return reader_.summary(); }

  // How long a test must last to judge all that the log says.
  vclock::Duration duration() const;

  // An error if the file has changed since it was opened.
  const absl::Status& status() const { return status_; }
  bool used_up() const { return next_.kind == online::Observation::Kind::kQuiet; }

  vclock::Duration Now() const override { return now_; }
  online::Observation WaitUntil(vclock::Duration time) override;
  online::Observation Settle() override { return {}; }
  absl::Status Send(online::Event& input) override;
  online::Evidence Inspect() override;

 private:
  void AddErrors(online::Action& output) const;
  void Advance();

  LogReader reader_;
  const spec::Spec& spec_;
  LogEnding left_;  // What has not been handed on.
  online::Observation next_;
  vclock::Duration next_time_{};
  vclock::Duration now_{};
  absl::Status status_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_LOG_PLAYER_H_
