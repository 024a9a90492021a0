// Whole programs in a world: servers that idle, and jobs that have no deadline.
// Usage: programs_bench [ROW...]
#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

void ReportHour(const std::string& name, const Completed& outcome) {
  Row(name, FormatSeconds(outcome.real_seconds), "",
      absl::StrFormat("an idle hour, at %.0f times real time", 3600 / outcome.real_seconds));
}

void IdleJvm() {
  if (Checked({"javac", "-d", ScratchPath(""), "tools/bench/Idle.java"}).exit_code != 0) return;
  const Words command = InWorld({"java", "-cp", ScratchPath(""), "Idle"});
  const Completed outcome = subprocess::Run(command);
  if (Require(outcome.out == "3600000000000\n", command, outcome)) {
    ReportHour("jvm", outcome);
  }
}

void IdleRedis() {
  const Words command = InWorld({"redis-server", "--port", "0", "--unixsocket",
                                 ScratchPath("redis"), "--dir", ScratchPath(""), "--save", ""},
                                {"--until", "1h", "--stats"});
  const Completed outcome = subprocess::Run(command);
  const bool exact =
      outcome.exit_code == 124 && absl::StrContains(outcome.err, "virtual 3600.000000000 s");
  if (Require(exact, command, outcome)) ReportHour("redis", outcome);
}

void GoTicker() {
  const std::string program = ScratchPath("ticker");
  const subprocess::Options building = {.environment = {"HOME=" + ScratchPath(""), "CGO_ENABLED=0"},
                                        .limit_seconds = 200};
  if (Checked({"go", "build", "-o", program, "tools/bench/ticker.go"}, building).exit_code) return;
  const double seconds = MedianOf(
      3, [&](int) { return Checked(InWorld({program}), {}, 0, "3600000000000 0\n").real_seconds; });
  Row("ticker", FormatSeconds(seconds), Target("at most 0.5 s", seconds > 0 && seconds <= 0.5),
      "an hour of a Go ticker at 10 Hz; the median of 3");
}

// A heartbeat that came late would show as a second election.
void IdleEtcd() {
  constexpr double kSeconds = 600;
  const Words command = InWorld({"bash", "tools/bench/etcd_cluster.sh", ScratchPath("")},
                                {"--until", "10m", "--stats"});
  const Completed outcome = subprocess::Run(command, {.limit_seconds = 200});
  const Words around_elections = absl::StrSplit(outcome.out, " became leader at term ");
  const bool exact = outcome.exit_code == 124 && around_elections.size() == 2 &&
                     absl::StrContains(outcome.err, "virtual 600.000000000 s");
  if (!Require(exact, command, outcome)) return;
  const double speed = kSeconds / outcome.real_seconds;
  Row("etcd", absl::StrFormat("%.0f times real time", speed), Target("300 times", speed >= 300),
      "three idle nodes for ten minutes, in " + FormatSeconds(outcome.real_seconds));
}

// Runs alternate, and the best of each kind counts: the machine's noise only ever adds time.
void Overhead(const std::string& name, const Words& job, int runs, int percent) {
  double native = INFINITY;
  double inside = INFINITY;
  for (int run = 0; run < 2 * runs; ++run) {
    const Words command = run % 2 ? InWorld(job) : job;
    const Completed outcome = subprocess::Run(command, OnOneCpu());
    // Natively time passes, for which a workload exits with 1.
    const bool timed_natively = run % 2 == 0 && absl::StrContains(outcome.out, " lost=0 ");
    if (!Require(outcome.exit_code == 0 || timed_natively, command, outcome)) return;
    double& best = run % 2 ? inside : native;
    best = std::min(best, outcome.real_seconds);
  }
  Row(name, absl::StrFormat("%s, %+.1f%%", FormatSeconds(inside), 100 * inside / native - 100),
      Target(absl::StrFormat("within %d%% of native", percent),
             100 * inside <= (100 + percent) * native),
      "native on the same CPU: " + FormatSeconds(native));
}

}  // namespace

void Benchmark(const Words& /*rows*/) {
  Row("", "Lockstep", "Target", "");
  if (Wants("jvm")) IdleJvm();
  if (Wants("redis")) IdleRedis();
  if (Wants("ticker")) GoTicker();
  if (Wants("etcd")) IdleEtcd();
  if (Wants("compile")) {
    Overhead("compile",
             {"g++", "-O2", "-xc++", "tools/bench/compiled.cc.txt", "-o", ScratchPath("compiled")},
             5, 10);
  }
  if (Wants("tar")) {
    // GNU tar reads nothing if it writes to /dev/null; /dev/zero discards too.
    Overhead("tar", {"tar", "-cf", "/dev/zero", "-C", "/usr", "include", "share"}, 9, 10);
  }
  if (Wants("pipe")) Overhead("pipe", {"tools/bench/workload", "pipe", "100000"}, 5, 30);
  if (Wants("spawn")) Overhead("spawn", {"tools/bench/workload", "spawn", "1000"}, 5, 30);
}

}  // namespace lockstep::bench
