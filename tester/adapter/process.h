// adapter/ has the ways to reach a system under test. This one starts an unmodified program in a
// world of its own and talks to it in lines over standard input and output.
#ifndef TESTER_ADAPTER_PROCESS_H_
#define TESTER_ADAPTER_PROCESS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/launch.h"
#include "tester/adapter/line_buffer.h"
#include "tester/adapter/line_codec.h"
#include "tester/adapter/system.h"
#include "vclock/descriptor.h"
#include "vclock/world.h"

namespace lockstep::adapter {

class ProcessAdapter final : public System {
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

  int interrupting_signal() const override { return interrupting_signal_; }
  std::vector<std::string> LastErrorLines() const override;
  std::vector<std::string> Hints() const override;

  // Keeps the run's scratch folder for as long as the program lives.
  void Keep(std::unique_ptr<Launch> launch) { launch_ = std::move(launch); }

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

  std::unique_ptr<Launch> launch_;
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
