// `lockstep generate`: writes the cheapest suite that covers what is asked for.
#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "absl/numeric/int128.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "tester/generate/control.h"
#include "tester/run/models.h"
#include "tester/run/suite/making.h"
#include "tester/run/usage.h"
#include "tools/lockstep/test.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/json.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/wording.h"

namespace lockstep::cli {
namespace {

using generate::kUnitCost;
using generate::Measure;
using Lines = std::vector<std::string>;

constexpr size_t kMostItemsShown = 30;
constexpr int64_t kMostResetCost = 1'000'000'000;
constexpr std::array<const char*, 4> kConditions = {"input-enabled", "deterministic",
                                                    "output-urgent", "output-isolated"};

struct Request {
  std::string spec;
  std::string folder;
  Lines purposes;
  std::set<std::string> criteria;
  std::string observer;
  generate::Bindings bindings;
  generate::Options search;
  std::string reset_cost = "0";
  bool google_test = false;
  bool test_code = false;
  bool json = false;
};

struct Outcome {
  generate::Control control;
  std::vector<Lines> traces;  // Of each breach.
  generate::Suite suite;
  std::vector<suite::Test> tests;
  vclock::Duration time{};  // The cost, if that is time.
  double real_seconds = 0;
};

absl::Status Wrong(absl::string_view message) { return absl::InvalidArgumentError(message); }

// "P=Gate,Train(1)". A comma in parentheses is part of a name.
absl::Status ReadBinding(const std::string& text, generate::Bindings& bindings) {
  const size_t sign = text.find('=');
  if (sign == std::string::npos) return Wrong("write NAME=VALUE,..., as in P=Gate,Train(1)");
  Lines& names = bindings[text.substr(0, sign)];
  names.emplace_back();
  int depth = 0;
  for (const char letter : text.substr(sign + 1)) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    letter == ',' && depth == 0 ? names.push_back("") : names.back().push_back(letter);
  }
  return absl::OkStatus();
}

absl::StatusOr<Measure> ParseMeasure(const std::string& text) {
  if (text != "steps" && text != "time") return Wrong("it must be steps or time");
  return text == "time" ? Measure::kTime : Measure::kSteps;
}

absl::StatusOr<int64_t> ParseBudget(const std::string& text) {
  int64_t budget = 0;
  if (absl::SimpleAtoi(text, &budget) && budget >= 1 && budget <= 1'000'000'000) return budget;
  return Wrong("it must be a whole number from 1 to 1000000000");
}

absl::StatusOr<int64_t> ResetCost(const Request& request, online::TimeUnit unit) {
  absl::int128 cost = 0;
  if (request.search.measure == Measure::kTime) {
    const absl::StatusOr<vclock::Duration> time = vclock::ParseDuration(request.reset_cost);
    if (!time.ok()) return Wrong(absl::StrCat("--reset-cost: ", time.status().message()));
    cost = absl::int128(time->count()) * unit.divisor * kUnitCost / unit.nanoseconds;
  } else if (uint64_t steps = 0; absl::SimpleAtoi(request.reset_cost, &steps)) {
    cost = absl::int128(steps) * kUnitCost;
  } else {
    return Wrong("--reset-cost must be a number of steps; a duration needs --cost time");
  }
  if (cost <= kMostResetCost * kUnitCost) return static_cast<int64_t>(cost);
  return Wrong(absl::StrCat("--reset-cost can be ", kMostResetCost, " steps or units at most"));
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
  absl::StatusOr<model::Model> model =
      run::ReadModelOf(setup.spec, queries, run::QueryUse::kPurposes);
  RETURN_IF_ERROR(model.status());
  for (const model::Query& query : model->queries) {
    if (!query.status.ok()) return query.status;
    if (query.kind != model::Query::Kind::kPossibly) {
      return Wrong("a purpose is an E<> query, unlike '" + query.text + "'");
    }
  }
  *setup.model = *std::move(model);
  return absl::OkStatus();
}

absl::StatusOr<generate::Observer> ObserverFor(const Request& request, const model::Model& model) {
  if (!request.observer.empty()) {
    if (!request.criteria.empty()) return Wrong("give either --cover or --observer");
    ASSIGN_OR_RETURN(const std::string text, suite::ReadText(request.observer));
    return generate::ReadObserver(text, request.observer, model, request.bindings);
  }
  if (request.criteria.empty()) {
    if (request.purposes.empty())
      return Wrong("say what to test: --cover, --purpose or --observer");
    if (!request.bindings.empty()) return Wrong("--bind needs --cover or --observer");
    return generate::Observer();
  }
  const std::optional<std::string> text = generate::BuiltInObserver(request.criteria);
  if (!text)
    return Wrong(
        "--cover must be locations, edges or def-use, or for statecharts states or transitions");
  return generate::ReadObserver(*text, absl::StrJoin(request.criteria, ", "), model,
                                request.bindings);
}

absl::StatusOr<Outcome> Search(const Request& request, const run::Setup& setup) {
  const absl::Time began = absl::Now();
  ASSIGN_OR_RETURN(const auto observer, ObserverFor(request, *setup.model));
  ASSIGN_OR_RETURN(const int64_t reset_cost, ResetCost(request, setup.spec.unit));
  ASSIGN_OR_RETURN(const generate::System system, suite::SystemOf(setup));
  ASSIGN_OR_RETURN(auto control, generate::CheckControl(system, request.search.budget));
  ASSIGN_OR_RETURN(auto found,
                   generate::Generate(system, observer,
                                      {request.search.measure, reset_cost, request.search.budget}));

  Outcome outcome = {.control = std::move(control), .suite = std::move(found)};
  for (const generate::Breach& breach : outcome.control.breaches) {
    ASSIGN_OR_RETURN(const suite::Test trace, suite::TestOf(setup, breach.run));
    Lines& lines = outcome.traces.emplace_back(suite::StepLines(trace, setup.interface));
    lines.back() = absl::StrCat(lines.back().substr(0, lines.back().find(' ')), " in ",
                                semantics::Describe(*setup.model, breach.run.moments.back().after));
  }
  for (const generate::Case& one : outcome.suite.cases) {
    ASSIGN_OR_RETURN(suite::Test test, suite::TestOf(setup, one.run, one.races));
    test.covers = one.covers;
    test.file = suite::NumberOf(outcome.tests.size(), outcome.suite.cases.size()) + ".test";
    outcome.tests.push_back(std::move(test));
  }
  if (request.search.measure == Measure::kTime) {
    ASSIGN_OR_RETURN(outcome.time, suite::TimeOf(outcome.suite.cost, kUnitCost, setup.spec.unit));
  }
  outcome.real_seconds = absl::ToDoubleSeconds(absl::Now() - began);
  return outcome;
}

absl::Status Write(const Request& request, const run::Setup& setup, const Outcome& outcome) {
  if (outcome.tests.empty()) {
    Complain("there is no test to write, so " + request.folder + " is left as it was");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(suite::Files files, request.test_code
                                           ? suite::AsTestCode(*setup.model, outcome.suite)
                                           : suite::Files());
  for (const suite::Test& test : outcome.tests) {
    files[test.file] = suite::AsText(test, setup.interface);
  }
  if (request.google_test) files["suite_test.cc"] = suite::AsGoogleTest(setup, outcome.tests);
  return suite::WriteFolder(request.folder, setup, std::move(files));
}

online::Verdict VerdictOf(const generate::Suite& suite) {
  const auto is_purpose = [](const std::string& item) { return item.starts_with("purpose E<>"); };
  if (!suite.searched_all) return online::Verdict::kInconclusive;
  return suite.cases.empty() || std::ranges::any_of(suite.unreachable, is_purpose)
             ? online::Verdict::kFail
             : online::Verdict::kPass;
}

std::string Reason(const Request& request, const Outcome& outcome) {
  const generate::Suite& suite = outcome.suite;
  const size_t all = suite.covered.size() + suite.unreachable.size() + suite.given_up.size();
  return absl::StrCat(vclock::Plural(outcome.tests.size(), "test"), " in ", request.folder,
                      outcome.tests.size() == 1 ? " covers " : " cover ", suite.covered.size(),
                      suite.knows_all_items ? " of " + vclock::Plural(all, "item") : " items");
}

std::string Section(const std::string& heading, Lines lines) {
  if (lines.empty()) return "";
  if (const size_t count = lines.size(); count > kMostItemsShown) {
    lines.resize(kMostItemsShown);
    lines.push_back(absl::StrCat("and ", count - kMostItemsShown, " more, which --json lists"));
  }
  return absl::StrCat(heading, ":\n  ", absl::StrJoin(lines, "\n  "), "\n");
}

std::string ControlText(const Outcome& outcome) {
  const generate::Control& control = outcome.control;
  std::string text;
  for (size_t i = 0; i < control.breaches.size(); ++i) {
    text += Section(absl::StrCat("The model is not ",
                                 kConditions[static_cast<int>(control.breaches[i].condition)], ": ",
                                 control.breaches[i].what, ", after"),
                    outcome.traces[i]);
  }
  if (!control.complete) text += "The check of controllability did not see every state.\n";
  if (!control.breaches.empty()) {
    return text + "So a test is inconclusive if the program legally takes another path.\n";
  }
  return control.complete ? "The model is controllable.\n" : text;
}

size_t RacingTests(const generate::Suite& suite) {
  return std::ranges::count(suite.cases, generate::Races::kAllowed, &generate::Case::races);
}

// What follows the cost.
const char* CostRemark(const generate::Suite& suite) {
  if (suite.exact) {
    return RacingTests(suite) == 0 ? ", which is the least possible without a race.\n"
                                   : ". A suite that races more may cost less.\n";
  }
  if (suite.sampled_values) return ". Other values of inputs may give less.\n";
  return ". The suite is greedy, and may not be the cheapest: the exact search ran out of "
         "--budget.\n";
}

std::string AsText(const Request& request, const Outcome& outcome) {
  const generate::Suite& suite = outcome.suite;
  std::string text = absl::StrCat(ControlText(outcome), "\n", Reason(request, outcome), ".\n");
  if (!suite.cases.empty()) {
    absl::StrAppend(&text, "The cost is ",
                    request.search.measure == Measure::kTime
                        ? vclock::FormatDuration(outcome.time)
                        : vclock::Plural(suite.cost / kUnitCost, "step"),
                    CostRemark(suite));
  }
  if (const size_t racing = RacingTests(suite)) {
    absl::StrAppend(&text, "In the last ", vclock::Plural(racing, "test"),
                    ", for items with no other way, an input races the program.\n");
  }
  if (!suite.knows_all_items)
    text += "The observer has too many possible items to list the rest.\n";
  if (!suite.searched_all) {
    absl::StrAppend(&text, "The search for items is incomplete: ", suite.gap, ".\n");
  }
  return text + Section("Unreachable", suite.unreachable) +
         Section("Given up on, and perhaps reachable", suite.given_up);
}

std::string AsJson(const Request& request, const Outcome& outcome) {
  using vclock::Json;
  const generate::Suite& suite = outcome.suite;
  const generate::Control& control = outcome.control;
  const bool timed = request.search.measure == Measure::kTime;
  Json json;
  json["verdict"] = online::Name(VerdictOf(suite));
  json["reason"] = Reason(request, outcome);
  json["controllable"] =
      control.complete || !control.breaches.empty() ? Json(control.breaches.empty()) : Json();
  json["breaches"] = json["tests"] = Json::array();
  for (size_t i = 0; i < control.breaches.size(); ++i) {
    json["breaches"].push_back(
        {{"condition", kConditions[static_cast<int>(control.breaches[i].condition)]},
         {"reason", control.breaches[i].what},
         {"trace", outcome.traces[i]}});
  }
  for (size_t i = 0; i < outcome.tests.size(); ++i) {
    const suite::Test& test = outcome.tests[i];
    json["tests"].push_back({{"file", test.file},
                             {"steps", test.events.size()},
                             {"virtual_seconds", std::chrono::duration<double>(test.end).count()},
                             {"races", suite.cases[i].races == generate::Races::kAllowed},
                             {"covers", test.covers}});
  }
  json["measure"] = timed ? "time" : "steps";
  json["cost"] = timed ? Json(std::chrono::duration<double>(outcome.time).count())
                       : Json(suite.cost / kUnitCost);
  json["exact"] = suite.exact && RacingTests(suite) == 0;
  json["covered"] = suite.covered;
  json["unreachable"] = suite.unreachable;
  json["given_up"] = suite.given_up;
  json["real_seconds"] = outcome.real_seconds;
  return vclock::Dump(json) + "\n";
}

absl::StatusOr<spec::Spec> ReadSpecToPlan(const std::string& path) {
  ASSIGN_OR_RETURN(spec::Spec spec, spec::ReadSpec(path));
  for (const online::ActionDeclaration& action : spec.actions) {
    if (action.direction != online::Direction::kInput || action.IsGivenByTester()) continue;
    return absl::InvalidArgumentError(action.place +
                                      ": an FMU raises this input, so no suite can give it");
  }
  return spec;
}

int Generate(const Request& request) {
  if (request.folder.empty()) return Refuse("say where to write the suite, with -o DIR");
  absl::StatusOr<spec::Spec> spec = ReadSpecToPlan(request.spec);
  absl::StatusOr<run::Setup> setup = spec.ok() ? PrepareAndWarn(*std::move(spec)) : spec.status();
  absl::Status ready = setup.ok() ? run::NeedsTimedAutomata(*setup, "generate") : setup.status();
  if (ready.ok()) ready = AddPurposes(request.purposes, *setup);
  const absl::StatusOr<Outcome> outcome = ready.ok() ? Search(request, *setup) : ready;
  const absl::Status written = outcome.ok() ? Write(request, *setup, *outcome) : outcome.status();
  if (!written.ok()) return Refuse(written.message());
  Print(request.json ? AsJson(request, *outcome) : AsText(request, *outcome));
  const online::Verdict verdict = VerdictOf(outcome->suite);
  if (verdict == online::Verdict::kPass) return kExitPass;
  return verdict == online::Verdict::kFail ? kExitFail : kExitInconclusive;
}

}  // namespace

Subcommand GenerateSubcommand() {
  const auto request = std::make_shared<Request>();
  const auto add_purpose = [request](const std::string& text) {
    request->purposes.push_back(text);
    return absl::OkStatus();
  };
  const auto add_criterion = [request](const std::string& text) {
    request->criteria.insert(text);
    return absl::OkStatus();
  };
  const auto set_observer = [request](const std::string& path) {
    return std::exchange(request->observer, path).empty()
               ? absl::OkStatus()
               : Wrong("a suite has one observer, which may have several accepting nodes");
  };
  const auto bind = [request](const std::string& text) {
    return ReadBinding(text, request->bindings);
  };
  return {
      .name = "generate",
      .summary = "Write the cheapest test suite that covers a model",
      .flags = {Text("-o", "DIR", "Write the suite into this folder", &request->folder),
                {"--cover", "locations|edges|def-use|states|transitions",
                 "Cover these; may be repeated", add_criterion, Flag::Kind::kRepeated},
                {"--purpose", "QUERY", "Reach a state where this E<> query holds", add_purpose,
                 Flag::Kind::kRepeated},
                {"--observer", "FILE", "Cover what this observer accepts", set_observer,
                 Flag::Kind::kRepeated},
                {"--bind", "NAME=VALUES", "Narrow a parameter of the observer or the criterion",
                 bind, Flag::Kind::kRepeated},
                {"--cost", "steps|time", "What to keep least (steps)",
                 Into(&request->search.measure, ParseMeasure)},
                Text("--reset-cost", "COST", "Of each further test: steps, or a duration (0)",
                     &request->reset_cost),
                {"--budget", "N", "The work that each search may do (2000000)",
                 Into(&request->search.budget, ParseBudget)},
                Switch("--gtest", "Also write the suite as GoogleTest source",
                       &request->google_test),
                Switch("--test-code", "Also write the model's own test code", &request->test_code),
                Switch("--json", "Print the result as one JSON object", &request->json),
                Argument("SPEC", "A TOML file that names the model and its actions",
                         &request->spec)},
      .run = [request] { return Generate(*request); }};
}

}  // namespace lockstep::cli
