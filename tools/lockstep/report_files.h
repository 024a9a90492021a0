// --report and --junit, for every subcommand that gives a verdict:
//
//   ReportFlags(&files)                      among its flags,
//   CheckReportFiles(files, sources, named)  before it starts, and
//   WriteReportFiles(files, setup, report)   at the end.
#ifndef TOOLS_LOCKSTEP_REPORT_FILES_H_
#define TOOLS_LOCKSTEP_REPORT_FILES_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/report/page/page.h"
#include "tester/report/report.h"
#include "tester/run/campaign/results.h"
#include "tester/run/run.h"
#include "tester/run/sources.h"
#include "tools/lockstep/flags.h"
#include "vclock/base/ending.h"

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

// Removes the reports that an earlier run has left where `words` ask for new ones. This comes
// before all that can fail, so that CI never takes them for this run's. A results file is emptied
// instead, which tells a merge that its shard has not finished. A report that another of the words
// names may be the program's input, so it is held until the end.
void DiscardEarlierReports(const std::vector<Flag>& flags, std::vector<std::string> words);

// At the end: discards those that were held, unless they have been replaced or opened.
void DiscardHeldReports();

// For a command that ends in an error after it has written its JUnit file, as when the disk is
// full.
void AddErrorToJunit();

// Refuses a file that cannot be written, or that is one of `sources` or another of the files. For
// `named`, see vclock::CheckOutput().
absl::Status CheckReportFiles(const ReportFiles& files, std::vector<std::string> sources,
                              const std::vector<std::string>& named = {});

// The same for the file of another flag, unless `path` is empty.
absl::Status CheckFile(const char* flag, const std::string& path,
                       const std::vector<std::string>& sources,
                       const std::vector<std::string>& named = {});

// The spec's file name without its extension.
std::string NameOf(const spec::Spec& spec);

absl::Status WriteReportFiles(const ReportFiles& files, const run::Setup& setup,
                              const run::Report& report);
absl::Status WriteReportFiles(const ReportFiles& files, const campaign::Results& results);

// For a run with plots, whose model may be null.
absl::Status WriteReportFiles(const ReportFiles& files, const std::string& name,
                              const model::Model* model, const run::Report& report,
                              const std::vector<report::page::Plot>& plots);

// Writes a file that CheckFile() has passed. Leaves either all of `text` there, or what was before.
absl::Status WriteWholeFile(const std::string& path, const std::string& text);

// What is printed and written if a signal forces an end (vclock/base/ending.h) while this lives.
class StandInReport {
 public:
  // For a run that is under way.
  StandInReport(const ReportFiles& files, const std::string& name, bool json, uint64_t seed,
                const std::vector<std::string>& repeat);

  // For one that is over, and whose text has been printed unless it is to be JSON.
  StandInReport(const ReportFiles& files, const run::Setup& setup, bool json,
                const run::Report& report);

 private:
  std::optional<vclock::LastWords> printed_;
  std::optional<vclock::LastWords> junit_;
  std::optional<vclock::LastWords> page_;
};

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_REPORT_FILES_H_
