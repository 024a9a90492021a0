// `lockstep verify`: checks a design of statecharts with SPIN.
#include "tester/models/statechart/verify/verify.h"

#include <chrono>
#include <filesystem>

#include "absl/strings/str_split.h"
#include "tester/models/statechart/input/read_design.h"
#include "tester/report/verify.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/memory_limit.h"
#include "vclock/base/terminal.h"
#include "vclock/base/wording.h"

namespace lockstep::cli {
namespace {

namespace verify = statechart::verify;

constexpr char kSkippable[] = "events|deadlock|states|transitions|progress|accept";

struct VerifyOptions {
  std::string design;
  report::Sinks sinks;
  verify::Checklist checklist;
  verify::Limits limits = {.memory = 0,  // For the default.
                           .keep_going = [] { return vclock::EndingSignal() == 0; }};
  std::string promela;
  bool no_check = false;
  bool no_traces = false;
};

absl::Status Skip(const std::string& name, verify::Checklist& checklist) {
  const std::set<std::string> skippable = absl::StrSplit(kSkippable, '|');
  if (!skippable.contains(name)) return IsNot(name, "one of ", kSkippable);
  int kind = 0;
  while (report::NameOf(verify::Check::Kind{kind}) != name) ++kind;
  checklist.skipped.insert(verify::Check::Kind{kind});
  return absl::OkStatus();
}

absl::StatusOr<double> ParseSeconds(const std::string& text) {
  ASSIGN_OR_RETURN(const vclock::Duration time, vclock::ParseDuration(text));
  if (time.count() > 0 && time <= std::chrono::days(20)) {
    return vclock::Seconds(time);
  }
  return Invalid("it must be above 0, and 20 days at most");
}

std::string RepeatLine(const VerifyOptions& options) {
  const verify::Checklist& checklist = options.checklist;
  std::vector<std::string> words = {"lockstep", "verify", options.design};
  for (const std::string& text : checklist.reach) words.insert(words.end(), {"--reach", text});
  for (const std::string& text : checklist.ltl) words.insert(words.end(), {"--ltl", text});
  for (const auto kind : checklist.skipped)
    words.insert(words.end(), {"--skip", report::NameOf(kind)});
  if (checklist.eager) words.emplace_back("--eager");
  return vclock::ShellLine(words);
}

absl::StatusOr<int> VerifyFile(VerifyOptions options) {
  const report::Sinks& sinks = options.sinks;
  ASSIGN_OR_RETURN(const statechart::Design design, statechart::ReadDesign(options.design));
  std::ranges::for_each(design.warnings, vclock::Warn);
  if (options.no_check && !(sinks.page + sinks.junit).empty()) {
    return Invalid("with --no-check there is nothing for --report or --junit");
  }
  RETURN_IF_ERROR(report::ReserveFile("--promela", options.promela, design.files));
  RETURN_IF_ERROR(report::ReserveFiles(sinks, design.files, {}, {{"--promela", options.promela}}));
  ASSIGN_OR_RETURN(const auto input, verify::Translate(design, options.checklist));
  if (!options.promela.empty()) {
    RETURN_IF_ERROR(report::WriteReserved(options.promela, input.promela.text));
  }
  if (options.no_check) return Emit(report::OutcomeOfTranslation(design, input.seconds), sinks);
  if (options.limits.memory == 0) options.limits.memory = vclock::DefaultMemoryLimit();
  vclock::DeferEndingSignals();  // One ends the search with what it has found.
  ASSIGN_OR_RETURN(const verify::Result result,
                   verify::Verify(input, {options.limits, !options.no_traces}));
  const std::string name = std::filesystem::path(options.design).stem();
  return Emit(report::OutcomeOf(input.design, result, name, RepeatLine(options)), sinks);
}

int Verify(const VerifyOptions& options) {
  const absl::StatusOr<int> code = VerifyFile(options);
  return code.ok() ? *code : Emit(report::OutcomeOfVerifyError(code.status()), options.sinks);
}

}  // namespace

int RunVerify(const std::string& design, const report::Sinks& sinks) {
  return Verify({design, sinks});
}

absl::StatusOr<int> VerifyMain(const CommandLine& line) {
  VerifyOptions options;
  verify::Checklist& checklist = options.checklist;
  const Flags flags = {
      Argument("DESIGN", "An XMI or SCXML file, or a system file that names several",
               &options.design),
      Repeated("--reach", "A,B", "Check that these states can be active together",
               &checklist.reach),
      Repeated("--ltl", "FORMULA", "Check that every run satisfies this formula", &checklist.ltl),
      {"--skip", kSkippable, "Leave out this check",
       [&](const std::string& name) { return Skip(name, checklist); }, Flag::Kind::kRepeated},
      Switch("--eager", "Let inputs and timeouts come while the system is busy", &checklist.eager),
      Text("--promela", "FILE", "Write the Promela that SPIN is given", &options.promela),
      Switch("--no-check", "Only read and translate the design", &options.no_check),
      Switch("--no-traces", "Leave out witnesses and counterexamples", &options.no_traces),
      JsonFlag(&options.sinks),
      {"--memory-limit", "SIZE", "The memory that a search may take (half of the memory)",
       Into(&options.limits.memory, vclock::ParseSize)},
      {"--time-limit", "DURATION", "The real time that each search may take (10m)",
       Into(&options.limits.seconds, ParseSeconds)},
      {"--depth", "N", "The Promela statements that a run may have (as memory allows)",
       Into(&options.limits.depth, NumberBetween(10, 1'000'000'000))}};
  RETURN_IF_ERROR(line.read(flags + ReportFlags(&options.sinks)));
  return Verify(options);
}

}  // namespace lockstep::cli
