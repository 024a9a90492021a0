// Standard streams that are the same in every run. A program makes other calls for a terminal than
// for a file, so runs that are to be compared or repeated all get a file to read and pipes to
// write.
#ifndef VCLOCK_WORLD_FOREGROUND_CAPTURE_H_
#define VCLOCK_WORLD_FOREGROUND_CAPTURE_H_

#include <array>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "vclock/base/command.h"
#include "vclock/base/real_time.h"
#include "vclock/base/streams.h"
#include "vclock/world/watcher.h"

namespace lockstep::vclock {

// All of our standard input. A terminal gives none, and so does a pipe that stays silent.
absl::StatusOr<std::string> ReadWholeInput();

// Gets what the command writes: STDOUT_FILENO or STDERR_FILENO, and the bytes.
using OutputSink = std::function<void(int stream, const std::string& bytes)>;

// Writes to our own stream of that number.
void PassOnOutput(int stream, const std::string& bytes);

// For one run.
class Capture : public Watcher {
 public:
  explicit Capture(OutputSink sink) : sink_(std::move(sink)) {}

  absl::Status Connect(const std::string& input, Command& command);

  void OnBegin(Page& page) override;
  void OnLook(Page& page) override;
  void OnWake(Page& /*page*/) override { Drain(); }

 private:
  void Drain();

  OutputSink sink_;
  Descriptor input_;
  std::array<StreamEnds, 2> outputs_;
  RealInstant next_drain_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FOREGROUND_CAPTURE_H_
