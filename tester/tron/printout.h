// All that a test writes, in TRON's forms: the start-up lines, what -v asks for, the verdict, and
// the files of -D, -S and -B.
#ifndef TESTER_TRON_PRINTOUT_H_
#define TESTER_TRON_PRINTOUT_H_

#include <array>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "tester/online/zones/space.h"
#include "tester/tron/options.h"
#include "tester/tron/signature.h"
#include "vclock/base/output_file.h"
#include "vclock/base/real_time.h"

namespace lockstep::tron {

inline constexpr char kVersionLine[] = "Lockstep, with the interfaces of UPPAAL TRON 1.5\n";

// The inputs and outputs that can come next. A value that is the tester's to choose is its initial
// one.
std::vector<online::EnabledAction> EnabledIn(online::ZoneTracker& tracker);

class Printout {
 public:
  // The arguments must outlive this.
  Printout(const Options& options, const Signature& signature)
      : options_(options), signature_(signature) {}

  // Refuses a file that the test reads. None is emptied before BeginFiles.
  absl::Status Open();
  void Begin(const online::Partition& partition, bool consistent);
  absl::Status BeginFiles();

  void Record(const online::Event& event);

  // The update of the states began at `since`.
  void Watch(Duration now, online::ZoneTracker& tracker, vclock::RealInstant since);

  // Ends the driver log so that its replay judges nothing after `time`.
  void Stop(Duration time);

  // Closes the files, and returns the first error in writing them.
  absl::Status Conclude(const online::Result& result);

 private:
  struct File {
    const char* flag;
    const std::string& path;
    vclock::OutputKind kind;
    std::unique_ptr<vclock::OutputFile> output;

    void Write(absl::string_view text) const {
      if (output) output->Write(text);
    }
  };

  std::array<File*, 4> files() { return {&log_, &statistics_, &benchmark_, &verbose_}; }
  bool Wants(Verbosity bit) const { return (options_.verbosity & bit) != 0; }
  void Tell(absl::string_view line);
  std::string Delay(Duration time);
  std::string RoundedWindow(Duration first, Duration last) const;
  void TellStates(online::ZoneTracker& tracker);
  void TellChoices(Duration now, online::ZoneTracker& tracker);
  void TellPostMortem(const online::Result& result);

  const Options& options_;
  const Signature& signature_;
  File log_{"-D", options_.driver_log, vclock::OutputKind::kTronLog};
  File statistics_{"-S", options_.statistics, vclock::OutputKind::kUnknown};
  File benchmark_{"-B", options_.benchmark, vclock::OutputKind::kTronBenchmark};
  File verbose_{"-o", options_.verbose_file, vclock::OutputKind::kTronVerbose};

  Duration logged_{};
  size_t states_ = 0;
  bool after_event_ = false;
  int64_t percent_ = 0;
};

}  // namespace lockstep::tron

#endif  // TESTER_TRON_PRINTOUT_H_
