#include "tools/lockstep/report_files.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/report/campaign.h"
#include "tester/report/junit/junit.h"
#include "tester/report/page/page.h"
#include "tester/run/campaign/results_file.h"
#include "vclock/base/named_files.h"
#include "vclock/base/output_file.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

using vclock::OutputFile;

// By path. From its check until it is written, each watches for a program that reads it.
std::map<std::string, std::unique_ptr<OutputFile>> checked_files;

// An earlier report that the command names. A forced end removes it.
struct HeldReport {
  std::string flag;
  std::unique_ptr<vclock::Leftover> leftover;
};
std::map<std::string, HeldReport> held_reports;  // By path.

void Discard(const std::string& flag, const std::string& path) {
  if (flag != "--results" || !vclock::WriteWholeFile(path, "").ok()) vclock::RemoveOutput(path);
}

void StopHolding(const std::string& path) {
  if (const auto held = held_reports.extract(path)) held.mapped().leftover->Keep();
}

std::string junit_path;
std::optional<std::string> written_junit;

// The last value of the flag, which is taken out of `words`.
std::string TakeValue(const std::string& flag, std::vector<std::string>& words) {
  std::string value;
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == flag && i + 1 < words.size())
      value = std::exchange(words[++i], "");
    else if (words[i].starts_with(flag + "="))
      value = std::exchange(words[i], "").substr(flag.size() + 1);
  }
  return value;
}

std::string JunitOf(const std::string& name, const run::Report& report) {
  const campaign::Run run = campaign::Run::Of(report);
  const report::junit::Case only = {absl::StrCat("seed ", report.seed),
                                    run.verdict,
                                    run.kind,
                                    run.reason,
                                    report::AsText(report),
                                    run.real_time};
  return report::junit::AsXml({name, run.real_time, {only}});
}

std::string PageOf(const std::string& name, const model::Model* model, const run::Report& report,
                   const std::vector<report::page::Plot>& plots) {
  return report::page::AsHtml({.title = name,
                               .drawing = model ? report::page::Drawing(*model) : "",
                               .run = report::page::RunData(report),
                               .coverage = report.result.coverage,
                               .plots = plots});
}

}  // namespace

void DiscardEarlierReports(const std::vector<Flag>& flags, std::vector<std::string> words) {
  struct Kind {
    std::string flag;
    const char* opening;
    const char* marker;
  };
  const auto dashes = std::ranges::find(words, "--");
  if (std::count(words.begin(), dashes, "--help") + std::count(words.begin(), dashes, "-h") > 0)
    return;
  for (const auto& [flag, opening, marker] : {Kind{"--junit", "<", "<testsuite"},
                                              {"--report", "<", "<title>Lockstep report"},
                                              {"--results", "{", R"("lockstep-results")"}}) {
    if (std::ranges::count(flags, flag, &Flag::name) == 0) continue;
    std::vector<std::string> others = words;
    const std::string path = TakeValue(flag, others);
    const std::string start = path.empty() ? "" : vclock::StartOfFile(path);
    if (!start.starts_with(opening) || !absl::StrContains(start, marker)) continue;
    const std::vector<std::string> named = vclock::FilesNamedBy(others);
    if (vclock::CheckOutput(flag, path, named).ok()) {
      Discard(flag, path);
    } else if (!held_reports.contains(path) && vclock::CheckOutput(flag, path, {}, named).ok()) {
      held_reports[path] = {flag, std::make_unique<vclock::Leftover>(path)};
    }
  }
}

void DiscardHeldReports() {
  for (const auto& [path, held] : std::exchange(held_reports, {})) {
    held.leftover->Keep();
    const auto checked = checked_files.find(path);
    if (checked == checked_files.end() || !checked->second->WasOpened()) Discard(held.flag, path);
  }
}

absl::Status CheckFile(const char* flag, const std::string& path,
                       const std::vector<std::string>& sources,
                       const std::vector<std::string>& named) {
  absl::Status usable = vclock::CheckOutput(flag, path, sources, named);
  if (!usable.ok() || path.empty()) return usable;
  auto file = OutputFile::Prepare(path, OutputFile::Mode::kWhole);
  if (!file.ok())
    return absl::InvalidArgumentError(absl::StrCat(flag, " ", file.status().message()));
  checked_files[path] = *std::move(file);
  return absl::OkStatus();
}

size_t ReportFiles::EventsNeeded() const { return NeedsPageData() ? report::page::kMostEvents : 0; }

std::vector<Flag> ReportFlags(ReportFiles* files) {
  return {Text("--report", "FILE.html", "Write a report as one HTML page", &files->page),
          Text("--junit", "FILE.xml", "Write the verdicts as JUnit XML", &files->junit)};
}

absl::Status CheckReportFiles(const ReportFiles& files, std::vector<std::string> sources,
                              const std::vector<std::string>& named) {
  junit_path = files.junit;
  for (const auto& [flag, path] : {std::pair("--report", files.page),
                                   {"--junit", files.junit},
                                   {"--results", files.results}}) {
    RETURN_IF_ERROR(CheckFile(flag, path, sources, named));
    sources.push_back(path);
  }
  return absl::OkStatus();
}

std::string NameOf(const spec::Spec& spec) { return fs::path(spec.path).stem(); }

absl::Status WriteReportFiles(const ReportFiles& files, const run::Setup& setup,
                              const run::Report& report) {
  return WriteReportFiles(files, NameOf(setup.spec), setup.model.get(), report, {});
}

absl::Status WriteReportFiles(const ReportFiles& files, const std::string& name,
                              const model::Model* model, const run::Report& report,
                              const std::vector<report::page::Plot>& plots) {
  absl::Status status;
  if (!files.junit.empty()) status.Update(WriteWholeFile(files.junit, JunitOf(name, report)));
  if (!files.page.empty()) {
    status.Update(WriteWholeFile(files.page, PageOf(name, model, report, plots)));
  }
  return status;
}

absl::Status WriteReportFiles(const ReportFiles& files, const campaign::Results& results) {
  absl::Status status;
  if (!files.results.empty()) {
    status.Update(WriteWholeFile(files.results, campaign::Encode(results)));
  }
  if (!files.junit.empty()) {
    status.Update(WriteWholeFile(files.junit, report::junit::AsXml(report::AsSuite(results))));
  }
  if (!files.page.empty()) {
    status.Update(WriteWholeFile(
        files.page, report::page::AsHtml({.title = results.identity.name,
                                          .drawing = results.drawing,
                                          .run = results.detail ? results.detail->page : "",
                                          .campaign = report::AsPageData(results),
                                          .coverage = results.coverage})));
  }
  return status;
}

absl::Status WriteWholeFile(const std::string& path, const std::string& text) {
  const auto checked = checked_files.extract(path);
  if (!checked) return vclock::WriteWholeFile(path, text);
  checked.mapped()->Write(text);
  absl::Status status = checked.mapped()->Close();
  if (status.ok() || checked.mapped()->WasOpened()) StopHolding(path);
  if (status.ok() && path == junit_path) written_junit = text;
  return status;
}

void AddErrorToJunit() {
  if (!written_junit || vclock::StartOfFile(junit_path).empty()) return;  // A pipe has had its say.
  const std::string xml = report::junit::WithError(
      *written_junit, "whole command", "lockstep ended in an error; see its standard error");
  if (!vclock::WriteWholeFile(junit_path, xml).ok()) vclock::RemoveOutput(junit_path);
}

StandInReport::StandInReport(const ReportFiles& files, const std::string& name, bool json,
                             uint64_t seed, const std::vector<std::string>& repeat) {
  run::Report report = {.seed = seed, .repeat = repeat};
  report.result.verdict = online::Verdict::kInconclusive;
  report.result.cause = online::Cause::kObstacle;
  report.result.reason = "the test was stopped by a signal before it could count its events";
  const std::string text = report::AsText(report);
  printed_.emplace("", json ? report::AsJson(report) : text.substr(0, text.find('\n') + 1));
  if (!files.junit.empty()) junit_.emplace(files.junit, JunitOf(name, report));
}

StandInReport::StandInReport(const ReportFiles& files, const run::Setup& setup, bool json,
                             const run::Report& report) {
  const std::string name = NameOf(setup.spec);
  if (json) printed_.emplace("", report::AsJson(report));
  if (!files.junit.empty()) junit_.emplace(files.junit, JunitOf(name, report));
  if (!files.page.empty()) page_.emplace(files.page, PageOf(name, setup.model.get(), report, {}));
}

}  // namespace lockstep::cli
