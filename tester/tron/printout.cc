#include "tester/tron/printout.h"

#include <algorithm>
#include <cstdio>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/tron/script.h"
#include "vclock/base/errors.h"
#include "vclock/base/named_files.h"

namespace lockstep::tron {
namespace {

using online::Cause;
using online::Direction;
using std::chrono::microseconds;

constexpr int64_t kProgressStep = 10;

const char* WordFor(Verdict verdict) {
  if (verdict == Verdict::kPass) return "PASSED";
  return verdict == Verdict::kFail ? "FAILED" : "INCONCLUSIVE";
}

constexpr std::pair<Cause, const char*> kReasons[] = {
    {Cause::kNone, "Time out for testing"},
    {Cause::kWrongOutput, "Observed unacceptable output"},
    {Cause::kWrongValues, "Observed output with wrong values"},
    {Cause::kEarlyOutput, "Output produced too early"},
    {Cause::kLateOutput, "Output produced too late"},
    {Cause::kSilence, "IUT failed to produce output in time"},
    {Cause::kUnreceived, "Environment cannot accept the output"},
    {Cause::kInputRefused, "Input given too late, or not allowed"},
    {Cause::kInputMissing, "Environment failed to produce input in time"},
    {Cause::kTimeLock, "Model contains a deadlock"},
    {Cause::kTooManyStates, "State set too large"},
    {Cause::kDoubt, "Time stamps too uncertain"},
};

const char* ReasonFor(Cause cause) {
  const auto* const found =
      std::ranges::find(kReasons, cause, &std::pair<Cause, const char*>::first);
  return found == std::end(kReasons) ? "Test could not go on" : found->second;
}

void Print(absl::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

std::vector<online::EnabledAction> EnabledIn(online::ZoneTracker& tracker) {
  std::vector<semantics::Assignment> values;
  for (const int variable : tracker.free_variables()) {
    values.push_back({variable, tracker.interface().model().variables[variable].initial});
  }
  return tracker.Enabled(values);
}

absl::Status Printout::Open() {
  using Mode = vclock::OutputFile::Mode;
  const std::vector<std::string> named = vclock::FilesNamedBy(options_.adapter_words);
  std::vector<std::string> taken = {options_.model, options_.adapter};
  for (File* file : files()) {
    if (file->path.empty()) continue;
    RETURN_IF_ERROR(vclock::CheckOutput(file->flag, file->path, taken, named));
    auto output = vclock::OutputFile::Prepare(
        file->path, file == &statistics_ ? Mode::kAppend : Mode::kUnbuffered, file->kind);
    if (!output.ok()) return Prefixed(file->flag, output.status());
    file->output = *std::move(output);
    taken.push_back(file->path);
  }
  return absl::OkStatus();
}

void Printout::Tell(absl::string_view line) {
  const std::string text = WithoutVerdictWord(line) + "\n";
  verbose_.output ? verbose_.Write(text) : Print(text);
}

absl::Status Printout::BeginFiles() {
  absl::Status status;
  for (const File* file : files()) {
    if (!file->output) continue;
    file->output->Begin();
    status.Update(Prefixed(file->flag, file->output->status()));
  }
  return status;
}

void Printout::Begin(const online::Partition& partition, bool consistent) {
  if (!consistent) Print("WARNING: partitioning is inconsistent\n");
  if (!options_.quiet) {
    std::vector<std::string> environment;
    for (size_t i = 0; i < partition.environment.size(); ++i) {
      if (partition.environment[i]) environment.push_back(signature_.model().processes[i].name);
    }
    Print(WithoutVerdictWord(absl::StrCat(
        kVersionLine, "Clock: ", options_.clock_port ? "virtual" : "host",
        "\nSeed: ", options_.seed, "\nEmulation invariants: ", absl::StrJoin(environment, ", "),
        "\nTimeunit: ", signature_.unit() / microseconds(1), "us\nTimeout: ", signature_.timeout(),
        "mtu\nInputs:  ", signature_.List(Direction::kInput),
        "\nOutputs: ", signature_.List(Direction::kOutput), "\n")));
  }
  log_.Write(WritePreamble(signature_));
}

std::string Printout::Delay(Duration time) {
  if (time <= logged_) return "";
  logged_ = time;
  return WriteDelayUntil(time, signature_.unit());
}

// "(4;5]"
std::string Printout::RoundedWindow(Duration first, Duration last) const {
  const Duration unit = signature_.unit();
  first = std::max(first, Duration::zero());
  last = std::max(last, Duration::zero());
  const bool whole = last % unit == Duration::zero();
  return absl::StrCat(first % unit == Duration::zero() ? "[" : "(", first / unit, ";",
                      (last / unit) + (whole ? 0 : 1), whole ? "]" : ")");
}

void Printout::Record(const online::Event& event) {
  after_event_ = true;
  if (!log_.output && !Wants(kEvents)) return;
  const bool input = signature_.IsInput(event.action);
  const std::string label = signature_.Label(event.action);
  log_.Write(absl::StrCat(Delay(event.time), input ? "input " : "output ", label, ";\n"));
  if (!Wants(kEvents)) return;
  const Duration time = event.time;
  const std::string stamp = absl::StrCat(time / microseconds(1), "us");
  const auto [least, most] = input ? options_.input_transit : options_.output_transit;
  Tell(absl::StrCat(
      "TEST: ", label, "@", stamp, input ? "-" + stamp : "", " at ",
      input ? RoundedWindow(time + least, time + most) : RoundedWindow(time - most, time - least),
      " on ", states_));
}

void Printout::Watch(Duration now, online::ZoneTracker& tracker, vclock::RealInstant since) {
  const size_t before = std::exchange(states_, tracker.states().size());
  const bool event = std::exchange(after_event_, false);
  if (benchmark_.output && before > 0) {
    benchmark_.Write(absl::StrCat(event ? 1 : 0, " ", before, " ", states_, " ",
                                  (vclock::RealClock::now() - since).count(), "\n"));
  }
  if (Wants(kEvents) && !event && before > 0) {
    Tell(absl::StrCat("TEST: delay to ", RoundedWindow(now, now), " on ", before));
  }
  const int64_t percent = now / signature_.unit() * 100 / signature_.timeout();
  if (Wants(kProgress) && percent >= percent_ + kProgressStep) {
    percent_ = percent - (percent % kProgressStep);
    Tell(absl::StrCat("TEST in progress | ", percent_, "%"));
  }
  if (Wants(kStateSets)) TellStates(tracker);
  if (Wants(kChoices)) TellChoices(now, tracker);
}

void Printout::TellStates(online::ZoneTracker& tracker) {
  Tell(absl::StrCat("State set of ", states_, ":"));
  for (const online::State& state : tracker.states()) {
    const online::Window times = tracker.space().StampsOf(state);
    Tell(absl::StrCat("  ",
                      semantics::Describe(signature_.model(), state, signature_.unit().count()),
                      " #t in ", RoundedWindow(times.first, times.last)));
  }
}

void Printout::TellChoices(Duration now, online::ZoneTracker& tracker) {
  std::map<std::string, online::WindowSet> inputs;
  for (const auto& [action, window] : EnabledIn(tracker)) {
    if (!signature_.IsInput(action)) continue;
    inputs[signature_.Label(action)].Add(window.Within({now, tracker.horizon()}));
  }
  std::string line = "Options for input:";
  for (const auto& [label, times] : inputs) {
    for (const auto [first, last] : times.windows()) {
      absl::StrAppend(&line, " ", label, "@", RoundedWindow(first, last));
    }
  }
  Tell(line);
  const Duration until = tracker.deadline().value_or(tracker.horizon());
  Tell("Options for delay: until " +
       semantics::FormatUnits(until.count(), signature_.unit().count()));
}

void Printout::TellPostMortem(const online::Result& result) {
  Tell("Last good states:");
  for (const std::string& state : result.states) Tell("  " + state);
  std::string line = "Options for output:";
  for (const auto& [action, first, last] : result.allowances) {
    const std::string window = RoundedWindow(first, last.value_or(first));
    absl::StrAppend(&line, " ", action, "@",
                    last ? window : window.substr(0, window.find(';')) + ";inf)");
  }
  Tell(line);
  Tell("Last time-window: " + RoundedWindow(result.time, result.time));
  Tell("Max. system delay: " +
       (result.deadline ? "until " + RoundedWindow(*result.deadline, *result.deadline) : "none"));
  for (const std::string& overlap : result.partial_overlaps) Tell("Partial overlap " + overlap);
}

void Printout::Stop(Duration time) { log_.Write(Delay(time) + "stop;\n"); }

absl::Status Printout::Conclude(const online::Result& result) {
  const bool passed = result.verdict == Verdict::kPass;
  if (result.verdict == Verdict::kInconclusive && result.cause != Cause::kInputMissing) {
    Stop(result.time);
  } else {
    log_.Write(Delay(result.time));
  }
  if (Wants(kPostMortem) && !passed) TellPostMortem(result);

  const Duration unit = signature_.unit();
  const auto spent = [&](Duration time) {
    return absl::StrCat(time / unit, " tu = ", semantics::FormatUnits(time.count(), std::nano::den),
                        "s\n");
  };
  const Duration left = std::max(Duration::zero(), (unit * signature_.timeout()) - result.time);
  Print(absl::StrCat("TEST ", WordFor(result.verdict), ": ", ReasonFor(result.cause), "\n",
                     "Time elapsed: ", spent(result.time), "Time    left: ", spent(left),
                     "Random  seed: ", options_.seed, "\n",
                     passed ? "" : "Explanation: " + WithoutVerdictWord(result.reason) + "\n"));
  statistics_.Write(absl::StrCat(options_.seed, " ", WordFor(result.verdict), " ", result.inputs,
                                 " ", result.outputs, " ", result.time / unit, "\n"));
  absl::Status status;
  for (const File* file : files()) {
    if (file->output) status.Update(Prefixed(file->flag, file->output->Close()));
  }
  return status;
}

}  // namespace lockstep::tron
