#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/report/format.h"
#include "tester/report/outcome_of.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using suite::Generated;

const char* ConditionOf(const generate::Breach& breach) {
  return WordFor(breach.condition,
                 {"input-enabled", "deterministic", "output-urgent", "output-isolated"});
}

std::string ItemSection(const std::string& heading, const Lines& items) {
  constexpr size_t kMostShown = 30;
  return Section(heading, Abridged(items, kMostShown, ", which --json lists"));
}

std::string CoverageOf(const Generated& generated, const std::string& folder) {
  const generate::Suite& suite = generated.suite;
  const size_t all = suite.covered.size() + suite.unreachable.size() + suite.given_up.size();
  return absl::StrCat(vclock::Plural(generated.tests.size(), "test"), " in ", folder,
                      generated.tests.size() == 1 ? " covers " : " cover ", suite.covered.size(),
                      suite.knows_all_items ? " of " + vclock::Plural(all, "item") : " items");
}

std::string ControlText(const Generated& generated) {
  const generate::Control& control = generated.control;
  std::string text;
  for (size_t i = 0; const generate::Breach& breach : control.breaches) {
    text += ItemSection(
        absl::StrCat("The model is not ", ConditionOf(breach), ": ", breach.what, ", after"),
        generated.traces[i++]);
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

std::string TextOf(const Generated& generated, const std::string& folder) {
  const generate::Suite& suite = generated.suite;
  std::string text =
      absl::StrCat(ControlText(generated), "\n", CoverageOf(generated, folder), ".\n");
  if (!suite.cases.empty()) {
    absl::StrAppend(&text, "The cost is ",
                    generated.time ? vclock::FormatDuration(*generated.time)
                                   : vclock::Plural(suite.cost / generate::kUnitCost, "step"),
                    CostRemark(suite));
  }
  if (const size_t racing = RacingTests(suite)) {
    absl::StrAppend(&text, "In the last ", vclock::Plural(racing, "test"),
                    ", for items with no other way, an input races the program.\n");
  }
  if (!suite.knows_all_items) {
    text += "The observer has too many possible items to list the rest.\n";
  }
  if (!suite.searched_all) {
    absl::StrAppend(&text, "The search for items is incomplete: ", suite.gap, ".\n");
  }
  return text + ItemSection("Unreachable", suite.unreachable) +
         ItemSection("Given up on, and perhaps reachable", suite.given_up);
}

Json JsonOf(const Generated& generated, const std::string& folder) {
  const generate::Suite& suite = generated.suite;
  const generate::Control& control = generated.control;
  Json breaches = Json::array();
  for (const generate::Breach& breach : control.breaches) {
    breaches.push_back({{"condition", ConditionOf(breach)},
                        {"reason", breach.what},
                        {"trace", generated.traces[breaches.size()]}});
  }
  Json tests = Json::array();
  for (const suite::Test& test : generated.tests) {
    tests.push_back({{"file", test.file},
                     {"steps", test.events.size()},
                     {"virtual_seconds", Seconds(test.end)},
                     {"races", suite.cases[tests.size()].races == generate::Races::kAllowed},
                     {"covers", test.covers}});
  }
  const bool decided = control.complete || !breaches.empty();
  return {{"verdict", Name(generated.verdict())},
          {"reason", CoverageOf(generated, folder)},
          {"controllable", decided ? Json(breaches.empty()) : Json()},
          {"tests", tests},
          {"breaches", breaches},
          {"measure", generated.time ? "time" : "steps"},
          {"cost", generated.time ? Json(Seconds(*generated.time))
                                  : Json(suite.cost / generate::kUnitCost)},
          {"exact", suite.exact && RacingTests(suite) == 0},
          {"covered", suite.covered},
          {"unreachable", suite.unreachable},
          {"given_up", suite.given_up},
          {"real_seconds", generated.real_seconds}};
}

}  // namespace

Outcome OutcomeOf(const Generated& generated, const std::string& folder) {
  return {.exit_code = ExitCodeOf(generated.verdict()),
          .text = [&] { return TextOf(generated, folder); },
          .json = [&] { return JsonLine(JsonOf(generated, folder)); }};
}

}  // namespace lockstep::report
