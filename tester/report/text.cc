#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tester/report/report.h"
#include "vclock/duration_text.h"

namespace lockstep::report {
namespace {

std::string Section(const std::string& heading, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  return absl::StrCat("\n", heading, ":\n  ", absl::StrJoin(lines, "\n  "), "\n");
}

std::vector<std::string> EventLines(const Report& report) {
  size_t width = 0;
  for (const online::Event& event : report.result.last_events) {
    width = std::max(width, vclock::FormatDuration(event.time).size());
  }
  std::vector<std::string> lines;
  for (const online::Event& event : report.result.last_events) {
    const bool input =
        report.actions[event.action.declaration].direction == online::Direction::kInput;
    lines.push_back(absl::StrFormat("%-*s  %-6s  %s", width, vclock::FormatDuration(event.time),
                                    input ? "input" : "output",
                                    online::Label(report.actions, event.action)));
  }
  return lines;
}

std::string Count(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Totals(const Report& report) {
  return absl::StrFormat("%s and %s in %.2fs of real time, with seed %d.\n",
                         Count(report.result.inputs, "input"),
                         Count(report.result.outputs, "output"),
                         std::chrono::duration<double>(report.real_time).count(), report.seed);
}

void AppendShellWord(std::string* line, const std::string& word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("%+,-./:=@_", c);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) {
    *line += word;
  } else {
    absl::StrAppend(line, "'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
  }
}

}  // namespace

std::string AsText(const Report& report) {
  const online::Result& result = report.result;
  const std::string verdict =
      absl::StrCat(absl::AsciiStrToUpper(Name(result.verdict)), ": ", result.reason, ".\n");
  if (result.verdict == online::Verdict::kPass) return verdict + Totals(report);
  return absl::StrCat(verdict, Section("Last events", EventLines(report)),
                      Section("The model allowed", result.allowed),
                      Section("The model could be in", result.states),
                      Section("Notes", report.notes),
                      Section("The program's standard error ended with", report.error_lines), "\n",
                      Totals(report), "To repeat this run: ", ShellLine(report.repeat), "\n");
}

std::string Name(online::Verdict verdict) {
  if (verdict == online::Verdict::kPass) return "pass";
  return verdict == online::Verdict::kFail ? "fail" : "inconclusive";
}

std::string Seconds(vclock::Duration time) {
  return absl::StrFormat("%d.%09d", time.count() / std::nano::den, time.count() % std::nano::den);
}

std::string ShellLine(const std::vector<std::string>& words) {
  return absl::StrJoin(words, " ", AppendShellWord);
}

}  // namespace lockstep::report
