#include "tester/run/suite/generation.h"

#include <algorithm>

#include "absl/numeric/int128.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "tester/run/formats.h"
#include "tester/run/suite/making.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/system.h"

namespace lockstep::suite {
namespace {

using generate::kUnitCost;
using generate::Measure;
using Lines = std::vector<std::string>;

constexpr int64_t kMostResetCost = 1'000'000'000;

absl::Status Refusal(absl::string_view message) { return absl::InvalidArgumentError(message); }

absl::StatusOr<int64_t> ResetCost(const Request& request, online::TimeUnit unit) {
  absl::int128 cost = 0;
  if (request.search.measure == Measure::kTime) {
    const absl::StatusOr<vclock::Duration> time = vclock::ParseDuration(request.reset_cost);
    if (!time.ok()) return Refusal(absl::StrCat("--reset-cost: ", time.status().message()));
    cost = absl::int128(time->count()) * unit.divisor * kUnitCost / unit.nanoseconds;
  } else if (uint64_t steps = 0; absl::SimpleAtoi(request.reset_cost, &steps)) {
    cost = absl::int128(steps) * kUnitCost;
  } else {
    return Refusal("--reset-cost must be a number of steps; a duration needs --cost time");
  }
  if (cost <= kMostResetCost * kUnitCost) return static_cast<int64_t>(cost);
  return Refusal(absl::StrCat("--reset-cost can be ", kMostResetCost, " steps or units at most"));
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
      setup.format->read_with_queries(setup.spec, queries, run::QueryUse::kPurposes);
  RETURN_IF_ERROR(model.status());
  for (const model::Query& query : model->queries) {
    if (!query.status.ok()) return query.status;
    if (query.kind != model::Query::Kind::kPossibly) {
      return Refusal("a purpose is an E<> query, unlike '" + query.text + "'");
    }
  }
  *setup.model = *std::move(model);
  return absl::OkStatus();
}

absl::StatusOr<generate::Observer> ObserverFor(const Request& request, const model::Model& model) {
  if (!request.observer.empty()) {
    if (!request.criteria.empty()) return Refusal("give either --cover or --observer");
    return generate::ReadObserverFile(request.observer, model, request.bindings);
  }
  if (request.criteria.empty()) {
    if (request.purposes.empty())
      return Refusal("say what to test: --cover, --purpose or --observer");
    if (!request.bindings.empty()) return Refusal("--bind needs --cover or --observer");
    return generate::Observer();
  }
  const std::optional<std::string> text = generate::BuiltInObserver(request.criteria);
  if (!text)
    return Refusal(
        "--cover must be locations, edges or def-use, or for statecharts states or transitions");
  return generate::ReadObserver(*text, absl::StrJoin(request.criteria, ", "), model,
                                request.bindings);
}

absl::StatusOr<Generated> Search(const Request& request, const run::Setup& setup) {
  const absl::Time began = absl::Now();
  ASSIGN_OR_RETURN(const auto observer, ObserverFor(request, *setup.model));
  ASSIGN_OR_RETURN(const int64_t reset_cost, ResetCost(request, setup.spec.unit));
  ASSIGN_OR_RETURN(const generate::System system, SystemOf(setup));
  ASSIGN_OR_RETURN(auto control, generate::CheckControl(system, request.search.budget));
  ASSIGN_OR_RETURN(auto found,
                   generate::Generate(system, observer,
                                      {request.search.measure, reset_cost, request.search.budget}));

  Generated generated = {.control = std::move(control), .suite = std::move(found)};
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
  for (const Test& test : generated.tests) {
    files[test.file] = AsText(test, setup.interface);
  }
  if (request.google_test) files["suite_test.cc"] = AsGoogleTest(setup, generated.tests);
  return WriteFolder(request.folder, setup, std::move(files));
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

}  // namespace

online::Verdict Generated::verdict() const {
  const auto is_purpose = [](const std::string& item) { return item.starts_with("purpose E<>"); };
  if (!suite.searched_all) return online::Verdict::kInconclusive;
  return suite.cases.empty() || std::ranges::any_of(suite.unreachable, is_purpose)
             ? online::Verdict::kFail
             : online::Verdict::kPass;
}

absl::StatusOr<Generated> GenerateFolder(const Request& request) {
  ASSIGN_OR_RETURN(spec::Spec spec, ReadSpecToPlan(request.spec));
  ASSIGN_OR_RETURN(run::Setup setup, run::Prepare(std::move(spec)));
  std::ranges::for_each(setup.Warnings(), vclock::Warn);
  RETURN_IF_ERROR(run::NeedsTimedAutomata(setup, "generate"));
  RETURN_IF_ERROR(AddPurposes(request.purposes, setup));
  ASSIGN_OR_RETURN(Generated generated, Search(request, setup));
  RETURN_IF_ERROR(Write(request, setup, generated));
  return generated;
}

}  // namespace lockstep::suite
