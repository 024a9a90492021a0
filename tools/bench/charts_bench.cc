// What Lockstep adds to SPIN's own time on the interrupt controller, and how fast it tests a
// program against the same charts.
#include "absl/strings/str_format.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

constexpr const char* kDesign = "demos/interrupts/design.toml";
constexpr const char* kDraft = "demos/interrupts/misspelt.toml";
constexpr const char* kSpec = "demos/interrupts/interrupts.toml";
constexpr int kRounds = 5;

// Of the whole command, which must end with `exit_code` and print `part`.
double Seconds(const Words& command, int exit_code = 0, const std::string& part = "",
               const std::string& folder = "") {
  subprocess::Options options = OnOneCpu();
  options.directory = folder;
  return Checked(command, options, exit_code, part).real_seconds;
}

Words WritePromela(const std::string& design) {
  return {kLockstep, "verify", design, "--no-check", "--promela", ScratchPath("m.pml")};
}

void TimeTranslation(const std::string& row, const Words& command, const std::string& remark) {
  if (!Wants(row)) return;
  const double median = MedianOf(kRounds, [&](int) { return Seconds(command, 0, "39 states"); });
  Row(row, FormatSeconds(median), Target("within 50 ms", median > 0 && median <= 0.05), remark);
}

// The baseline is the cheapest way to a verifier for the same Promela, with no search at all.
void TimeVerification(const std::string& row, const std::string& design, int exit_code,
                      const std::string& part) {
  if (!Wants(row)) return;
  const std::string folder = ScratchPath("");
  Seconds(WritePromela(design));
  std::vector<double> wholes;
  std::vector<double> compiles;
  for (int round = 0; round < kRounds; ++round) {
    wholes.push_back(Seconds({kLockstep, "verify", design}, exit_code, part));
    compiles.push_back(
        Seconds({"spin", "-a", "m.pml"}, 0, "", folder) +
        Seconds({"gcc", "-O0", "-w", "-DSAFETY", "-o", "pan", "pan.c"}, 0, "", folder));
  }
  const double ratio = Median(wholes) / Median(compiles);
  Row(row, FormatSeconds(Median(wholes)), Target("within 1.5 compiles", ratio <= 1.5),
      absl::StrFormat("%.2f times SPIN's own compile, which takes %s", ratio,
                      FormatSeconds(Median(compiles))));
}

}  // namespace

void Benchmark(const Words& /*rows*/) {
  TimeTranslation("promela", WritePromela(kDesign),
                  "7 charts from XMI to Promela, as a whole command");
  TimeTranslation("automata", {kLockstep, "check", kDesign, "--no-queries"},
                  "the same to timed automata");
  TimeVerification("verify", kDesign, 0, "PASS");
  TimeVerification("misspelt", kDraft, 1, "ISRBuffer3");
  if (Wants("test")) {
    const double seconds = Seconds({kLockstep, "test", kSpec, "--for", "1m"}, 0, "PASS");
    Row("test", FormatSeconds(seconds), "",
        absl::StrFormat("a minute of the C program: %.0f times real time", 60 / seconds));
  }
  if (Wants("suite")) {
    const Words command = {kLockstep, "generate",   kSpec, "-o", ScratchPath("suite"),
                           "--cover", "transitions"};
    Row("suite", FormatSeconds(Seconds(command, 0, "82 of 82")), "",
        "a suite for all 82 transitions");
  }
}

}  // namespace lockstep::bench
