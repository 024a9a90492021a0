// The cost of each kind of wait, beside faketime's and in F, a futex round trip on one CPU.
// Usage: clock_bench [ROW...]
#include <cstdio>
#include <optional>

#include "absl/strings/str_format.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

constexpr int kRuns = 3;

struct Workload {
  std::string name;
  long count;
  int nodes = 1;

  Words Command(long divisor = 1) const {
    return {"tools/bench/workload", name, std::to_string(count / divisor), std::to_string(nodes)};
  }
};

// What a workload prints.
struct Figures {
  long operations, ticks, elapsed, expected, lost;
};

std::optional<Figures> Parse(const Completed& outcome) {
  Figures f;
  const int fields =
      std::sscanf(outcome.out.c_str(), "operations=%ld ticks=%ld elapsed=%ld expected=%ld lost=%ld",
                  &f.operations, &f.ticks, &f.elapsed, &f.expected, &f.lost);
  return fields == 5 ? std::optional(f) : std::nullopt;
}

double SecondsPerTick() {
  const double start = subprocess::RealSeconds();
  const auto first_tick = __builtin_ia32_rdtsc();
  double seconds = 0;
  while (seconds < 0.02) seconds = subprocess::RealSeconds() - start;
  return seconds / static_cast<double>(__builtin_ia32_rdtsc() - first_tick);
}

double SecondsEach(const Figures& figures) {
  static const double kSecondsPerTick = SecondsPerTick();
  return kSecondsPerTick * static_cast<double>(figures.ticks) /
         static_cast<double>(figures.operations);
}

// Faketime gets a fraction of the work, since it runs at a fixed multiple of real time.
std::string WithFaketime(const Workload& workload, long divisor) {
  const Words faketime = {"faketime", "-f", "+0 x1000"};
  const auto figures =
      Parse(subprocess::Run(faketime + workload.Command(divisor), {.limit_seconds = 20}));
  if (!figures) return "no result";
  return absl::StrFormat("%s; clock x%.3g; %d lost", FormatSeconds(SecondsEach(*figures)),
                         static_cast<double>(figures->elapsed) / figures->expected, figures->lost);
}

class ClockBench {
 public:
  explicit ClockBench(Report& report) : report_(report) {}

  void Run() {
    futex_ = OnHost({"futex", 50'000});
    std::printf("F = %s. Figures are per read, wait, round trip or message; medians of %d.\n\n",
                FormatSeconds(futex_).c_str(), kRuns);
    Report::Row("", "Lockstep, exact", "Target", "faketime at x1000");
    if (report_.Wants("read")) Reads();
    if (report_.Wants("sleep")) Waits({"sleep", 500'000}, 0.25, 250);
    if (report_.Wants("cond")) Waits({"cond", 50'000}, 2, 25);
    if (report_.Wants("ping")) Waits({"ping", 20'000}, 8, 10);
    if (report_.Wants("timerfd")) Waits({"timerfd", 30'000}, std::nullopt, 15);
    if (report_.Wants("nodes")) Ring("nodes", true);
    if (report_.Wants("recv")) Ring("recv", false);
    if (report_.Wants("start")) Start();
    if (report_.Wants("memory")) Memory();
  }

 private:
  // Seconds for each operation; 0 after a wrong result.
  double Measure(const Words& command, const subprocess::Options& options, bool exact) {
    std::vector<double> runs;
    while (runs.size() < kRuns) {
      const Completed outcome = subprocess::Run(command, options);
      const auto figures = Parse(outcome);
      const bool right = figures && (!exact || (outcome.exit_code == 0 && outcome.err.empty()));
      if (!report_.Require(right, command, outcome)) return 0;
      runs.push_back(SecondsEach(*figures));
    }
    return Median(runs);
  }

  double OnHost(const Workload& workload) { return Measure(workload.Command(), OnOneCpu(), false); }
  double Virtual(const Workload& workload) {
    return Measure(InWorld(workload.Command()), {}, true);
  }

  std::string InF(double seconds) const {
    return absl::StrFormat("%s = %.2f F", FormatSeconds(seconds), seconds / futex_);
  }

  std::string AtMost(const std::string& text, double seconds, double limit) {
    return report_.Target("at most " + text, seconds > 0 && seconds <= limit);
  }

  void Reads() {
    const Workload reads = {"read", 20'000'000};
    const double host = OnHost({"read", 200'000});
    const double each = Virtual(reads);
    Report::Row("read", FormatSeconds(each), AtMost("host's " + FormatSeconds(host), each, host),
                WithFaketime(reads, 40));
  }

  void Waits(const Workload& workload, std::optional<double> limit_in_f, long faketime_divisor) {
    const double each = Virtual(workload);
    const std::string target =
        limit_in_f ? AtMost(absl::StrFormat("%g F", *limit_in_f), each, *limit_in_f * futex_) : "";
    Report::Row(workload.name, InF(each), target, WithFaketime(workload, faketime_divisor));
  }

  void Ring(const std::string& name, bool has_targets) {
    double at_ten = 0;
    for (const int nodes : {10, 100, 1000}) {
      const Workload ring = {name, 20'000 / nodes, nodes};
      const double each = Virtual(ring);
      if (nodes == 10) at_ten = each;
      std::string target;
      if (has_targets && nodes == 10) target = AtMost("8 F", each, 8 * futex_);
      if (has_targets && nodes == 1000) {
        target = AtMost(absl::StrFormat("3 x at 10 (%.1f)", each / at_ten), each, 3 * at_ten);
      }
      Report::Row(absl::StrFormat("%s %d", name, nodes), InF(each), target, WithFaketime(ring, 4));
    }
  }

  double SecondsToRun(const Words& command) {
    std::vector<double> runs;
    while (runs.size() < 51) {
      const Completed outcome = subprocess::Run(command);
      if (!report_.Require(outcome.exit_code == 0, command, outcome)) return 0;
      runs.push_back(outcome.real_seconds);
    }
    return Median(runs);
  }

  void Start() {
    const double alone = SecondsToRun({"true"});
    const double added = SecondsToRun(InWorld({"true"})) - alone;
    Report::Row("start", "adds " + FormatSeconds(added), AtMost("5 ms", added, 5e-3),
                "adds " + FormatSeconds(SecondsToRun({"faketime", "-f", "+0", "true"}) - alone));
  }

  void Memory() {
    const Words command = InWorld(Workload{"nodes", 10, 1000}.Command());
    subprocess::Process daemon(command);
    long peak_kib = 0;
    daemon.Await([&] {
      peak_kib = subprocess::StatusField(daemon.pid(), "VmHWM").value_or(peak_kib);
      return false;
    });
    const Completed outcome = daemon.Wait();
    if (!report_.Require(outcome.exit_code == 0, command, outcome)) return;
    const double mib = static_cast<double>(peak_kib) / 1024;
    Report::Row("memory", absl::StrFormat("%.1f MiB", mib), AtMost("50 MiB", mib, 50), "");
  }

  Report& report_;
  double futex_ = 0;
};

}  // namespace
}  // namespace lockstep::bench

int main(int count, char** arguments) {
  lockstep::bench::Report report(count, arguments);
  lockstep::bench::ClockBench(report).Run();
  return report.Finish();
}
