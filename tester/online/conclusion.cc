#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/online/verdicts.h"
#include "vclock/base/duration_text.h"

namespace lockstep::online {

using vclock::FormatDuration;

Result Conclusion::AtTheEnd(Duration time) {
  Result result = Judge(time);
  result.complete = true;
  return result;
}

Result Conclusion::AtAStandstill(Duration time) {
  if (tracker_.deadline_owner() == DeadlineOwner::kModel) {
    return EndAt(
        Cause::kTimeLock, time,
        "the model stops time, and has no output that the program could have given" + Withheld());
  }
  if (tracker_.OthersOwe()) {
    return EndAt(Cause::kInputMissing, time,
                 "the model requires an input, but the simulated environment gave none");
  }
  if (const std::optional<std::string> why = planner_.WhyItStops()) {
    Result result = AtTheEnd(time);
    if (result.verdict == Verdict::kPass) result.reason += ", when " + *why;
    return result;
  }
  return EndAt(Cause::kInputMissing, time,
               absl::StrCat("the model of the environment lets no more time pass, but no input ",
                            settings_.passive ? "came" : "can be given", Withheld()));
}

Result Conclusion::Judge(Duration time) {
  if (const std::optional<std::string> clause = planner_.Unfinished()) {
    return EndAt(Cause::kInputMissing, time, "the run is over, and " + *clause);
  }
  const std::string length = FormatDuration(time);
  const bool gave_none = OwesInputs() && !planner_.WhyItStops() && so_far_.inputs == 0;
  if (gave_none && !((so_far_.gone || planner_.may_abstain()) && planner_.had_a_chance())) {
    return EndWith(Cause::kInputMissing, time, "no input could be given in " + length + Withheld());
  }
  const Evidence::Inputs sent = adapter_.Inspect().inputs;
  if (so_far_.outputs == 0 && sent != Evidence::Inputs::kRead) {
    return EndWith(
        Cause::kObstacle, time,
        "the program gave no output in " + length + ", and nothing shows that it read an input");
  }
  if (!so_far_.gone && sent == Evidence::Inputs::kQueued) {
    return EndWith(Cause::kObstacle, time, "the program read no input in " + length);
  }
  if (std::string why = Emptiness(time); !why.empty()) {
    if (gave_none) why += "; the usage profile chose to give no input";
    return EndWith(Cause::kEmpty, time, why);
  }
  if (const std::optional<std::string> clause = adapter_.Drain()) {
    return EndAt(Cause::kObstacle, time, "the run is over, but " + *clause);
  }
  std::string reason = absl::StrCat("the program kept to the model ",
                                    so_far_.gone ? "until it ended at " : "for ", length);
  const Duration last_input = planner_.last_input().value_or(time);
  if (planner_.withheld() && last_input < time / 2) {
    absl::StrAppend(&reason, ", but got no input after ", FormatDuration(last_input), Withheld());
  }
  return EndWith(Cause::kNone, time, reason);
}

// Silence says something after an input, in a test that was made for it, or where a simulator's
// variable is known to be watched.
std::string Conclusion::Emptiness(Duration time) {
  const auto is_watched = [](const ActionDeclaration& action) {
    return action.simulated && action.direction == Direction::kOutput;
  };
  if (so_far_.outputs > 0 || std::ranges::any_of(interface_.declarations(), is_watched)) return "";
  if (so_far_.inputs == 0) {
    const auto can_be_output = [&](int channel) {
      return interface_.DirectionOf(channel) == Direction::kOutput && interface_.HasSender(channel);
    };
    const bool expected = settings_.expects_silence || planner_.expects_silence();
    if (expected && std::ranges::any_of(interface_.channels(), can_be_output)) return "";
    return "nothing that the model describes was observed in " + FormatDuration(time);
  }
  if (!so_far_.first_due || *so_far_.first_due < time) return "";
  const std::optional<Duration> due = tracker_.ProgramsDeadline();
  if (!due) return "";
  return absl::StrCat("no output was observed in ", FormatDuration(time),
                      ", and the first is not due until ", FormatDuration(*due));
}

std::string Conclusion::Withheld() const {
  const std::optional<Action>& input = planner_.withheld();
  if (!input) return "";
  return absl::StrCat("; ", interface_.Label(*input),
                      " was held back, because the program may be in a state of the model that "
                      "has no edge for it");
}

void Conclusion::Complete(Result& result) {
  result.inputs = so_far_.inputs;
  result.outputs = so_far_.outputs;
  if (tracker_.status().ok()) result.emptiness = Emptiness(result.time);
  const Evidence evidence = adapter_.Inspect();
  result.time_added = evidence.time_added;
  result.idle = result.verdict == Verdict::kPass && OwesInputs() &&
                (!planner_.last_input() || evidence.inputs != Evidence::Inputs::kRead);
}

}  // namespace lockstep::online
