#include "tester/tron/tron.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "tester/models/timed/uppaal/reader.h"
#include "tester/online/inputs/planners.h"
#include "tester/online/tester.h"
#include "tester/tron/driver.h"
#include "tester/tron/flow_graph.h"
#include "tester/tron/include/tron/adapter.h"
#include "tester/tron/printout.h"
#include "tester/tron/script.h"
#include "tester/tron/wire.h"
#include "vclock/base/errors.h"

namespace lockstep::tron {
namespace {

using online::Cause;

constexpr int kExitPassed = 0;
constexpr int kExitError = 1;
constexpr int kExitFailed = 2;
constexpr int kExitInconclusive = 3;

constexpr size_t kMostExplanations = 3;

AdapterFunctions embedded;

// Saturates, so that CheckSettings refuses what is too long.
Duration Times(int64_t units, Duration unit) {
  return units > vclock::kCentury / unit ? vclock::kCentury : units * unit;
}

online::Settings SettingsFor(const Options& options, const Signature& signature) {
  const Duration unit = signature.unit();
  const bool uncertain = (options.input_transit.most + options.output_transit.most).count() > 0;
  online::Settings settings = {.timing = {.unit = {unit.count()},
                                          .events_may_cross = uncertain,
                                          .input_transit = options.input_transit,
                                          .output_transit = options.output_transit,
                                          .whole_units = true,
                                          .ties_may_cross = false},
                               .duration = Times(signature.timeout(), unit),
                               .seed = options.seed,
                               .pace = {.kind = options.pace,
                                        .latency = options.latency,
                                        .grain = std::chrono::microseconds(1),
                                        .risky_inputs = true},
                               .judges_deadline_at_end = false};
  std::vector<int64_t> caps = options.caps;
  if (options.horizon > 0) {
    if (caps.empty()) caps.push_back(options.horizon);
    for (int64_t& cap : caps) cap = std::min(cap, options.horizon);
  }
  for (const int64_t cap : caps) {
    settings.pace.caps.push_back(std::min(Times(cap, unit), settings.duration));
  }
  return settings;
}

void Warn(const std::vector<std::string>& warnings, size_t most = SIZE_MAX) {
  for (size_t i = 0; i < std::min(most, warnings.size()); ++i) Say("warning: " + warnings[i]);
}

absl::StatusOr<int> Draw(const Options& options, const model::Model& model) {
  Signature signature(model);
  ScriptReader preamble("standard input", STDIN_FILENO);
  RETURN_IF_ERROR(preamble.ReadPreamble(signature, false));
  ASSIGN_OR_RETURN(const auto interface, online::Interface::Bind(model, signature.declarations()));
  const FlowGraph flow(interface);
  const bool partitioned = options.task == Options::Task::kDrawPartition;
  if (partitioned) flow.Explain(options.verbosity);
  if (partitioned && options.verbosity >= 1 && !flow.inconsistencies().empty()) {
    std::fputs("WARNING: partitioning is inconsistent\n", stderr);
    Warn(flow.inconsistencies());
  }
  std::fputs(flow.Dot(partitioned).c_str(), stdout);
  return kExitPassed;
}

absl::StatusOr<int> Conclude(online::Result result, Duration timeout, Printout& printout) {
  // TRON passes whatever lasts until the timeout, even without an input.
  if (result.cause == Cause::kInputMissing && result.time == timeout && result.emptiness.empty()) {
    Say("warning: " + result.reason);
    result.verdict = Verdict::kPass;
    result.cause = Cause::kNone;
  }
  RETURN_IF_ERROR(printout.Conclude(result));
  if (result.verdict == Verdict::kPass) return kExitPassed;
  return result.verdict == Verdict::kFail ? kExitFailed : kExitInconclusive;
}

// From the declarations, with which the driver fills in the signature, to the verdict.
absl::StatusOr<int> Test(const Options& options, const Signature& signature, Driver& driver) {
  Printout printout(options, signature);
  RETURN_IF_ERROR(printout.Open());
  RETURN_IF_ERROR(driver.Configure());
  RETURN_IF_ERROR(signature.CheckComplete());
  ASSIGN_OR_RETURN(const auto interface,
                   online::Interface::Bind(signature.model(), signature.declarations()));
  const FlowGraph flow(interface);
  ASSIGN_OR_RETURN(const online::Partition partition, flow.MakePartition());
  online::Settings settings = SettingsFor(options, signature);
  driver.Adjust(settings);
  RETURN_IF_ERROR(online::CheckSettings(settings));
  printout.Begin(partition, flow.inconsistencies().empty());
  Warn(flow.inconsistencies(), kMostExplanations);
  Warn(partition.warnings);

  RETURN_IF_ERROR(driver.Start());
  RETURN_IF_ERROR(printout.BeginFiles());
  online::ZoneTracker tracker(interface, partition, settings.timing, settings.max_states);
  const auto watch = [&](Duration now) {
    printout.Watch(now, tracker, driver.woke());
    driver.Follow(now, tracker);
  };
  absl::StatusOr<online::Result> result = online::Test(
      tracker, *online::MakePlanner(tracker, settings), driver, settings,
      [&](const online::Event& event) { printout.Record(event); }, watch);
  const absl::Status& obstacle = driver.error();
  if (result.ok() && result->cause == Cause::kObstacle && !obstacle.ok() &&
      !absl::IsCancelled(obstacle) && !absl::IsDeadlineExceeded(obstacle)) {
    result = obstacle;
  }
  if (result.ok()) return Conclude(*std::move(result), settings.duration, printout);
  printout.Stop(driver.Now());
  return result.status();
}

std::unique_ptr<Driver> MakeDriver(const Options& options, Signature& signature) {
  if (options.adapter == "SocketAdapter") return MakeSocketDriver(options, signature);
  if (options.adapter == "TraceAdapter") return MakeTraceDriver(options, signature);
  return MakeLibraryDriver(options, signature, embedded);
}

absl::StatusOr<int> Run(const std::vector<std::string>& words) {
  const absl::StatusOr<Options> options = ParseOptions(words);
  if (!options.ok()) return Invalid(options.status().message(), " (see lockstep tron -h)");
  if (options->task == Options::Task::kHelp || options->task == Options::Task::kVersion) {
    std::fputs(options->task == Options::Task::kHelp ? HelpText().c_str() : kVersionLine, stdout);
    return kExitPassed;
  }
  const bool tests = options->task == Options::Task::kTest;
  if (tests && options->adapter.empty() && !(embedded.create && embedded.destroy)) {
    return Invalid("name an adapter with -I (see lockstep tron -h)");
  }

  // TRON's engine is older than the change in the precedence of `not`, `and` and `or`.
  const auto model = uppaal::ReadModelFile(options->model, {.old_precedence = true});
  if (!model.ok()) {
    if (std::getenv("UPPAAL_OLD_SYNTAX") == nullptr) return model.status();
    return Invalid(
        model.status().message(),
        "\nUPPAAL_OLD_SYNTAX has no effect: open the model in UPPAAL 4 and convert its syntax");
  }
  if (!tests) return Draw(*options, *model);
  std::ranges::for_each(model->warnings, Say);
  Signature signature(*model);
  const std::unique_ptr<Driver> driver = MakeDriver(*options, signature);
  absl::StatusOr<int> code = Test(*options, signature, *driver);
  driver->Finish(code.status());
  return code;
}

}  // namespace

int Main(const std::vector<std::string>& words) {
  absl::StatusOr<int> code;
  NoteInterruptsDuring([&] { code = Run(words); });
  if (!code.ok()) Say(code.status().message());
  std::fflush(stdout);
  if (CaughtInterrupt() != 0) std::raise(CaughtInterrupt());
  return code.value_or(kExitError);
}

extern "C" void set_main_adapter_new(void* function) { embedded.create = function; }
extern "C" void set_main_adapter_delete(void* function) { embedded.destroy = function; }
extern "C" int tron_main(int argc, const char* argv[]) {
  return Main({argv + std::min(argc, 1), argv + argc});
}

}  // namespace lockstep::tron
