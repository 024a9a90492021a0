#include "tester/run/suite/source_code.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/text/source.h"

namespace lockstep::suite {
namespace {

constexpr const char* kGoogleTestHead = R"(// Written by `lockstep generate`. To build it:
//
//   g++ -std=c++17 suite_test.cc $(pkg-config --cflags --libs lockstep gtest_main)
#include <gtest/gtest.h>
#include <lockstep/tester.h>

#ifndef LOCKSTEP_SPEC
#define LOCKSTEP_SPEC "%s"
#endif

static void Follow(const char* test) {
  lockstep::TestOptions options;
  options.test = test;
  const lockstep::TestResult result = lockstep::TestProgram(LOCKSTEP_SPEC, options);
  if (result.verdict == lockstep::TestResult::Verdict::kInconclusive) GTEST_SKIP() << result;
  EXPECT_TRUE(result.passed()) << result;
}
)";

// What the comments of a model's system section say about the files of its test code.
struct CodeFrame {
  absl::string_view file_name = "testcase";
  absl::string_view extension = ".code";
  absl::string_view prefix;
  absl::string_view postfix;
};

CodeFrame FrameIn(absl::string_view text) {
  CodeFrame frame;
  while (absl::StrContains(text, "/**")) {
    text = absl::StripLeadingAsciiWhitespace(text.substr(text.find("/**") + 3));
    absl::string_view line = text.substr(0, text.find("*/"));
    if (absl::ConsumePrefix(&line, "TEST_FILENAME")) {
      frame.file_name = absl::StripAsciiWhitespace(line);
    } else if (absl::ConsumePrefix(&line, "TEST_FILEEXT")) {
      frame.extension = absl::StripAsciiWhitespace(line);
    } else if (const bool prefix = absl::ConsumePrefix(&line, "TEST_PREFIX");
               prefix || absl::ConsumePrefix(&line, "TEST_POSTFIX")) {
      text.remove_prefix(line.end() - text.begin());
      line = line.substr(0, line.find_last_not_of(" \t") + 1);
      line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
      (prefix ? frame.prefix : frame.postfix) = absl::StripPrefix(line, "\n");
    }
  }
  return frame;
}

bool HasTestCode(const model::Process& process) {
  const auto has_code = [](const model::Location& location) {
    return !location.entry_code.empty() || !location.exit_code.empty();
  };
  return std::ranges::any_of(process.locations, has_code) ||
         std::ranges::any_of(process.edges,
                             [](const auto& edge) { return !edge.test_code.empty(); });
}

// What "$(NAME)" stands for in the test code of a process.
std::optional<int> VariableOf(const model::Model& model, int process, absl::string_view name) {
  if (const std::optional<int> variable = model.FindVariable(std::string(name))) return variable;
  const model::Process& own = model.processes[process];
  absl::ConsumePrefix(&name, own.template_name + ".");
  return model.FindVariable(absl::StrCat(own.name, ".", name));
}

// Appends a snippet with its values filled in.
absl::Status AddSnippet(const model::Model& model, const text::Source& snippet, int process,
                        const semantics::Discrete& values, std::string& code) {
  for (absl::string_view rest = snippet.text; !rest.empty();) {
    const size_t close = absl::StartsWith(rest, "$(") ? rest.find(')') : absl::string_view::npos;
    if (close == absl::string_view::npos) {
      const bool escaped = absl::StartsWith(rest, "\\$") || absl::StartsWith(rest, "\\\\");
      code += rest[escaped ? 1 : 0];
      rest.remove_prefix(escaped ? 2 : 1);
      continue;
    }
    // A process's name may have parentheses of its own.
    const bool nested = absl::StrContains(rest.substr(2, close - 2), '(');
    const size_t end = nested ? std::min(rest.find(')', close + 1), rest.size() - 1) : close;
    const absl::string_view name = rest.substr(2, end - 2);
    const std::optional<int> variable = VariableOf(model, process, name);
    if (!variable) {
      return text::InvalidAt(text::FileLine(model.file, snippet.first_line), "test code asks for '",
                             name, "', which is no integer variable");
    }
    absl::StrAppend(&code, values[*variable]);
    rest.remove_prefix(end + 1);
  }
  if (snippet.text.back() != '\n') code += '\n';
  return absl::OkStatus();
}

absl::StatusOr<std::string> CodeOf(const model::Model& model, const generate::TimedPath& run) {
  const std::vector<model::Process>& all = model.processes;
  std::string text;
  absl::Status status;
  const semantics::Discrete* values = &run.moments[0].after;
  const auto add = [&](const model::TestCode& code, int process) {
    for (const int source : code) {
      status.Update(AddSnippet(model, model.sources[source], process, *values, text));
    }
  };
  for (int process = 0; process < std::ssize(all); ++process) {
    add(all[process].locations[all[process].initial].entry_code, process);
  }
  for (const auto& [step, time, after] : run.moments) {
    for (const auto& [process, edge, selection] : step.transition.moves) {
      add(all[process].locations[all[process].edges[edge].source].exit_code, process);
    }
    for (const auto& [process, edge, selection] : step.transition.moves) {
      add(all[process].edges[edge].test_code, process);
    }
    values = &after;
    for (const auto& [process, edge, selection] : step.transition.moves) {
      add(all[process].locations[all[process].edges[edge].target].entry_code, process);
    }
  }
  RETURN_IF_ERROR(status);
  return text;
}

}  // namespace

std::string NumberOf(size_t index, size_t count) {
  return absl::StrFormat("%0*d", std::max<size_t>(absl::StrCat(count).size(), 3), index + 1);
}

std::string AsGoogleTest(const run::Setup& setup, const std::vector<Test>& tests) {
  std::error_code ignored;
  const std::string spec = std::filesystem::absolute(setup.spec.path, ignored).lexically_normal();
  std::string source = absl::StrFormat(kGoogleTestHead, absl::CEscape(spec));
  for (size_t i = 0; i < tests.size(); ++i) {
    absl::StrAppend(&source, "\nTEST(Suite, Test", NumberOf(i, tests.size()), ") {\n  Follow(");
    for (const absl::string_view line :
         absl::StrSplit(AsText(tests[i], setup.interface), '\n', absl::SkipEmpty())) {
      absl::StrAppend(&source, "\n      \"", absl::CEscape(line), "\\n\"");
    }
    source += ");\n}\n";
  }
  return source;
}

absl::StatusOr<Files> AsTestCode(const model::Model& model, const generate::Suite& suite) {
  if (std::ranges::none_of(model.processes, HasTestCode)) {
    return absl::NotFoundError(model.file + ": no location or edge has test code");
  }
  const CodeFrame frame = FrameIn(model.system_text);
  const auto plain = [](char letter) {
    return absl::ascii_isalnum(letter) || absl::StrContains("._-", letter);
  };
  Files files;
  for (size_t i = 0; i < suite.cases.size(); ++i) {
    const std::string name =
        absl::StrCat(frame.file_name, NumberOf(i, suite.cases.size()), frame.extension);
    if (!std::ranges::all_of(name, plain) || absl::EndsWith(name, ".test")) {
      return Invalid(
          model.file, ": TEST_FILENAME and TEST_FILEEXT give '", absl::CEscape(name),
          "', but a name may hold only letters, digits, '.', '_' and '-', and not end in .test");
    }
    ASSIGN_OR_RETURN(const std::string code, CodeOf(model, suite.cases[i].run));
    files[name] = absl::StrCat(frame.prefix, code, frame.postfix);
  }
  return files;
}

}  // namespace lockstep::suite
