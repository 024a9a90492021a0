// Whole programs in a world: servers that idle for an hour, and jobs that never wait.
// Usage: programs_bench [ROW...]
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "tools/bench/measure.h"
#include "vclock/base/scratch.h"

namespace lockstep::bench {
namespace {

void ReportHour(const std::string& name, const Completed& outcome) {
  Report::Row(
      name, FormatSeconds(outcome.real_seconds), "",
      absl::StrFormat("an idle hour, at %.0f times real time", 3600 / outcome.real_seconds));
}

void IdleJvm(Report& report, const std::string& scratch) {
  const Words compile = {"javac", "-d", scratch, "tools/bench/Idle.java"};
  const Completed compiled = subprocess::Run(compile);
  if (!report.Require(compiled.exit_code == 0, compile, compiled)) return;
  const Words command = InWorld({"java", "-cp", scratch, "Idle"});
  const Completed outcome = subprocess::Run(command);
  if (report.Require(outcome.out == "3600000000000\n", command, outcome)) {
    ReportHour("jvm", outcome);
  }
}

void IdleRedis(Report& report, const std::string& scratch) {
  const Words command = InWorld({"redis-server", "--port", "0", "--unixsocket", scratch + "/redis",
                                 "--dir", scratch, "--save", ""},
                                {"--until", "1h", "--stats"});
  const Completed outcome = subprocess::Run(command);
  const bool exact =
      outcome.exit_code == 124 && absl::StrContains(outcome.err, "virtual 3600.000000000 s");
  if (report.Require(exact, command, outcome)) ReportHour("redis", outcome);
}

// Runs alternate, and the best of each kind counts: the machine's noise only ever adds time.
void Overhead(Report& report, const std::string& name, const Words& job, int runs) {
  double native = INFINITY;
  double inside = INFINITY;
  for (int run = 0; run < 2 * runs; ++run) {
    const Words command = run % 2 ? InWorld(job) : job;
    const Completed outcome = subprocess::Run(command, OnOneCpu());
    if (!report.Require(outcome.exit_code == 0, command, outcome)) return;
    double& best = run % 2 ? inside : native;
    best = std::min(best, outcome.real_seconds);
  }
  Report::Row(name,
              absl::StrFormat("%s, %+.1f%%", FormatSeconds(inside), 100 * inside / native - 100),
              report.Target("within 10% of native", inside <= 1.1 * native),
              "native on the same CPU: " + FormatSeconds(native));
}

void Run(Report& report, const std::string& scratch) {
  Report::Row("", "Lockstep", "Target", "");
  if (report.Wants("jvm")) IdleJvm(report, scratch);
  if (report.Wants("redis")) IdleRedis(report, scratch);
  if (report.Wants("compile")) {
    Overhead(report, "compile",
             {"g++", "-O2", "-xc++", "tools/bench/compiled.cc.txt", "-o", scratch + "/compiled"},
             5);
  }
  if (report.Wants("tar")) {
    // GNU tar reads nothing if it writes to /dev/null; /dev/zero discards too.
    Overhead(report, "tar", {"tar", "-cf", "/dev/zero", "-C", "/usr", "include", "share"}, 9);
  }
}

}  // namespace
}  // namespace lockstep::bench

int main(int count, char** arguments) {
  const auto scratch = lockstep::vclock::MakeScratchFolder("lockstep-bench-").value();
  lockstep::bench::Report report(count, arguments);
  lockstep::bench::Run(report, scratch->path());
  return report.Finish();
}
