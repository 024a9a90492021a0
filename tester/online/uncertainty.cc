#include "tester/online/uncertainty.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/online/stalls.h"
#include "vclock/base/duration_text.h"

namespace lockstep::online {

namespace {

using vclock::FormatDuration;

// No timing explains an output that no edge sends.
bool IsImpossible(const Interface& interface, const Action& output) {
  const std::optional<int> channel = interface.ChannelOf(output);
  return !channel || !interface.HasSender(*channel);
}

}  // namespace

void Uncertainty::PrepareInput() {
  if (stalls_ != nullptr && tracker_.EnabledOutputs().empty()) stalls_->Forget(adapter_.Now());
}

void Uncertainty::NoteInput(const Event& input, Duration lateness) {
  input_lateness_ = lateness;
  if (stalls_ != nullptr) stalls_->NoteInput(input.time, adapter_.Now());
}

void Uncertainty::NoteOutput(const Event& output) {
  if (stalls_ != nullptr) stalls_->NoteOutput(output.time);
}

Doubt Uncertainty::doubt() {
  Doubt doubt = {.input_lateness = input_lateness_, .time_added = adapter_.Inspect().time_added};
  if (stalls_ == nullptr) return doubt;
  stalls_->Look(adapter_.Now());
  doubt.stall = stalls_->bound();
  return doubt;
}

std::optional<std::string> Uncertainty::StallBehind(const Result& failure) {
  if (stalls_ == nullptr) return std::nullopt;
  const Duration harmless = std::max(tracker_.reach(), Stalls::kLongStall);
  if (const Stalls::Stall stall = stalls_->at_an_input(); stall.length > harmless) {
    return absl::StrCat(DescribeStall(stall.length), " as it gave an input at ",
                        FormatDuration(stall.start));
  }

  // Outputs that fell due during a stall come in any order after it.
  const Stalls::Stall stall = stalls_->latest_long();
  const bool wrong = failure.cause == Cause::kWrongOutput || failure.cause == Cause::kWrongValues;
  if (!wrong || stall.length <= harmless || failure.time - stall.end() > stall.length) {
    return std::nullopt;
  }
  const bool overtaken =
      std::ranges::any_of(tracker_.EnabledOutputs(), [&](const EnabledAction& output) {
        return !output.window.Within({stall.start, failure.time}).empty();
      });
  return overtaken ? std::optional(DescribeStall(stall.length)) : std::nullopt;
}

std::optional<std::string> Uncertainty::Excuse(const Result& failure, const Action* last_output) {
  if (!BreaksTheModel(failure)) return std::nullopt;
  if (last_output && IsImpossible(tracker_.interface(), *last_output)) return std::nullopt;
  if (std::optional<std::string> stall = StallBehind(failure)) return stall;
  const Evidence evidence = adapter_.Inspect();
  if (doubts_polls_ && evidence.time_added > Duration::zero()) {
    return DescribeSpins(evidence.time_added);
  }
  if (failure.cause != Cause::kSilence && failure.cause != Cause::kWrongOutput) return std::nullopt;
  for (const Evidence::Loss& loss : evidence.losses) {
    if (loss.Covers(failure.time)) return loss.why;
  }
  return std::nullopt;
}

}  // namespace lockstep::online
