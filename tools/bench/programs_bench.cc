// Whole programs in a world: servers that idle for an hour, and jobs that never wait.
// Usage: programs_bench [ROW...]
#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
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

// Runs alternate, and the best of each kind counts: the machine's noise only ever adds time.
void Overhead(const std::string& name, const Words& job, int runs) {
  double native = INFINITY;
  double inside = INFINITY;
  for (int run = 0; run < 2 * runs; ++run) {
    const Completed outcome = Checked(run % 2 ? InWorld(job) : job, OnOneCpu());
    if (outcome.exit_code != 0) return;
    double& best = run % 2 ? inside : native;
    best = std::min(best, outcome.real_seconds);
  }
  Row(name, absl::StrFormat("%s, %+.1f%%", FormatSeconds(inside), 100 * inside / native - 100),
      Target("within 10% of native", inside <= 1.1 * native),
      "native on the same CPU: " + FormatSeconds(native));
}

}  // namespace

void Benchmark(const Words& /*rows*/) {
  Row("", "Lockstep", "Target", "");
  if (Wants("jvm")) IdleJvm();
  if (Wants("redis")) IdleRedis();
  if (Wants("compile")) {
    Overhead("compile",
             {"g++", "-O2", "-xc++", "tools/bench/compiled.cc.txt", "-o", ScratchPath("compiled")},
             5);
  }
  if (Wants("tar")) {
    // GNU tar reads nothing if it writes to /dev/null; /dev/zero discards too.
    Overhead("tar", {"tar", "-cf", "/dev/zero", "-C", "/usr", "include", "share"}, 9);
  }
}

}  // namespace lockstep::bench
