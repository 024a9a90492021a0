#include "tester/library/session.h"

#include "absl/strings/str_cat.h"
#include "tester/report/report.h"
#include "tester/run/inputs.h"
#include "tester/run/shrink.h"
#include "tester/run/suite/test.h"
#include "vclock/base/status_macros.h"

namespace lockstep::library {
namespace {

absl::Status Named(const char* option, absl::string_view message) {
  return absl::InvalidArgumentError(absl::StrCat("TestOptions::", option, ": ", message));
}

absl::Status Apply(const TestOptions& options, const spec::Spec& spec, run::Options& run) {
  run.seed = options.seed;
  run.duration = options.duration;
  if (run.duration && run.duration->count() <= 0) return Named("duration", "it must be above 0");
  if (!options.input_timing.empty()) {
    const auto pace = online::ParsePace(options.input_timing);
    if (!pace.ok()) return Named("input_timing", pace.status().message());
    run.pace = *pace;
  }
  if (!options.inputs.empty()) {
    auto inputs = run::ParseInputs(spec.actions, options.inputs);
    if (!inputs.ok()) return Named("inputs", inputs.status().message());
    run.script = *std::move(inputs);
  }
  return absl::OkStatus();
}

absl::StatusOr<run::Report> Run(const run::Setup& setup, const run::Options& options,
                                const TestOptions& asked) {
  const run::Observers observers = {{.log = asked.log}};
  if (asked.test.empty()) return run::RunOnce(setup, options, observers);
  if (options.script) return Named("test", "it cannot be combined with inputs");
  ASSIGN_OR_RETURN(const auto test, suite::ParseTest(asked.test, "TestOptions::test", setup));
  ASSIGN_OR_RETURN(const auto purposes, suite::Purposes::Of(setup, {&test, 1}));
  return suite::Play(setup, options, observers, test, purposes);
}

TestResult::Verdict VerdictOf(online::Verdict verdict) {
  if (verdict == online::Verdict::kPass) return TestResult::Verdict::kPass;
  return verdict == online::Verdict::kFail ? TestResult::Verdict::kFail
                                           : TestResult::Verdict::kInconclusive;
}

}  // namespace

TestResult ErrorResult(const absl::Status& error) {
  return {.reason = std::string(error.message()),
          .report = absl::StrCat("ERROR: ", error.message(), "\n")};
}

TestResult RunSession(const run::Setup& setup, const TestOptions& options, run::Options base,
                      const std::vector<std::string>& repeat) {
  const spec::Spec& spec = setup.spec;
  if (const absl::Status valid = Apply(options, spec, base); !valid.ok()) return ErrorResult(valid);
  absl::StatusOr<run::Report> report = Run(setup, base, options);
  if (!report.ok()) return ErrorResult(report.status());
  if (options.test.empty()) report->repeat = repeat;
  if (!report->written.ok()) {
    TestResult error = ErrorResult(report->written);
    error.report += report::AsText(*report);
    return error;
  }

  const online::Result& result = report->result;
  std::optional<run::Shrunk>& shrunk = report->shrunk;
  if (result.verdict == online::Verdict::kFail && options.shrink && options.test.empty() &&
      run::ShrinksByDefault(setup, base)) {
    shrunk = run::Shrink(setup, base, *report);
  }
  std::string text;
  for (const std::string& warning : setup.Warnings()) absl::StrAppend(&text, warning, "\n");
  return {.verdict = VerdictOf(result.verdict),
          .reason = result.reason,
          .report = text + report::AsText(*report),
          .json = report::AsJson(*report),
          .inputs = result.inputs,
          .outputs = result.outputs,
          .shrunk_inputs = shrunk ? shrunk->inputs : ""};
}

}  // namespace lockstep::library
