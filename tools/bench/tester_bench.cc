// The online tester's costs, in F, a futex round trip on one CPU.
// Usage: tester_bench [ROW...]
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "tester/adapter/log/log_reader.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/online/zones/space.h"
#include "tester/spec/spec.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

constexpr const char* kLamp = "demos/lamp/lamp.toml";

Words Test(const Words& arguments) { return Words{kLockstep, "test"} + arguments; }

struct Updates {
  double median = 0;
  size_t states = 0;  // At the end, or none if the model refused an event.
};

// The first `warm_up` events are not counted.
Updates TimeUpdates(const spec::Spec& spec, const std::vector<online::Event>& trace, int warm_up) {
  const model::Model model = uppaal::ReadModelFile(spec.model).value();
  const online::Interface interface = online::Interface::Bind(model, spec.actions).value();
  online::ZoneTracker tracker(interface, online::InferPartition(interface).value(), {spec.unit});
  std::vector<double> updates;
  for (const online::Event& event : trace) {
    const double start = subprocess::RealSeconds();
    if (!tracker.Take(event.action, event.time)) return {};
    if (--warm_up < 0) updates.push_back(subprocess::RealSeconds() - start);
  }
  if (updates.empty()) return {};
  return {Median(updates), tracker.states().size()};
}

void RowInF(const std::string& name, double seconds, double limit, const std::string& remark) {
  Row(name, InF(seconds), Target(absl::StrFormat("at most %g F", limit), seconds <= limit * F()),
      remark);
}

void Update(const std::string& name, const std::string& spec_path) {
  const Words command = Test({spec_path, "--for", "20h", "--log", ScratchPath("log")});
  const Completed outcome = Checked(command);
  if (outcome.exit_code != 0) return;
  const spec::Spec spec = spec::ReadSpec(spec_path).value();
  auto log = adapter::LogReader::Open(ScratchPath("log"), spec.actions).value();
  std::vector<online::Event> trace;
  while (const auto event = log.Next().value()) trace.push_back(*event);
  const Updates updates = TimeUpdates(spec, trace, 0);
  if (!Require(updates.states > 0, command, outcome)) return;
  RowInF(name, updates.median, 2, "the state set after an event; the median");
}

void Crowd() {
  const spec::Spec spec = {.model = "tools/bench/crowd.xta",
                           .unit = {1'000'000},
                           .actions = {{online::Direction::kInput, "ping"}}};
  std::vector<online::Event> trace;
  for (int i = 0; i < 200; ++i) trace.push_back({std::chrono::milliseconds(i)});
  const Updates updates = TimeUpdates(spec, trace, 60);
  if (!Require(updates.states >= 3000, {spec.model}, {})) return;
  RowInF("crowd", updates.median, 2000, absl::StrFormat("the same with %d states", updates.states));
}

void Exchange(const std::string& name, const std::string& spec, const std::string& nanoseconds,
              const std::string& remark) {
  const Words command = Test({spec, "--", "tests/tester/watchdog", nanoseconds});
  constexpr int kExchanges = 50'000;  // One each millisecond of the spec's duration.
  RowInF(name, Checked(command).real_seconds / kExchanges, 5, remark);
}

double MedianOfSeeds(const std::string& spec, int first, int seeds) {
  return MedianOf(seeds, [&](int run) {
    return Checked(Test({spec, "--seed", std::to_string(first + run)})).real_seconds;
  });
}

void Hour() {
  Row("hour", FormatSeconds(MedianOfSeeds(kLamp, 0, 9)), "",
      "the lamp's whole test; the median of 9");
}

void Cooler() {
  const double seconds = MedianOfSeeds("demos/cooler/cooler.toml", 1, 3);
  Row("cooler", FormatSeconds(seconds), Target("under 10 s", seconds > 0 && seconds < 10),
      "the cooling controller's week; the median of 3");
}

void Tanks() {
  constexpr int kReadings = 3600;
  const double seconds = MedianOfSeeds("demos/tanks/tanks.toml", 1, 3);
  Row("tanks", FormatSeconds(seconds), "",
      absl::StrFormat("the tanks' hour, in polyhedra: %.0f F a reading; the median of 3",
                      seconds / kReadings / F()));
}

void FmuSteps(const std::string& name, const std::string& spec, int outputs,
              const std::string& setting) {
  constexpr int kSteps = 3'600'000;
  const Words command = Test({spec, "--json"});
  const Completed outcome = subprocess::Run(command);
  const bool counted = absl::StrContains(outcome.out, absl::StrFormat(R"("outputs":%d,)", outputs));
  if (!Require(outcome.exit_code == 0 && counted, command, outcome)) return;
  RowInF(name, outcome.real_seconds / kSteps, 1,
         absl::StrFormat("an FMU's step, %s; an hour at 1 ms takes %s", setting,
                         FormatSeconds(outcome.real_seconds)));
}

void Memory() {
  const auto peak = [](const char* duration) {
    return PeakKib(Test({"tools/bench/chatter.toml", "--for", duration, "--log", "/dev/null"}),
                   {.limit_seconds = 900});
  };
  const long shorter = peak("10s");
  const long longer = peak("1000s");
  Row("memory", absl::StrFormat("%d KiB", longer),
      Target("flat", longer > 0 && longer <= shorter + (shorter / 20)),
      absl::StrFormat("ten million events; 100,000 take %d KiB", shorter));
}

}  // namespace

void Benchmark(const Words& /*rows*/) {
  SetF(FutexSeconds(200'000));
  Row("", "Lockstep", "Target", "");
  if (Wants("update")) Update("update", kLamp);
  if (Wants("gate")) Update("gate", "demos/train-gate/train-gate.toml");
  if (Wants("crowd")) Crowd();
  if (Wants("exchange")) {
    Exchange("exchange", "tools/bench/echo.toml", "0",
             "an input and its answer, over standard I/O");
  }
  if (Wants("delayed")) {
    Exchange("delayed", "tools/bench/delayed.toml", "500000", "the same, with a sleep between");
  }
  if (Wants("hour")) Hour();
  if (Wants("cooler")) Cooler();
  if (Wants("fmu")) FmuSteps("fmu", "tools/bench/wave.toml", 360, "alone");
  if (Wants("loop")) FmuSteps("loop", "tools/bench/loop.toml", 36'000, "in a loop at 10 Hz");
  if (Wants("tanks")) Tanks();
  if (Wants("memory")) Memory();
}

}  // namespace lockstep::bench
