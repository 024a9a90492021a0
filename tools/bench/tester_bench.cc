// The online tester's costs, in F, a futex round trip on one CPU.
// Usage: tester_bench [ROW...]
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tester/online/monitor.h"
#include "tester/spec/spec.h"
#include "tester/uppaal/reader.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

constexpr const char* kLamp = "demos/lamp/lamp.toml";

Words Test(const Words& arguments) { return Words{"tools/lockstep/lockstep", "test"} + arguments; }

// The inputs and outputs in a log whose actions have at most one value.
std::vector<std::pair<online::Action, online::Duration>> ReadTrace(const std::string& path,
                                                                   const spec::Spec& spec) {
  std::vector<std::pair<online::Action, online::Duration>> trace;
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) {
    const Words words = absl::StrSplit(line, absl::ByAnyChar(" ()"));
    if (words[1] != "input" && words[1] != "output") continue;
    const auto declared =
        std::ranges::find(spec.actions, words[2], &online::ActionDeclaration::channel);
    online::Action action = {static_cast<int>(declared - spec.actions.begin())};
    if (!declared->values.empty()) action.values = {std::stol(words[3])};
    trace.emplace_back(action, std::stol(absl::StrReplaceAll(words[0], {{".", ""}})));
  }
  return trace;
}

class TesterBench {
 public:
  explicit TesterBench(Report& report) : report_(report) {}

  void Run() {
    constexpr int kTrips = 200'000;
    const Words futex = {"tools/bench/workload", "futex", std::to_string(kTrips), "1"};
    const Outcome trips = subprocess::Run(futex, OnOneCpu());
    report_.Require(trips.out.starts_with("operations="), futex, trips);
    futex_ = trips.real_seconds / kTrips;
    std::printf("F = %s.\n\n", FormatSeconds(futex_).c_str());
    Report::Row("", "Lockstep", "Target", "");
    if (report_.Wants("update")) Update();
    if (report_.Wants("exchange")) Exchange();
    if (report_.Wants("hour")) Hour();
    if (report_.Wants("memory")) Memory();
    std::filesystem::remove(log_);
  }

 private:
  Outcome Checked(const Words& command, const subprocess::Options& options = {}) {
    Outcome outcome = subprocess::Run(command, options);
    report_.Require(outcome.exit_code == 0, command, outcome);
    return outcome;
  }

  void RowInF(const std::string& name, double seconds, double limit, const std::string& remark) {
    Report::Row(name, absl::StrFormat("%s = %.2f F", FormatSeconds(seconds), seconds / futex_),
                report_.Target(absl::StrFormat("at most %g F", limit), seconds <= limit * futex_),
                remark);
  }

  void Update() {
    const Words command = Test({kLamp, "--for", "20h", "--log", log_});
    const Outcome outcome = Checked(command);
    const spec::Spec spec = spec::ReadSpec(kLamp).value();
    const model::Model model = uppaal::ReadModelFile(spec.model).value();
    const online::Interface interface = online::Interface::Bind(model, spec.actions).value();
    online::Monitor monitor(interface, online::InferPartition(interface).value(), {spec.unit});
    std::vector<double> updates = {0};
    for (const auto& [action, time] : ReadTrace(log_, spec)) {
      const double start = subprocess::RealSeconds();
      if (!report_.Require(monitor.Take(action, time), command, outcome)) return;
      updates.push_back(subprocess::RealSeconds() - start);
    }
    RowInF("update", Median(updates), 2, "the lamp's state set after an event; the median");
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

  long PeakKib(const std::string& duration) {
    const Words command = Test({kLamp, "--for", duration});
    subprocess::Process tester(command);
    long peak = 0;
    tester.Await([&] {
      peak = subprocess::StatusField(tester.pid(), "VmHWM").value_or(peak);
      return false;
    });
    const Outcome outcome = tester.Wait();
    report_.Require(outcome.exit_code == 0, command, outcome);
    return peak;
  }

  void Memory() {
    const long shorter = PeakKib("10h");
    const long longer = PeakKib("100h");
    Report::Row("memory", absl::StrFormat("%d KiB", longer),
                report_.Target("flat", longer <= shorter + (shorter / 20)),
                absl::StrFormat("100 hours of the lamp; 10 hours take %d KiB", shorter));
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
