#include "tester/models/statechart/verify/report.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/verify/model.h"
#include "tester/models/statechart/verify/trace.h"
#include "vclock/base/json.h"
#include "vclock/base/wording.h"

namespace lockstep::statechart::verify {
namespace {

using vclock::Json;

constexpr size_t kMostRowsShown = 200;
constexpr size_t kMostRemarksShown = 20;

// A design's names cannot move the cursor or begin a line.
std::string Printable(std::string text) {
  static const RE2 kControl(R"([\x00-\x1f\x7f]|\xc2[\x80-\x9f])", RE2::Latin1);
  RE2::GlobalReplace(&text, kControl, " ");
  return text;
}

size_t WidthOf(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

const char* NameOf(Verdict verdict) {
  static constexpr const char* kNames[] = {"pass", "fail", "inconclusive"};
  return kNames[static_cast<int>(verdict)];
}

struct Size {
  explicit Size(const Design& design) {
    for (const Chart& chart : design.charts) {
      states += std::ranges::count_if(chart.vertices, IsState);
      transitions += chart.transitions.size();
    }
  }

  size_t states = 0;
  size_t transitions = 0;
};

// "go: Idle -> Busy; sends ack to panel".
std::string Caption(const Design& design, const TraceStep& row, const std::vector<int>& before) {
  const Chart& chart = design.ChartOf(row.object);
  std::vector<std::string> parts;
  const std::string from = DescribeStates(chart, before);
  const std::string to = DescribeStates(chart, row.states);
  if (row.outcome != TraceStep::Outcome::kFired) {
    const char* fate = row.outcome == TraceStep::Outcome::kDeferred ? "deferred" : "ignored";
    parts.push_back(to.empty() ? fate : absl::StrCat(fate, " in ", to));
  } else if (row.cause == TraceStep::Cause::kStart || before == row.states) {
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
  if (const size_t count = parts.size(); count > kMostRemarksShown) {
    parts.resize(kMostRemarksShown);
    parts.push_back(absl::StrCat("and ", count - kMostRemarksShown, " more"));
  }
  const bool is_start = row.cause == TraceStep::Cause::kStart;
  const char* joint = parts.empty() ? "" : !is_start ? ": " : to.empty() ? "; " : " ";
  return Printable((is_start ? "starts" : row.label) + joint + absl::StrJoin(parts, "; "));
}

// The columns of a message sequence chart. Captions stand to their right, which keeps it narrow.
class Lifelines {
 public:
  Lifelines(const Design& design, const Trace& trace) {
    for (const TraceStep& row : trace.steps) {
      columns_[row.object] = 0;
      if (row.cause == TraceStep::Cause::kEvent) columns_[row.sender] = 0;
    }
    for (auto& [object, column] : columns_) {
      const std::string name =
          object == kNone ? "(outside)" : Printable(design.objects[object].name);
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
    if (row.cause == TraceStep::Cause::kEvent && row.sender != row.object) {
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

Json JsonOf(const Design& design, const TraceStep& row) {
  static constexpr const char* kCauses[] = {"start", "event", "timeout", "completion", "change"};
  static constexpr const char* kOutcomes[] = {"fired", "ignored", "deferred"};
  const auto name_of = [&](int object) {
    return object == kNone ? Json() : Json(design.objects[object].name);
  };
  Json json;
  json["object"] = name_of(row.object);
  json["cause"] = kCauses[static_cast<int>(row.cause)];
  json["label"] = row.label;
  json["sender"] = name_of(row.sender);
  json["outcome"] = kOutcomes[static_cast<int>(row.outcome)];
  json["sent"] = json["states"] = Json::array();
  for (const int state : row.states) {
    json["states"].push_back(design.ChartOf(row.object).vertices[state].label);
  }
  for (const auto& [event, object, remarks_before] : row.sent) {
    Json& sent = json["sent"].emplace_back();
    sent["event"] = design.events[event].name;
    sent["to"] = name_of(object);
  }
  json["remarks"] = row.remarks;
  return json;
}

Json JsonOf(const Design& design, const Check& check) {
  Json json;
  json["check"] = NameOf(check.kind);
  json["name"] = check.name;
  json["verdict"] = NameOf(check.verdict);
  json["reason"] = check.reason;
  json["findings"] = Json::array();
  for (const auto& [place, text] : check.findings) {
    Json& finding = json["findings"].emplace_back();
    finding["place"] = place;
    finding["text"] = text;
  }
  Json& trace = json["trace"];
  if (!check.trace) return json;
  trace["steps"] = Json::array();
  for (const TraceStep& row : check.trace->steps) trace["steps"].push_back(JsonOf(design, row));
  trace["cycle"] = check.trace->cycle ? Json(*check.trace->cycle) : Json();
  trace["ending"] = check.trace->ending;
  return json;
}

std::string LineOf(const Json& json) { return vclock::Dump(json) + "\n"; }

std::string Dump(Json json, const Design& design, double translate_seconds) {
  const Size size(design);
  json["charts"] = design.charts.size();
  json["objects"] = design.objects.size();
  json["states"] = size.states;
  json["transitions"] = size.transitions;
  json["warnings"] = design.warnings;
  json["translate_seconds"] = translate_seconds;
  return LineOf(json);
}

}  // namespace

const char* NameOf(Check::Kind kind) {
  static constexpr const char* kNames[] = {"events", "deadlock", "overflow",    "range",
                                           "steps",  "states",   "transitions", "progress",
                                           "accept", "reach",    "ltl"};
  return kNames[static_cast<int>(kind)];
}

std::string Summary(const Design& design) {
  const Size size(design);
  return absl::StrCat(design.files.empty() ? "" : Printable(design.files[0]) + ": ",
                      vclock::Plural(design.charts.size(), "chart"), ", ",
                      vclock::Plural(design.objects.size(), "object"), ", ",
                      vclock::Plural(size.states, "state"), ", ",
                      vclock::Plural(size.transitions, "transition"), "\n");
}

std::string AsText(const Design& design, const Trace& trace) {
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
                    trace.ending.empty() ? "nothing more happens" : Printable(trace.ending), "\n");
  }
  return text;
}

std::string Details(const Design& design, const Check& check) {
  std::string text;
  for (const auto& [place, finding] : check.findings) {
    absl::StrAppend(&text, Printable(place.empty() ? finding : place + ": " + finding), "\n");
  }
  if ((check.findings.empty() || check.verdict == Verdict::kInconclusive) &&
      !check.reason.empty()) {
    text = absl::StrCat(Printable(check.reason), "\n", text);
  }
  return check.trace ? text + AsText(design, *check.trace) : text;
}

std::string AsText(const Design& design, const Result& result) {
  static constexpr const char* kWords[] = {"holds", "fails", "unknown"};
  std::string text = Summary(design);
  for (const Check& check : result.checks) {
    absl::StrAppendFormat(&text, "%-8s %s\n", kWords[static_cast<int>(check.verdict)],
                          Printable(check.name));
    const std::string details = Details(design, check);
    for (const absl::string_view line : absl::StrSplit(details, '\n', absl::SkipEmpty())) {
      absl::StrAppend(&text, "    ", line, "\n");
    }
  }
  if (!result.assumptions.empty()) text += "Assumed:\n";
  for (const std::string& it : result.assumptions)
    absl::StrAppend(&text, "    ", Printable(it), "\n");
  absl::StrAppendFormat(&text, "%s: %s\n", absl::AsciiStrToUpper(NameOf(result.verdict)),
                        Printable(result.reason));
  absl::StrAppendFormat(&text, "SPIN stored %s, in %.2fs of real time.\n",
                        vclock::Plural(result.states, "state"), result.real_seconds());
  return text;
}

std::string AsJson(const Design& design, const Result& result) {
  Json json;
  json["verdict"] = NameOf(result.verdict);
  json["reason"] = result.reason;
  json["checks"] = Json::array();
  for (const Check& check : result.checks) json["checks"].push_back(JsonOf(design, check));
  json["assumptions"] = result.assumptions;
  json["stored_states"] = result.states;
  json["compile_seconds"] = result.compile_seconds;
  json["search_seconds"] = result.search_seconds;
  json["real_seconds"] = result.real_seconds();
  return Dump(std::move(json), design, result.translate_seconds);
}

std::string AsJson(const Design& design, double translate_seconds) {
  return Dump(Json::object(), design, translate_seconds);
}

std::string AsJson(const absl::Status& error) {
  Json json;
  json["error"] = std::string(error.message());
  return LineOf(json);
}

}  // namespace lockstep::statechart::verify
