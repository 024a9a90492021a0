// --report and --junit, for every subcommand that gives a verdict:
//
//   ReportFlags(&files)                        among its flags,
//   CheckReportFiles(files, SourcesOf(spec))   before it starts, and
//   WriteReportFiles(files, setup, report)     at the end.
#ifndef TOOLS_LOCKSTEP_REPORT_FILES_H_
#define TOOLS_LOCKSTEP_REPORT_FILES_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/campaign/results.h"
#include "tester/report/page/page.h"
#include "tester/report/report.h"
#include "tester/run/run.h"
#include "tools/lockstep/flags.h"

namespace lockstep::cli {

// Each is empty unless it is wanted.
struct ReportFiles {
  std::string page;
  std::string junit;
  std::string results;  // Only a campaign has these.

  bool NeedsPageData() const { return !page.empty() || !results.empty(); }

  // For run::Options.
  size_t EventsNeeded() const;
};

std::vector<Flag> ReportFlags(ReportFiles* files);

// The spec, its model, and the words of its command as paths.
std::vector<std::string> SourcesOf(const spec::Spec& spec);

// The same, and any files that the model names.
std::vector<std::string> SourcesOf(const run::Setup& setup);

// Refuses a file that cannot be written, or that is one of `sources` or another of the files.
absl::Status CheckReportFiles(const ReportFiles& files, std::vector<std::string> sources);

// The same for the file of another flag, unless `path` is empty.
absl::Status CheckFile(const char* flag, const std::string& path,
                       const std::vector<std::string>& sources);

// The spec's file name without its extension.
std::string NameOf(const spec::Spec& spec);

absl::Status WriteReportFiles(const ReportFiles& files, const run::Setup& setup,
                              const report::Report& report);
absl::Status WriteReportFiles(const ReportFiles& files, const campaign::Results& results);

// For a run with plots, whose model may be null.
absl::Status WriteReportFiles(const ReportFiles& files, const std::string& name,
                              const model::Model* model, const report::Report& report,
                              const std::vector<report::page::Plot>& plots);

// Leaves either all of `text` at `path`, or what was there before.
absl::Status WriteWholeFile(const std::string& path, const std::string& text);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_REPORT_FILES_H_
