#include "tester/run/suite/generation.h"

#include <algorithm>

#include "absl/numeric/int128.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "tester/online/zones/stepper.h"
#include "tester/run/formats.h"
#include "tester/run/suite/source_code.h"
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

Verdict Generated::verdict() const {
  const auto is_purpose = [](const std::string& item) { return item.starts_with("purpose E<>"); };
  if (!suite.searched_all) return Verdict::kInconclusive;
  return suite.cases.empty() || std::ranges::any_of(suite.unreachable, is_purpose) ? Verdict::kFail
                                                                                   : Verdict::kPass;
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
