#include "tester/online/tester.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_cat.h"
#include "tester/online/stalls.h"
#include "tester/online/state_space.h"
#include "tester/online/verdicts.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::online {
namespace {

using vclock::FormatDuration;

constexpr size_t kEventsKept = 8;
constexpr uint64_t kMaxEventsAtOneInstant = 100'000;

// After a missed deadline, we wait at least this long to say by how much it was missed.
constexpr Duration kShortestLinger = std::chrono::seconds(1);

// Keeps the last few.
void Remember(std::deque<Event>& events, const Event& event) {
  if (events.size() == kEventsKept) events.pop_front();
  events.push_back(event);
}

// "at 3s reading(15.3), where the model had heat in 10..15".
std::string DescribeOverlap(const Interface& interface, const Event& output) {
  std::string line = absl::StrCat("at ", FormatDuration(output.time), " ",
                                  interface.Label(output.action), ", where the model had ");
  const ActionDeclaration& declared = interface.declarations()[output.action.declaration];
  for (size_t i = 0; i < output.envelopes.size(); ++i) {
    absl::StrAppend(&line, i == 0 ? "" : " and ", declared.bounds[i].name, " in ",
                    Label(output.envelopes[i]));
  }
  return line;
}

// A function that returns an optional result gives one if the run ends there.
class Loop {
 public:
  Loop(Tracker& tracker, Planner& planner, Adapter& adapter, const Settings& settings,
       absl::FunctionRef<void(const Event&)> record, const std::function<void(Duration)>& watch)
      : tracker_(tracker),
        planner_(planner),
        adapter_(adapter),
        settings_(settings),
        record_(record),
        watch_(watch) {}

  absl::StatusOr<Result> Run() {
    Watch(Duration::zero());
    std::optional<Result> result = CheckForbidden(Duration::zero());
    while (!result && tracker_.status().ok()) {
      end_ = planner_.EndOfRun(adapter_.Now(), settings_.duration);
      result = so_far_.gone ? StepAlone() : Step();
      RETURN_IF_ERROR(planner_.status());
    }
    if (const absl::Status& status = tracker_.status(); absl::IsResourceExhausted(status)) {
      result = EndAt(Cause::kTooManyStates, adapter_.Now(), std::string(status.message()));
    } else if (!result || !status.ok()) {
      return status;
    }
    Complete(*result);
    return *std::move(result);
  }

 private:
  using Kind = Observation::Kind;

  // Waits for the planned input, the model's deadline or horizon, or the end, and acts on it.
  std::optional<Result> Step() {
    std::optional<Event> input = planner_.Plan(adapter_.Now());
    if (!tracker_.status().ok()) return std::nullopt;
    std::optional<Duration> wake = planner_.wake();
    if (input && MustWaitForSampler(*input)) {
      wake = ready_[input->action.declaration];
      input.reset();
    }
    const bool may_follow = std::exchange(may_follow_, false);
    if (input && input->order == Order::kAtOnce) {
      if (may_follow && CanFollowAtOnce(*input)) return Give(*std::move(input));
      input->order = settings_.pace.order.value_or(Order::kInputFirst);
    }
    const Duration until =
        input ? input->time : std::min(NextStop(), wake.value_or(Duration::max()));
    const bool goes_last = (!input || input->order == Order::kProgramFirst) &&
                           until > adapter_.Now() && !settings_.pace.order;
    if (const Observation seen = WaitUntil(until, goes_last); seen.kind != Kind::kQuiet) {
      if (adapter_.Now() < until || goes_last) timeouts_fired_at_ = adapter_.Now();
      return React(seen);
    }

    // At the program's deadline an input may race its timeout, but must not excuse the lack of one.
    const bool due = ProgramOwesBy(until);
    const bool fired = timeouts_fired_at_ == until && !settings_.pace.order;
    if (input && (fired || (due && !adapter_.TimeoutIsDue()))) input->order = Order::kProgramFirst;
    if (!input || input->order == Order::kProgramFirst) {
      timeouts_fired_at_ = until;
      if (const Observation seen = Settle(); seen.kind != Kind::kQuiet) return React(seen);
      if (due && (until != end_ || settings_.judges_deadline_at_end)) return AtDeadline(until);
    }
    if (input) return Give(*std::move(input));
    if (until == end_) return AtTheEnd(so_far_, until);
    if (tracker_.deadline() && wake != until) return AtAStandstill(so_far_, until);
    tracker_.Wait(until);
    Watch(until);
    return std::nullopt;
  }

  // The same once the program has gone: only its silence is left to judge.
  std::optional<Result> StepAlone() {
    const Duration until = NextStop();
    if (ProgramOwesBy(until)) {
      if (tracker_.Forbidden(until)) return BlameSilence(tracker_, until, std::nullopt, {});
      return EndAt(Cause::kSilence, until,
                   "the model requires an output, but the program has ended");
    }
    if (until < end_ && tracker_.deadline_owner() == DeadlineOwner::kEnvironment) {
      tracker_.DropEnvironment();
      return std::nullopt;
    }
    const bool is_over = until == end_ || tracker_.deadline();
    tracker_.Wait(until);
    return is_over ? std::optional(AtTheEnd(so_far_, adapter_.Now())) : std::nullopt;
  }

  Duration NextStop() const {
    return std::min(tracker_.deadline().value_or(tracker_.horizon()), end_);
  }

  bool ProgramOwesBy(Duration time) {
    const std::optional<Duration> deadline = tracker_.deadline();
    return deadline && *deadline <= time && tracker_.ProgramsDeadline();
  }

  // With no output possible in between, the program owes the same as if it had run in between.
  bool CanFollowAtOnce(const Event& input) {
    return input.time == last_accepted_ && adapter_.CanSendAtOnce(input.action) &&
           tracker_.TakesAtOnce(input.action, input.time);
  }

  bool MustWaitForSampler(const Event& input) {
    const Duration ready = ready_[input.action.declaration];
    if (input.time >= ready) return false;
    const std::optional<Duration> deadline = tracker_.deadline();
    return !deadline || ready + settings_.timing.Skew() <= *deadline || tracker_.OthersOwe();
  }

  Observation WaitUntil(Duration time, bool goes_last = false) {
    const auto wait = [&] {
      return goes_last ? adapter_.WaitThrough(time) : adapter_.WaitUntil(time);
    };
    Observation seen = wait();
    while (BreakTie(seen)) seen = wait();
    return seen;
  }

  Observation Settle() {
    Observation seen = adapter_.Settle();
    while (BreakTie(seen)) seen = adapter_.Settle();
    return seen;
  }

  // Returns false if it is no tie.
  bool BreakTie(const Observation& seen) {
    for (Candidate& candidate : seen.candidates) {
      candidate.allowed = tracker_.MatchSignals(candidate.action, adapter_.Now()).inside;
    }
    return seen.kind == Kind::kTie;
  }

  std::optional<Result> React(const Observation& seen) {
    const Duration now = adapter_.Now();
    switch (seen.kind) {
      case Kind::kOutput:
        return seen.sequences.empty() ? TakeOutput({now, seen.action}) : TakeAll(seen, now);
      case Kind::kInput:
        return TakeInput({now, seen.action, seen.order});
      case Kind::kGone:
        so_far_.gone = true;
        return std::nullopt;
      default:
        Result end =
            EndAt(seen.kind == Kind::kFault ? Cause::kFault : Cause::kObstacle, now, seen.text);
        end.busy = seen.busy;
        end.unmatched = seen.unmatched;
        return end;
    }
  }

  std::optional<Result> TakeOutput(Event output) {
    SignalMatch match;
    if (!output.action.signals.empty()) match = tracker_.MatchSignals(output.action, output.time);
    output.envelopes = match.envelopes;
    if (so_far_.stalls != nullptr) so_far_.stalls->NoteOutput(output.time);
    Record(output, so_far_.outputs);
    if (!tracker_.Take(output.action, output.time)) return BlameOutput(tracker_, output, doubt());
    if (!match.inside && !match.envelopes.empty()) Remember(partial_overlaps_, output);
    return Accept(output);
  }

  std::optional<Result> TakeAll(const Observation& seen, Duration now) {
    if (!tracker_.Wait(now)) return TakeOutput({now, seen.action});
    const absl::StatusOr<std::vector<Action>> order = tracker_.Interleave(seen.sequences, now);
    if (!order.ok()) return EndAt(Cause::kObstacle, now, std::string(order.status().message()));
    for (const Action& output : *order) {
      if (std::optional<Result> result = TakeOutput({now, output})) return result;
    }
    return std::nullopt;
  }

  // One that someone else has given.
  std::optional<Result> TakeInput(Event input) {
    const bool first = input.order != Order::kProgramFirst;
    tracker_.Wait(input.time);
    if (ProgramOwesBy(first ? input.time - kNanosecond : input.time)) {
      return BlameSilence(tracker_, *tracker_.deadline(), std::nullopt, doubt());
    }
    if (!input.action.signals.empty()) {
      input.envelopes = tracker_.MatchSignals(input.action, input.time).envelopes;
    }
    Record(input, so_far_.inputs);
    if (tracker_.Take(input.action, input.time, input.order)) return Accept(input);
    const std::string label = interface_.Label(input.action);
    return EndAt(
        Cause::kInputRefused, input.time,
        interface_.IsGivenByTester(input.action)
            ? "the input " + label + " came, which the model does not have then"
            : "the simulated environment gave " + label + ", which its model does not allow then");
  }

  std::optional<Result> Give(Event input) {
    Stalls* const stalls = so_far_.stalls;
    if (stalls != nullptr && tracker_.EnabledOutputs().empty()) stalls->Forget(adapter_.Now());
    const Duration planned = std::exchange(input.time, adapter_.Now());
    tracker_.PickSignals(input, /*random=*/nullptr);
    const auto cannot = [&](Cause cause, absl::string_view why) {
      return EndAt(
          cause, input.time,
          absl::StrCat("the tester could not give ", interface_.Label(input.action), ": ", why));
    };
    if (const absl::Status sent = adapter_.Send(input); !sent.ok()) {
      return cannot(Cause::kObstacle, sent.message());
    }
    for (const Sampler& sampler : settings_.samplers) sampler.NoteInput(input, ready_);
    if (stalls != nullptr) stalls->NoteInput(input.time, adapter_.Now());
    so_far_.input_lateness = planner_.lateness();
    Record(input, so_far_.inputs);
    planner_.NoteInput(input.time);
    timeouts_fired_at_.reset();
    may_follow_ = input.order == Order::kProgramFirst;
    if (tracker_.Take(input.action, input.time, input.order)) return Accept(input);
    if (input.time == planned) {
      return cannot(Cause::kInputRefused, "what was sent is outside the model's bounds");
    }
    return cannot(Cause::kInputRefused,
                  "the host held it up by " + FormatDuration(input.time - planned) +
                      ", which is more than the model and the tolerance allow");
  }

  void Record(const Event& event, uint64_t& count) {
    ++count;
    record_(event);
    Remember(last_events_, event);
  }

  void Watch(Duration now) {
    if (watch_ && tracker_.status().ok()) watch_(now);
  }

  std::optional<Result> CheckForbidden(Duration now) {
    const std::optional<std::string> clause = tracker_.Forbidden(std::nullopt);
    if (!clause) return std::nullopt;
    return EndAt(Cause::kForbidden, now, *clause);
  }

  // The tracker has taken the event.
  std::optional<Result> Accept(const Event& event) {
    const Duration time = event.time;
    if (tracker_.status().ok()) planner_.NoteEvent(event);
    if (so_far_.inputs == 1 && so_far_.outputs == 0) {
      so_far_.first_due = tracker_.ProgramsDeadline();
    }
    Watch(time);
    events_at_one_instant_ = time == last_accepted_ ? events_at_one_instant_ + 1 : 1;
    last_accepted_ = time;
    if (std::optional<Result> result = CheckForbidden(time)) return result;
    if (events_at_one_instant_ <= kMaxEventsAtOneInstant) return std::nullopt;
    return EndAt(Cause::kTimeLock, time,
                 absl::StrCat("time stopped passing: there were more than ", kMaxEventsAtOneInstant,
                              " inputs and outputs at this one instant"));
  }

  Doubt doubt() { return DoubtOf(so_far_); }

  // The program is silent so far, but may only be held back by the price of its polls.
  std::optional<Result> AtDeadline(Duration deadline) {
    adapter_.FinishSpins();
    if (const Observation seen = Settle(); seen.kind != Kind::kQuiet) return React(seen);
    const Observation next = Linger(deadline);
    std::optional<Event> late;
    if (next.kind == Kind::kOutput) late = {adapter_.Now(), next.action};
    Result result = BlameSilence(tracker_, deadline, late, doubt());
    result.late_output = late;

    // The output may yet come. The end of a log, though, is not the end of the run's wait.
    if ((next.kind == Kind::kQuiet || next.kind == Kind::kObstacle) && !settings_.passive) {
      doubt().Excuse(adapter_.Now() - deadline, result);
    }
    return result;
  }

  // Waits beyond any miss that could be excused. A stall meanwhile makes that longer.
  Observation Linger(Duration deadline) {
    const Duration until = deadline + std::max(deadline - last_accepted_, kShortestLinger);
    Observation next = WaitUntil(until + doubt().bound() - kNanosecond);
    if (next.kind != Kind::kQuiet || so_far_.stalls == nullptr) return next;
    return WaitUntil(until + doubt().bound());
  }

  // Withdraws a failure that may be the tester's doing.
  void Excuse(Result& result) {
    if (result.verdict != Verdict::kFail) return;
    const Duration watched = so_far_.gone ? end_ : adapter_.Now() - kNanosecond;
    std::optional<std::string> excuse = tracker_.Excuse(result, std::max(result.time, watched));
    if (!excuse) excuse = ExcuseFor(so_far_, result);
    if (excuse) Withdraw(result, Cause::kDoubt, *excuse);
  }

  void Complete(Result& result) {
    if (result.verdict != Verdict::kPass) {
      result.last_events.assign(last_events_.begin(), last_events_.end());
      Excuse(result);
      if (doubt().bound() > kNanosecond) result.doubt = doubt().bound();
      for (const Event& output : partial_overlaps_) {
        result.partial_overlaps.push_back(DescribeOverlap(interface_, output));
      }
    }
    CountEvents(so_far_, result);
    tracker_.Complete(result);
  }

  Tracker& tracker_;
  Planner& planner_;
  Adapter& adapter_;
  const Settings& settings_;
  absl::FunctionRef<void(const Event&)> record_;
  const std::function<void(Duration)>& watch_;
  const Interface& interface_ = tracker_.interface();
  RunSoFar so_far_ = {tracker_, planner_, adapter_, settings_};
  Duration end_ = settings_.duration;

  // By input: when the system can tell it from the one before.
  std::vector<Duration> ready_ = std::vector<Duration>(interface_.declarations().size());
  std::optional<Duration> timeouts_fired_at_;  // Since the last input, so none can go before them.

  // The last step gave an input to a program that had nothing else left to do at that instant.
  bool may_follow_ = false;
  Duration last_accepted_{};
  uint64_t events_at_one_instant_ = 0;
  std::deque<Event> last_events_;
  std::deque<Event> partial_overlaps_;
};

}  // namespace

absl::Status CheckSettings(const Settings& settings) {
  const Timing& timing = settings.timing;
  const Duration longest = LongestTime(timing.unit);
  const Duration vagueness =
      std::max({timing.tolerance, timing.input_transit.most, timing.output_transit.most});
  if (std::max({settings.duration, vagueness, timing.UnitLength()}) <= longest) {
    return absl::OkStatus();
  }
  return Invalid("with this unit, the duration, the tolerance and the unit can be ",
                 FormatDuration(std::chrono::floor<std::chrono::seconds>(longest)), " at most");
}

absl::StatusOr<Result> Test(Tracker& tracker, Planner& planner, Adapter& adapter,
                            const Settings& settings, absl::FunctionRef<void(const Event&)> record,
                            const std::function<void(Duration)>& watch) {
  return Loop(tracker, planner, adapter, settings, record, watch).Run();
}

}  // namespace lockstep::online
