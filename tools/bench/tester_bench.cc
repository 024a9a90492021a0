// The online tester's costs, in F, a futex round trip on one CPU.
// Usage: tester_bench [ROW...]
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/online/zones/space.h"
#include "tester/spec/spec.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

constexpr const char* kLamp = "demos/lamp/lamp.toml";

Words Test(const Words& arguments) { return Words{"tools/lockstep/lockstep", "test"} + arguments; }

// The inputs and outputs in a log.
std::vector<online::Event> ReadTrace(const std::string& path, const spec::Spec& spec) {
  std::vector<online::Event> trace;
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) {
    const Words words = absl::StrSplit(line, ' ');
    if (words.size() < 3 || (words[1] != "input" && words[1] != "output")) continue;
    trace.push_back({online::Duration(std::stol(absl::StrReplaceAll(words[0], {{".", ""}}))),
                     online::ParseLabel(spec.actions, words[2]).value()});
  }
  return trace;
}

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

class TesterBench {
 public:
  explicit TesterBench(Report& report) : report_(report) {}

  void Run() {
    constexpr int kTrips = 200'000;
    const Words futex = {"tools/bench/workload", "futex", std::to_string(kTrips), "1"};
    const Completed trips = subprocess::Run(futex, OnOneCpu());
    report_.Require(trips.out.starts_with("operations="), futex, trips);
    futex_ = trips.real_seconds / kTrips;
    std::printf("F = %s.\n\n", FormatSeconds(futex_).c_str());
    Report::Row("", "Lockstep", "Target", "");
    if (report_.Wants("update")) Update("update", kLamp);
    if (report_.Wants("gate")) Update("gate", "demos/train-gate/train-gate.toml");
    if (report_.Wants("crowd")) Crowd();
    if (report_.Wants("exchange")) Exchange();
    if (report_.Wants("hour")) Hour();
    if (report_.Wants("cooler")) Cooler();
    if (report_.Wants("fmu")) FmuSteps("fmu", "tools/bench/wave.toml", 360, "alone");
    if (report_.Wants("loop"))
      FmuSteps("loop", "tools/bench/loop.toml", 36'000, "in a loop at 10 Hz");
    if (report_.Wants("tanks")) Tanks();
    if (report_.Wants("memory")) Memory();
    std::filesystem::remove(log_);
  }

 private:
  Completed Checked(const Words& command, const subprocess::Options& options = {}) {
    Completed outcome = subprocess::Run(command, options);
    report_.Require(outcome.exit_code == 0, command, outcome);
    return outcome;
  }

  void RowInF(const std::string& name, double seconds, double limit, const std::string& remark) {
    Report::Row(name, absl::StrFormat("%s = %.2f F", FormatSeconds(seconds), seconds / futex_),
                report_.Target(absl::StrFormat("at most %g F", limit), seconds <= limit * futex_),
                remark);
  }

  void Update(const std::string& name, const std::string& spec_path) {
    const Words command = Test({spec_path, "--for", "20h", "--log", log_});
    const Completed outcome = Checked(command);
    const spec::Spec spec = spec::ReadSpec(spec_path).value();
    const Updates updates = TimeUpdates(spec, ReadTrace(log_, spec), 0);
    if (!report_.Require(updates.states > 0, command, outcome)) return;
    RowInF(name, updates.median, 2, "the state set after an event; the median");
  }

  void Crowd() {
    const spec::Spec spec = {.model = "tools/bench/crowd.xta",
                             .unit = {1'000'000},
                             .actions = {{online::Direction::kInput, "ping"}}};
    std::vector<online::Event> trace;
    for (int i = 0; i < 200; ++i) trace.push_back({std::chrono::milliseconds(i)});
    const Updates updates = TimeUpdates(spec, trace, 60);
    if (!report_.Require(updates.states >= 3000, {spec.model}, {})) return;
    RowInF("crowd", updates.median, 2000,
           absl::StrFormat("the same with %d states", updates.states));
  }

  void Exchange() {
    const Words command = Test({"tools/bench/echo.toml", "--", "tests/tester/watchdog", "0"});
    constexpr int kExchanges = 50'000;  // One each millisecond of the spec's duration.
    RowInF("exchange", Checked(command).real_seconds / kExchanges, 15,
           "an input and its answer, over standard I/O");
  }

  void Hour() {
    std::vector<double> runs;
    while (runs.size() < 9) {
      runs.push_back(Checked(Test({kLamp, "--seed", std::to_string(runs.size())})).real_seconds);
    }
    Report::Row("hour", FormatSeconds(Median(runs)), "", "the lamp's whole test; the median of 9");
  }

  double MedianOfThreeSeeds(const std::string& spec) {
    std::vector<double> runs;
    for (const char* seed : {"1", "2", "3"}) {
      runs.push_back(Checked(Test({spec, "--seed", seed})).real_seconds);
    }
    return Median(runs);
  }

  void Cooler() {
    const double seconds = MedianOfThreeSeeds("demos/cooler/cooler.toml");
    Report::Row("cooler", FormatSeconds(seconds), report_.Target("under 10 s", seconds < 10),
                "the cooling controller's week; the median of 3");
  }

  void Tanks() {
    constexpr int kReadings = 3600;
    const double seconds = MedianOfThreeSeeds("demos/tanks/tanks.toml");
    Report::Row("tanks", FormatSeconds(seconds), "",
                absl::StrFormat("the tanks' hour, in polyhedra: %.0f F a reading; the median of 3",
                                seconds / kReadings / futex_));
  }

  void FmuSteps(const std::string& name, const std::string& spec, int outputs,
                const std::string& setting) {
    constexpr int kSteps = 3'600'000;
    const Words command = Test({spec, "--json"});
    const Completed outcome = Checked(command);
    const std::string count = absl::StrFormat(R"("outputs":%d,)", outputs);
    if (!report_.Require(outcome.out.find(count) != std::string::npos, command, outcome)) return;
    RowInF(name, outcome.real_seconds / kSteps, 1,
           absl::StrFormat("an FMU's step, %s; an hour at 1 ms takes %s", setting,
                           FormatSeconds(outcome.real_seconds)));
  }

  long PeakKib(const std::string& duration) {
    const Words command =
        Test({"tools/bench/chatter.toml", "--for", duration, "--log", "/dev/null"});
    subprocess::Process tester(command, {.limit_seconds = 900});
    long peak = 0;
    tester.Await([&] {
      peak = subprocess::StatusField(tester.pid(), "VmHWM").value_or(peak);
      return false;
    });
    const Completed outcome = tester.Wait();
    report_.Require(outcome.exit_code == 0, command, outcome);
    return peak;
  }

  void Memory() {
    const long shorter = PeakKib("10s");
    const long longer = PeakKib("1000s");
    Report::Row("memory", absl::StrFormat("%d KiB", longer),
                report_.Target("flat", longer <= shorter + (shorter / 20)),
                absl::StrFormat("ten million events; 100,000 take %d KiB", shorter));
  }

  Report& report_;
  double futex_ = 0;
  std::string log_ =
      std::filesystem::temp_directory_path() / absl::StrFormat("lockstep-bench-%d.log", getpid());
};

}  // namespace
}  // namespace lockstep::bench

int main(int count, char** arguments) {
  lockstep::bench::Report report(count, arguments);
  lockstep::bench::TesterBench(report).Run();
  return report.Finish();
}
