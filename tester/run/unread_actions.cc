#include "tester/run/unread_actions.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "tester/run/judge.h"

namespace lockstep::run {
namespace {

using online::Cause;

bool BlamesAnExtraOutput(const online::Result& result) {
  if (result.verdict != online::Verdict::kFail) return false;
  if (result.cause == Cause::kFault) {
    return absl::StrContains(result.reason, "which matches no [[output]]");
  }
  return result.cause == Cause::kWrongOutput || result.cause == Cause::kWrongValues ||
         result.cause == Cause::kEarlyOutput;
}

bool MayHaveRunSince(vclock::Duration since, const model::Outline::UnreadAction& action,
                     const online::Interface& interface, const online::Result& result) {
  if (action.at_any_time || (action.at_start && since <= vclock::Duration::zero())) return true;
  const std::vector<online::Event>& events = result.last_events;
  const bool are_too_few = events.size() < result.inputs + result.outputs &&
                           (events.empty() || events.front().time >= since);
  if (are_too_few) return !action.inputs.empty();
  return std::ranges::any_of(events, [&](const online::Event& event) {
    return event.time >= since &&
           std::ranges::count(action.inputs, interface.ChannelOf(event.action).value_or(-1)) > 0;
  });
}

}  // namespace

void ExcuseUnreadActions(const Setup& setup, const online::Timing& timing, online::Result& result) {
  if (setup.model->outline == nullptr || !BlamesAnExtraOutput(result)) return;
  const vclock::Duration since = result.time - WidthOfAStamp(timing) - result.doubt;
  for (const model::Outline::UnreadAction& action : setup.model->outline->unread_actions) {
    if (!MayHaveRunSince(since, action, setup.interface, result)) continue;
    return Withdraw(result, Cause::kDoubt,
                    absl::StrCat("that may come from the action ", action.citation,
                                 ", which cannot be read; bind it"));
  }
}

}  // namespace lockstep::run
