#include "tester/online/blame.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"

namespace lockstep::online {
namespace {

using vclock::FormatDuration;

Ending Mistimed(Cause cause, Duration time, Duration miss, const std::string& clause, Doubt doubt) {
  Ending ending = EndAt(cause, time, clause);
  ending.Withdraw(doubt.Excuse(abs(miss)));
  return ending;
}

bool ChannelIsOpen(Tracker& monitor, const Event& output) {
  const Interface& interface = monitor.interface();
  return std::ranges::any_of(monitor.Outputs(), [&](const Opening& one) {
    return one.window.Contains(output.time) &&
           interface.ChannelOf(one.action) == interface.ChannelOf(output.action);
  });
}

}  // namespace

Verdict Ending::verdict() const {
  switch (cause) {
    case Cause::kNone:
      return Verdict::kPass;
    case Cause::kWrongOutput:
    case Cause::kWrongValues:
    case Cause::kEarlyOutput:
    case Cause::kLateOutput:
    case Cause::kSilence:
    case Cause::kFault:
    case Cause::kForbidden:
      return Verdict::kFail;
    default:
      return Verdict::kInconclusive;
  }
}

void Ending::Withdraw(const std::optional<std::string>& excuse) {
  if (!excuse || verdict() != Verdict::kFail) return;
  cause = Cause::kDoubt;
  absl::StrAppend(&reason, ", but ", *excuse);
}

std::string DescribeStall(Duration length) {
  return "the host stalled the tester for " + FormatDuration(length);
}

std::string DescribeSpins(Duration time_added) {
  return "the program spins on the clock, which moved it on by " + FormatDuration(time_added) +
         " (--fast-spins takes such loops for waits)";
}

std::optional<std::string> Doubt::Excuse(Duration miss) const {
  if (miss >= bound() || bound() == Duration(1)) return std::nullopt;
  if (miss <= stall) return DescribeStall(stall);
  if (miss <= input_lateness) {
    return "the last input used up to " + FormatDuration(input_lateness) + " of the tolerance";
  }
  return DescribeSpins(time_added);
}

Ending EndAt(Cause cause, Duration time, const std::string& clause) {
  return {cause, time, absl::StrCat("at ", FormatDuration(time), " ", clause)};
}

Ending BlameOutput(Tracker& monitor, const Event& output, Doubt doubt) {
  const Duration time = output.time;
  const std::string gave = "the program gave " + monitor.interface().Label(output.action);
  if (monitor.ProgramAllows(output.action, time)) {
    return EndAt(Cause::kUnreceived, time,
                 gave + ", which the model of the environment cannot receive then");
  }
  if (monitor.ProgramAllowedBeforeInput(output.action, time)) {
    return EndAt(Cause::kDoubt, time,
                 gave +
                     ", perhaps before it read the last input, and the model has no way to "
                     "take that input after this output");
  }
  const std::optional<Duration> miss = monitor.MissOf(output.action, time);
  if (!miss || *miss == Duration::zero()) {
    return EndAt(ChannelIsOpen(monitor, output) ? Cause::kWrongValues : Cause::kWrongOutput, time,
                 gave + ", which the model does not allow");
  }
  const bool early = *miss < Duration::zero();
  return Mistimed(early ? Cause::kEarlyOutput : Cause::kLateOutput, time, *miss,
                  absl::StrCat(gave, ", which is ", FormatDuration(abs(*miss)), " too ",
                               early ? "early" : "late"),
                  doubt);
}

Ending BlameSilence(Tracker& monitor, Duration deadline, const std::optional<Event>& next,
                    Doubt doubt) {
  if (const std::optional<std::string> forbidden = monitor.Forbidden(deadline)) {
    return Mistimed(Cause::kForbidden, deadline, next ? next->time - deadline : Duration::max(),
                    *forbidden, doubt);
  }
  std::string clause = "the model requires an output, but the program gave none";
  if (!next) return EndAt(Cause::kSilence, deadline, clause);
  absl::StrAppend(&clause, "; ", monitor.interface().Label(next->action), " came ",
                  FormatDuration(next->time - deadline), " later");
  const std::optional<Duration> miss = monitor.MissOf(next->action, next->time);

  // Another output may have overtaken the one that is owed.
  return Mistimed(Cause::kSilence, deadline, miss.value_or(next->time - deadline), clause, doubt);
}

}  // namespace lockstep::online
