// What Lockstep adds to SPIN's own time on the interrupt controller, and how fast it tests a
// program against the same charts.
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/bench/measure.h"
#include "vclock/base/scratch.h"

namespace lockstep::bench {
namespace {

constexpr const char* kLockstep = "tools/lockstep/lockstep";
constexpr const char* kDesign = "demos/interrupts/design.toml";
constexpr const char* kDraft = "demos/interrupts/misspelt.toml";
constexpr const char* kSpec = "demos/interrupts/interrupts.toml";
constexpr int kRounds = 5;

// Of the whole command, which must end with `exit_code` and print `part`.
double Seconds(Report& report, const Words& command, int exit_code, const std::string& part,
               const std::string& folder = "") {
  subprocess::Options options = OnOneCpu();
  options.directory = folder;
  const Completed outcome = subprocess::Run(command, options);
  report.Require(outcome.exit_code == exit_code && absl::StrContains(outcome.out, part), command,
                 outcome);
  return outcome.real_seconds;
}

void TimeTranslation(Report& report, const std::string& row, const Words& command,
                     const std::string& remark) {
  std::vector<double> seconds(kRounds);
  for (double& one : seconds) one = Seconds(report, command, 0, "39 states");
  const double median = Median(seconds);
  Report::Row(row, FormatSeconds(median), report.Target("within 50 ms", median <= 0.05), remark);
}

// The baseline is the cheapest way to a verifier for the same Promela, with no search at all.
void TimeVerification(Report& report, const std::string& row, const std::string& design,
                      int exit_code, const std::string& part, const std::string& folder) {
  Seconds(report, {kLockstep, "verify", design, "--no-check", "--promela", folder + "/m.pml"}, 0,
          "");
  std::vector<double> wholes;
  std::vector<double> compiles;
  for (int round = 0; round < kRounds; ++round) {
    wholes.push_back(Seconds(report, {kLockstep, "verify", design}, exit_code, part));
    compiles.push_back(
        Seconds(report, {"spin", "-a", "m.pml"}, 0, "", folder) +
        Seconds(report, {"gcc", "-O0", "-w", "-DSAFETY", "-o", "pan", "pan.c"}, 0, "", folder));
  }
  const double ratio = Median(wholes) / Median(compiles);
  Report::Row(row, FormatSeconds(Median(wholes)),
              report.Target("within 1.5 compiles", ratio <= 1.5),
              absl::StrFormat("%.2f times SPIN's own compile, which takes %s", ratio,
                              FormatSeconds(Median(compiles))));
}

void TimeAll(Report& report, const std::string& folder) {
  if (report.Wants("promela")) {
    TimeTranslation(report, "promela",
                    {kLockstep, "verify", kDesign, "--no-check", "--promela", folder + "/m.pml"},
                    "7 charts from XMI to Promela, as a whole command");
  }
  if (report.Wants("automata")) {
    TimeTranslation(report, "automata", {kLockstep, "check", kDesign, "--no-queries"},
                    "the same to timed automata");
  }
  if (report.Wants("verify")) TimeVerification(report, "verify", kDesign, 0, "PASS", folder);
  if (report.Wants("misspelt")) {
    TimeVerification(report, "misspelt", kDraft, 1, "ISRBuffer3", folder);
  }
  if (report.Wants("test")) {
    const double seconds = Seconds(report, {kLockstep, "test", kSpec, "--for", "1m"}, 0, "PASS");
    Report::Row("test", FormatSeconds(seconds), "",
                absl::StrFormat("a minute of the C program: %.0f times real time", 60 / seconds));
  }
  if (report.Wants("suite")) {
    const Words command = {kLockstep,         "generate", kSpec,        "-o",
                           folder + "/suite", "--cover",  "transitions"};
    Report::Row("suite", FormatSeconds(Seconds(report, command, 0, "82 of 82")), "",
                "a suite for all 82 transitions");
  }
}

}  // namespace
}  // namespace lockstep::bench

int main(int count, char** arguments) {
  lockstep::bench::Report report(count, arguments);
  const auto scratch = lockstep::vclock::MakeScratchFolder("lockstep-bench-").value();
  lockstep::bench::TimeAll(report, scratch->path());
  return report.Finish();
}
