#include "tester/report/verify.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/verify/trace.h"
#include "tester/report/page/verification.h"
#include "vclock/base/terminal.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

namespace verify = statechart::verify;
using statechart::Design;
using statechart::kNone;
using vclock::OnOneLine;
using verify::Check;
using verify::TraceStep;

constexpr size_t kMostRowsShown = 200;
constexpr size_t kMostRemarksShown = 20;

size_t WidthOf(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

// "go: Idle -> Busy; sends ack to panel".
std::string Caption(const Design& design, const TraceStep& row, const std::vector<int>& before) {
  const statechart::Chart& chart = design.ChartOf(row.object);
  Lines parts;
  const std::string from = verify::DescribeStates(chart, before);
  const std::string to = verify::DescribeStates(chart, row.states);
  if (row.reaction != TraceStep::Reaction::kFired) {
    const char* fate = NameOf(row.reaction);
    parts.push_back(to.empty() ? fate : absl::StrCat(fate, " in ", to));
  } else if (row.stimulus == TraceStep::Stimulus::kStart || before == row.states) {
    if (!to.empty()) parts.push_back("in " + to);
  } else {
    parts.push_back(to.empty() ? "leaves " + from : absl::StrCat(from, " -> ", to));
  }
  size_t said = 0;
  const auto remark_up_to = [&](size_t end) {
    while (said < end) parts.push_back(row.remarks[said++]);
  };
  for (const auto& [event, object, remarks_before] : row.sent) {
    remark_up_to(remarks_before);
    const std::string& name = design.events[event].name;
    parts.push_back(object == kNone ? "broadcasts " + name
                                    : "sends " + name + " to " + design.objects[object].name);
  }
  remark_up_to(row.remarks.size());
  parts = Abridged(std::move(parts), kMostRemarksShown);
  const bool is_start = row.stimulus == TraceStep::Stimulus::kStart;
  const char* separator = parts.empty() ? "" : !is_start ? ": " : to.empty() ? "; " : " ";
  return OnOneLine((is_start ? "starts" : row.label) + separator + absl::StrJoin(parts, "; "));
}

using Columns = std::map<int, size_t>;  // By object, with kNone for the outside.

// Draws a step over the lifelines.
std::string Arrow(const TraceStep& row, const Columns& columns, std::string lifelines) {
  const size_t to = columns.at(row.object);
  if (row.stimulus == TraceStep::Stimulus::kEvent && row.sender != row.object) {
    const size_t from = columns.at(row.sender);
    for (size_t i = std::min(from, to); i < std::max(from, to); ++i) lifelines[i] = '-';
    lifelines[from] = '+';
    lifelines[from < to ? to - 1 : to + 1] = from < to ? '>' : '<';
  }
  lifelines[to] = '*';
  return lifelines;
}

// A message sequence chart, with a row for each step. Captions stand to the right of the lifelines,
// which keeps it narrow.
std::string SequenceChart(const Design& design, const verify::Trace& trace) {
  Columns columns;
  for (const TraceStep& row : trace.steps) {
    columns[row.object] = 0;
    if (row.stimulus == TraceStep::Stimulus::kEvent) columns[row.sender] = 0;
  }
  std::string heading;
  std::string lifelines;
  for (auto& [object, column] : columns) {
    const std::string name = object == kNone ? "(outside)" : OnOneLine(design.objects[object].name);
    column = lifelines.size() + (std::max<size_t>(WidthOf(name), 1) - 1) / 2;
    const size_t width = std::max<size_t>(WidthOf(name), 3) + 2;
    heading += name + std::string(width - WidthOf(name), ' ');
    lifelines.append(width, ' ')[column] = '|';
  }
  std::string text = absl::StrCat(absl::StripTrailingAsciiWhitespace(heading), "\n");
  const size_t rows = trace.steps.size();
  const size_t left_out = rows - std::min(rows, kMostRowsShown);
  std::vector<std::vector<int>> states(design.objects.size());
  if (left_out > 0)
    absl::StrAppend(&text, lifelines, "(", left_out, " steps, which --json lists)\n");
  for (size_t i = 0; i < rows; ++i) {
    const TraceStep& row = trace.steps[i];
    if (trace.cycle == i) absl::StrAppend(&text, lifelines, "-- for ever from here:\n");
    if (i >= left_out)
      text += Arrow(row, columns, lifelines) + Caption(design, row, states[row.object]) + "\n";
    states[row.object] = row.states;
  }
  if (!trace.ending.empty() || trace.cycle == rows) {
    absl::StrAppend(&text, lifelines, "-- ",
                    trace.ending.empty() ? "nothing more happens" : OnOneLine(trace.ending), "\n");
  }
  return text;
}

// How many it has of each part.
std::vector<std::pair<std::string, size_t>> SizeOf(const Design& design) {
  size_t states = 0;
  size_t transitions = 0;
  for (const statechart::Chart& chart : design.charts) {
    states += std::ranges::count_if(chart.vertices, statechart::IsState);
    transitions += chart.transitions.size();
  }
  return {{"chart", design.charts.size()},
          {"object", design.objects.size()},
          {"state", states},
          {"transition", transitions}};
}

Json StepAsJson(const Design& design, const TraceStep& row) {
  const auto name_of = [&](int object) {
    return object == kNone ? Json() : Json(design.objects[object].name);
  };
  const auto label = [&](int state) { return design.ChartOf(row.object).vertices[state].label; };
  const auto sent = [&](const TraceStep::Sent& it) -> Json {
    return {{"event", design.events[it.event].name}, {"to", name_of(it.object)}};
  };
  return {{"object", name_of(row.object)},
          {"cause", NameOf(row.stimulus)},
          {"label", row.label},
          {"sender", name_of(row.sender)},
          {"outcome", NameOf(row.reaction)},
          {"states", Map(row.states, label)},
          {"sent", Map(row.sent, sent)},
          {"remarks", row.remarks}};
}

Json DesignAsJson(const Design& design, double translate_seconds) {
  Json json;
  for (const auto& [part, count] : SizeOf(design)) json[part + "s"] = count;
  json.update({{"warnings", design.warnings}, {"translate_seconds", translate_seconds}});
  return json;
}

// "pump.uml: 2 charts, 2 objects, 7 states, 9 transitions".
std::string Summary(const Design& design) {
  Lines counts;
  for (const auto& [part, count] : SizeOf(design)) counts.push_back(vclock::Plural(count, part));
  return (design.files.empty() ? "" : OnOneLine(design.files[0]) + ": ") +
         absl::StrJoin(counts, ", ") + "\n";
}

std::string TextOf(const Design& design, const verify::Result& result) {
  std::string text = Summary(design);
  for (const Check& check : result.checks) {
    text += AnswerRow(WordFor(check.verdict, {"holds", "fails", "unknown"}), OnOneLine(check.name));
    const std::string details = Details(design, check);
    for (const absl::string_view line : absl::StrSplit(details, '\n', absl::SkipEmpty())) {
      absl::StrAppend(&text, "    ", line, "\n");
    }
  }
  if (!result.assumptions.empty()) text += "Assumed:\n";
  for (const std::string& it : result.assumptions)
    absl::StrAppend(&text, "    ", OnOneLine(it), "\n");
  absl::StrAppend(&text, Headline(result.verdict, OnOneLine(result.reason)), "\n");
  absl::StrAppendFormat(&text, "SPIN stored %s, in %.2fs of real time.\n",
                        vclock::Plural(result.states, "state"), result.real_seconds());
  return text;
}

Json JsonOf(const Design& design, const verify::Result& result) {
  const auto check_as_json = [&](const Check& check) {
    return report::JsonOf(check, [&](const TraceStep& row) { return StepAsJson(design, row); });
  };
  Json json = {{"verdict", Name(result.verdict)},
               {"reason", result.reason},
               {"checks", Map(result.checks, check_as_json)},
               {"assumptions", result.assumptions},
               {"stored_states", result.states},
               {"compile_seconds", result.compile_seconds},
               {"search_seconds", result.search_seconds},
               {"real_seconds", result.real_seconds()}};
  json.update(DesignAsJson(design, result.translate_seconds));
  return json;
}

junit::TestSuite SuiteOf(const Design& design, const verify::Result& result,
                         const std::string& name) {
  const std::chrono::duration<double> time(result.real_seconds());
  junit::TestSuite suite = {name, std::chrono::duration_cast<vclock::Duration>(time)};
  for (const Check& check : result.checks) {
    suite.cases.push_back(
        {check.name, check.verdict, NameOf(check.kind), check.reason, Details(design, check)});
  }
  return suite;
}

}  // namespace

Outcome OutcomeOf(const Design& design, const verify::Result& result, const std::string& name,
                  const std::string& command) {
  return {.exit_code = ExitCodeOf(result.verdict),
          .text = [&] { return TextOf(design, result); },
          .json = [&] { return JsonLine(JsonOf(design, result)); },
          .junit = [&, name] { return SuiteOf(design, result, name); },
          .page = [&, command] { return page::VerificationHtml(design, result, command); }};
}

Outcome OutcomeOfTranslation(const Design& design, double seconds) {
  return {.text = [&] { return Summary(design); },
          .json = [&, seconds] { return JsonLine(DesignAsJson(design, seconds)); }};
}

Outcome OutcomeOfVerifyError(const absl::Status& error) {
  Outcome outcome = OutcomeOf(error);
  outcome.json = [message = outcome.errors[0]] { return JsonLine({{"error", message}}); };
  return outcome;
}

std::string Details(const Design& design, const Check& check) {
  std::string text;
  for (const auto& [place, finding] : check.findings) {
    absl::StrAppend(&text, OnOneLine(place.empty() ? finding : place + ": " + finding), "\n");
  }
  if ((check.findings.empty() || check.verdict == Verdict::kInconclusive) &&
      !check.reason.empty()) {
    text = absl::StrCat(OnOneLine(check.reason), "\n", text);
  }
  return check.trace ? text + SequenceChart(design, *check.trace) : text;
}

const char* NameOf(Check::Kind kind) {
  return WordFor(kind, {"events", "deadlock", "overflow", "range", "steps", "states", "transitions",
                        "progress", "accept", "reach", "ltl"});
}

const char* NameOf(TraceStep::Stimulus stimulus) {
  return WordFor(stimulus, {"start", "event", "timeout", "completion", "change"});
}

const char* NameOf(TraceStep::Reaction reaction) {
  return WordFor(reaction, {"fired", "ignored", "deferred"});
}

Json JsonOf(const Check& check, const std::function<Json(const TraceStep&)>& step_as_json) {
  const auto finding = [](const verify::Finding& it) -> Json {
    return {{"place", it.place}, {"text", it.text}};
  };
  Json trace;
  if (check.trace) {
    trace = {{"steps", Map(check.trace->steps, step_as_json)},
             {"cycle", OrNull(check.trace->cycle)},
             {"ending", check.trace->ending}};
  }
  return {{"check", NameOf(check.kind)},
          {"name", check.name},
          {"verdict", Name(check.verdict)},
          {"reason", check.reason},
          {"findings", Map(check.findings, finding)},
          {"trace", std::move(trace)}};
}

}  // namespace lockstep::report
