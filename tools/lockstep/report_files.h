// For the subcommands that do not yet end in report::Emit(). It goes when the last of them does.
#ifndef TOOLS_LOCKSTEP_REPORT_FILES_H_
#define TOOLS_LOCKSTEP_REPORT_FILES_H_

#include <filesystem>

#include "tester/report/campaign.h"
#include "tester/report/report.h"
#include "tester/report/run_outcome.h"
#include "tester/run/run.h"
#include "tester/run/sources.h"
#include "tools/lockstep/flags.h"

namespace lockstep::cli {

using ReportFiles = report::Destination;

inline absl::Status CheckReportFiles(const ReportFiles& files, std::vector<std::string> sources,
                                     const std::vector<std::string>& named = {}) {
  return report::ReserveFiles(files, std::move(sources), named);
}

inline std::string NameOf(const spec::Spec& spec) {
  return std::filesystem::path(spec.path).stem();
}

inline absl::Status WriteReportFiles(const ReportFiles& files, const std::string& name,
                                     const model::Model* model, const run::Report& report,
                                     const std::vector<report::page::Plot>& plots) {
  return report::WriteFiles(report::OutcomeOf(report, name, model, plots), files);
}

inline absl::Status WriteReportFiles(const ReportFiles& files, const run::Setup& setup,
                                     const run::Report& report) {
  return WriteReportFiles(files, NameOf(setup.spec), setup.model.get(), report, {});
}

inline absl::Status WriteReportFiles(const ReportFiles& files, const campaign::Results& results) {
  return report::WriteFiles(report::OutcomeOf(results), files);
}

struct StandInReport : report::Fallback {
  StandInReport(const ReportFiles& files, const std::string& name, bool json, uint64_t seed,
                const std::vector<std::string>& repeat)
      : Fallback(report::OutcomeOfUnfinishedRun(name, seed, repeat), {json, "", files.junit}) {}

  StandInReport(const ReportFiles& files, const run::Setup& setup, bool json,
                const run::Report& report)
      : Fallback(WithoutText(report::OutcomeOf(report, NameOf(setup.spec), setup.model.get())),
                 {json, files.page, files.junit}) {}

  static report::Outcome WithoutText(report::Outcome outcome) {
    outcome.text = nullptr;
    return outcome;
  }
};

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_REPORT_FILES_H_
