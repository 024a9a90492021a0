#include "tester/online/tester.h"

#include <algorithm>
#include <deque>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tester/online/blame.h"
#include "tester/online/inputs/script.h"
#include "tester/online/inputs/strategy.h"
#include "tester/online/uncertainty.h"
#include "tester/online/zones/explain.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::online {
namespace {

using vclock::FormatDuration;
using Kind = Observation::Kind;

constexpr size_t kEventsKept = 8;
constexpr uint64_t kMaxEventsAtOneInstant = 100'000;

// After a missed deadline, we wait at least this long to say by how much it was missed.
constexpr Duration kShortestLinger = std::chrono::seconds(1);

// Keeps the last few.
template <typename Item>
void Remember(std::deque<Item>& items, Item item) {
  if (items.size() == kEventsKept) items.pop_front();
  items.push_back(std::move(item));
}

class Run {
 public:
  // The last two may be empty.
  Run(Tracker& monitor, const Settings& settings, Adapter& adapter,
      absl::FunctionRef<void(const Event&)> record,
      const std::function<std::unique_ptr<Planner>()>& make_planner,
      std::function<void(Duration)> watch)
      : interface_(monitor.interface()),
        settings_(settings),
        adapter_(adapter),
        uncertainty_(monitor, adapter, settings.doubts_polls),
        record_(record),
        monitor_(monitor),
        watch_(std::move(watch)),
        ready_(interface_.declarations().size()) {
    if (!settings.passive && settings.script) {
      auto script = std::make_unique<Script>(monitor_, settings);
      script_ = script.get();
      settings_.expects_silence = script->is_test();
      planner_ = std::move(script);
    } else if (!settings.passive && make_planner) {
      planner_ = make_planner();
    }
    if (planner_) return;
    if (settings.passive || !HasInputs()) {
      planner_ = std::make_unique<Planner>();
    } else {
      planner_ = std::make_unique<Strategy>(monitor_, settings.timing, settings.duration,
                                            settings.seed, settings.pace);
    }
  }

  absl::StatusOr<Result> Finish() {
    const absl::Status& status = monitor_.status();
    Watch(Duration::zero());
    std::optional<Ending> ending = Breach(Duration::zero());
    while (!ending && status.ok()) {
      ending = gone_ ? StepAlone() : Step();
      if (!planner_->status().ok()) return planner_->status();
    }
    if (absl::IsResourceExhausted(status)) {
      ending = EndAt(Cause::kTooManyStates, adapter_.Now(), std::string(status.message()));
    } else if (!ending || !status.ok()) {
      return status;
    }
    if (ending->verdict() == Verdict::kFail && monitor_.InputsAreInDoubt()) {
      ending->cause = Cause::kDoubt;
      ending->reason += ", but after inputs that the environment may not be able to give";
    }
    ending->Withdraw(ExcuseFor(*ending));
    ending->Withdraw(uncertainty_.Excuse(*ending, LastOutput()));
    Result result = Conclude(*std::move(ending));
    monitor_.Complete(last_accepted_, result);
    return result;
  }

 private:
  // Waits for the planned input, the model's deadline or horizon, or the end, and acts on it.
  std::optional<Ending> Step() {
    if (script_ != nullptr) settings_.duration = script_->End(adapter_.Now());
    std::optional<Event> input = planner_->Plan(adapter_.Now());
    if (!monitor_.status().ok()) return std::nullopt;
    std::optional<Duration> wake = planner_->wake();
    if (const Duration ready = input ? ready_[input->action.declaration] : Duration();
        input && input->time < ready && MayPutOffUntil(ready)) {
      input.reset();
      wake = ready;
    }
    const Duration until =
        input ? input->time : std::min(NextStop(), wake.value_or(Duration::max()));
    if (const Observation seen = WaitUntil(until); seen.kind != Kind::kQuiet) {
      if (adapter_.Now() < until) timeouts_fired_at_ = adapter_.Now();
      return React(seen);
    }

    // At the program's deadline an input may race its timeout, but must not excuse the lack of one.
    const bool due = ProgramOwesBy(until);
    const bool fired = timeouts_fired_at_ == until && !settings_.pace.order;
    if (input && (fired || (due && !adapter_.TimeoutIsDue()))) {
      input->order = Order::kProgramFirst;
    }
    if (!input || input->order == Order::kProgramFirst) {
      timeouts_fired_at_ = until;
      if (const Observation seen = Settle(); seen.kind != Kind::kQuiet) return React(seen);
      // TRON stops at its timeout, without asking whether time could go on.
      const bool over = settings_.timing.whole_units && until == settings_.duration;
      if (due && !over) return AtDeadline(until);
    }
    if (input) return Give(*std::move(input));
    if (until == settings_.duration) return End(until);
    if (monitor_.deadline() && wake != until) return Stuck(until);
    monitor_.Wait(until);
    Watch(until);
    return std::nullopt;
  }

  // The same once the program has gone: only its silence is left to judge.
  std::optional<Ending> StepAlone() {
    if (script_ != nullptr) settings_.duration = script_->End(adapter_.Now());
    const Duration until = NextStop();
    if (ProgramOwesBy(until)) {
      if (monitor_.Forbidden(until)) return BlameSilence(monitor_, until, std::nullopt, {});
      return EndAt(Cause::kSilence, until,
                   "the model requires an output, but the program has ended");
    }
    if (until < settings_.duration && monitor_.debtor() == Tracker::Debtor::kEnvironment) {
      monitor_.DropEnvironment();
      return std::nullopt;
    }
    const bool is_over = until == settings_.duration || monitor_.deadline();
    monitor_.Wait(until);
    return is_over ? std::optional(End(adapter_.Now())) : std::nullopt;
  }

  Observation WaitUntil(Duration time) {
    Observation seen = adapter_.WaitUntil(time);
    while (BreakTie(seen)) seen = adapter_.WaitUntil(time);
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
      const Duration now = adapter_.Now();
      candidate.allowed = monitor_.Wait(now) && monitor_.FitAt(candidate.action, now).inside;
    }
    return seen.kind == Kind::kTie;
  }

  bool HasInputs() const {
    return std::ranges::any_of(interface_.declarations(), &ActionDeclaration::IsGivenByTester);
  }

  bool MayPutOffUntil(Duration time) {
    const std::optional<Duration> deadline = monitor_.deadline();
    return !deadline || time + monitor_.skew() <= *deadline || monitor_.OthersOwe();
  }

  std::optional<Duration> ProgramsDeadline() {
    return monitor_.debtor() == Tracker::Debtor::kProgram ? monitor_.deadline() : std::nullopt;
  }

  Duration NextStop() const {
    return std::min(monitor_.deadline().value_or(monitor_.horizon()), settings_.duration);
  }

  bool ProgramOwesBy(Duration time) {
    const std::optional<Duration> deadline = monitor_.deadline();
    return deadline && *deadline <= time && monitor_.debtor() == Tracker::Debtor::kProgram;
  }

  std::optional<Ending> React(const Observation& seen) {
    const Duration now = adapter_.Now();
    switch (seen.kind) {
      case Kind::kOutput:
        return seen.strands.empty() ? TakeOutput({now, seen.action}) : TakeAll(seen, now);
      case Kind::kInput:
        return TakeInput({now, seen.action, seen.order});
      case Kind::kGone:
        gone_ = true;
        return std::nullopt;
      default:
        busy_ = seen.busy;
        return EndAt(seen.kind == Kind::kFault ? Cause::kFault : Cause::kObstacle, now, seen.text);
    }
  }

  std::optional<Ending> TakeOutput(Event output) {
    Fit fit = {.inside = true};
    if (!output.action.signals.empty() && monitor_.Wait(output.time)) {
      fit = monitor_.FitAt(output.action, output.time);
      output.envelopes = fit.envelopes;
    }
    ++outputs_;
    uncertainty_.NoteOutput(output);
    if (script_ != nullptr) script_->NoteOutput(output);
    Note(output);
    if (!monitor_.Take(output.action, output.time)) return BlameOutput(monitor_, output, doubt());
    if (!fit.inside && !fit.envelopes.empty()) Remember(partial_overlaps_, output);
    return Accept(output);
  }

  std::optional<Ending> TakeAll(const Observation& seen, Duration now) {
    if (!monitor_.Wait(now)) return TakeOutput({now, seen.action});
    const absl::StatusOr<std::vector<Action>> order = monitor_.OrderOf(seen.strands, now);
    if (!order.ok()) return EndAt(Cause::kObstacle, now, std::string(order.status().message()));
    for (const Action& output : *order) {
      if (std::optional<Ending> ending = TakeOutput({now, output})) return ending;
    }
    return std::nullopt;
  }

  // One that someone else has given.
  std::optional<Ending> TakeInput(Event input) {
    const bool first = input.order == Order::kInputFirst;
    const bool reached = monitor_.Wait(input.time);
    if (ProgramOwesBy(first ? input.time - Duration(1) : input.time)) {
      return BlameSilence(monitor_, *monitor_.deadline(), std::nullopt, doubt());
    }
    if (reached && !input.action.signals.empty()) {
      input.envelopes = monitor_.FitAt(input.action, input.time).envelopes;
    }
    ++inputs_;
    Note(input);
    if (monitor_.Take(input.action, input.time, input.order)) return Accept(input);
    const std::string label = interface_.Label(input.action);
    return EndAt(
        Cause::kInputRefused, input.time,
        interface_.IsGivenByTester(input.action)
            ? "the input " + label + " came, which the model does not have then"
            : "the simulated environment gave " + label + ", which its model does not allow then");
  }

  std::optional<Ending> Give(Event input) {
    uncertainty_.PrepareInput();
    const Duration planned = std::exchange(input.time, adapter_.Now());
    monitor_.Refresh(input);
    const auto cannot = [&](Cause cause, absl::string_view why) {
      return EndAt(
          cause, input.time,
          absl::StrCat("the tester could not give ", interface_.Label(input.action), ": ", why));
    };
    if (const absl::Status sent = adapter_.Send(input); !sent.ok()) {
      return cannot(Cause::kObstacle, sent.message());
    }
    for (const Sampler& sampler : settings_.samplers) sampler.NoteInput(input, ready_);
    uncertainty_.NoteInput(input, planner_->lateness());
    ++inputs_;
    Note(input);
    planner_->NoteInput(input.time);
    timeouts_fired_at_.reset();
    if (monitor_.Take(input.action, input.time, input.order)) return Accept(input);
    if (input.time == planned) {
      return cannot(Cause::kInputRefused, "what was sent is outside the model's bounds");
    }
    return cannot(Cause::kInputRefused,
                  "the host held it up by " + FormatDuration(input.time - planned) +
                      ", which is more than the model and the tolerance allow");
  }

  void Note(const Event& event) {
    record_(event);
    Remember(last_events_, event);
  }

  void Watch(Duration now) {
    if (watch_ && monitor_.status().ok()) watch_(now);
  }

  std::optional<Ending> Breach(Duration now) {
    const std::optional<std::string> clause = monitor_.Forbidden(std::nullopt);
    return clause ? std::optional(EndAt(Cause::kForbidden, now, *clause)) : std::nullopt;
  }

  std::optional<Ending> Accept(const Event& event) {
    const Duration time = event.time;
    if (monitor_.status().ok()) planner_->NoteEvent(event);
    if (inputs_ == 1 && outputs_ == 0) first_due_ = ProgramsDeadline();
    Watch(time);
    events_at_one_instant_ = time == last_accepted_ ? events_at_one_instant_ + 1 : 1;
    last_accepted_ = time;
    if (std::optional<Ending> ending = Breach(time)) return ending;
    if (events_at_one_instant_ <= kMaxEventsAtOneInstant) return std::nullopt;
    return EndAt(Cause::kTimeLock, time,
                 absl::StrCat("time stopped passing: there were more than ", kMaxEventsAtOneInstant,
                              " inputs and outputs at this one instant"));
  }

  std::optional<std::string> ExcuseFor(const Ending& ending) {
    if (ending.verdict() != Verdict::kFail || ending.cause == Cause::kFault) return std::nullopt;
    if (ending.cause != Cause::kSilence && ending.cause != Cause::kForbidden) {
      return monitor_.Excuse(std::nullopt);
    }
    const Duration watched = gone_ ? settings_.duration : adapter_.Now() - Duration(1);
    return monitor_.Excuse(std::max(ending.time, watched));
  }

  // Null if the last event was an input.
  const Action* LastOutput() const {
    if (late_output_) return &late_output_->action;
    if (last_events_.empty() || interface_.IsInput(last_events_.back().action)) return nullptr;
    return &last_events_.back().action;
  }

  Doubt doubt() { return uncertainty_.doubt(); }

  // The program is silent so far, but may only be held back by the price of its polls.
  std::optional<Ending> AtDeadline(Duration deadline) {
    adapter_.FinishSpins();
    const Observation seen = Settle();
    return seen.kind == Kind::kQuiet ? MissedDeadline(deadline) : React(seen);
  }

  // Waits beyond any miss that could be excused. A stall meanwhile makes that longer.
  Observation Linger(Duration deadline) {
    const Duration until = deadline + std::max(deadline - last_accepted_, kShortestLinger);
    Observation next = WaitUntil(until + doubt().bound() - Duration(1));
    if (next.kind != Kind::kQuiet || adapter_.stalls() == nullptr) return next;
    return WaitUntil(until + doubt().bound());
  }

  Ending MissedDeadline(Duration deadline) {
    const Observation next = Linger(deadline);
    if (next.kind == Kind::kOutput) late_output_ = {adapter_.Now(), next.action};
    Ending ending = BlameSilence(monitor_, deadline, late_output_, doubt());

    // The output may yet come. The end of a log, though, is not the end of the run's wait.
    if ((next.kind == Kind::kQuiet || next.kind == Kind::kObstacle) && !settings_.passive) {
      ending.Withdraw(doubt().Excuse(adapter_.Now() - deadline));
    }
    return ending;
  }

  // Time cannot pass, and the program is not to blame.
  Ending Stuck(Duration time) {
    if (monitor_.debtor() == Tracker::Debtor::kModel) {
      return EndAt(
          Cause::kTimeLock, time,
          "the model stops time, and has no output that the program could have given" + Withheld());
    }
    if (monitor_.OthersOwe()) {
      return EndAt(Cause::kInputMissing, time,
                   "the model requires an input, but the simulated environment gave none");
    }
    if (script_ != nullptr) return End(time);
    return EndAt(Cause::kInputMissing, time,
                 absl::StrCat("the model of the environment lets no more time pass, but no input ",
                              settings_.passive ? "came" : "can be given", Withheld()));
  }

  Ending End(Duration time) {
    complete_ = true;
    if (script_ != nullptr && !script_->left().empty()) {
      return EndAt(
          Cause::kInputMissing, time,
          absl::StrCat("the run is over, and input ", inputs_ + 1, " of the list, ",
                       interface_.Label(script_->left().front().action), ", could not be given"));
    }
    const bool chooses_inputs = !settings_.passive && script_ == nullptr && HasInputs();
    if (chooses_inputs && inputs_ == 0 &&
        !((gone_ || planner_->may_abstain()) && planner_->had_a_chance())) {
      return {Cause::kInputMissing, time,
              "no input could be given in " + FormatDuration(time) + Withheld()};
    }
    const Evidence::Inputs sent = adapter_.Inspect().inputs;
    if (outputs_ == 0 && sent != Evidence::Inputs::kRead) {
      return {Cause::kObstacle, time,
              absl::StrCat("the program gave no output in ", FormatDuration(time),
                           ", and nothing shows that it read an input")};
    }
    if (!gone_ && sent == Evidence::Inputs::kQueued) {
      return {Cause::kObstacle, time, "the program read no input in " + FormatDuration(time)};
    }
    if (std::string why = Emptiness(time); !why.empty()) {
      if (chooses_inputs && inputs_ == 0) why += "; the usage profile chose to give no input";
      return {Cause::kEmpty, time, why};
    }
    if (const std::optional<std::string> clause = adapter_.Drain()) {
      return EndAt(Cause::kObstacle, time, "the run is over, but " + *clause);
    }
    std::string reason = absl::StrCat("the program kept to the model ",
                                      gone_ ? "until it ended at " : "for ", FormatDuration(time));
    if (!gone_ && time < settings_.duration) {
      reason += ", when the environment needs an input and the list has no more";
    }
    const Duration last_input = planner_->last_input().value_or(time);
    if (planner_->withheld() && last_input < time / 2) {
      absl::StrAppend(&reason, ", but got no input after ", FormatDuration(last_input), Withheld());
    }
    return {Cause::kNone, time, reason};
  }

  bool ModelHasOutputs() const {
    return std::ranges::any_of(interface_.channels(), [&](int channel) {
      return interface_.DirectionOf(channel) == Direction::kOutput && interface_.HasSender(channel);
    });
  }

  // Silence says something after an input, in a test that was made for it, or where a simulator's
  // variable is known to be watched.
  std::string Emptiness(Duration time) {
    const auto is_watched = [](const ActionDeclaration& action) {
      return action.simulated && action.direction == Direction::kOutput;
    };
    if (outputs_ > 0 || std::ranges::any_of(interface_.declarations(), is_watched)) return "";
    if (inputs_ == 0) {
      if (settings_.expects_silence && ModelHasOutputs()) return "";
      return "nothing that the model describes was observed in " + FormatDuration(time);
    }
    if (!first_due_ || *first_due_ < time || !ProgramsDeadline()) return "";
    return absl::StrCat("no output was observed in ", FormatDuration(time),
                        ", and the first is not due until ", FormatDuration(*ProgramsDeadline()));
  }

  std::string Withheld() const {
    const std::optional<Action>& input = planner_->withheld();
    if (!input) return "";
    return absl::StrCat("; ", interface_.Label(*input),
                        " was held back, because the program may be in a state of the model that "
                        "has no edge for it");
  }

  Result Conclude(Ending ending) {
    Result result = {ending.verdict(), std::move(ending.reason), ending.time, inputs_, outputs_};
    if (monitor_.status().ok()) result.emptiness = Emptiness(ending.time);
    const Evidence evidence = adapter_.Inspect();
    result.time_added = evidence.time_added;
    result.busy = busy_;
    result.complete = complete_;
    if (result.verdict == Verdict::kPass) {
      result.idle = !settings_.passive && HasInputs() &&
                    (!planner_->last_input() || evidence.inputs != Evidence::Inputs::kRead);
      return result;
    }
    result.cause = ending.cause;
    result.last_events.assign(last_events_.begin(), last_events_.end());
    result.late_output = late_output_;
    if (doubt().bound() > Duration(1)) result.doubt = doubt().bound();
    for (const Event& output : partial_overlaps_) {
      result.partial_overlaps.push_back(DescribeOverlap(interface_, output));
    }
    return result;
  }

  const Interface& interface_;
  Settings settings_;  // A script may shorten the duration.
  Adapter& adapter_;
  Uncertainty uncertainty_;
  absl::FunctionRef<void(const Event&)> record_;
  Tracker& monitor_;
  std::function<void(Duration)> watch_;
  std::unique_ptr<Planner> planner_;
  Script* script_ = nullptr;     // The planner, if it is one.
  std::vector<Duration> ready_;  // By input: when the system can tell it from the one before.

  bool gone_ = false;
  bool busy_ = false;
  bool complete_ = false;
  uint64_t inputs_ = 0;
  uint64_t outputs_ = 0;
  std::deque<Event> last_events_;
  std::deque<Event> partial_overlaps_;
  std::optional<Event> late_output_;
  std::optional<Duration> first_due_;  // The program's deadline after the first input.
  Duration last_accepted_{};
  uint64_t events_at_one_instant_ = 0;
  std::optional<Duration> timeouts_fired_at_;  // Since the last input, so none can go before them.
};

}  // namespace

absl::Status CheckSettings(const Settings& settings) {
  const Timing& timing = settings.timing;
  const Duration longest = Stamps::Longest(timing.unit);
  const Duration vagueness =
      std::max({timing.tolerance, timing.input_transit.most, timing.output_transit.most});
  if (std::max({settings.duration, vagueness, timing.UnitLength()}) <= longest) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("with this unit, the duration, the tolerance and the unit can be ",
                   FormatDuration(std::chrono::floor<std::chrono::seconds>(longest)), " at most"));
}

absl::StatusOr<Result> Test(const Interface& interface, const Partition& partition,
                            const Settings& settings, Adapter& adapter,
                            absl::FunctionRef<void(const Event&)> record,
                            const PlannerMaker& make_planner) {
  RETURN_IF_ERROR(CheckSettings(settings));
  Monitor monitor(interface, partition, settings.timing, settings.max_states);
  const auto plan = [&] { return make_planner ? make_planner(monitor) : nullptr; };
  const auto watch = [&](Duration now) {
    if (settings.watch) settings.watch(now, monitor);
  };
  return Run(monitor, settings, adapter, record, plan, watch).Finish();
}

absl::StatusOr<Result> Test(Tracker& tracker, const Settings& settings, Adapter& adapter,
                            absl::FunctionRef<void(const Event&)> record) {
  return Run(tracker, settings, adapter, record, {}, {}).Finish();
}

}  // namespace lockstep::online
