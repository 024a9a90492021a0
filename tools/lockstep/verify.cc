#include "tools/lockstep/verify.h"

#include <chrono>
#include <filesystem>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/models/statechart/core/listeners.h"
#include "tester/models/statechart/input/read_design.h"
#include "tester/models/statechart/verify/report.h"
#include "tester/report/junit.h"
#include "tester/report/page/verification.h"
#include "tools/lockstep/memory_limit.h"
#include "tools/lockstep/test.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/ending.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/wording.h"

namespace lockstep::cli {
namespace {

namespace verify = statechart::verify;

constexpr char kSkippable[] = "events|deadlock|states|transitions|progress|accept";

absl::Status Skip(const std::string& name, verify::Questions& questions) {
  const std::set<std::string> skippable = absl::StrSplit(kSkippable, '|');
  if (!skippable.contains(name)) {
    return absl::InvalidArgumentError(absl::StrCat("'", name, "' is not one of ", kSkippable));
  }
  int kind = 0;
  while (verify::NameOf(verify::Check::Kind{kind}) != name) ++kind;
  questions.skipped.insert(verify::Check::Kind{kind});
  return absl::OkStatus();
}

absl::StatusOr<int64_t> ParseDepth(const std::string& text) {
  int64_t depth = 0;
  if (absl::SimpleAtoi(text, &depth) && depth >= 10 && depth <= 1'000'000'000) return depth;
  return absl::InvalidArgumentError("it must be a whole number from 10 to 1000000000");
}

absl::StatusOr<double> ParseSeconds(const std::string& text) {
  ASSIGN_OR_RETURN(const vclock::Duration time, vclock::ParseDuration(text));
  if (time.count() > 0 && time <= std::chrono::days(20)) {
    return std::chrono::duration<double>(time).count();
  }
  return absl::InvalidArgumentError("it must be above 0, and 20 days at most");
}

// A signal ends the search with what it has found.
absl::StatusOr<verify::Result> VerifyUntilSignal(const statechart::Design& design,
                                                 const verify::Translation& translation,
                                                 const VerifyOptions& options) {
  verify::Limits limits = options.limits;
  if (limits.memory == 0) limits.memory = DefaultMemoryLimit();
  limits.keep_going = [] { return vclock::EndingSignal() == 0; };
  vclock::DeferEndingSignals();
  return verify::Verify(design, translation, {limits, !options.no_traces});
}

std::string RepeatLine(const std::string& path, const verify::Questions& questions) {
  std::vector<std::string> words = {"lockstep", "verify", path};
  for (const std::string& text : questions.reach) words.insert(words.end(), {"--reach", text});
  for (const std::string& text : questions.ltl) words.insert(words.end(), {"--ltl", text});
  for (const auto kind : questions.skipped)
    words.insert(words.end(), {"--skip", verify::NameOf(kind)});
  if (questions.eager) words.emplace_back("--eager");
  return vclock::ShellLine(words);
}

std::string AsJunit(const std::string& path, const statechart::Design& design,
                    const verify::Result& result) {
  const std::chrono::duration<double> time(result.real_seconds());
  report::junit::Suite suite = {std::filesystem::path(path).stem(),
                                std::chrono::duration_cast<vclock::Duration>(time)};
  for (const verify::Check& check : result.checks) {
    const online::Verdict verdict = check.verdict == verify::Verdict::kPass ? online::Verdict::kPass
                                    : check.verdict == verify::Verdict::kFail
                                        ? online::Verdict::kFail
                                        : online::Verdict::kInconclusive;
    suite.cases.push_back({check.name, verdict, verify::NameOf(check.kind), check.reason,
                           verify::Details(design, check)});
  }
  return report::junit::AsXml(suite);
}

absl::Status CheckOutputs(const VerifyOptions& options, std::vector<std::string> sources) {
  if (options.no_check && !(options.files.page + options.files.junit).empty()) {
    return absl::InvalidArgumentError("with --no-check there is nothing for --report or --junit");
  }
  RETURN_IF_ERROR(report::ReserveFile("--promela", options.promela, sources));
  sources.push_back(options.promela);
  return CheckReportFiles(options.files, std::move(sources));
}

absl::StatusOr<int> VerifyFile(const std::string& path, const VerifyOptions& options) {
  absl::StatusOr<statechart::Design> design = statechart::ReadDesign(path);
  RETURN_IF_ERROR(design.status());
  design = statechart::WithListenersApart(*design, statechart::MadeUpEvents(*design));
  for (const std::string& warning : design->warnings) Complain(warning);
  RETURN_IF_ERROR(CheckOutputs(options, design->files));
  ASSIGN_OR_RETURN(const auto translation, verify::Translate(*design, options.questions));
  absl::Status written;
  if (!options.promela.empty())
    written = report::WriteReserved(options.promela, translation.promela.text);
  if (!written.ok()) return written;
  if (options.no_check) {
    Print(options.json ? verify::AsJson(*design, translation.seconds) : verify::Summary(*design));
    return kExitPass;
  }
  ASSIGN_OR_RETURN(const verify::Result result, VerifyUntilSignal(*design, translation, options));
  Print(options.json ? verify::AsJson(*design, result) : verify::AsText(*design, result));
  if (!options.files.junit.empty()) {
    written.Update(report::WriteReserved(options.files.junit, AsJunit(path, *design, result)));
  }
  if (!options.files.page.empty()) {
    written.Update(report::WriteReserved(
        options.files.page,
        report::page::VerificationHtml(*design, result, RepeatLine(path, options.questions))));
  }
  if (!written.ok()) return Refuse(written.message());
  if (result.verdict == verify::Verdict::kPass) return kExitPass;
  return result.verdict == verify::Verdict::kFail ? kExitFail : kExitInconclusive;
}

Flag Question(std::string name, std::string value_name, std::string help,
              std::vector<std::string>* questions) {
  const auto add = [questions](const std::string& text) {
    questions->push_back(text);
    return absl::OkStatus();
  };
  return {std::move(name), std::move(value_name), std::move(help), add, Flag::Kind::kRepeated};
}

}  // namespace

int RunVerify(const std::string& design_path, const VerifyOptions& options) {
  const absl::StatusOr<int> exit_code = VerifyFile(design_path, options);
  if (!exit_code.ok()) {
    Complain(std::string(exit_code.status().message()));
    if (options.json) Print(verify::AsJson(exit_code.status()));
  }
  DieIfInterrupted();
  return exit_code.value_or(kExitUsage);
}

Subcommand VerifySubcommand() {
  const auto options = std::make_shared<VerifyOptions>();
  const auto path = std::make_shared<std::string>();
  verify::Questions& questions = options->questions;
  std::vector<Flag> flags = {
      Argument("DESIGN", "An XMI or SCXML file, or a system file that names several", path.get()),
      Question("--reach", "A,B", "Check that these states can be active together",
               &questions.reach),
      Question("--ltl", "FORMULA", "Check that every run satisfies this formula", &questions.ltl),
      {"--skip", kSkippable, "Leave out this check",
       [options](const std::string& name) { return Skip(name, options->questions); },
       Flag::Kind::kRepeated},
      Switch("--eager", "Let inputs and timeouts come while the system is busy", &questions.eager),
      Text("--promela", "FILE", "Write the Promela that SPIN is given", &options->promela),
      Switch("--no-check", "Only read and translate the design", &options->no_check),
      Switch("--no-traces", "Leave out witnesses and counterexamples", &options->no_traces),
      Switch("--json", "Print the result as one JSON object", &options->json),
      {"--memory-limit", "SIZE", "The memory that a search may take (half of the memory)",
       Into(&options->limits.memory, ParseSize)},
      {"--time-limit", "DURATION", "The real time that each search may take (10m)",
       Into(&options->limits.seconds, ParseSeconds)},
      {"--depth", "N", "The Promela statements that a run may have (as memory allows)",
       Into(&options->limits.depth, ParseDepth)}};
  std::ranges::move(ReportFlags(&options->files), std::back_inserter(flags));
  return {.name = "verify",
          .summary = "Check UML or SCXML statecharts with SPIN",
          .flags = std::move(flags),
          .run = [path, options] { return RunVerify(*path, *options); }};
}

}  // namespace lockstep::cli
