// TraceAdapter: a script plays the program, or tells what a program did, or the model plays it.
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "absl/strings/str_cat.h"
#include "tester/online/zones/space.h"
#include "tester/tron/driver.h"
#include "tester/tron/printout.h"
#include "tester/tron/script.h"
#include "tester/tron/wire.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/random.h"

namespace lockstep::tron {
namespace {

using online::Action;
using online::Observation;
using std::chrono::microseconds;
using vclock::FormatDuration;
using Kind = ScriptCommand::Kind;

// So that the script's draws are not the tester's.
constexpr uint64_t kSeedOffset = 0x9e3779b97f4a7c15;

class TraceDriver : public Driver {
 public:
  using Driver::Driver;

  absl::Status Configure() override {
    std::string path;
    for (const std::string& word : options_.adapter_words) {
      if (word == "-t" || word == "-m" || word == "-e") {
        mode_ = static_cast<Mode>(word[1]);
      } else if (word.starts_with('-') || !std::exchange(path, word).empty()) {
        return Invalid("TraceAdapter takes -t, -m or -e and one preamble file, but not '" + word +
                       "'");
      }
    }
    if (path.empty()) return script_.ReadPreamble(signature_);
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.valid()) return absl::NotFoundError(path + ": " + std::strerror(errno));
    ScriptReader preamble(path, file.get());
    RETURN_IF_ERROR(preamble.ReadPreamble(signature_));
    return preamble.ExpectEnd();
  }

  void Adjust(online::Settings& settings) override {
    settings.passive = mode_ == Mode::kMonitor;
    settings.pace.order = online::Order::kInputFirst;
  }

  absl::Status Start() override {
    start_ = vclock::RealClock::now();
    return absl::OkStatus();
  }

  Duration Now() const override { return now_; }

  bool TimeoutIsDue() const override {
    return command_ && (command_->kind == Kind::kDelay || command_->kind == Kind::kOutput) &&
           due_ == now_;
  }

  absl::Status Send(online::Event& input) override {
    given_ = true;
    if (mode_ == Mode::kTest && (!command_ || command_->kind != Kind::kEndOfScript)) {
      inputs_.push_back(input.action);
    }
    return absl::OkStatus();
  }

  online::Evidence Inspect() override {
    if (mode_ != Mode::kTest || !given_ || read_) return {};
    return {.inputs = online::Evidence::Inputs::kUnread};
  }

  // An emulation plans one of the outputs that the model has, if possible one that is received.
  void Follow(Duration now, online::ZoneTracker& tracker) override {
    if (mode_ != Mode::kEmulate) return;
    command_ = ScriptCommand();
    const auto outputs_among = [&](std::vector<online::EnabledAction> all) {
      for (online::EnabledAction& one : all)
        one.window = one.window.Within({now, tracker.horizon()});
      std::erase_if(all, [&](const online::EnabledAction& one) {
        return one.window.empty() || signature_.IsInput(one.action);
      });
      return all;
    };
    std::vector<online::EnabledAction> enabled = outputs_among(EnabledIn(tracker));
    if (enabled.empty() && tracker.deadline_owner() == online::DeadlineOwner::kProgram) {
      enabled = outputs_among(tracker.EnabledOutputs());
    }
    if (enabled.empty()) return;
    const online::EnabledAction& chosen = random_.Pick(enabled);
    if (!tracker.deadline() && chosen.window.last == tracker.horizon() && random_.OneIn(2)) return;
    command_ = {.kind = Kind::kOutput, .action = chosen.action};
    due_ = Draw(chosen.window.first, chosen.window.last);
  }

 private:
  enum class Mode : char { kTest = 't', kMonitor = 'm', kEmulate = 'e' };

  absl::StatusOr<Observation> Next(Duration time, bool settle) override {
    while (true) {
      RETURN_IF_ERROR(CheckInterrupts());
      if (!command_ && !AwaitCommand(time)) break;
      if (!command_) RETURN_IF_ERROR(Begin());
      ASSIGN_OR_RETURN(const bool over, Continue(time, settle));
      if (!over) break;
      ScriptCommand done = *std::exchange(command_, std::nullopt);
      if (done.kind != Kind::kOutput) continue;
      const bool input = signature_.IsInput(done.action);
      return Observation{.kind = input ? Observation::Kind::kInput : Observation::Kind::kOutput,
                         .action = std::move(done.action),
                         .order = online::Order::kInputFirst};
    }
    RETURN_IF_ERROR(PassTo(time));
    return Observation();
  }

  Duration RealTime() const {
    return std::chrono::floor<microseconds>(vclock::RealClock::now() - start_);
  }

  absl::Status PassTo(Duration time) {
    while (!options_.clock_port && RealTime() < time) {
      RETURN_IF_ERROR(CheckInterrupts());
      AwaitReadable({}, time - RealTime());
    }
    now_ = std::max(now_, time);
    if (!options_.clock_port) stalls_.Skip(RealTime());  // The script's own times are exact.
    return absl::OkStatus();
  }

  // On the host's clock, time passes while the script's writer keeps us waiting.
  bool AwaitCommand(Duration time) {
    std::array<pollfd, 1> watched = {{{STDIN_FILENO}}};
    while (!options_.clock_port && !script_.HasCommand() && CaughtInterrupt() == 0) {
      if (AwaitReadable(watched, Duration::zero())) {
        script_.Fetch();
        continue;
      }
      if (RealTime() >= time) return false;
      AwaitReadable(watched, std::min(time - RealTime(), online::Stalls::kLookInterval));
      stalls_.Look(RealTime());
      now_ = std::max(now_, std::min(RealTime(), time));
    }
    return true;
  }

  // In whole microseconds, if the window holds one.
  Duration Draw(Duration first, Duration last) {
    const auto low = std::chrono::ceil<microseconds>(first);
    const auto high = std::chrono::floor<microseconds>(last);
    return low > high ? first : microseconds(random_.Between(low.count(), high.count()));
  }

  absl::Status Complain(const auto&... clause) const {
    return script_.ErrorAt(command_->line, absl::StrCat(clause...));
  }

  absl::Status Begin() {
    ASSIGN_OR_RETURN(ScriptCommand read, script_.ReadCommand(signature_));
    ScriptCommand& command = command_.emplace(std::move(read));
    begun_ = now_;
    if (command.kind == Kind::kStop) return absl::CancelledError("the recording stops");
    RETURN_IF_ERROR(mode_ == Mode::kMonitor ? MakeObserved() : CheckDirections());
    const Duration last = command.when.last.From(now_);
    if (last < now_ && mode_ == Mode::kMonitor) {
      return Complain("time goes back from ", FormatDuration(now_), " to ", FormatDuration(last));
    }
    due_ = Draw(std::max(now_, command.when.first.From(now_)), std::max(now_, last));
    return absl::OkStatus();
  }

  // To a monitor, an input is one more event to hand on.
  absl::Status MakeObserved() {
    const std::vector<Expectation> listed = std::exchange(command_->expectations, {});
    if (command_->kind != Kind::kInput) return absl::OkStatus();
    if (listed.size() != 1 || !listed.front().action) {
      return Complain("under -m, an input line must name the one input that came");
    }
    command_->kind = Kind::kOutput;
    command_->action = *listed.front().action;
    command_->when = listed.front().when.value_or(When());
    return absl::OkStatus();
  }

  absl::Status CheckDirections() const {
    if (command_->kind == Kind::kOutput && signature_.IsInput(command_->action)) {
      return Complain(signature_.Label(command_->action) + " is an input, not an output");
    }
    for (const Expectation& expected : command_->expectations) {
      if (!expected.action || signature_.IsInput(*expected.action)) continue;
      return Complain(signature_.Label(*expected.action) + " is an output, not an input");
    }
    return absl::OkStatus();
  }

  // Drops the first input that has come, if the command expects it.
  bool TakeExpectedInput() {
    const bool taken = std::ranges::any_of(command_->expectations, [&](const Expectation& one) {
      const auto& [action, when] = one;
      return (!action || action == inputs_.front()) &&
             (!when || (when->first.From(begun_) <= now_ && now_ <= when->last.From(begun_)));
    });
    if (taken) inputs_.pop_front();
    return taken;
  }

  // Goes on with the command up to `time`, and says whether it is over.
  absl::StatusOr<bool> Continue(Duration time, bool settle) {
    if (command_->kind == Kind::kEndOfScript) return false;
    read_ = read_ || !inputs_.empty();
    if (command_->kind == Kind::kInput) return ContinueInput(time);
    if (!inputs_.empty()) {
      // One that comes just as a delay ends may be meant for the next command.
      if (TakeExpectedInput() || due_ == now_) return true;
      return Complain("the script did not expect the input ", signature_.Label(inputs_.front()),
                      " at ", FormatDuration(now_));
    }
    const bool immediate = command_->kind == Kind::kOutput && mode_ == Mode::kTest;
    if (due_ > time || (due_ == time && !settle && !immediate)) return false;
    RETURN_IF_ERROR(PassTo(due_));
    return true;
  }

  absl::StatusOr<bool> ContinueInput(Duration time) {
    for (; !inputs_.empty(); inputs_.pop_front()) {
      if (TakeExpectedInput()) return true;
    }
    Duration last = now_;
    for (const Expectation& expected : command_->expectations) {
      last = std::max(last, expected.when ? expected.when->last.From(begun_) : Duration::max());
    }
    if (last >= time) return false;
    RETURN_IF_ERROR(PassTo(last));
    return Complain("none of these inputs had come by " + FormatDuration(last));
  }

  vclock::Random random_{options_.seed + kSeedOffset};
  ScriptReader script_{"standard input", STDIN_FILENO};
  Mode mode_ = Mode::kTest;
  vclock::RealInstant start_;
  Duration now_{};

  std::optional<ScriptCommand> command_;
  Duration begun_{};
  Duration due_{};
  std::deque<Action> inputs_;  // They all came at this instant.
  bool given_ = false;
  bool read_ = false;
};

}  // namespace

std::unique_ptr<Driver> MakeTraceDriver(const Options& options, Signature& signature) {
  return std::make_unique<TraceDriver>(options, signature);
}

}  // namespace lockstep::tron
