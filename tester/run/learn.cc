// Estimates a spec's profile from logs.
#include "absl/strings/str_cat.h"
#include "tester/online/zones/space.h"
#include "tester/run/formats.h"
#include "tester/run/profile/learner.h"
#include "tester/run/run.h"
#include "vclock/base/errors.h"
#include "vclock/base/terminal.h"

namespace lockstep::run {

absl::StatusOr<std::string> LearnProfile(const Setup& setup, const std::vector<std::string>& logs) {
  RETURN_IF_ERROR(NeedsTimedAutomata(setup, "learn"));
  profile::Profile known = setup.profile ? *setup.profile : profile::Profile();
  known.usual_delay = profile::Profile::UsualDelay(setup.spec.duration);
  profile::Learner learner(known, setup.interface);
  const Observers observers = {
      .on_event = [&](const online::Event& event) { learner.Record(event); },
      .watch = [&](vclock::Duration now, auto& tracker) { learner.Watch(now, tracker); }};
  for (const std::string& log : logs) {
    learner.StartRun();
    ASSIGN_OR_RETURN(const Report report, Replay(setup, log, observers));
    const online::Cause cause = report.result.cause;
    if (cause == online::Cause::kNone || cause == online::Cause::kEmpty) continue;
    vclock::Warn("warning: " + log + " counts only up to where " + report.result.reason);
  }
  const std::string tables = learner.AsToml();
  if (tables.empty()) {
    return Invalid("the logs have no input and no choice of outputs to learn from");
  }
  if (!known.usage.empty() || !known.implementation.empty()) {
    vclock::Warn("warning: " + setup.spec.path + " has a profile; put these tables in its place");
  }
  return absl::StrCat("\n# Learned from ", learner.inputs(), " inputs and ", learner.outputs(),
                      " outputs.\n", tables);
}

}  // namespace lockstep::run
