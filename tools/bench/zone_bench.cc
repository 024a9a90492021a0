// Full searches of Fischer's protocol and CSMA/CD, with the vector kernels beside the scalar ones.
// Each search runs in a fresh copy of this program, so that its peak memory is its own.
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tester/models/timed/search/search.h"
#include "tester/models/timed/search/testing/benchmark_models.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/models/timed/zone/kernels.h"
#include "tools/bench/measure.h"

namespace lockstep::bench {
namespace {

struct Figures {
  double seconds = 0;
  int64_t zones = 0;
  double mebibytes = 0;
};

struct Case {
  const char* family;
  int size;

  // Of `tck-reach -a covreach` at commit d711ace, on the kind of machine in docs/performance.md.
  std::optional<Figures> tchecker;

  std::string name() const { return absl::StrCat(family, size); }
};

constexpr std::array<Case, 8> kCases = {{
    {"fischer", 7, Figures{0.48, 7737, 20}},
    {"fischer", 8, Figures{2.16, 25080, 28}},
    {"fischer", 9, Figures{11.06, 81035, 54}},
    {"fischer", 10, std::nullopt},
    {"csmacd", 8, Figures{1.36, 20738, 27}},
    {"csmacd", 9, Figures{3.59, 55554, 42}},
    {"csmacd", 10, Figures{12.13, 144898, 78}},
    {"csmacd", 11, std::nullopt},
}};

// Prints the figures of one search, reading included.
int SearchOnce(const std::string& family, int size, bool vectors) {
  zone::UseVectorInstructions(vectors);
  const bool fischer = family == "fischer";
  const absl::StatusOr<model::Model> model = uppaal::ReadModel(
      fischer ? search::Fischer(size) : search::CsmaCd(size), family,
      {.queries = {std::string(fischer ? search::kFischerQuery : search::kCsmaCdQuery)}});
  if (!model.ok()) return 1;
  const search::Result result = search::Search(*model);
  std::cout << static_cast<double>(std::clock()) / CLOCKS_PER_SEC << " " << result.statistics.zones
            << " "
            << static_cast<double>(subprocess::StatusField(getpid(), "VmHWM").value_or(0)) / 1024
            << "\n";
  return result.answers[0].holds == true ? 0 : 1;
}

// Runs one search, and keeps its figures in `best` if it is the fastest so far.
bool Measure(const Case& which, const std::string& kernels, std::optional<Figures>& best) {
  const Words command = {"/proc/self/exe", "--once", which.family, absl::StrCat(which.size),
                         kernels};
  const Completed outcome = subprocess::Run(command, OnOneCpu());
  std::istringstream out(outcome.out);
  Figures figures;
  out >> figures.seconds >> figures.zones >> figures.mebibytes;
  if (!best || figures.seconds < best->seconds) best = figures;
  return Require(outcome.exit_code == 0 && !out.fail(), command, outcome);
}

void Compare(const Case& which) {
  std::optional<Figures> vector;
  std::optional<Figures> scalar;
  for (int run = 0; run < 3; ++run) {  // In turns, so that a busy spell hits both.
    if (!Measure(which, "vector", vector) || !Measure(which, "scalar", scalar)) return;
  }
  if (!Require(vector->zones == scalar->zones, {which.name()}, {})) return;
  std::string target;
  std::string remark =
      absl::StrFormat("%d zones; scalar %s (%.2f times)", vector->zones,
                      FormatSeconds(scalar->seconds), scalar->seconds / vector->seconds);
  if (const std::optional<Figures>& other = which.tchecker) {
    target = Target("a fifth of TChecker", vector->seconds <= other->seconds / 5 &&
                                               vector->zones <= other->zones &&
                                               vector->mebibytes <= other->mebibytes);
    absl::StrAppendFormat(&remark, "; TChecker %s, %.0f MiB, %d zones",
                          FormatSeconds(other->seconds), other->mebibytes, other->zones);
  }
  Row(which.name(),
      absl::StrFormat("%s, %.0f MiB", FormatSeconds(vector->seconds), vector->mebibytes), target,
      remark);
}

}  // namespace

void Benchmark(const Words& rows) {
  if (rows.size() == 4 && rows[0] == "--once") {
    std::exit(SearchOnce(rows[1], std::stoi(rows[2]), rows[3] == "vector"));
  }
  if (!zone::UseVectorInstructions(true)) std::cout << "No AVX2 here: both columns are scalar.\n";
  std::cout << "TChecker's figures were recorded on another machine, not in this run.\n";
  for (const Case& which : kCases) {
    if (Wants(which.name())) Compare(which);
  }
}

}  // namespace lockstep::bench
