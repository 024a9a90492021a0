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
    const char* fate = row.reaction == TraceStep::Reaction::kDeferred ? "deferred" : "ignored";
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

// The columns of a message sequence chart. Captions stand to their right, which keeps it narrow.
class Lifelines {
 public:
  Lifelines(const Design& design, const verify::Trace& trace) {
    for (const TraceStep& row : trace.steps) {
      columns_[row.object] = 0;
      if (row.stimulus == TraceStep::Stimulus::kEvent) columns_[row.sender] = 0;
    }
    for (auto& [object, column] : columns_) {
      const std::string name =
          object == kNone ? "(outside)" : OnOneLine(design.objects[object].name);
      column = empty_.size() + (std::max<size_t>(WidthOf(name), 1) - 1) / 2;
      const size_t width = std::max<size_t>(WidthOf(name), 3) + 2;
      heading_ += name + std::string(width - WidthOf(name), ' ');
      empty_.append(width, ' ')[column] = '|';
    }
  }

  std::string heading() const { return std::string(absl::StripTrailingAsciiWhitespace(heading_)); }
  const std::string& empty() const { return empty_; }

  std::string Row(const TraceStep& row) const {
    std::string line = empty_;
    const size_t to = columns_.at(row.object);
    if (row.stimulus == TraceStep::Stimulus::kEvent && row.sender != row.object) {
      const size_t from = columns_.at(row.sender);
      for (size_t i = std::min(from, to); i < std::max(from, to); ++i) line[i] = '-';
      line[from] = '+';
      line[from < to ? to - 1 : to + 1] = from < to ? '>' : '<';
    }
    line[to] = '*';
    return line;
  }

 private:
  std::map<int, size_t> columns_;  // By object, with kNone for the outside.
  std::string heading_;
  std::string empty_;
};

// A message sequence chart, with a row for each step.
std::string SequenceChart(const Design& design, const verify::Trace& trace) {
  const Lifelines lifelines(design, trace);
  const size_t rows = trace.steps.size();
  const size_t left_out = rows - std::min(rows, kMostRowsShown);
  std::string text = lifelines.heading() + "\n";
  std::vector<std::vector<int>> states(design.objects.size());
  if (left_out > 0) {
    absl::StrAppend(&text, lifelines.empty(), "(", left_out, " steps, which --json lists)\n");
  }
  for (size_t i = 0; i < rows; ++i) {
    const TraceStep& row = trace.steps[i];
    if (trace.cycle == i) absl::StrAppend(&text, lifelines.empty(), "-- for ever from here:\n");
    if (i >= left_out) {
      absl::StrAppend(&text, lifelines.Row(row), Caption(design, row, states[row.object]), "\n");
    }
    states[row.object] = row.states;
  }
  if (!trace.ending.empty() || trace.cycle == rows) {
    absl::StrAppend(&text, lifelines.empty(), "-- ",
                    trace.ending.empty() ? "nothing more happens" : OnOneLine(trace.ending), "\n");
  }
  return text;
}

struct DesignSize {
  explicit DesignSize(const Design& design) {
    for (const statechart::Chart& chart : design.charts) {
      states += std::ranges::count_if(chart.vertices, statechart::IsState);
      transitions += chart.transitions.size();
    }
  }

  size_t states = 0;
  size_t transitions = 0;
};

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
          {"outcome", WordFor(row.reaction, {"fired", "ignored", "deferred"})},
          {"states", List(row.states, label)},
          {"sent", List(row.sent, sent)},
          {"remarks", row.remarks}};
}

Json DesignAsJson(const Design& design, double translate_seconds) {
  const DesignSize size(design);
  return {{"charts", design.charts.size()}, {"objects", design.objects.size()},
          {"states", size.states},          {"transitions", size.transitions},
          {"warnings", design.warnings},    {"translate_seconds", translate_seconds}};
}

// "pump.uml: 2 charts, 2 objects, 7 states, 9 transitions".
std::string Summary(const Design& design) {
  const DesignSize size(design);
  return absl::StrCat(design.files.empty() ? "" : OnOneLine(design.files[0]) + ": ",
                      vclock::Plural(design.charts.size(), "chart"), ", ",
                      vclock::Plural(design.objects.size(), "object"), ", ",
                      vclock::Plural(size.states, "state"), ", ",
                      vclock::Plural(size.transitions, "transition"), "\n");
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
  absl::StrAppend(&text, Headline(VerdictOf(result.verdict), OnOneLine(result.reason)), "\n");
  absl::StrAppendFormat(&text, "SPIN stored %s, in %.2fs of real time.\n",
                        vclock::Plural(result.states, "state"), result.real_seconds());
  return text;
}

Json JsonOf(const Design& design, const verify::Result& result) {
  const auto check_as_json = [&](const Check& check) {
    return report::JsonOf(check, [&](const TraceStep& row) { return StepAsJson(design, row); });
  };
  Json json = {{"verdict", Name(VerdictOf(result.verdict))},
               {"reason", result.reason},
               {"checks", List(result.checks, check_as_json)},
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
    suite.cases.push_back({check.name, VerdictOf(check.verdict), NameOf(check.kind), check.reason,
                           Details(design, check)});
  }
  return suite;
}

}  // namespace

Outcome OutcomeOf(const Design& design, const verify::Result& result, const std::string& name,
                  const std::string& command) {
  return {.exit_code = ExitCodeOf(VerdictOf(result.verdict)),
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
  if ((check.findings.empty() || check.verdict == verify::Verdict::kInconclusive) &&
      !check.reason.empty()) {
    text = absl::StrCat(OnOneLine(check.reason), "\n", text);
  }
  return check.trace ? text + SequenceChart(design, *check.trace) : text;
}

const char* NameOf(Check::Kind kind) {
  return WordFor(kind, {"events", "deadlock", "overflow", "range", "steps", "states", "transitions",
                        "progress", "accept", "reach", "ltl"});
}

online::Verdict VerdictOf(verify::Verdict verdict) {
  if (verdict == verify::Verdict::kPass) return online::Verdict::kPass;
  return verdict == verify::Verdict::kFail ? online::Verdict::kFail
                                           : online::Verdict::kInconclusive;
}

const char* NameOf(TraceStep::Stimulus stimulus) {
  return WordFor(stimulus, {"start", "event", "timeout", "completion", "change"});
}

Json JsonOf(const Check& check, const std::function<Json(const TraceStep&)>& step_as_json) {
  const auto finding = [](const verify::Finding& it) -> Json {
    return {{"place", it.place}, {"text", it.text}};
  };
  Json trace;
  if (check.trace) {
    trace = {{"steps", List(check.trace->steps, step_as_json)},
             {"cycle", OrNull(check.trace->cycle)},
             {"ending", check.trace->ending}};
  }
  return {{"check", NameOf(check.kind)},
          {"name", check.name},
          {"verdict", Name(VerdictOf(check.verdict))},
          {"reason", check.reason},
          {"findings", List(check.findings, finding)},
          {"trace", std::move(trace)}};
}

}  // namespace lockstep::report
