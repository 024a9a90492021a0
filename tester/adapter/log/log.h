// log/ writes the log of a run, and plays one back as a system under test, so that a replay is an
// ordinary test and needs no judge of its own. For that a log must also say how its run ended,
// which the LogEndingRecorder finds out.
//
// Each line goes to the kernel as it happens, so the file is whole up to the last event however the
// run ends. It holds nothing that differs between two runs with the same seed.
#ifndef TESTER_ADAPTER_LOG_LOG_H_
#define TESTER_ADAPTER_LOG_LOG_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "tester/online/result.h"
#include "vclock/base/output_file.h"
#include "vclock/page/instant.h"

namespace lockstep::adapter {

struct TimedText {
  vclock::Duration time{};
  std::string text;
};

// What a replay must know, beyond the events, about how a run ended. docs/replay.md has each line.
struct LogEnding {
  std::optional<TimedText> fault;           // Such as a crash, as a clause.
  std::optional<TimedText> stopped;         // The whole reason why the tester could not go on.
  std::optional<vclock::Duration> ended;    // The program did, in a declared way.
  std::optional<online::Event> late;        // The output that came after a missed deadline.
  std::optional<vclock::Duration> quiet;    // Nothing more happened up to and including this.
  std::optional<vclock::Duration> stalled;  // From here the host kept the tester from looking.
  vclock::Duration doubt{};                 // Any miss below this is inconclusive.
  std::string unrepeatable;                 // Why the seed may not repeat the run, if so.
};

// Such as "early-output". These names are stored, and scripts read them.
const char* KindOf(online::Cause cause);

// An input or an output, with its newline.
std::string LogLine(const std::vector<online::ActionDeclaration>& actions,
                    const online::Event& event);

class Log {
 public:
  struct Header {
    uint64_t seed = 0;
    bool host_clock = false;
    absl::Time start;
    vclock::Duration duration{};
    vclock::Duration tolerance{};
  };

  // An earlier log stays as it is until Begin(), the first event or the verdict.
  static absl::StatusOr<Log> Create(const std::string& path, const Header& header,
                                    std::vector<online::ActionDeclaration> actions);

  void Begin() { file_->Begin(); }

  // Before the first event, if stamps are not exact: see online::Timing.
  void NoteTransits(vclock::Duration input, vclock::Duration output);

  void Record(const online::Event& event);

  // Writes how the run ended, from what the adapter has `seen` and from the result, and then the
  // verdict. Returns the first error in writing any line.
  absl::Status Finish(const online::Result& result, const LogEnding& seen = {});

 private:
  void WriteFact(const char* name, vclock::Duration time, const std::string& text = "");

  std::unique_ptr<vclock::OutputFile> file_;
  std::vector<online::ActionDeclaration> actions_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_LOG_LOG_H_
