// Shrinks a failure: it reruns the system for the search of simplify.h, and checks what comes out.
#ifndef TESTER_RUN_SHRINK_H_
#define TESTER_RUN_SHRINK_H_

#include "tester/run/run.h"

namespace lockstep::run {

struct ShrinkBudget {
  int reruns = 1000;
  vclock::Duration real_time = std::chrono::seconds(20);  // No rerun starts after this.
};

// Only where reruns are quick, and the user has not chosen the inputs.
bool ShrinksByDefault(const Setup& setup, const Options& options);

// Looks for a simpler run that fails as `failed` did, which RunOnce(setup, options) gave. Its
// command is made from `failed.repeat`. It keeps at least 1,000 events, and stops at an ending
// signal.
Shrunk Shrink(const Setup& setup, const Options& options, const Report& failed,
              const ShrinkBudget& budget = {}, size_t events_kept = 0);

}  // namespace lockstep::run

#endif  // TESTER_RUN_SHRINK_H_
