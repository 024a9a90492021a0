#include "tester/models/statechart/verify/spin.h"

#include <sys/prctl.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "vclock/base/errors.h"
#include "vclock/base/output_file.h"

namespace lockstep::statechart::verify {
namespace {

using subprocess::operator+;

constexpr int64_t kDepthFactor = 12;
constexpr int64_t kBytesPerDepth = 64;

// About what an optimising compile costs, in plain ones.
constexpr double kPatience = 4;

constexpr double kShareOfAFormula = 0.1;  // Of the time limit.

constexpr int kNotExecuted = 127;

absl::Status Unexpected(const std::string& program, absl::string_view output) {
  constexpr size_t kLongest = 2000;
  return absl::InternalError(absl::StrCat(program, " has failed:\n",
                                          absl::StripAsciiWhitespace(output.substr(0, kLongest))));
}

absl::Status NotInstalled(const char* what, const char* packages) {
  return absl::FailedPreconditionError(
      absl::StrCat("verify needs ", what, "; on Debian, run: sudo apt-get install ", packages,
                   " (--no-check only translates, and needs nothing)"));
}

int64_t Figure(const std::string& output, const char* after) {
  double figure = 0;  // Large ones have an exponent.
  RE2::PartialMatch(output, absl::StrCat(R"((?m)^ *([0-9.e+]+) )", after), &figure);
  return static_cast<int64_t>(figure);
}

}  // namespace

absl::StatusOr<std::string> SpinRunner::Execute(const subprocess::Words& command, double seconds) {
  subprocess::Process process(command, {.directory = folder_->path(),
                                        .environment = {"TMPDIR=" + folder_->path(), "LC_ALL=C"},
                                        .limit_seconds = seconds,
                                        .before_exec = [] { prctl(PR_SET_PDEATHSIG, SIGKILL); }});
  if (process.Await([&] { return !limits_.keep_going(); })) {
    return absl::CancelledError("the search was interrupted");
  }
  const subprocess::Completed outcome = process.Wait();
  if (command[0] != "./pan") compile_seconds_ += outcome.real_seconds;
  if (outcome.exit_code == 0) return outcome.out;
  if (outcome.exit_code < 0) {
    return absl::DeadlineExceededError("the search ran out of time (see --time-limit)");
  }
  if (outcome.exit_code == 128 + SIGKILL) {
    return absl::ResourceExhaustedError("the search was killed, perhaps for lack of memory");
  }
  const std::string output = outcome.err + outcome.out;
  if (command[0] == "spin" && outcome.exit_code == kNotExecuted) {
    return NotInstalled("the SPIN model checker, and finds no 'spin' on the PATH",
                        "spin gcc libc6-dev");
  }

  // SPIN itself calls gcc, as its preprocessor.
  static const RE2 kNoCompiler(
      R"(gcc: (command )?(not found|No such file)|stdio\.h: No such file)");
  if (RE2::PartialMatch(output, kNoCompiler)) {
    return NotInstalled("the C compiler 'gcc' and the C library's headers", "gcc libc6-dev");
  }
  return Unexpected(command[0], output);
}

absl::Status SpinRunner::Prepare() {
  auto folder = vclock::MakeScratchFolder("lockstep-verify-");
  if (!folder.ok()) return absl::UnavailableError(folder.status().message());
  folder_ = *std::move(folder);

  // A formula's automaton can be huge, and that must not cost the other checks their answers.
  std::string text = promela_.text;
  for (const auto& [name, formula] : promela_.formulas) {
    const absl::Status alone = Generate(promela_.declarations + "init { skip }\n" + formula + "\n",
                                        limits_.seconds * kShareOfAFormula);
    if (alone.ok()) continue;
    if (!absl::IsDeadlineExceeded(alone)) return alone;
    too_hard_.insert(name);
    text.erase(text.find(formula), formula.size());
  }
  RETURN_IF_ERROR(Generate(text, limits_.seconds));
  return Compile(/*optimised=*/false);
}

absl::Status SpinRunner::Generate(const std::string& text, double seconds) {
  RETURN_IF_ERROR(vclock::WriteWholeFile(folder_->path() + "/design.pml", text));

  // Without -o2 some variables are left out of states, and without -o3 some unreached code is not
  // listed.
  return Execute({"spin", "-o2", "-o3", "-a", "design.pml"}, seconds).status();
}

absl::Status SpinRunner::Compile(bool optimised) {
  is_optimised_ = optimised;
  subprocess::Words command = {"gcc", optimised ? "-O1" : "-O0", "-w", "-pipe"};
  Extend(command, {"-DNOREDUCE", "-DNOFAIR", "-DNOBOUNDCHECK",
                   absl::StrCat("-DMEMLIM=", limits_.memory >> 20),
                   absl::StrCat("-DVECTORSZ=", promela_.state_bytes / 8 * 8 + 128)});
  if (!needs_cycles_) command.push_back("-DSAFETY");
  return Execute(command + subprocess::Words{"-o", "pan", "pan.c"}, limits_.seconds).status();
}

absl::StatusOr<std::string> SpinRunner::SearchDeepEnough(const subprocess::Words& command) {
  const auto memory = static_cast<int64_t>(limits_.memory);
  const int64_t deepest = std::min<int64_t>(
      limits_.depth > 0 ? limits_.depth : memory / 2 / kBytesPerDepth, INT32_MAX / 2);
  double seconds_left = limits_.seconds;
  while (true) {
    const int64_t depth = std::min(depth_, deepest);
    const int64_t slots = std::min<int64_t>(is_optimised_ ? 1 << 24 : 4 * depth_, memory / 64);
    const double seconds =
        is_optimised_ ? seconds_left : std::min(seconds_left, kPatience * compile_seconds_);
    const double began = subprocess::RealSeconds();
    absl::StatusOr<std::string> output = Execute(
        command + subprocess::Words{absl::StrCat("-m", depth),
                                    absl::StrCat("-w", std::bit_width<uint64_t>(slots) - 1)},
        seconds);
    const bool was_impatient = seconds < seconds_left;
    seconds_left -= subprocess::RealSeconds() - began;
    if (absl::IsDeadlineExceeded(output.status()) && was_impatient) {
      if (built_ = Compile(/*optimised=*/true); !built_.ok()) return built_;
    } else if (!output.ok() || !absl::StrContains(*output, "max search depth too small")) {
      return output;
    } else if (depth < deepest) {
      depth_ *= kDepthFactor;
    } else {
      return absl::ResourceExhaustedError(
          absl::StrCat("the search ran out of depth at ", depth, " statements (see ",
                       limits_.depth > 0 ? "--depth" : "--memory-limit", ")"));
    }
  }
}

// The verifier exits with 0 whatever it finds, and counts no error when it gives up.
absl::StatusOr<SpinResult> SpinRunner::Attempt(const std::string& claim, bool find_cycles) {
  if (!folder_) built_ = Prepare();
  RETURN_IF_ERROR(built_);
  if (too_hard_.contains(claim)) {
    return SpinResult{
        .why = "SPIN ran out of time translating the formula; split it, or raise --time-limit"};
  }
  subprocess::Words command = {"./pan", "-b", "-E", "-N", claim};
  if (find_cycles) command.push_back("-a");
  ASSIGN_OR_RETURN(const std::string output, SearchDeepEnough(command));
  SpinResult search{.states = Figure(output, "states, stored"),
                    .transitions = Figure(output, "transitions")};
  static const RE2 kBroken("pan:1: (assertion violated|acceptance cycle|end state in claim)");
  static const RE2 kNoMemory("pan: (reached -DMEMLIM|out of memory)");
  static const RE2 kPrint(R"re(, state \d+, "printf\('(\w+)\\n'\)")re");
  if (RE2::PartialMatch(output, kBroken)) {
    ASSIGN_OR_RETURN(search.printed,
                     Execute({"./pan", "-r", "-S", "-w10", "-m10", "-N", claim}, limits_.seconds));
    search.end = SpinResult::End::kBroken;
  } else if (RE2::PartialMatch(output, kNoMemory)) {
    search.why = "the search ran out of memory (see --memory-limit)";
  } else if (absl::StrContains(output, ", errors: 0\n") &&
             absl::StrContains(output, "unreached in proctype") &&
             !absl::StrContains(output, "Search not completed")) {
    search.end = SpinResult::End::kComplete;
    re2::StringPiece rest(output);
    for (std::string word; RE2::FindAndConsume(&rest, kPrint, &word);) ++search.unreached[word];
  } else {
    return Unexpected("SPIN's verifier", output);
  }
  return search;
}

absl::StatusOr<SpinResult> SpinRunner::Run(const std::string& claim, bool find_cycles) {
  absl::StatusOr<SpinResult> search = Attempt(claim, find_cycles);
  const absl::Status& status = search.status();
  if (absl::IsResourceExhausted(status) || absl::IsDeadlineExceeded(status) ||
      absl::IsCancelled(status)) {
    return SpinResult{.why = std::string(status.message())};
  }
  return search;
}

}  // namespace lockstep::statechart::verify
