#include "tester/report/verify.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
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

junit::Suite SuiteOf(const Design& design, const verify::Result& result, const std::string& name) {
  const std::chrono::duration<double> time(result.real_seconds());
  junit::Suite suite = {name, std::chrono::duration_cast<vclock::Duration>(time)};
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
  return check.trace ? text + verify::AsText(design, *check.trace) : text;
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
