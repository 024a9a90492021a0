#include "tester/run/suite/making.h"

#include <algorithm>
#include <filesystem>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "tester/models/timed/uppaal/test_code.h"
#include "tester/online/zones/stepper.h"
#include "vclock/base/status_macros.h"

namespace lockstep::suite {
namespace {

using generate::Step;
using Use = generate::System::Channel::Use;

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

// Appends snippets with their values filled in, and keeps the first error.
class CodeWriter {
 public:
  explicit CodeWriter(const model::Model& model) : model_(model) {}

  void Add(const uppaal::TestCode::Snippet& snippet, int process,
           const semantics::Discrete& values) {
    for (absl::string_view rest = snippet.text; !rest.empty();) {
      const size_t close = absl::StartsWith(rest, "$(") ? rest.find(')') : absl::string_view::npos;
      if (close == absl::string_view::npos) {
        const bool escaped = absl::StartsWith(rest, "\\$") || absl::StartsWith(rest, "\\\\");
        text_ += rest[escaped ? 1 : 0];
        rest.remove_prefix(escaped ? 2 : 1);
        continue;
      }
      // A process's name may have parentheses of its own.
      const bool nested = absl::StrContains(rest.substr(2, close - 2), '(');
      const size_t end = nested ? std::min(rest.find(')', close + 1), rest.size() - 1) : close;
      AddValue(std::string(rest.substr(2, end - 2)), process, values, snippet.line);
      rest.remove_prefix(end + 1);
    }
    if (!snippet.text.empty() && snippet.text.back() != '\n') text_ += '\n';
  }

  absl::StatusOr<std::string> Take() && {
    RETURN_IF_ERROR(status_);
    return std::move(text_);
  }

 private:
  void AddValue(const std::string& name, int process, const semantics::Discrete& values, int line) {
    std::optional<int> variable = model_.FindVariable(name);
    if (!variable) {
      const model::Process& own = model_.processes[process];
      const size_t skipped =
          absl::StartsWith(name, own.template_name + ".") ? own.template_name.size() + 1 : 0;
      variable = model_.FindVariable(own.name + "." + name.substr(skipped));
    }
    if (variable) return absl::StrAppend(&text_, values[*variable]);
    status_.Update(
        absl::InvalidArgumentError(absl::StrCat(model_.file, ":", line, ": test code asks for '",
                                                name, "', which is no integer variable")));
  }

  const model::Model& model_;
  std::string text_;
  absl::Status status_;
};

absl::StatusOr<std::string> CodeOf(const model::Model& model, const uppaal::TestCode& code,
                                   const generate::Run& run) {
  CodeWriter writer(model);
  const semantics::Discrete* before = &run.moments[0].after;
  for (int process = 0; process < std::ssize(model.processes); ++process) {
    writer.Add(code.processes[process].entries[model.processes[process].initial], process, *before);
  }
  for (const auto& [step, time, after] : run.moments) {
    for (const auto& [process, edge, selection] : step.transition.moves) {
      const int source = model.processes[process].edges[edge].source;
      writer.Add(code.processes[process].exits[source], process, *before);
    }
    for (const auto& [process, edge, selection] : step.transition.moves) {
      writer.Add(code.processes[process].edges[edge], process, *before);
    }
    for (const auto& [process, edge, selection] : step.transition.moves) {
      const int target = model.processes[process].edges[edge].target;
      writer.Add(code.processes[process].entries[target], process, after);
    }
    before = &after;
  }
  return std::move(writer).Take();
}

}  // namespace

absl::StatusOr<generate::System> SystemOf(const run::Setup& setup) {
  const model::Model& model = *setup.model;
  if (model.has_stopwatches) {
    return absl::UnimplementedError(
        model.file + ": stopwatches make the search inexact, so only online tests can use them");
  }
  for (const online::ActionDeclaration& action : setup.spec.actions) {
    if (action.bounds.empty()) continue;
    return absl::UnimplementedError(
        action.place + ": a signal's bounds follow the program, so only online tests can use them");
  }
  generate::System system = {.model = &model, .environment = setup.partition.environment};
  system.environment.resize(model.processes.size());
  system.channels.resize(model.channels.size());
  const online::Stepper stepper(setup.interface, setup.partition, {setup.spec.unit});
  for (const int number : setup.interface.channels()) {
    const online::Action& blank = setup.interface.Blank(number);
    generate::System::Channel& channel = system.channels[number];
    channel = {setup.interface.IsInput(blank) ? Use::kInput : Use::kOutput,
               setup.interface.carried(blank)};
    for (const int variable : channel.carried) {
      if (channel.use == Use::kInput &&
          std::ranges::count(stepper.free_variables(), variable) > 0) {
        channel.chosen.push_back(variable);
      }
    }
  }
  return system;
}

absl::StatusOr<vclock::Duration> TimeOf(int64_t ticks, int64_t ticks_per_unit,
                                        online::TimeUnit unit) {
  const absl::int128 divisor = absl::int128(ticks_per_unit) * unit.divisor;
  const absl::int128 time = ((absl::int128(ticks) * unit.nanoseconds) + (divisor / 2)) / divisor;
  if (time > online::LongestTime(unit).count() / 2) {
    return absl::OutOfRangeError("a test would be too long to count its time exactly");
  }
  return vclock::Duration(static_cast<int64_t>(time));
}

absl::StatusOr<Test> TestOf(const run::Setup& setup, const generate::Run& run,
                            generate::Races races) {
  Test test;
  int64_t ticks = 0;
  int64_t program_moved = -1;  // When it last did.
  for (const generate::Run::Moment& moment : run.moments) {
    ASSIGN_OR_RETURN(const vclock::Duration time,
                     TimeOf(moment.time, run.ticks_per_unit, setup.spec.unit));
    // A step past a strict bound must stay past it, however short the unit is.
    const bool later = std::exchange(ticks, moment.time) < moment.time;
    const bool whole = setup.spec.unit.divisor == 1;
    test.end = std::max(time, test.end + vclock::Duration(later && whole ? 1 : 0));
    if (moment.step.by_program()) program_moved = ticks;
    if (!moment.step.visible()) continue;
    const bool first = races == generate::Races::kAllowed && program_moved < ticks;
    online::Event& event = test.events.emplace_back();
    event = {test.end, {}, first ? online::Order::kInputFirst : online::Order::kProgramFirst};
    bool named = false;
    setup.interface.ForEachAction(moment.step.transition.channel, moment.after,
                                  [&](const online::Action& action) {
                                    if (!std::exchange(named, true)) event.action = action;
                                  });
  }
  return test;
}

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
  ASSIGN_OR_RETURN(const uppaal::TestCode code, uppaal::ReadTestCode(model));
  const auto plain = [](char letter) {
    return absl::ascii_isalnum(letter) || absl::StrContains("._-", letter);
  };
  Files files;
  for (size_t i = 0; i < suite.cases.size(); ++i) {
    const std::string name = code.file_name + NumberOf(i, suite.cases.size()) + code.extension;
    if (!std::ranges::all_of(name, plain) || absl::EndsWith(name, ".test")) {
      return absl::InvalidArgumentError(absl::StrCat(
          model.file, ": TEST_FILENAME and TEST_FILEEXT give '", absl::CEscape(name),
          "', but a name may hold only letters, digits, '.', '_' and '-', and not end in .test"));
    }
    ASSIGN_OR_RETURN(const std::string body, CodeOf(model, code, suite.cases[i].run));
    files[name] = code.prefix + body + code.postfix;
  }
  return files;
}

}  // namespace lockstep::suite
