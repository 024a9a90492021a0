#include "tools/bench/measure.h"

#include <sched.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "vclock/base/scratch.h"

namespace lockstep::bench {
namespace {

Words wanted_rows;
int targets_met = 0;
int targets_missed = 0;
int wrong_results = 0;
double futex_seconds = 0;

}  // namespace

bool Wants(const std::string& row) {
  return wanted_rows.empty() || std::ranges::count(wanted_rows, row) > 0;
}

void Row(const std::string& name, const std::string& figure, const std::string& target,
         const std::string& remark) {
  std::cout << absl::StrFormat("%-11s %-19s %-31s %s", name, figure, target, remark) << std::endl;
}

std::string Target(const std::string& text, bool met) {
  ++(met ? targets_met : targets_missed);
  return text + (met ? ": met" : ": MISSED");
}

bool Require(bool right, const Words& command, const Completed& outcome) {
  if (!right) {
    ++wrong_results;
    std::cout << "WRONG: " << absl::StrJoin(command, " ") << ": " << outcome << std::flush;
  }
  return right;
}

Completed Checked(const Words& command, const subprocess::Options& options, int exit_code,
                  const std::string& part) {
  Completed outcome = subprocess::Run(command, options);
  Require(outcome.exit_code == exit_code && absl::StrContains(outcome.out, part), command, outcome);
  return outcome;
}

Words InWorld(const Words& command, const Words& flags) {
  return Words{kLockstep, "run"} + flags + Words{"--"} + command;
}

subprocess::Options OnOneCpu() {
  static const int kCpu = sched_getcpu();
  const auto pin = [] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(kCpu, &one);
    sched_setaffinity(0, sizeof one, &one);
  };
  return {.limit_seconds = 120, .before_exec = pin};
}

std::string ScratchPath(const std::string& name) {
  static const auto kFolder = vclock::MakeScratchFolder("lockstep-bench-").value();
  return kFolder->path() + "/" + name;
}

double FutexSeconds(int trips) {
  const Words command = {"tools/bench/workload", "futex", std::to_string(trips), "1"};
  const Completed outcome = subprocess::Run(command, OnOneCpu());
  Require(outcome.out.starts_with("operations="), command, outcome);
  return outcome.real_seconds / trips;
}

void SetF(double seconds, const std::string& note) {
  futex_seconds = seconds;
  std::cout << "F = " << FormatSeconds(seconds) << (note.empty() ? "." : ". ") << note << "\n\n";
}

double F() { return futex_seconds; }

std::string InF(double seconds) {
  return absl::StrFormat("%s = %.2f F", FormatSeconds(seconds), seconds / F());
}

long PeakKib(const Words& command, const subprocess::Options& options) {
  subprocess::Process process(command, options);
  long peak = 0;
  process.Await([&] {
    peak = subprocess::StatusField(process.pid(), "VmHWM").value_or(peak);
    return false;
  });
  const Completed outcome = process.Wait();
  return Require(outcome.exit_code == 0, command, outcome) ? peak : 0;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double MedianOf(int runs, absl::FunctionRef<double(int)> run) {
  const int wrong_before = wrong_results;
  std::vector<double> values(runs);
  for (int i = 0; i < runs && wrong_results == wrong_before; ++i) values[i] = run(i);
  return wrong_results == wrong_before ? Median(values) : 0;
}

std::string FormatSeconds(double seconds) {
  if (seconds < 999.5e-9) return absl::StrFormat("%.3g ns", seconds * 1e9);
  if (seconds < 999.5e-6) return absl::StrFormat("%.3g us", seconds * 1e6);
  if (seconds < 999.5e-3) return absl::StrFormat("%.3g ms", seconds * 1e3);
  return absl::StrFormat("%.3g s", seconds);
}

}  // namespace lockstep::bench

int main(int count, char** arguments) {
  namespace bench = lockstep::bench;
  bench::wanted_rows.assign(arguments + 1, arguments + count);
  bench::Benchmark(bench::wanted_rows);
  std::cout << bench::targets_met << " targets met, " << bench::targets_missed << " missed, "
            << bench::wrong_results << " wrong results\n";
  return bench::wrong_results > 0;
}
