#include "tester/run/suite/generation.h"

#include <algorithm>
#include <filesystem>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "tester/online/zones/stepper.h"
#include "tester/run/formats.h"
#include "tester/run/suite/folder.h"
#include "tester/text/source.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/terminal.h"

namespace lockstep::suite {
namespace {

using generate::kUnitCost;
using generate::Measure;
using Lines = std::vector<std::string>;
using Use = generate::SplitModel::Channel::Use;

constexpr int64_t kMostResetCost = 1'000'000'000;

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

// Refuses what the search cannot do exactly. `setup` must outlive the result.
absl::StatusOr<generate::SplitModel> SystemOf(const run::Setup& setup) {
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
  generate::SplitModel system = {.model = &model, .environment = setup.partition.environment};
  system.environment.resize(model.processes.size());
  system.channels.resize(model.channels.size());
  const online::Stepper stepper(setup.interface, setup.partition, {setup.spec.unit});
  for (const int number : setup.interface.channels()) {
    const online::Action& blank = setup.interface.Blank(number);
    generate::SplitModel::Channel& channel = system.channels[number];
    channel = {setup.interface.IsInput(blank) ? Use::kInput : Use::kOutput,
               setup.interface.carried(blank)};
    if (channel.use != Use::kInput) continue;
    std::ranges::copy_if(channel.carried, std::back_inserter(channel.chosen), [&](int variable) {
      return std::ranges::count(stepper.free_variables(), variable) > 0;
    });
  }
  return system;
}

// Nanoseconds in `ticks`, to the nearest.
absl::StatusOr<vclock::Duration> TimeOf(int64_t ticks, int64_t ticks_per_unit,
                                        online::TimeUnit unit) {
  const absl::int128 divisor = absl::int128(ticks_per_unit) * unit.divisor;
  const absl::int128 time = ((absl::int128(ticks) * unit.nanoseconds) + (divisor / 2)) / divisor;
  if (time > online::LongestTime(unit).count() / 2) {
    return absl::OutOfRangeError("a test would be too long to count its time exactly");
  }
  return vclock::Duration(static_cast<int64_t>(time));
}

absl::StatusOr<Test> TestOf(const run::Setup& setup, const generate::TimedPath& run,
                            generate::Races races = generate::Races::kAvoided) {
  Test test;
  int64_t ticks = 0;
  int64_t program_moved = -1;  // When it last did.
  for (const generate::TimedPath::Moment& moment : run.moments) {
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

// "007" for test 7. The numbers of a suite are all as wide.
std::string NumberOf(size_t index, size_t count) {
  return absl::StrFormat("%0*d", std::max<size_t>(absl::StrCat(count).size(), 3), index + 1);
}

// The source of a program that runs the tests through the C++ library.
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

// A file for each case, of the test code that the model carries.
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

absl::StatusOr<int64_t> ResetCost(const Request& request, online::TimeUnit unit) {
  absl::int128 cost = 0;
  if (request.search.measure == Measure::kTime) {
    const absl::StatusOr<vclock::Duration> time = vclock::ParseDuration(request.reset_cost);
    if (!time.ok()) return Invalid("--reset-cost: ", time.status().message());
    cost = absl::int128(time->count()) * unit.divisor * kUnitCost / unit.nanoseconds;
  } else if (uint64_t steps = 0; absl::SimpleAtoi(request.reset_cost, &steps)) {
    cost = absl::int128(steps) * kUnitCost;
  } else {
    return Invalid("--reset-cost must be a number of steps; a duration needs --cost time");
  }
  if (cost <= kMostResetCost * kUnitCost) return static_cast<int64_t>(cost);
  return Invalid("--reset-cost can be ", kMostResetCost, " steps or units at most");
}

// The model is read again, since a query is compiled along with it. All else stays as it was.
absl::Status AddPurposes(const Lines& purposes, run::Setup& setup) {
  setup.model->queries.clear();  // The conditions of a usage profile are no purposes.
  if (purposes.empty()) return absl::OkStatus();
  Lines queries;
  for (const std::string& text : purposes) {
    const bool whole = absl::StrContains(text, "<>") || absl::StrContains(text, "[]");
    queries.push_back(whole ? text : "E<> " + text);
  }
  ASSIGN_OR_RETURN(model::Model model,
                   setup.format->read_with_queries(setup.spec, queries, run::QueryUse::kPurposes));
  for (const model::Query& query : model.queries) {
    RETURN_IF_ERROR(query.status);
    if (query.kind != model::Query::Kind::kPossibly) {
      return Invalid("a purpose is an E<> query, unlike '" + query.text + "'");
    }
  }
  *setup.model = std::move(model);
  return absl::OkStatus();
}

absl::StatusOr<generate::Observer> ObserverFor(const Request& request, const model::Model& model) {
  if (!request.observer.empty()) {
    if (!request.criteria.empty()) return Invalid("give either --cover or --observer");
    return generate::ReadObserverFile(request.observer, model, request.bindings);
  }
  if (request.criteria.empty()) {
    if (request.purposes.empty())
      return Invalid("say what to test: --cover, --purpose or --observer");
    if (!request.bindings.empty()) return Invalid("--bind needs --cover or --observer");
    return generate::Observer();
  }
  const std::optional<std::string> text = generate::BuiltInObserver(request.criteria);
  if (!text)
    return Invalid(
        "--cover must be locations, edges or def-use, or for statecharts states or transitions");
  return generate::ReadObserver(*text, absl::StrJoin(request.criteria, ", "), model,
                                request.bindings);
}

absl::StatusOr<Generated> Search(const Request& request, const run::Setup& setup) {
  const absl::Time began = absl::Now();
  ASSIGN_OR_RETURN(const auto observer, ObserverFor(request, *setup.model));
  ASSIGN_OR_RETURN(const int64_t reset_cost, ResetCost(request, setup.spec.unit));
  ASSIGN_OR_RETURN(const generate::SplitModel system, SystemOf(setup));
  const generate::Options options = {request.search.measure, reset_cost, request.search.budget};
  Generated generated;
  ASSIGN_OR_RETURN(generated.control, generate::CheckControl(system, options.budget));
  ASSIGN_OR_RETURN(generated.suite, generate::Generate(system, observer, options));
  for (const generate::Breach& breach : generated.control.breaches) {
    ASSIGN_OR_RETURN(const Test trace, TestOf(setup, breach.run));
    Lines& lines = generated.traces.emplace_back(StepLines(trace, setup.interface));
    lines.back() = absl::StrCat(lines.back().substr(0, lines.back().find(' ')), " in ",
                                semantics::Describe(*setup.model, breach.run.moments.back().after));
  }
  for (const generate::Case& one : generated.suite.cases) {
    ASSIGN_OR_RETURN(Test test, TestOf(setup, one.run, one.races));
    test.covers = one.covers;
    test.file = NumberOf(generated.tests.size(), generated.suite.cases.size()) + ".test";
    generated.tests.push_back(std::move(test));
  }
  if (request.search.measure == Measure::kTime) {
    ASSIGN_OR_RETURN(generated.time, TimeOf(generated.suite.cost, kUnitCost, setup.spec.unit));
  }
  generated.real_seconds = absl::ToDoubleSeconds(absl::Now() - began);
  return generated;
}

absl::Status Write(const Request& request, const run::Setup& setup, const Generated& generated) {
  if (generated.tests.empty()) {
    vclock::Warn("there is no test to write, so " + request.folder + " is left as it was");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(Files files,
                   request.test_code ? AsTestCode(*setup.model, generated.suite) : Files());
  for (const Test& test : generated.tests) files[test.file] = AsText(test, setup.interface);
  if (request.google_test) files["suite_test.cc"] = AsGoogleTest(setup, generated.tests);
  return WriteFolder(request.folder, setup, std::move(files));
}

}  // namespace

online::Verdict Generated::verdict() const {
  const auto is_purpose = [](const std::string& item) { return item.starts_with("purpose E<>"); };
  if (!suite.searched_all) return online::Verdict::kInconclusive;
  return suite.cases.empty() || std::ranges::any_of(suite.unreachable, is_purpose)
             ? online::Verdict::kFail
             : online::Verdict::kPass;
}

absl::StatusOr<Generated> GenerateFolder(const Request& request) {
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(request.spec));
  for (const online::ActionDeclaration& action : spec.actions) {
    if (action.direction != online::Direction::kInput || action.IsGivenByTester()) continue;
    return text::InvalidAt(action.place, "an FMU raises this input, so no suite can give it");
  }
  ASSIGN_OR_RETURN(run::Setup setup, run::Prepare(std::move(spec)));
  std::ranges::for_each(setup.Warnings(), vclock::Warn);
  RETURN_IF_ERROR(run::NeedsTimedAutomata(setup, "generate"));
  RETURN_IF_ERROR(AddPurposes(request.purposes, setup));
  ASSIGN_OR_RETURN(Generated generated, Search(request, setup));
  RETURN_IF_ERROR(Write(request, setup, generated));
  return generated;
}

}  // namespace lockstep::suite
