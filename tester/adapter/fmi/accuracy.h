// How far the events of a spec's FMUs can be from their true times, and how far they were in a run.
#ifndef TESTER_ADAPTER_FMI_ACCURACY_H_
#define TESTER_ADAPTER_FMI_ACCURACY_H_

#include <string>
#include <vector>

#include "tester/adapter/fmi/couplings.h"

namespace lockstep::fmi {

class Accuracy {
 public:
  // `couplings` must outlive this.
  explicit Accuracy(const Couplings& couplings);

  // Makes the stamps as wide as the events are uncertain.
  void ApplyTo(online::Settings& settings) const;

  void NoteRaised(const Reply& reply);
  void NoteSet(const spec::Transfer& set, Duration now);

  // Of the run so far, without the calls.
  const Precision& precision() const { return precision_; }

  // For a report.
  void AddHints(std::vector<std::string>& hints) const;

 private:
  void FindLatencies();
  void NoteSteering();

  const Couplings& couplings_;
  const std::vector<Stepping>& steppings_ = couplings_.steppings;
  Precision precision_;
  Duration input_latency_{};   // From an input until it acts on an FMU that raises outputs.
  Duration output_latency_{};  // The greatest of `ages_`.

  // By action, and zero unless that is an FMU's output. Its age includes that of the outputs that
  // drive its FMU.
  std::vector<Duration> ages_;

  // An output that drives its own FMU, directly or not, shifts all that follows anew each time.
  std::vector<bool> loops_;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_ACCURACY_H_
