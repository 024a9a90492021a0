#include "tester/library/session.h"

#include "absl/strings/str_cat.h"
#include "tester/report/run.h"
#include "tester/run/inputs.h"
#include "tester/run/shrink.h"
#include "tester/run/suite/test.h"
#include "vclock/base/errors.h"

namespace lockstep::library {
namespace {

absl::Status Apply(const TestOptions& options, const spec::Spec& spec, run::Options& run) {
  run.seed = options.seed;
  run.duration = options.duration;
  if (run.duration && run.duration->count() <= 0)
    return Invalid("TestOptions::duration: it must be above 0");
  if (!options.input_timing.empty()) {
    ASSIGN_OR_RETURN(
        run.pace, Prefixed("TestOptions::input_timing", online::ParsePace(options.input_timing)));
  }
  if (!options.inputs.empty()) {
    ASSIGN_OR_RETURN(run.script, Prefixed("TestOptions::inputs",
                                          run::ParseInputs(spec.actions, options.inputs)));
  }
  return absl::OkStatus();
}

absl::StatusOr<run::Report> Run(const run::Setup& setup, const run::Options& options,
                                const TestOptions& asked) {
  const run::Observers observers = {{.log = asked.log}};
  if (asked.test.empty()) return run::RunOnce(setup, options, observers);
  if (options.script) return Invalid("TestOptions::test: it cannot be combined with inputs");
  ASSIGN_OR_RETURN(const auto test, suite::ParseTest(asked.test, "TestOptions::test", setup));
  ASSIGN_OR_RETURN(const auto purposes, suite::Purposes::Of(setup, {&test, 1}));
  return suite::Play(setup, options, observers, test, purposes);
}

TestResult::Verdict VerdictOf(Verdict verdict) {
  if (verdict == Verdict::kPass) return TestResult::Verdict::kPass;
  return verdict == Verdict::kFail ? TestResult::Verdict::kFail
                                   : TestResult::Verdict::kInconclusive;
}

}  // namespace

TestResult OrError(absl::StatusOr<TestResult> result) {
  if (result.ok()) return *std::move(result);
  const std::string reason(result.status().message());
  return {.reason = reason, .report = "ERROR: " + reason + "\n"};
}

absl::StatusOr<TestResult> RunSession(const std::string& spec_path, run::Subject subject,
                                      const TestOptions& options, run::Options base,
                                      const std::vector<std::string>& repeat) {
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(spec_path));
  ASSIGN_OR_RETURN(const run::Setup setup, run::Prepare(std::move(spec), std::move(subject)));
  RETURN_IF_ERROR(Apply(options, setup.spec, base));
  ASSIGN_OR_RETURN(run::Report made, Run(setup, base, options));
  if (options.test.empty()) made.repeat = repeat;
  if (!made.written.ok()) {
    TestResult error = OrError(made.written);
    error.report += report::AsText(made);
    return error;
  }

  const online::Result& result = made.result;
  std::optional<run::Shrunk>& shrunk = made.shrunk;
  if (result.verdict == Verdict::kFail && options.shrink && options.test.empty() &&
      run::ShrinksByDefault(setup, base)) {
    shrunk = run::Shrink(setup, base, made);
  }
  std::string text;
  for (const std::string& warning : setup.Warnings()) absl::StrAppend(&text, warning, "\n");
  return TestResult{.verdict = VerdictOf(result.verdict),
                    .reason = result.reason,
                    .report = text + report::AsText(made),
                    .json = report::AsJson(made),
                    .inputs = result.inputs,
                    .outputs = result.outputs,
                    .shrunk_inputs = shrunk ? shrunk->inputs : "",
                    .unrepeatable = made.unrepeatable};
}

}  // namespace lockstep::library
