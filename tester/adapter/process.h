// adapter/ has the ways to reach a system under test. This one starts an unmodified program in a
// world of its own and talks to it in lines over standard input and output.
#ifndef TESTER_ADAPTER_PROCESS_H_
#define TESTER_ADAPTER_PROCESS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/line_buffer.h"
#include "tester/adapter/line_codec.h"
#include "tester/online/adapter.h"
#include "vclock/descriptor.h"
#include "vclock/world.h"

namespace lockstep::adapter {

class ProcessAdapter final : public online::Adapter {
 public:
  // Returns at model time 0, when the program is ready and still. If it crashes before that, the
  // crash is the first observation.
  static absl::StatusOr<std::unique_ptr<ProcessAdapter>> Start(vclock::Command command,
                                                               vclock::WorldOptions options,
                                                               LineCodec codec);

  explicit ProcessAdapter(LineCodec codec) : codec_(std::move(codec)) {}

  online::Duration Now() const override { return world_->Now() - origin_; }
  online::Observation WaitUntil(online::Duration time) override;
  online::Observation Settle() override;
  bool TimeoutIsDue() const override { return world_->AnyWaitDue(); }
  absl::Status Send(const online::Action& input) override;
  online::Duration LastSpinStep() const override;

  // The signal that cut the test short, or 0.
  int interrupting_signal() const { return interrupting_signal_; }

  // The last lines of the program's standard error, escaped for printing.
  std::vector<std::string> LastErrorLines() const;

  // What about the connection might explain a silence.
  std::vector<std::string> Hints() const;

 private:
  absl::Status AwaitReady();

  // Runs the world until `deadline`, or without one until it has settled. Returns false if that
  // happened, and true as soon as there may be a new line or an ending.
  bool Run(std::optional<vclock::Instant> deadline);
  online::Observation Next(std::optional<vclock::Instant> deadline);

  // Each returns whether it got any bytes.
  bool ReadPipes();
  bool ReadPipe(vclock::Descriptor& pipe);

  void NoteExit(int wait_status);
  void EndWithObstacle(std::string text);

  LineCodec codec_;
  vclock::Descriptor input_;
  vclock::Descriptor output_;
  vclock::Descriptor errors_;
  std::unique_ptr<vclock::World> world_;  // After the pipes, so the program dies before they close.
  vclock::Instant origin_;

  LineBuffer lines_;
  std::string error_tail_;
  vclock::Instant last_read_;
  size_t bytes_at_last_read_ = 0;  // All that came at that instant.
  bool printed_ = false;
  bool sent_line_end_ = true;

  std::optional<online::Observation> ending_;  // Comes after the lines that are left.
  int interrupting_signal_ = 0;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_H_
