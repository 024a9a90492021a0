#include "tools/lockstep/report_files.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "tester/campaign/summary.h"
#include "tester/report/junit/junit.h"
#include "tester/report/page/page.h"
#include "tester/run/usage.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

// Such as /dev/stdout, which must not be replaced.
bool IsSpecial(const std::string& path) {
  std::error_code missing;
  return fs::is_other(path, missing);
}

}  // namespace

absl::Status CheckFile(const char* flag, const std::string& path,
                       const std::vector<std::string>& sources) {
  if (path.empty() || IsSpecial(path)) return absl::OkStatus();
  const fs::path target = Resolved(path);
  for (const std::string& source : sources) {
    if (!source.empty() && Resolved(source) == target) {
      return absl::InvalidArgumentError(absl::StrCat(flag, " would overwrite ", source));
    }
  }
  const std::string refusal = absl::StrCat(flag, " cannot write ", path);
  if (std::error_code missing; fs::is_directory(target, missing)) {
    return absl::ErrnoToStatus(EISDIR, refusal);
  }
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0) {
    return absl::ErrnoToStatus(errno, refusal);
  }
  return absl::OkStatus();
}

size_t ReportFiles::EventsNeeded() const { return NeedsPageData() ? report::page::kMostEvents : 0; }

std::vector<Flag> ReportFlags(ReportFiles* files) {
  return {Text("--report", "FILE.html", "Write a report as one HTML page", &files->page),
          Text("--junit", "FILE.xml", "Write the verdicts as JUnit XML", &files->junit)};
}

std::vector<std::string> SourcesOf(const spec::Spec& spec) {
  std::vector<std::string> sources = {spec.path, spec.model};
  for (const std::string& word : spec.sut.command) {
    const fs::path path = fs::path(spec.sut.command_folder) / word;
    if (std::error_code missing; fs::is_regular_file(path, missing)) sources.push_back(path);
  }
  return sources;
}

std::vector<std::string> SourcesOf(const run::Setup& setup) {
  std::vector<std::string> sources = SourcesOf(setup.spec);
  std::ranges::move(run::FilesOf(setup), std::back_inserter(sources));
  return sources;
}

absl::Status CheckReportFiles(const ReportFiles& files, std::vector<std::string> sources) {
  for (const auto& [flag, path] : {std::pair("--report", files.page),
                                   {"--junit", files.junit},
                                   {"--results", files.results}}) {
    if (absl::Status usable = CheckFile(flag, path, sources); !usable.ok()) return usable;
    sources.push_back(path);
  }
  return absl::OkStatus();
}

std::string NameOf(const spec::Spec& spec) { return fs::path(spec.path).stem(); }

absl::Status WriteReportFiles(const ReportFiles& files, const run::Setup& setup,
                              const report::Report& report) {
  return WriteReportFiles(files, NameOf(setup.spec), setup.model.get(), report, {});
}

absl::Status WriteReportFiles(const ReportFiles& files, const std::string& name,
                              const model::Model* model, const report::Report& report,
                              const std::vector<report::page::Plot>& plots) {
  absl::Status status;
  if (!files.junit.empty()) {
    const campaign::Run run = campaign::Run::Of(report);
    const report::junit::Case only = {absl::StrCat("seed ", report.seed),
                                      run.verdict,
                                      run.kind,
                                      run.reason,
                                      report::AsText(report),
                                      run.real_time};
    status.Update(WriteWholeFile(files.junit, report::junit::AsXml({name, run.real_time, {only}})));
  }
  if (!files.page.empty()) {
    status.Update(WriteWholeFile(
        files.page, report::page::AsHtml({.title = name,
                                          .drawing = model ? report::page::Drawing(*model) : "",
                                          .run = report::page::RunData(report),
                                          .coverage = report.result.coverage,
                                          .plots = plots})));
  }
  return status;
}

absl::Status WriteReportFiles(const ReportFiles& files, const campaign::Results& results) {
  absl::Status status;
  if (!files.results.empty()) {
    status.Update(WriteWholeFile(files.results, campaign::Encode(results)));
  }
  if (!files.junit.empty()) {
    status.Update(WriteWholeFile(files.junit, report::junit::AsXml(campaign::AsSuite(results))));
  }
  if (!files.page.empty()) {
    status.Update(WriteWholeFile(
        files.page, report::page::AsHtml({.title = results.identity.name,
                                          .drawing = results.drawing,
                                          .run = results.detail ? results.detail->page : "",
                                          .campaign = campaign::AsPageData(results),
                                          .coverage = results.coverage})));
  }
  return status;
}

absl::Status WriteWholeFile(const std::string& path, const std::string& text) {
  const bool in_place = IsSpecial(path);
  const std::string target = Resolved(path);
  const std::string draft = in_place ? path : absl::StrCat(target, ".", getpid(), ".part");
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (file && (in_place || std::rename(draft.c_str(), target.c_str()) == 0)) {
    return absl::OkStatus();
  }
  const absl::Status failure = absl::ErrnoToStatus(errno, "cannot write " + path);
  if (!in_place) unlink(draft.c_str());
  return failure;
}

}  // namespace lockstep::cli
