#include "tester/online/tester.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_cat.h"
#include "tester/online/explain.h"
#include "tester/online/strategy.h"
#include "vclock/duration_text.h"

namespace lockstep::online {
namespace {

using vclock::FormatDuration;
using Kind = Observation::Kind;

constexpr size_t kEventsKept = 8;
constexpr uint64_t kMaxEventsAtOneInstant = 100'000;

// After a missed deadline, we wait at least this long to say by how much it was missed.
constexpr Duration kShortestLinger = std::chrono::seconds(1);

struct Ending {
  Verdict verdict;
  Duration time;
  std::string reason;
};

Ending EndAt(Verdict verdict, Duration time, const std::string& clause) {
  return {verdict, time, absl::StrCat("at ", FormatDuration(time), " ", clause)};
}

class Run {
 public:
  Run(const Interface& interface, const Partition& partition, const Settings& settings,
      Adapter& adapter, absl::FunctionRef<void(const Event&)> record)
      : interface_(interface),
        settings_(settings),
        adapter_(adapter),
        record_(record),
        monitor_(interface, partition, settings.timing),
        strategy_(monitor_, settings.timing, settings.duration, settings.seed) {}

  absl::StatusOr<Result> Finish() {
    const absl::Status& status = monitor_.stepper().status();
    std::optional<Ending> ending;
    while (!ending && status.ok()) ending = gone_ ? StepAlone() : Step();
    if (absl::IsResourceExhausted(status)) {
      return Conclude(EndAt(Verdict::kInconclusive, adapter_.Now(), std::string(status.message())));
    }
    if (!ending || !status.ok()) return status;

    Result result = Conclude(*std::move(ending));
    if (result.verdict != Verdict::kPass) {
      result.allowed = DescribeAllowed(monitor_, last_accepted_, result.time);
      result.states = DescribeStates(monitor_, settings_.timing.unit, result.time);
    }
    return result;
  }

 private:
  // Waits for the planned input, the model's deadline or horizon, or the end, and acts on it.
  std::optional<Ending> Step() {
    std::optional<Event> input = strategy_.Plan(adapter_.Now());
    if (!monitor_.stepper().status().ok()) return std::nullopt;
    const Duration until = input ? input->time : NextStop();
    if (const Observation seen = adapter_.WaitUntil(until); seen.kind != Kind::kQuiet) {
      return React(seen);
    }

    // At the program's deadline an input may race its timeout, but must not excuse the lack of one.
    const bool due = monitor_.deadline() == until && monitor_.debtor() == Monitor::Debtor::kProgram;
    if (input && due && !adapter_.TimeoutIsDue()) input->order = Order::kProgramFirst;
    if (!input || input->order == Order::kProgramFirst) {
      if (const Observation seen = adapter_.Settle(); seen.kind != Kind::kQuiet) return React(seen);
      if (due) return MissedDeadline(until);
    }
    if (input) return Give(*std::move(input));
    if (until == settings_.duration) return End(until);
    if (monitor_.deadline()) return Stuck(until);
    monitor_.Wait(until);
    return std::nullopt;
  }

  // The same once the program has gone: only its silence is left to judge.
  std::optional<Ending> StepAlone() {
    const Duration until = NextStop();
    if (monitor_.deadline() == until && monitor_.debtor() == Monitor::Debtor::kProgram) {
      return EndAt(Verdict::kFail, until,
                   "the model requires an output, but the program has ended");
    }
    if (until < settings_.duration && monitor_.debtor() == Monitor::Debtor::kEnvironment) {
      monitor_.DropEnvironment();
      return std::nullopt;
    }
    if (until == settings_.duration || monitor_.deadline()) return End(adapter_.Now());
    monitor_.Wait(until);
    return std::nullopt;
  }

  Duration NextStop() const {
    return std::min(monitor_.deadline().value_or(monitor_.horizon()), settings_.duration);
  }

  std::optional<Ending> React(const Observation& seen) {
    const Duration now = adapter_.Now();
    if (seen.kind == Kind::kFault) return EndAt(Verdict::kFail, now, seen.text);
    if (seen.kind == Kind::kObstacle) return EndAt(Verdict::kInconclusive, now, seen.text);
    if (seen.kind == Kind::kGone) {
      gone_ = true;
      return std::nullopt;
    }
    ++outputs_;
    Note({now, seen.action});
    if (!monitor_.Take(seen.action, now)) return WrongOutput(seen.action, now);
    return Accept(now);
  }

  std::optional<Ending> Give(Event input) {
    const Duration planned = std::exchange(input.time, adapter_.Now());
    const auto cannot = [&](absl::string_view why) {
      return EndAt(
          Verdict::kInconclusive, input.time,
          absl::StrCat("the tester could not give ", interface_.Label(input.action), ": ", why));
    };
    if (const absl::Status sent = adapter_.Send(input.action); !sent.ok()) {
      return cannot(sent.message());
    }
    ++inputs_;
    Note(input);
    strategy_.NoteInput(input.time);
    input_lateness_ = strategy_.lateness();
    if (monitor_.Take(input.action, input.time, input.order)) return Accept(input.time);
    return cannot("the host held it up by " + FormatDuration(input.time - planned) +
                  ", which is more than the model and the tolerance allow");
  }

  void Note(const Event& event) {
    record_(event);
    if (last_events_.size() == kEventsKept) last_events_.pop_front();
    last_events_.push_back(event);
  }

  std::optional<Ending> Accept(Duration time) {
    events_at_one_instant_ = time == last_accepted_ ? events_at_one_instant_ + 1 : 1;
    last_accepted_ = time;
    if (events_at_one_instant_ <= kMaxEventsAtOneInstant) return std::nullopt;
    return EndAt(Verdict::kInconclusive, time,
                 absl::StrCat("time stopped passing: there were more than ", kMaxEventsAtOneInstant,
                              " inputs and outputs at this one instant"));
  }

  Ending WrongOutput(const Action& output, Duration time) {
    const std::string gave = "the program gave " + interface_.Label(output);
    if (monitor_.ProgramAllows(output, time)) {
      return EndAt(Verdict::kInconclusive, time,
                   gave + ", which the model of the environment cannot receive then");
    }
    if (monitor_.ProgramAllowedBeforeInput(output, time)) {
      return EndAt(Verdict::kInconclusive, time,
                   gave +
                       ", perhaps before it read the last input, and the model has no way to "
                       "take that input after this output");
    }
    const std::optional<Duration> miss = Miss(monitor_, output, time);
    if (!miss || *miss == Duration::zero()) {
      return EndAt(Verdict::kFail, time, gave + ", which the model does not allow");
    }
    return Mistimed(time, *miss,
                    absl::StrCat(gave, ", which is ", FormatDuration(abs(*miss)), " too ",
                                 *miss < Duration::zero() ? "early" : "late"));
  }

  Ending MissedDeadline(Duration deadline) {
    const std::string silent = "the model requires an output, but the program gave none";
    const Duration linger = std::max(deadline - last_accepted_, kShortestLinger);
    const Observation next = adapter_.WaitUntil(deadline + linger);
    if (next.kind != Kind::kOutput) return EndAt(Verdict::kFail, deadline, silent);

    const std::string clause = absl::StrCat(silent, "; ", interface_.Label(next.action), " came ",
                                            FormatDuration(adapter_.Now() - deadline), " later");
    const std::optional<Duration> miss = Miss(monitor_, next.action, adapter_.Now());
    return miss ? Mistimed(deadline, *miss, clause) : EndAt(Verdict::kFail, deadline, clause);
  }

  Ending Mistimed(Duration time, Duration miss, const std::string& clause) const {
    if (abs(miss) <= input_lateness_) {
      return EndAt(Verdict::kInconclusive, time,
                   absl::StrCat(clause, ", but the last input used up to ",
                                FormatDuration(input_lateness_), " of the tolerance"));
    }
    const Duration step = adapter_.LastSpinStep();
    if (abs(miss) >= step) return EndAt(Verdict::kFail, time, clause);
    return EndAt(Verdict::kInconclusive, time,
                 absl::StrCat(clause, ", but the program spins on the clock, which moved it on by ",
                              FormatDuration(step), " in one step"));
  }

  // Time cannot pass, and the program is not to blame.
  Ending Stuck(Duration time) {
    return EndAt(Verdict::kInconclusive, time,
                 (monitor_.debtor() == Monitor::Debtor::kModel
                      ? "the model stops time, and has no output that the program could have given"
                      : "the model of the environment lets no more time pass, but no input can be "
                        "given") +
                     Withheld());
  }

  Ending End(Duration time) const {
    const bool declares_inputs = std::ranges::count(interface_.declarations(), Direction::kInput,
                                                    &ActionDeclaration::direction) > 0;
    if (declares_inputs && inputs_ == 0 && !(gone_ && strategy_.had_a_chance())) {
      return {Verdict::kInconclusive, time,
              "no input could be given in " + FormatDuration(time) + Withheld()};
    }
    std::string reason = absl::StrCat("the program kept to the model ",
                                      gone_ ? "until it ended at " : "for ", FormatDuration(time));
    const Duration last_input = strategy_.last_input().value_or(time);
    if (strategy_.withheld() && last_input < time / 2) {
      absl::StrAppend(&reason, ", but got no input after ", FormatDuration(last_input), Withheld());
    }
    return {Verdict::kPass, time, reason};
  }

  std::string Withheld() const {
    const std::optional<Action>& input = strategy_.withheld();
    if (!input) return "";
    return absl::StrCat("; ", interface_.Label(*input),
                        " was held back, because the program may be in a state of the model that "
                        "has no edge for it");
  }

  Result Conclude(Ending ending) const {
    Result result = {ending.verdict, std::move(ending.reason), ending.time, inputs_, outputs_};
    if (result.verdict != Verdict::kPass) {
      result.last_events.assign(last_events_.begin(), last_events_.end());
    }
    return result;
  }

  const Interface& interface_;
  Settings settings_;
  Adapter& adapter_;
  absl::FunctionRef<void(const Event&)> record_;
  Monitor monitor_;
  Strategy strategy_;

  bool gone_ = false;
  uint64_t inputs_ = 0;
  uint64_t outputs_ = 0;
  std::deque<Event> last_events_;
  Duration last_accepted_{};
  Duration input_lateness_{};
  uint64_t events_at_one_instant_ = 0;
};

}  // namespace

absl::Status CheckSettings(const Settings& settings) {
  const Timing& timing = settings.timing;
  const Duration longest = Stamps::Longest(timing.unit);
  if (std::max({settings.duration, timing.tolerance, timing.UnitLength()}) <= longest) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("with this unit, the duration, the tolerance and the unit can be ",
                   FormatDuration(std::chrono::floor<std::chrono::seconds>(longest)), " at most"));
}

absl::StatusOr<Result> Test(const Interface& interface, const Partition& partition,
                            const Settings& settings, Adapter& adapter,
                            absl::FunctionRef<void(const Event&)> record) {
  if (absl::Status valid = CheckSettings(settings); !valid.ok()) return valid;
  return Run(interface, partition, settings, adapter, record).Finish();
}

}  // namespace lockstep::online
