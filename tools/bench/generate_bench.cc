// How long suites take to generate, and how many seeded faults they find beside online testing.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSeeds = 10;

// The first with that key, which in a campaign is the sum over its runs.
double Number(const Completed& outcome, const std::string& key) {
  const size_t at = outcome.out.find("\"" + key + "\":");
  return at == std::string::npos ? 0 : std::strtod(&outcome.out[at + key.size() + 3], nullptr);
}

// 25 locations, each with three inputs and a timeout.
std::string HundredEdges() {
  constexpr int kLocations = 25;
  std::mt19937 random(1);
  std::string states;
  std::string edges;
  for (int from = 0; from < kLocations; ++from) {
    const unsigned timeout = 5 + (random() % 20);
    absl::StrAppendFormat(&states, "%sL%d { x <= %d }", from == 0 ? "" : ", ", from, timeout);
    absl::StrAppendFormat(&edges, "%sL%d -> L%d { guard x == %d; sync out!; assign x = 0; }",
                          from == 0 ? "" : ",\n", from, (from + 1) % kLocations, timeout);
    for (int input = 0; input < 3; ++input) {
      const unsigned target = random() % kLocations;
      absl::StrAppendFormat(&edges,
                            ",\nL%d -> L%d { guard y >= %d; sync in[%d]?; assign x = 0, y = 0; }",
                            from, target, random() % 5, input);
    }
  }
  return absl::StrCat("chan in[3], out; clock x, y; process P() { state ", states,
                      "; init L0; trans\n", edges, "; } system P;");
}

Words CoverEdges(const std::string& spec) {
  return {kLockstep, "generate", spec, "-o", ScratchPath("suite"), "--cover", "edges"};
}

void TimeGeneration() {
  std::ofstream(ScratchPath("hundred.xta")) << HundredEdges();
  std::ofstream(ScratchPath("hundred.toml"))
      << "model = 'hundred.xta'\nunit = '1s'\n"
         "input = [{ channel = 'in[{i}]' }]\noutput = [{ channel = 'out' }]\n";
  for (const std::string cost : {"steps", "time"}) {
    const Words command = CoverEdges(ScratchPath("hundred.toml")) + Words{"--cost", cost, "--json"};
    const Completed outcome = subprocess::Run(command, OnOneCpu());
    if (!Require(absl::StrContains(outcome.out, "100 of 100"), command, outcome)) continue;
    Row("hundred", FormatSeconds(outcome.real_seconds),
        Target("within 10 s", outcome.real_seconds <= 10),
        absl::StrCat("100 edges by ", cost, ": cost ", Number(outcome, "cost"), ", ",
                     absl::StrContains(outcome.out, "\"exact\":true") ? "exact" : "greedy"));
  }
}

struct Subject {
  std::string name;
  std::string spec;
  Words program;
  Words fault_flag;
  Words faults;
};

// Prints a row of the table, averaged over the seeds, and returns the correct program's seconds.
double Compare(const Subject& subject, const std::string& method, const Words& flags, int seeds) {
  double killed = 0;
  double seconds = 0;
  double inputs = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Words command = Words{kLockstep,     "test",   subject.spec,      "--json",
                                "--no-shrink", "--seed", absl::StrCat(seed)} +
                          flags + Words{"--"} + subject.program;
    const Completed correct = subprocess::Run(command);
    Require(correct.exit_code == 0 || (seeds > 1 && correct.exit_code == 3), command, correct);
    seconds += Number(correct, "virtual_seconds") / seeds;
    inputs += Number(correct, "inputs") / seeds;
    for (const std::string& fault : subject.faults) {
      killed += subprocess::Run(command + subject.fault_flag + Words{fault}).exit_code == 1 ? 1 : 0;
    }
  }
  std::cout << absl::StrFormat("| %s | %s | %.2g of %d | %.1f s | %.0f |", subject.name, method,
                               killed / seeds, subject.faults.size(), seconds, inputs)
            << std::endl;
  return seconds;
}

void CompareMethods(const Subject& subject) {
  if (Checked(CoverEdges(subject.spec)).exit_code != 0) return;
  const double seconds = Compare(subject, "edge suite", {"--suite", ScratchPath("suite")}, 1);
  for (const auto& [length, words] :
       {std::pair(absl::StrFormat("%.3fs", seconds), "as long"), {"1h", "an hour"}}) {
    Compare(subject, absl::StrCat("uniform, ", words), {"--for", length}, kSeeds);
    Compare(subject, absl::StrCat("guided, ", words), {"--for", length, "--guide", "edges"},
            kSeeds);
  }
}

void CompareAll() {
  std::vector<Subject> subjects = {
      {"Lamp",
       "demos/lamp/lamp.toml",
       {"demos/lamp/lamp"},
       {"--fault"},
       {"twitchy", "slow-step", "forgetful", "one-way", "overshoot"}},
      {"Train gate",
       "demos/train-gate/train-gate.toml",
       {"demos/train-gate/gate"},
       {"--fault"},
       {"late-stop", "wrong-track", "no-stop", "short-queue", "last-first", "deaf"}}};
  const char* shared = std::getenv("LOCKSTEP_SHARED");
  const fs::path model =
      fs::path(shared == nullptr ? "" : shared) / "uppaal-models/uppaalpy-CAS.xml";
  if (fs::exists(model)) {
    fs::copy(model, ScratchPath(""));
    fs::copy("tests/generate/alarm.toml", ScratchPath(""));
    subjects.push_back(
        {"Car alarm",
         ScratchPath("alarm.toml"),
         {"tests/generate/alarm"},
         {},
         {"early-arming", "arms-open", "long-horn", "no-flash", "stays-armed", "keeps-flashing"}});
  } else {
    std::cout << "The car alarm is skipped: LOCKSTEP_SHARED does not name the sample models.\n";
  }
  std::cout
      << "| Program | Method | Mutants killed | Virtual time | Inputs |\n|---|---|---|---|---|\n";
  for (const Subject& subject : subjects) CompareMethods(subject);
}

}  // namespace

void Benchmark(const Words& /*rows*/) {
  if (Wants("hundred")) TimeGeneration();
  if (Wants("mutants")) CompareAll();
}

}  // namespace lockstep::bench
