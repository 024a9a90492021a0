#include "tester/adapter/fmi/cosimulation.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <numeric>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/adapter/codec/scaling.h"
#include "tester/adapter/fmi/bare_clock.h"
#include "tester/adapter/fmi/host_process.h"
#include "tester/adapter/fmi/lateness.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::fmi {
namespace {

using online::Action;
using online::Observation;
using vclock::FormatDuration;
using Kind = Observation::Kind;

constexpr Duration kNanosecond(1);
constexpr size_t kMostSettingsKept = 4096;
constexpr size_t kMostBracketsKept = 10'000;
constexpr double kLargestValue = 1e18;

// On the host's clock, shorter steps are taken several at a time.
constexpr Duration kShortestSleep = std::chrono::milliseconds(1);

class Coupled final : public Cosimulation {
 public:
  // On the host's clock, `slack` is how late an event may be handed on.
  Coupled(const spec::Spec& spec, std::unique_ptr<HostProcess> host,
          std::unique_ptr<adapter::Program> program, std::optional<Duration> slack)
      : spec_(spec),
        fmus_(spec.cosimulation->fmus),
        couplings_(spec.cosimulation->couplings),
        host_(std::move(host)),
        program_(std::move(program)),
        slack_(slack),
        unseen_(fmus_.size()) {
    couplings_.resize(spec.actions.size());  // The model may have added some.
    lateness_ = LatenessOf(couplings_, host_->manners());
    std::set<std::optional<size_t>> speakers;
    bool watches_outputs = false;
    for (size_t i = 0; i < couplings_.size(); ++i) {
      const std::optional<spec::Trigger>& trigger = couplings_[i].trigger;
      watching_ = watching_ || IsWatch(couplings_[i]);
      if (spec.actions[i].direction != online::Direction::kOutput) continue;
      speakers.insert(trigger ? std::optional(trigger->variable.fmu) : std::nullopt);
      fmus_give_outputs_ = fmus_give_outputs_ || trigger.has_value();
      watches_outputs = watches_outputs || IsWatch(couplings_[i]);
    }
    order_is_at_stake_ = watches_outputs && speakers.size() > 1;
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
    const spec::Coupling& coupling = couplings_[input.action.declaration];
    if (coupling.trigger) return absl::FailedPreconditionError("only its FMU can raise that input");
    for (const spec::Transfer& set : coupling.sets) {
      Unseen& unseen = unseen_[set.variable.fmu];
      if (input.time >= unseen.until) unseen.names.clear();
      if (unseen.names.insert(set.variable.name).second) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "the FMU ", fmus_[set.variable.fmu].name, " has not yet seen the last value of ",
          set.variable.name, ", and the model of the environment cannot wait for that"));
    }
    for (const spec::Transfer& set : coupling.sets) {
      unseen_[set.variable.fmu].until = SamplerOf(set.variable.fmu).HasReadBy(input.time);
    }
    return Deliver(input);
  }

  void Adjust(online::Settings& settings) const {
    for (size_t fmu = 0; fmu < fmus_.size(); ++fmu) {
      online::Sampler& sampler = settings.samplers.emplace_back(SamplerOf(fmu));
      for (int i = 0; i < std::ssize(couplings_); ++i) {
        const auto is_its = [&](const spec::Transfer& set) { return set.variable.fmu == fmu; };
        if (std::ranges::any_of(couplings_[i].sets, is_its)) sampler.inputs.push_back(i);
      }
    }
    settings.timing.Widen(lateness_.input, lateness_.Oldest());
    Duration lead{};
    for (const spec::Coupling& coupling : couplings_) {
      if (!IsWatch(coupling) || !coupling.is_output || !coupling.Steers()) continue;
      lead = std::max(lead, host_->manners()[coupling.trigger->variable.fmu].lead);
    }
    settings.timing.tolerance += lead;

    // Inputs come where the FMUs can take them at once, unless that would restrict the program's.
    Duration grain = settings.pace.grain;
    for (size_t i = 0; i < couplings_.size(); ++i) {
      if (!spec_.actions[i].IsGivenByTester()) continue;
      if (couplings_[i].reaches_program) return;
      for (const spec::Transfer& set : couplings_[i].sets) {
        grain = std::max(grain, host_->manners()[set.variable.fmu].grain);
      }
    }
    settings.pace.grain = grain;
  }

  Precision precision() const override {
    Precision precision = precision_;
    const std::vector<Manner>& manners = host_->manners();
    precision.watches = watching_;
    precision.blind =
        (watching_ || precision.steered) && std::ranges::any_of(manners, &Manner::blind);
    if (std::ranges::any_of(manners, &Manner::may_narrow)) {
      precision.excess_width = lateness_.input + lateness_.Oldest();
    }
    precision.unseen_pulse = std::ranges::max(manners, {}, &Manner::unseen_pulse).unseen_pulse;
    precision.calls = host_->calls();
    return precision;
  }

  std::vector<std::string> Caveats() const {
    std::vector<std::string> caveats;
    for (size_t fmu = 0; fmu < fmus_.size(); ++fmu) {
      const Manner& manner = host_->manners()[fmu];
      if (manner.remark.empty()) continue;
      caveats.push_back(absl::StrCat("the FMU ", fmus_[fmu].name, " ", manner.remark,
                                     ", so its events come up to ", FormatDuration(manner.width),
                                     " late"));
    }
    caveats.insert(caveats.end(), notes_.begin(), notes_.end());
    return caveats;
  }

  adapter::Diagnostics Diagnose() const override {
    adapter::Diagnostics diagnostics = program_->Diagnose();
    diagnostics.caveats = Caveats();
    std::vector<std::string>& hints = diagnostics.hints;
    std::ranges::copy(diagnostics.caveats, std::back_inserter(hints));
    for (size_t i = 0; i < couplings_.size(); ++i) {
      if (couplings_[i].sets.empty() || lateness_.ages[i] == Duration::zero()) continue;
      hints.push_back(absl::StrCat(
          spec_.actions[i].channel, " sets its variables up to ", FormatDuration(lateness_.ages[i]),
          " late, which shifts what follows", lateness_.loops[i] ? " further each time" : ""));
    }
    for (size_t i = 0; i < couplings_.size(); ++i) {
      const std::optional<spec::Trigger>& trigger = couplings_[i].trigger;
      if (!trigger || !couplings_[i].is_output || IsUnderTest(trigger->variable.fmu)) continue;
      hints.push_back(absl::StrCat(spec_.actions[i].channel, " comes from the FMU ",
                                   fmus_[trigger->variable.fmu].name,
                                   ", so it is judged as an output of the whole loop"));
    }
    if (failed_after_) {
      hints.push_back("the FMU had got as far as " + FormatDuration(*failed_after_));
    }
    for (const std::string& line : host_->LastLogLines()) hints.push_back("FMU log: " + line);
    return diagnostics;
  }

 private:
  // The variables that the tester has set in one FMU, and that no step has used yet.
  struct Unseen {
    Duration until{};
    std::set<std::string> names;
  };

  online::Sampler SamplerOf(size_t fmu) const {
    return {.grain = host_->manners()[fmu].grain, .period = host_->manners()[fmu].resolution};
  }

  bool IsUnderTest(size_t fmu) const { return spec_.cosimulation->under_test == fmu; }

  // At one instant the order is: the FMUs' outputs, the program's, each of the FMUs' inputs with
  // the program's answers to it, and only then the tester's turn.
  Observation Next(bool settle) {
    while (ready_.empty()) {
      if (ending_) return *ending_;
      const Duration now = slack_ ? std::min(Now(), awaited_) : Now();
      if (!tie_.empty()) {
        if (!Interleave()) Release();
      } else if (answer_ && answer_->time <= now) {
        Accept(*std::exchange(answer_, std::nullopt));
      } else if (!answer_ && due_ <= now) {
        Ask(now);
      } else if (held_until_ <= now) {
        if (!inputs_may_overtake_ || !AskForOrder()) Release();
      } else if (!raised_inputs_.empty()) {
        if (!RunProgram(std::nullopt)) RaiseInput();
      } else if (!settle && now < awaited_) {
        Wait(now);
      } else if (!RunProgram(settle ? std::nullopt : std::optional(awaited_))) {
        if (answer_ || asked_until_ >= now) return {};
        Ask(now);  // No silence is judged while an FMU may have failed unnoticed.
      }
    }
    Observation first = std::move(ready_.front());
    ready_.pop_front();
    return first;
  }

  void Wait(Duration now) {
    const Duration end = std::min(awaited_, held_until_);
    const bool goes_first = watching_ && !slack_;
    if (goes_first && !answer_ && due_ <= end) {
      if (RunProgram(std::nullopt)) return;
      const Duration safe = std::clamp(program_->NextChange(), now + kNanosecond, end);
      if (due_ <= safe) Ask(safe);
      if (ending_ || !ready_.empty()) return;
    }
    // Stopping short of the FMUs' next point saves asking for that one alone.
    const Duration stop = answer_ ? answer_->time : due_ - (goes_first ? kNanosecond : Duration());
    RunProgram(std::min(end, stop));
  }

  // Waits, or with no time settles. Returns whether the program did anything.
  bool RunProgram(std::optional<Duration> until) {
    Observation seen = overheard_ ? *std::exchange(overheard_, std::nullopt)
                       : until    ? program_->WaitUntil(*until)
                                  : program_->Settle();
    if (seen.kind == Kind::kQuiet) return false;
    if (seen.kind == Kind::kGone && fmus_give_outputs_) {
      // Otherwise the program would be blamed for outputs that the FMUs have still to give.
      seen = {.kind = Kind::kObstacle,
              .text = "the program ended, and its FMUs cannot go on alone"};
    }
    if (seen.kind != Kind::kOutput) {
      End(std::move(seen));
      return true;
    }
    if (seen.strands.empty()) Forward(seen.action);
    for (const online::Strand& strand : seen.strands) {
      for (const Action& output : strand.outputs) Forward(output);
    }
    if (!order_is_at_stake_) {
      ready_.push_back(std::move(seen));
      return true;
    }
    if (seen.strands.empty()) held_of_program_.push_back(std::move(seen.action));
    std::ranges::move(seen.strands, std::back_inserter(held_));
    Hold();
    return true;
  }

  void End(Observation ending) {
    Release();
    if (!ending_) ending_ = std::move(ending);
  }

  void Ask(Duration limit, bool interrupts = false) {
    const auto stopped = [&] {
      if (!overheard_) overheard_ = program_->WaitUntil(Now());
      if (overheard_->kind == Kind::kQuiet) overheard_.reset();
      return overheard_ && overheard_->kind == Kind::kObstacle;
    };
    std::optional<Reply> reply =
        host_->Ask({std::exchange(settings_, {}), limit, interrupts}, stopped);
    if (!reply) return End(*overheard_);
    std::ranges::move(reply->notes, std::back_inserter(notes_));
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
         .text = absl::StrCat("the FMU ", fmus_[failure.fmu].name, " ", failure.text)});
  }

  void NoteLateness(const Reply& reply) {
    size_t late = 0;
    bool steers = false;
    for (const Raised& raised : reply.raised) {
      if (raised.lateness == Duration::zero()) continue;
      const spec::Coupling& coupling = couplings_[raised.action];
      const size_t fmu = coupling.trigger->variable.fmu;
      ++late;
      steers = steers || coupling.Steers();
      precision_.lateness = std::max(precision_.lateness, raised.lateness);
      precision_.last_raised = reply.time;
      if (raised.lateness > host_->manners()[fmu].resolution &&
          precision_.brackets.size() < kMostBracketsKept) {
        precision_.brackets.push_back({fmu, reply.time - raised.lateness, reply.time});
      }
    }
    precision_.steered = precision_.steered || steers;
    if (steers && late > 1) precision_.last_tie = reply.time;
  }

  void Accept(const Reply& reply) {
    if (reply.failure) {
      failed_after_ = reply.time;
      return Fail(*reply.failure);
    }
    NoteLateness(reply);
    const size_t held_before = held_.size();
    bool watched_input = false;
    bool watched_output = false;
    for (const Raised& raised : reply.raised) {
      std::optional<Action> action = ActionOf(raised);
      if (!action) return;
      const spec::Coupling& coupling = couplings_[raised.action];
      if (IsWatch(coupling)) (coupling.is_output ? watched_output : watched_input) = true;
      if (!coupling.is_output) {
        raised_inputs_.push_back(*std::move(action));
        continue;
      }
      Forward(*action);
      held_.push_back({{*std::move(action)}});
    }
    if (watched_input && watched_output) inputs_may_overtake_ = true;
    if (held_.size() > held_before) Hold();
  }

  // An FMU that is in mid-step may have an output to come that truly came first. Then all are held
  // until it is raised, and handed on in no order.
  void Hold() {
    if (held_until_ != kNever) return;
    held_until_ = slack_ ? std::min(Now(), awaited_) : Now();
    if (order_is_at_stake_ && !answer_) Ask(held_until_, true);
  }

  // Inputs and outputs that crossed their thresholds in one step did so in an unknown order, so the
  // model chooses. Returns false once the held outputs are to be handed on as they are.
  bool Interleave() {
    const std::vector<online::Candidate> tie = std::exchange(tie_, {});
    std::vector<std::vector<Action>*> queues = HeldQueues();
    const bool alone = queues.size() == 1 && queues[0]->size() == 1;
    for (size_t i = 0; i < queues.size(); ++i) {
      if (!tie[i].allowed) queues[i] = nullptr;
    }
    std::erase(queues, nullptr);
    if (queues.size() == 1 && !alone) {
      ready_.push_back({Kind::kOutput, std::move(queues[0]->front())});
      queues[0]->erase(queues[0]->begin());
      std::erase_if(held_, [](const online::Strand& strand) { return strand.outputs.empty(); });
      return true;
    }
    if (queues.size() > 1) return false;
    if (RunProgram(std::nullopt)) return true;
    if (raised_inputs_.empty() || !tie.back().allowed) return false;

    // If the output fits too, the tester follows both orders, since it may cross the input.
    RaiseInput();
    return queues.empty();
  }

  std::vector<std::vector<Action>*> HeldQueues() {
    std::vector<std::vector<Action>*> queues;
    for (online::Strand& strand : held_) queues.push_back(&strand.outputs);
    if (!held_of_program_.empty()) queues.push_back(&held_of_program_);
    return queues;
  }

  bool AskForOrder() {
    for (const std::vector<Action>* queue : HeldQueues()) tie_.push_back({queue->front()});
    if (!raised_inputs_.empty()) tie_.push_back({raised_inputs_.front()});
    if (tie_.empty()) return RunProgram(std::nullopt);
    ready_.push_back({.kind = Kind::kTie, .candidates = tie_});
    return true;
  }

  void Release() {
    held_until_ = kNever;
    inputs_may_overtake_ = false;
    std::vector<online::Strand> strands = std::exchange(held_, {});
    if (!held_of_program_.empty()) strands.push_back({std::exchange(held_of_program_, {})});
    if (strands.size() == 1) {
      for (Action& output : strands[0].outputs)
        ready_.push_back({Kind::kOutput, std::move(output)});
    } else if (!strands.empty()) {
      for (online::Strand& strand : strands) strand.ranked = false;
      ready_.push_back({.kind = Kind::kOutput, .action = strands[0].outputs[0]});
      ready_.back().strands = std::move(strands);
    }
  }

  void RaiseInput() {
    online::Event input = {.action = std::move(raised_inputs_.front())};
    raised_inputs_.pop_front();
    const absl::Status sent = Deliver(input);
    if (sent.ok()) return ready_.push_back({Kind::kInput, std::move(input.action)});
    End({.kind = Kind::kObstacle,
         .text = absl::StrCat("the program could not be given ",
                              online::Label(spec_.actions, input.action), ": ", sent.message())});
  }

  absl::Status Deliver(online::Event& input) {
    if (couplings_[input.action.declaration].reaches_program) {
      RETURN_IF_ERROR(program_->Send(input));
    }
    Forward(input.action);
    return absl::OkStatus();
  }

  // Sets the variables that the action is tied to.
  void Forward(const Action& action) {
    const std::vector<spec::Transfer>& sets = couplings_[action.declaration].sets;
    if (sets.empty()) return;
    const Duration now = Now();
    for (size_t i = 0; i < sets.size(); ++i) {
      const spec::Transfer& set = sets[i];
      const Duration wait = RoundedUp(now, host_->manners()[set.variable.fmu].grain) - now;
      precision_.lateness = std::max(precision_.lateness, wait);
      precision_.steered = precision_.steered || wait > Duration::zero();
      double value = set.constant;
      if (set.carried && *set.carried < action.values.size()) {
        value = static_cast<double>(action.values[*set.carried]);
      } else if (set.carried) {
        const size_t signal = *set.carried - action.values.size();
        value = adapter::WithoutNoise(
            std::midpoint(action.signals[signal].low, action.signals[signal].high) /
            spec_.wordings[action.declaration].scalings[signal].scale);
      }
      settings_.push_back(
          {now, static_cast<size_t>(action.declaration), i, value * set.times / set.over});
    }
    if (watching_) due_ = std::min(due_, now + kNanosecond);
    if (settings_.size() >= kMostSettingsKept) due_ = std::min(due_, now);
  }

  std::optional<Action> ActionOf(const Raised& raised) {
    Action action = {static_cast<int>(raised.action)};
    const size_t values = spec_.actions[raised.action].values.size();
    for (size_t i = 0; i < raised.readings.size(); ++i) {
      const spec::Transfer& get = couplings_[raised.action].gets[i];
      const double reading = raised.readings[i] * get.times / get.over;
      if (std::abs(reading) > kLargestValue) {
        Fail({get.variable.fmu, true,
              absl::StrCat("gave \"", raised.readings[i], "\" for ", get.variable.name,
                           ", which no model can hold")});
        return std::nullopt;
      }
      if (i < values) {
        action.values.push_back(std::llround(reading));
      } else {
        action.signals.push_back(
            adapter::FromWire(reading, spec_.wordings[raised.action].scalings[i - values]));
      }
    }
    return action;
  }

  const spec::Spec& spec_;
  const std::vector<spec::Fmu>& fmus_;
  std::vector<spec::Coupling> couplings_;
  std::unique_ptr<HostProcess> host_;
  std::unique_ptr<adapter::Program> program_;  // After the host, so that its world ends first.
  const std::optional<Duration> slack_;
  Lateness lateness_;
  Precision precision_;
  bool fmus_give_outputs_ = false;
  bool watching_ = false;           // Some FMU raises events at times that only it can find.
  bool order_is_at_stake_ = false;  // Some of those are outputs, and others give outputs too.

  Duration awaited_{};
  Duration asked_until_{};
  Duration due_{};                 // The FMUs raise nothing before this, besides `answer_`.
  std::optional<Reply> answer_;    // Events or a failure, until the world has caught up with them.
  std::vector<Setting> settings_;  // For the next request.
  std::vector<Unseen> unseen_;     // By FMU.

  std::deque<Action> raised_inputs_;
  std::vector<online::Strand> held_;
  std::vector<Action> held_of_program_;
  Duration held_until_ = kNever;
  std::vector<online::Candidate> tie_;
  bool inputs_may_overtake_ = false;      // A raised input may be older than a held output.
  std::optional<Observation> overheard_;  // From the program, while we waited for the FMUs.
  std::deque<Observation> ready_;
  std::optional<Observation> ending_;  // Comes after all that is ready.
  std::optional<Duration> failed_after_;
  std::vector<std::string> notes_;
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
                                     ? StartBareClock(world)
                                     : adapter::StartProgram(spec, settings, world));
  if (!on_host_clock) host->ShareCpus();
  auto coupled = std::make_unique<Coupled>(spec, std::move(host), std::move(program), slack);
  coupled->Adjust(settings);
  return coupled;
}

bool HasFmuUnderTest(const spec::Spec& spec) {
  return spec.cosimulation != nullptr && spec.cosimulation->under_test.has_value();
}

absl::Status ReplaceFmuUnderTest(spec::Spec& spec) {
  const std::vector<std::string>& words = spec.sut.command;
  if (words.empty()) return absl::OkStatus();
  if (words.size() > 1 || !absl::EndsWithIgnoreCase(words[0], ".fmu")) {
    return absl::InvalidArgumentError(
        spec.path + ": an FMU is under test, so only another FILE.fmu can take its place");
  }
  auto changed = std::make_shared<spec::Cosimulation>(*spec.cosimulation);
  changed->fmus[*changed->under_test].file =
      std::filesystem::path(spec.sut.command_folder) / words[0];
  spec.cosimulation = std::move(changed);
  return absl::OkStatus();
}

std::vector<std::string> FmuFiles(const spec::Spec& spec) {
  std::vector<std::string> files;
  if (spec.cosimulation == nullptr) return files;
  for (const spec::Fmu& fmu : spec.cosimulation->fmus) files.push_back(fmu.file);
  return files;
}

}  // namespace lockstep::fmi
