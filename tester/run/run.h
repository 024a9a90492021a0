// run/ puts a spec, its model and its program together, and tests them once. It also judges
// the log of such a run again, and shrinks a run that failed.
#ifndef TESTER_RUN_RUN_H_
#define TESTER_RUN_RUN_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/online/adapter.h"
#include "tester/online/interface.h"
#include "tester/online/partition.h"
#include "tester/online/settings.h"
#include "tester/run/report.h"
#include "tester/spec/spec.h"
#include "vclock/world/world.h"

namespace lockstep::hybrid {
struct System;
}

namespace lockstep::profile {
struct Profile;
}

namespace lockstep::online {
class ZoneTracker;
}  // namespace lockstep::online

namespace lockstep::run {

// All that is read and checked before a program starts, and that runs with other seeds can share.
struct Setup {
  spec::Spec spec;
  std::unique_ptr<model::Model> model;
  online::Interface interface;
  online::Partition partition;
  std::shared_ptr<const profile::Profile> profile;  // Null if the spec has none.

  // Null unless the model is SpaceEx's. Then `model` has only its names and its drawing.
  std::shared_ptr<const hybrid::System> hybrid;
};

absl::StatusOr<Setup> Prepare(spec::Spec spec);

struct Options {
  uint64_t seed = 1;
  std::optional<vclock::Duration> duration;  // Instead of the spec's.
  std::optional<online::Pace::Kind> pace;    // Likewise.
  vclock::WorldOptions world;
  std::string log_path;
  std::optional<std::vector<online::Event>> script;  // See online::Settings.
  std::string guide;  // "edges", "PROCESS.LOCATION", "uniform", or empty for the spec's profile.
  size_t events_kept = 0;  // For the report's `events`.
  std::function<void(const online::Event&)> on_event;
  std::function<void(vclock::Duration now, online::ZoneTracker&)> watch;

  // Whether a run that PollsMayBeToBlame() for is made again with free polls. Like a rerun with
  // finer steps of the FMUs, that calls neither `on_event` nor `watch`.
  bool reruns_for_polls = true;

  // Makes a system in this process, to be tested in place of the spec's program.
  std::function<std::unique_ptr<online::Adapter>()> simulate;
};

// Whether a rerun with free polls may give a verdict where this run has none. Its result stands
// unless it is `busy`: then the program waits for the clock by polling.
bool PollsMayBeToBlame(const Options& options, const Report& report);

// Starts the program in a world of its own, so a process can make only one call at a time.
absl::StatusOr<Report> RunOnce(const Setup& setup, const Options& options);

// Judges a log in place of a program. Of `options`, it uses those from `events_kept` to `watch`.
absl::StatusOr<Report> Replay(const Setup& setup, const std::string& log_path,
                              const Options& options = {});

struct ShrinkBudget {
  int reruns = 1000;
  vclock::Duration real_time = std::chrono::seconds(20);  // No rerun starts after this.
  std::function<bool()> interrupted;                      // Is asked before each rerun.
};

// Looks for a simpler run that fails as `failed` did, which RunOnce(setup, options) gave. It writes
// no log and calls neither `on_event` nor `watch`. Its command is made from `failed.repeat`.
Shrunk Shrink(const Setup& setup, const Options& options, const Report& failed,
              const ShrinkBudget& budget = {});

}  // namespace lockstep::run

#endif  // TESTER_RUN_RUN_H_
