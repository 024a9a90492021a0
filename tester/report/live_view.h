// What is shown while a command is under way.
#ifndef TESTER_REPORT_LIVE_VIEW_H_
#define TESTER_REPORT_LIVE_VIEW_H_

#include <unistd.h>

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "tester/models/timed/search/search.h"
#include "tester/run/campaign/results.h"
#include "tester/run/run.h"
#include "vclock/base/real_time.h"

namespace lockstep::report {

// Calls `run` with observers that show it to an audience. While --speed holds it back, they see the
// virtual clock, where the model is, and the latest events: redrawn in place on a terminal, and
// elsewhere a plain line for each event. Otherwise they see only what the nodes of a network
// without a monitor print.
absl::StatusOr<run::Report> InLiveView(
    const run::Setup& setup, const run::Options& options,
    absl::FunctionRef<absl::StatusOr<run::Report>(run::Observers)> run);

// One line on standard error, if that is a terminal, which tells how far a long task has got.
class ProgressLine {
 public:
  ~ProgressLine() { Erase(); }

  // They may be called at any rate.
  void Show(const campaign::Results& results);
  void Show(const search::Statistics& so_far);

  void Erase();

 private:
  void Draw(std::string line);

  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  vclock::RealInstant began_ = vclock::RealClock::now();
  std::optional<vclock::RealInstant> drawn_;
};

}  // namespace lockstep::report

#endif  // TESTER_REPORT_LIVE_VIEW_H_
