#include "tests/support/manual.h"

#include <cstdlib>
#include <filesystem>

#include "re2/re2.h"

namespace lockstep::tests {
namespace {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

struct Step {
  std::string command;
  Words shown;
};

std::vector<Step> StepsOf(const std::string& session) {
  std::vector<Step> steps;
  for (const std::string& line : Lines(session)) {
    if (!steps.empty() && steps.back().command.ends_with('\\')) {
      steps.back().command += "\n" + line;
    } else if (steps.empty() || line.starts_with("$ ")) {
      steps.push_back({line.substr(line.find(' ') + 1)});
    } else {
      steps.back().shown.push_back(line);
    }
  }
  return steps;
}

std::string PatternOf(const Words& shown) {
  std::string pattern;
  for (std::string line : shown) {
    if (RE2::FullMatch(line, R"( *\.\.\.)")) {
      pattern += R"((?:.*\n)*)";
      continue;
    }
    RE2::GlobalReplace(&line, "[0-9.]+( ?s of real time)", R"(...\1)");
    line = RE2::QuoteMeta(line);
    RE2::GlobalReplace(&line, RE2::QuoteMeta(RE2::QuoteMeta("...")), ".*");
    pattern += line + "\n";
  }
  return pattern;
}

AssertionResult RunSession(const std::string& session, const Options& options) {
  const std::vector<Step> steps = StepsOf(session);
  std::string script = "exec 2>&1\n";
  for (const Step& step : steps) {
    script += step.command + "\nended=$?; printf '\\036%d\\n' $ended; (exit $ended)\n";
  }
  const Completed outcome = Execute({"bash", "-c", script}, options);
  re2::StringPiece rest = outcome.out;
  for (const Step& step : steps) {
    std::string printed;
    int exit_code = 0;
    if (!RE2::Consume(&rest, R"(([^\x1e]*)\x1e(\d+)\n)", &printed, &exit_code)) {
      return AssertionFailure() << "$ " << step.command << "\ndid not end: " << outcome;
    }
    if (!RE2::FullMatch(printed, PatternOf(step.shown)) || (step.shown.empty() && exit_code != 0)) {
      return AssertionFailure() << "the page does not show what happens (exit code " << exit_code
                                << "):\n$ " << step.command << "\n"
                                << printed;
    }
  }
  return AssertionSuccess();
}

}  // namespace

AssertionResult WorksAsShown(const std::string& page, const Scratch& folder,
                             const Words& environment) {
  const std::string programs = std::filesystem::path(LockstepPath()).parent_path();
  const char* path = std::getenv("PATH");
  const Options options = {
      .directory = folder.path(),
      .environment = Words{"PATH=" + programs + ":" + (path ? path : "/usr/bin")} + environment,
      .limit_seconds = 240};
  bool has_commands = false;
  re2::StringPiece rest = page;
  std::string kind;
  std::string text;
  while (RE2::FindAndConsume(&rest, R"((?m)^```(.*)\n((?s:.*?))^```$)", &kind, &text)) {
    if (std::string name; RE2::PartialMatch(kind, R"re(title="(.+)")re", &name)) {
      folder.Write(name, text, text.starts_with("#!") ? 0755 : 0644);
    } else if (kind == "console") {
      has_commands = true;
      if (AssertionResult result = RunSession(text, options); !result) return result;
    }
  }
  return has_commands ? AssertionSuccess() : AssertionFailure() << "the page has no commands";
}

std::string SectionOf(const std::string& page, const std::string& heading) {
  const size_t start = page.find("\n" + heading + "\n");
  if (start == std::string::npos) return "";
  const std::string level = heading.substr(0, heading.find(' ') + 1);
  return page.substr(start, page.find("\n" + level, start + 1) - start);
}

}  // namespace lockstep::tests
