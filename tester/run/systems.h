// The table of the kinds of system that can be tested. No other code asks which one a system is.
#ifndef TESTER_RUN_SYSTEMS_H_
#define TESTER_RUN_SYSTEMS_H_

#include "absl/status/statusor.h"
#include "tester/run/attempt.h"
#include "tester/run/setup.h"

namespace lockstep::run {

struct SystemKind {
  bool (*describes)(const Setup& setup);

  // Refuses a setup that it cannot run. It starts nothing.
  absl::Status (*check)(Setup& setup);

  // Sets `command` and `program_files`, and adds its own to `files`.
  void (*note_files)(Setup& setup);

  // Starts the system, gives it to Attempt::Test(), and ends it.
  absl::StatusOr<Report> (*run)(Attempt& attempt);

  // Whether reruns are quick and may find a simpler failure, so that one is shrunk unasked.
  bool (*shrinks)(const Setup& setup);

  bool has_world;  // It starts programs.
};

const SystemKind& SystemKindOf(const Setup& setup);

// The parts of rows that have files of their own.
absl::StatusOr<Report> RunAndRefine(Attempt& attempt);  // FMUs, in refine.cc.
absl::Status CheckNetwork(Setup& setup);
void NoteNetworkFiles(Setup& setup);
absl::StatusOr<Report> RunNetwork(Attempt& attempt);

}  // namespace lockstep::run

#endif  // TESTER_RUN_SYSTEMS_H_
