#include "tester/run/suite/test.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/timed/model/outline.h"
#include "tester/models/timed/search/goal.h"
#include "tester/online/inputs/planners.h"
#include "tester/online/zones/space.h"
#include "tester/run/formats.h"
#include "tester/text/source.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::suite {
namespace {

using online::Cause;
using vclock::Duration;
using vclock::FormatDuration;
using Words = std::vector<absl::string_view>;

absl::Status Mistake(const std::string& file, int line, const auto&... message) {
  return text::InvalidAt(text::FileLine(file, line), message...);
}

// Adds an event, or only moves the end. An error is a clause.
absl::Status ReadStep(Words words, const run::Setup& setup, Test& test) {
  const std::optional<online::Order> order =
      words.size() == 4 && words[1] == "input" ? online::OrderNamed(words[3]) : std::nullopt;
  if (order) words.pop_back();
  const bool event = words.size() == 3 && (words[1] == "input" || words[1] == "output");
  if (!absl::ConsumePrefix(words.data(), "+") ||
      !(event || (words.size() == 2 && words[1] == "end"))) {
    return Invalid(
        "expected '+DELAY input ACTION', '+DELAY output ACTION', '+DELAY end' or 'covers ITEM'");
  }
  ASSIGN_OR_RETURN(const Duration delay, vclock::ParseDuration(words[0]));
  test.end += delay;
  if (test.end > online::LongestTime(setup.spec.unit) / 2) {
    return Invalid("the test is too long to count its time exactly");
  }
  if (!event) return absl::OkStatus();
  ASSIGN_OR_RETURN(online::Action action, online::ParseLabel(setup.spec.actions, words[2]));
  if (setup.interface.IsInput(action) != (words[1] == "input")) {
    return Invalid("'", words[2], "' is not an ", words[1]);
  }
  test.events.push_back(
      {test.end, std::move(action), order.value_or(online::Order::kProgramFirst)});
  return absl::OkStatus();
}

// A model that proves invalid or too large is left for the run to report.
absl::Status CheckFit(const Test& test, int end_line, const run::Setup& setup) {
  online::ZoneTracker tracker(setup.interface, setup.partition, {setup.spec.unit},
                              setup.spec.max_states);
  const auto misfit = [&](int line, const std::string& what, Duration time) {
    if (!tracker.status().ok()) return absl::OkStatus();
    return Mistake(test.file, line, "this test no longer fits ", setup.spec.model,
                   ", which has no ", what, FormatDuration(time),
                   " here; generate the suite again");
  };
  for (size_t i = 0; i < test.events.size(); ++i) {
    const online::Event& event = test.events[i];
    if (!tracker.Take(event.action, event.time)) {
      return misfit(test.lines[i], setup.interface.Label(event.action) + " at ", event.time);
    }
  }
  return tracker.Wait(test.end) ? absl::OkStatus() : misfit(end_line, "silence until ", test.end);
}

// The right events at other times, or in a race, can lead along other edges. Names one that the
// test's own run takes, if the run that was made has not covered it.
std::optional<std::string> MissedEdge(const Test& test, const run::Setup& setup,
                                      const online::Coverage& covered) {
  online::ZoneTracker tracker(setup.interface, setup.partition, {setup.spec.unit},
                              setup.spec.max_states);
  for (const online::Event& event : test.events) tracker.Take(event.action, event.time);
  tracker.Wait(test.end);
  std::optional<std::string> missed;
  for (const online::State& state : tracker.StatesAt(test.end)) {
    missed.reset();
    const online::Coverage planned = CoverageOf(*setup.model, online::States{state});
    for (int process = 0; process < std::ssize(planned.edges); ++process) {
      for (int edge = 0; !missed && edge < std::ssize(planned.edges[process]); ++edge) {
        if (!planned.edges[process][edge] || covered.edges[process][edge]) continue;
        missed = model::DescribeShownEdge(*setup.model, {process, edge});
      }
    }
    if (!missed) break;
  }
  return missed;
}

// How the events of a run that ended at `end` have left the test's. Empty if they have not.
std::string OtherEvents(const Test& test, const std::string& name, const run::Setup& setup,
                        const std::vector<online::Event>& events, Duration end) {
  const auto [seen, expected] = std::ranges::mismatch(
      events, test.events, [&](const online::Event& one, const online::Event& other) {
        return online::IsExpected(setup.interface, one.action, other.action);
      });
  if (expected == test.events.end()) return "";
  const std::string instead =
      seen == events.end()
          ? "the run ended at " + FormatDuration(end)
          : "it gave " + setup.interface.Label(seen->action) + " at " + FormatDuration(seen->time);
  return absl::StrCat(instead, ", where ",
                      text::FileLine(name, test.lines[expected - test.events.begin()]), " has ",
                      setup.interface.Label(expected->action));
}

// These say that the model cannot go on, and nothing about the program.
bool IsDeadEnd(Cause cause) {
  return cause == Cause::kUnreceived || cause == Cause::kInputMissing ||
         cause == Cause::kTimeLock || cause == Cause::kEmpty;
}

absl::StatusOr<bool> Held(const model::Query& query, const online::Interface& interface,
                          const run::Setup& setup, const online::Timing& timing,
                          const std::vector<online::Event>& events, vclock::Duration end) {
  absl::Status status = query.status;
  RETURN_IF_ERROR(status);
  search::GoalTester<int64_t> goals(
      interface.model(),
      online::OptionsFor(interface, timing.unit, !setup.partition.HasEnvironment()));
  const auto parts = [&](const online::State& state) {
    const auto zones = goals.Satisfying(query, state);
    status.Update(zones.status());
    return zones.value_or(std::vector<online::Stamps::Zone>());
  };
  online::ZoneTracker tracker(interface, setup.partition, timing, setup.spec.max_states,
                              {query.footprint.clocks, parts});

  // A run that ends at a dead end of the model has a last event that the model does not take.
  for (const online::Event& event : events) {
    if (tracker.Take(event.action, event.time, event.order)) continue;
    end = event.time;
    break;
  }
  if (!tracker.Wait(end)) end = tracker.deadline().value_or(end);
  status.Update(tracker.status());
  RETURN_IF_ERROR(status);
  return std::ranges::any_of(tracker.StatesAt(end), &online::State::met_purpose);
}

}  // namespace

std::vector<std::string> StepLines(const Test& test, const online::Interface& interface) {
  std::vector<std::string> lines;
  Duration previous{};
  const auto add = [&](Duration time, const std::string& what) {
    lines.push_back(absl::StrCat("+", FormatDuration(time - previous), " ", what));
    previous = time;
  };
  for (const online::Event& event : test.events) {
    add(event.time, absl::StrCat(interface.IsInput(event.action) ? "input " : "output ",
                                 interface.Label(event.action), SuffixFor(event.order)));
  }
  add(test.end, "end");
  return lines;
}

std::string AsText(const Test& test, const online::Interface& interface) {
  std::string text = "lockstep-test 1\n";
  for (std::string item : test.covers) {
    std::ranges::replace_if(item, absl::ascii_iscntrl, ' ');
    absl::StrAppend(&text, "covers ", item, "\n");
  }
  for (const std::string& line : StepLines(test, interface)) absl::StrAppend(&text, line, "\n");
  return text;
}

absl::StatusOr<Test> ParseTest(absl::string_view text, const std::string& file,
                               const run::Setup& setup) {
  Test test = {.file = file};
  int number = 0;
  int last_line = 0;  // That is not blank.
  bool ended = false;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    const Words words = absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    if (words.empty()) continue;
    if (std::exchange(last_line, number) == 0) {
      if (words == Words{"lockstep-test", "1"}) continue;
      return Mistake(file, number, "expected 'lockstep-test 1', the only version that this reads");
    }
    if (ended) return Mistake(file, number, "the test has ended already");
    if (words[0] == "covers") {
      test.covers.emplace_back(absl::StripAsciiWhitespace(line.substr(words[0].size())));
    } else if (const absl::Status read = ReadStep(words, setup, test); !read.ok()) {
      return Mistake(file, number, read.message());
    } else {
      ended = words[1] == "end";
      test.lines.resize(test.events.size(), number);
    }
  }
  if (!ended) {
    return Mistake(file, std::max(last_line, 1), "the test is cut short: it has no '+DELAY end'");
  }
  RETURN_IF_ERROR(CheckFit(test, last_line, setup));
  return test;
}

absl::StatusOr<run::Report> Play(const run::Setup& setup, run::Options options,
                                 run::Observers observers, const Test& test,
                                 const Purposes& purposes) {
  options.duration = test.end + options.duration.value_or(setup.spec.duration);
  options.script = test.events;
  options.script->push_back({test.end, {online::kEndOfTest}});
  const size_t wanted = std::exchange(observers.records.events_kept, SIZE_MAX);
  online::Timing timing = {setup.spec.unit};
  observers.watch = [&, also = observers.watch](Duration now, online::ZoneTracker& tracker) {
    if (also) also(now, tracker);
    timing = tracker.timing();
  };
  ASSIGN_OR_RETURN(run::Report report, run::RunOnce(setup, options, observers));

  // The report may be a rerun's, of which `on_event` hears nothing.
  const std::vector<online::Event> events = report.events;
  report.events.assign(events.end() - static_cast<ptrdiff_t>(std::min(wanted, events.size())),
                       events.end());

  online::Result& result = report.result;
  const std::string name = std::filesystem::path(test.file).filename();
  const bool judged = result.verdict != Verdict::kPass && !IsDeadEnd(result.cause);
  std::string detour = judged ? "" : OtherEvents(test, name, setup, events, result.time);
  if (!judged && detour.empty()) {
    const auto purpose = purposes.Missed(test, timing, events, result.time);
    if (!purpose.ok()) return text::InvalidAt(test.file, purpose.status().message());
    const std::string came = "the events of " + name + " came, but ";
    if (*purpose) detour = absl::StrCat(came, "the purpose ", **purpose, " did not hold");
    if (const auto edge = MissedEdge(test, setup, result.coverage)) {
      detour = came + "not by the edge " + *edge;
    }
  }
  if (!detour.empty()) {
    result.verdict = Verdict::kInconclusive;
    result.cause = Cause::kInputMissing;
    result.reason = "the program legally took another path: " + detour;
  } else if (judged || result.cause == Cause::kEmpty) {
    absl::StrAppend(&result.reason, " (", name, ")");
  } else {
    result = {.reason = absl::StrCat("the program kept to the model, and followed ", name,
                                     run::PulseProviso(report.unseen_pulse)),
              .time = result.time,
              .inputs = result.inputs,
              .outputs = result.outputs,
              .coverage = result.coverage,
              .locations = result.locations};
  }
  return report;
}

absl::StatusOr<Purposes> Purposes::Of(const run::Setup& setup, std::span<const Test> tests) {
  RETURN_IF_ERROR(run::NeedsTimedAutomata(setup, "a test of a suite"));
  Purposes purposes;
  purposes.setup_ = &setup;
  std::vector<std::string> queries;
  for (const Test& test : tests) {
    for (const std::string& item : test.covers) {
      if (item.starts_with("purpose E") && purposes.queries_.emplace(item, queries.size()).second) {
        queries.push_back(item.substr(item.find('E')));
      }
    }
  }
  if (queries.empty()) return purposes;
  spec::Spec spec = setup.spec;
  ASSIGN_OR_RETURN(model::Model model,
                   setup.format->read_with_queries(spec, queries, run::QueryUse::kPurposes));
  purposes.model_ = std::make_unique<model::Model>(std::move(model));
  ASSIGN_OR_RETURN(purposes.interface_, online::Interface::Bind(*purposes.model_, spec.actions));
  return purposes;
}

absl::StatusOr<std::optional<std::string>> Purposes::Missed(
    const Test& test, const online::Timing& timing, const std::vector<online::Event>& events,
    vclock::Duration end) const {
  for (const std::string& item : test.covers) {
    if (!queries_.contains(item)) continue;
    const model::Query& query = model_->queries[queries_.at(item)];
    ASSIGN_OR_RETURN(const bool held, Held(query, *interface_, *setup_, timing, events, end));
    if (!held) return query.text;
  }
  return std::nullopt;
}

}  // namespace lockstep::suite
