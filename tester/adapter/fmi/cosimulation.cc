#include "tester/adapter/fmi/cosimulation.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/adapter/fmi/accuracy.h"
#include "tester/adapter/fmi/host_process.h"
#include "tester/adapter/fmi/pending.h"
#include "tester/adapter/process/start.h"
#include "vclock/base/containers.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::fmi {
namespace {

using online::Action;
using online::Observation;
using Kind = Observation::Kind;

constexpr Duration kNanosecond(1);
constexpr size_t kMostSettingsKept = 4096;

// On the host's clock, shorter steps are taken several at a time.
constexpr Duration kShortestSleep = std::chrono::milliseconds(1);

// Decides who goes next, the FMUs or the program, and how far.
class Coupled final : public Cosimulation {
 public:
  // On the host's clock, `slack` is how late an event may be handed on.
  Coupled(const spec::Spec& spec, std::unique_ptr<HostProcess> host,
          std::unique_ptr<adapter::System> program, std::optional<Duration> slack,
          online::Settings& settings)
      : spec_(spec), host_(std::move(host)), program_(std::move(program)), slack_(slack) {
    settings.samplers = couplings_.samplers;
    accuracy_.ApplyTo(settings);
  }

  Duration Now() const override { return program_->Now(); }
  bool TimeoutIsDue() const override { return program_->TimeoutIsDue(); }
  void FinishSpins() override { program_->FinishSpins(); }
  online::Stalls* stalls() override { return program_->stalls(); }
  online::Evidence Inspect() override { return program_->Inspect(); }
  std::optional<std::string> Drain() override { return program_->Drain(); }

  Observation WaitUntil(Duration time) override {
    awaited_ = time;
    return Next(false);
  }

  Observation Settle() override { return Next(true); }

  absl::Status Send(online::Event& input) override {
    RETURN_IF_ERROR(couplings_.Admit(input));
    return Deliver(input);
  }

  Precision precision() const override {
    Precision precision = accuracy_.precision();
    precision.calls = host_->calls();
    return precision;
  }

  adapter::Diagnosis Diagnose() const override {
    adapter::Diagnosis diagnosis = program_->Diagnose();
    diagnosis.caveats = notes_;
    std::vector<std::string>& hints = diagnosis.hints;
    Extend(hints, notes_);
    accuracy_.AddHints(hints);
    for (size_t i = 0; i < spec_.actions.size(); ++i) {
      const std::optional<spec::FmuTrigger>& trigger = couplings_[i].trigger;
      if (!trigger || !couplings_[i].is_output || IsUnderTest(trigger->variable.fmu)) continue;
      hints.push_back(absl::StrCat(spec_.actions[i].channel, " comes from ",
                                   NameOf(trigger->variable.fmu),
                                   ", so it is judged as an output of the whole loop"));
    }
    if (failed_after_) {
      hints.push_back("the FMU had got as far as " + vclock::FormatDuration(*failed_after_));
    }
    for (const std::string& line : host_->LastLogLines()) hints.push_back("FMU log: " + line);
    return diagnosis;
  }

 private:
  bool IsUnderTest(size_t fmu) const { return spec_.cosimulation->under_test == fmu; }
  std::string NameOf(size_t fmu) const { return "the FMU " + spec_.cosimulation->fmus[fmu].name; }

  // The instant that is being served. On the host's clock, time may have gone beyond it.
  Duration Present() const { return slack_ ? std::min(Now(), awaited_) : Now(); }

  // At one instant the order is: the FMUs' outputs, the program's, each of the FMUs' inputs with
  // the program's answers to it, and only then the tester's turn.
  Observation Next(bool settle) {
    while (seen_.empty()) {
      const Duration now = Present();
      if (pending_.has_tie()) {
        if (!FollowAnswer()) Release();
      } else if (answer_ && answer_->time <= now) {
        Accept(*std::exchange(answer_, std::nullopt));
      } else if (!answer_ && due_ <= now) {
        Ask(now);
      } else if (held_until_ <= now) {
        if (!inputs_may_overtake_ || !(pending_.OfferTie() || RunProgram(std::nullopt))) Release();
      } else if (pending_.has_inputs()) {
        if (!RunProgram(std::nullopt)) RaiseInput();
      } else if (!settle && now < awaited_) {
        Wait(now);
      } else if (!RunProgram(settle ? std::nullopt : std::optional(awaited_))) {
        if (answer_ || asked_until_ >= now) return {};
        Ask(now);  // No silence is judged while an FMU may have failed unnoticed.
      }
    }
    return seen_.Pop();
  }

  void Wait(Duration now) {
    const Duration end = std::min(awaited_, held_until_);
    const bool goes_first = couplings_.has_watches && !slack_;
    if (goes_first && !answer_ && due_ <= end) {
      if (RunProgram(std::nullopt)) return;
      const Duration safe = std::clamp(program_->NextChange(), now + kNanosecond, end);
      if (due_ <= safe) Ask(safe);
      if (!seen_.empty()) return;
    }
    // Stopping short of the FMUs' next point saves asking for that one alone.
    const Duration stop = answer_ ? answer_->time : due_ - (goes_first ? kNanosecond : Duration());
    RunProgram(std::min(end, stop));
  }

  // Waits, or with no time settles. Returns whether the program did anything.
  bool RunProgram(std::optional<Duration> until) {
    Observation seen = seen_meanwhile_ ? *std::exchange(seen_meanwhile_, std::nullopt)
                       : until         ? program_->WaitUntil(*until)
                                       : program_->Settle();
    if (seen.kind == Kind::kQuiet) return false;
    if (seen.kind == Kind::kGone && couplings_.fmus_give_outputs) {
      // Otherwise the program would be blamed for outputs that the FMUs have still to give.
      seen = {.kind = Kind::kObstacle,
              .text = "the program ended, and its FMUs cannot go on alone"};
    }
    if (seen.kind != Kind::kOutput) {
      End(std::move(seen));
      return true;
    }
    if (seen.sequences.empty()) Forward(seen.action);
    for (const online::OutputSequence& sequence : seen.sequences) {
      for (const Action& output : sequence.outputs) Forward(output);
    }
    if (couplings_.order_is_at_stake) {
      pending_.AddOutputsOfProgram(std::move(seen));
      Hold();
    } else {
      seen_.events.push_back(std::move(seen));
    }
    return true;
  }

  void End(Observation ending) {
    Release();
    seen_.End(std::move(ending));
  }

  void Ask(Duration limit, bool interrupts = false) {
    const auto stopped = [&] {
      if (!seen_meanwhile_) seen_meanwhile_ = program_->WaitUntil(Now());
      if (seen_meanwhile_->kind == Kind::kQuiet) seen_meanwhile_.reset();
      return seen_meanwhile_ && seen_meanwhile_->kind == Kind::kObstacle;
    };
    std::optional<Reply> reply =
        host_->Ask({std::exchange(settings_, {}), limit, interrupts}, stopped);
    if (!reply) return End(*seen_meanwhile_);
    Extend(notes_, std::move(reply->notes));
    asked_until_ = reply->time;
    due_ = reply->due;
    if (reply->coming) held_until_ = *reply->coming;
    if (slack_ && !reply->failure && Now() - reply->time > *slack_) {
      return End({.kind = Kind::kObstacle,
                  .text = "the FMUs fell behind real time by more than the tolerance"});
    }
    if (reply->failure || !reply->raised.empty()) {
      answer_ = std::move(reply);
    } else if (slack_) {
      due_ = std::max(due_, limit + kShortestSleep);
    }
  }

  void Fail(const Failure& failure) {
    const bool at_fault = failure.is_fault && IsUnderTest(failure.fmu);
    End({.kind = at_fault ? Kind::kFault : Kind::kObstacle,
         .text = absl::StrCat(NameOf(failure.fmu), " ", failure.text)});
  }

  void Accept(const Reply& reply) {
    if (reply.failure) {
      failed_after_ = reply.time;
      return Fail(*reply.failure);
    }
    accuracy_.NoteRaised(reply);
    bool has_outputs = false;
    bool watched_input = false;
    bool watched_output = false;
    for (const Raised& raised : reply.raised) {
      const spec::Coupling& coupling = couplings_[raised.action];
      absl::StatusOr<Action> action = couplings_.ActionOf(raised);
      if (!action.ok()) {
        return Fail({coupling.trigger->variable.fmu, true, std::string(action.status().message())});
      }
      if (IsWatch(coupling)) (coupling.is_output ? watched_output : watched_input) = true;
      if (coupling.is_output) {
        Forward(*action);
        pending_.AddOutputOfFmu(*std::move(action));
        has_outputs = true;
      } else {
        pending_.AddInput(*std::move(action));
      }
    }
    if (watched_input && watched_output) inputs_may_overtake_ = true;
    if (has_outputs) Hold();
  }

  // An FMU that is in mid-step may have an output to come that truly came first. Then all are held
  // until it is raised, and handed on in no order.
  void Hold() {
    if (held_until_ != kNever) return;
    held_until_ = Present();
    if (couplings_.order_is_at_stake && !answer_) Ask(held_until_, true);
  }

  // Inputs and outputs that crossed their thresholds in one step did so in an unknown order, so the
  // model chooses. Returns false once the held outputs are to be handed on as they are.
  bool FollowAnswer() {
    const PendingEvents::Answer allowed = pending_.TakeAnswer();
    if (allowed.outputs > 1) return false;
    if (allowed.handed_on || RunProgram(std::nullopt)) return true;
    if (!allowed.input) return false;

    // If the output is allowed too, the tester follows both orders, since it may cross the input.
    RaiseInput();
    return allowed.outputs == 0;
  }

  void Release() {
    held_until_ = kNever;
    inputs_may_overtake_ = false;
    pending_.ReleaseOutputs();
  }

  void RaiseInput() {
    online::Event input = {.action = pending_.TakeInput()};
    const absl::Status sent = Deliver(input);
    if (sent.ok()) return seen_.events.push_back({Kind::kInput, std::move(input.action)});
    End({.kind = Kind::kObstacle,
         .text = absl::StrCat("the program could not be given ",
                              online::Label(spec_.actions, input.action), ": ", sent.message())});
  }

  absl::Status Deliver(online::Event& input) {
    if (couplings_[input.action.declaration].reaches_program)
      RETURN_IF_ERROR(program_->Send(input));
    Forward(input.action);
    return absl::OkStatus();
  }

  // Sets the variables that the action is tied to.
  void Forward(const Action& action) {
    const std::vector<spec::Transfer>& sets = couplings_[action.declaration].sets;
    if (sets.empty()) return;
    const Duration now = Now();
    for (const spec::Transfer& set : sets) accuracy_.NoteSet(set, now);
    couplings_.AddSettings(action, now, settings_);
    if (couplings_.has_watches) due_ = std::min(due_, now + kNanosecond);
    if (settings_.size() >= kMostSettingsKept) due_ = std::min(due_, now);
  }

  const spec::Spec& spec_;
  std::unique_ptr<HostProcess> host_;
  std::unique_ptr<adapter::System> program_;  // After the host, so that its world ends first.
  const std::optional<Duration> slack_;
  Couplings couplings_{spec_, host_->ready().steppings};
  Accuracy accuracy_{couplings_};

  Duration awaited_{};
  Duration asked_until_{};
  Duration due_{};                 // The FMUs raise nothing before this, besides `answer_`.
  std::optional<Reply> answer_;    // Events or a failure, until the world has caught up with them.
  std::vector<Setting> settings_;  // For the next request.

  adapter::ObservationQueue seen_;
  PendingEvents pending_{seen_};
  Duration held_until_ = kNever;
  bool inputs_may_overtake_ = false;           // A raised input may be older than a held output.
  std::optional<Observation> seen_meanwhile_;  // From the program, while we waited for the FMUs.
  std::optional<Duration> failed_after_;
  std::vector<std::string> notes_ = host_->ready().notes;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Cosimulation>> StartCosimulation(const spec::Spec& spec,
                                                                online::Settings& settings,
                                                                const vclock::WorldOptions& world,
                                                                const Fineness& fineness) {
  const bool on_host_clock = world.clock == vclock::ClockKind::kHost;
  const std::optional<Duration> slack =
      on_host_clock ? std::optional(settings.timing.tolerance) : std::nullopt;
  ASSIGN_OR_RETURN(auto host,
                   HostProcess::Start({*spec.cosimulation, spec.folder, settings.seed,
                                       settings.duration, slack.value_or(Duration()), fineness},
                                      world.library_folder));
  ASSIGN_OR_RETURN(auto program, HasFmuUnderTest(spec)
                                     ? adapter::StartNoProgram(world)
                                     : adapter::StartProgram(spec, settings, world));
  if (!on_host_clock) host->ShareCpus();
  return std::make_unique<Coupled>(spec, std::move(host), std::move(program), slack, settings);
}

bool HasFmuUnderTest(const spec::Spec& spec) {
  return spec.cosimulation != nullptr && spec.cosimulation->under_test.has_value();
}

absl::Status ReplaceFmuUnderTest(spec::Spec& spec) {
  const std::vector<std::string>& words = spec.sut.command;
  if (words.empty()) return absl::OkStatus();
  if (words.size() > 1 || !absl::EndsWithIgnoreCase(words[0], ".fmu")) {
    return Invalid(spec.path +
                   ": an FMU is under test, so only another FILE.fmu can take its place");
  }
  auto changed = std::make_shared<spec::Cosimulation>(*spec.cosimulation);
  changed->fmus[*changed->under_test].file =
      std::filesystem::path(spec.sut.command_folder) / words[0];
  spec.cosimulation = std::move(changed);
  return absl::OkStatus();
}

std::vector<std::string> FmuFiles(const spec::Spec& spec) {
  if (spec.cosimulation == nullptr) return {};
  return Map(spec.cosimulation->fmus, &spec::Fmu::file);
}

}  // namespace lockstep::fmi
