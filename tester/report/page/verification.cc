#include "tester/report/page/verification.h"

#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/report/page/page.h"
#include "tester/report/verify.h"
#include "vclock/base/duration_text.h"

namespace lockstep::report::page {
namespace {

namespace verify = statechart::verify;
using statechart::Chart;
using statechart::Design;
using statechart::Expression;
using statechart::kNone;
using statechart::Statement;

constexpr const char* kVerificationTemplate =
#include "tester/report/page/verification_template.inc"
    ;

struct Wording {
  std::string Of(const Expression& expression) const {
    using enum Expression::Kind;
    static const std::map<Expression::Kind, const char*> kSigns = {
        {kAdd, "+"},  {kSubtract, "-"}, {kMultiply, "*"}, {kDivide, "/"}, {kRemainder, "%"},
        {kLess, "<"}, {kAtMost, "<="},  {kEqual, "=="},   {kAnd, "&&"},   {kOr, "||"}};
    const auto operand = [&](int at) {
      const Expression& part = expression.operands[at];
      return part.operands.size() < 2 ? Of(part) : absl::StrCat("(", Of(part), ")");
    };
    switch (expression.kind) {
      case kConstant:
        return absl::StrCat(expression.number);
      case kVariable:
        return design.variables[expression.number].name;
      case kIn: {
        const Chart& owner = expression.object == kNone ? chart : design.ChartOf(expression.object);
        return absl::StrCat("in(", owner.vertices[expression.number].label, ")");
      }
      case kFree:
        return design.free_guards[expression.number].text;
      case kNot:
        return "!" + operand(0);
      case kNegate:
        return "-" + operand(0);
      case kConditional:
        return absl::StrCat(operand(0), " ? ", operand(1), " : ", operand(2));
      default:
        return absl::StrCat(operand(0), " ", kSigns.at(expression.kind), " ", operand(1));
    }
  }

  std::string Of(const Statement& statement) const {
    using enum Statement::Kind;
    const std::string event = statement.event == kNone ? "" : design.events[statement.event].name;
    const std::string object =
        statement.object == kNone ? "self" : design.objects[statement.object].name;
    switch (statement.kind) {
      case kAssign:
        return design.variables[statement.variable].name + " = " + Of(statement.expression);
      case kIf:
        return absl::StrCat("if ", Of(statement.expression), " then ", Of(statement.then),
                            statement.otherwise.empty() ? "" : " else ", Of(statement.otherwise),
                            " endif");
      case kSend:
        return absl::StrCat(
            "send ", event, " to ", object,
            statement.delay ? " after " + vclock::FormatDuration(*statement.delay) : "");
      case kBroadcast:
      case kOutput:
        return "send " + event;
      case kRaise:
        return "raise " + event;
      case kCancel:
        return "cancel " + statement.label;
      case kCreate:
        return "create " + design.charts[statement.chart].name;
      case kMove:
        return absl::StrCat("move ", object, " to ", design.queues[statement.queue].name);
    }
    return "";
  }

  std::string Of(const std::vector<Statement>& statements) const {
    return absl::StrJoin(Map(statements, [&](const Statement& statement) { return Of(statement); }),
                         "; ");
  }

  const Design& design;
  const Chart& chart;
};

// "go, after(5s)".
std::string TextOf(const std::vector<statechart::Trigger>& triggers) {
  return absl::StrJoin(Map(triggers, statechart::TriggerText), ", ");
}

// The designer's own text. SCXML has elements in its place, which are worded as UML's actions.
std::string TextOf(const statechart::Behaviour& behaviour, const Design& design,
                   const Chart& chart) {
  if (behaviour.texts.empty()) return Wording{design, chart}.Of(behaviour.statements);
  return absl::StrJoin(Map(behaviour.texts, &statechart::Text::text), "; ");
}

Json VertexData(const statechart::Vertex& vertex, const Design& design, const Chart& chart) {
  std::vector<std::string> lines;
  for (const auto& [word, text] : {std::pair("entry / ", TextOf(vertex.entry, design, chart)),
                                   std::pair("do / ", TextOf(vertex.activity, design, chart)),
                                   std::pair("exit / ", TextOf(vertex.exit, design, chart)),
                                   std::pair("defer ", TextOf(vertex.deferred))}) {
    if (!text.empty()) lines.push_back(word + text);
  }
  std::vector<std::string> marks;
  if (vertex.valid_end) marks.emplace_back("valid_end");
  if (vertex.progress) marks.emplace_back("progress");
  if (vertex.accept) marks.emplace_back("accept");
  return {{"kind", statechart::KindName(vertex.kind)},
          {"name", vertex.name},
          {"label", vertex.label},
          {"place", vertex.place},
          {"parent", vertex.parent},
          {"region", vertex.region},
          {"regions", vertex.regions},
          {"lines", lines},
          {"marks", marks}};
}

Json ChartData(const Chart& chart, const Design& design) {
  const auto vertex = [&](const statechart::Vertex& it) { return VertexData(it, design, chart); };
  const auto transition = [&](const statechart::Transition& it) -> Json {
    return {{"kind", WordFor(it.kind, {"external", "local", "internal"})},
            {"place", it.place},
            {"source", it.source},
            {"targets", it.targets},
            {"triggers", TextOf(it.triggers)},
            {"guard", it.guard.is_else ? "else" : it.guard.text.text},
            {"effect", TextOf(it.effect, design, chart)}};
  };
  return {{"name", chart.name},
          {"top", chart.top},
          {"vertices", Map(chart.vertices, vertex)},
          {"transitions", Map(chart.transitions, transition)}};
}

Json StepData(const verify::TraceStep& step) {
  const auto sent = [](const auto& it) {
    return Json::array({it.event, it.object, it.remarks_before});
  };
  return {{"object", step.object},
          {"cause", NameOf(step.stimulus)},
          {"label", step.label},
          {"sender", step.sender},
          {"sent_in", step.sent_in},
          {"outcome", NameOf(step.reaction)},
          {"transitions", step.transitions},
          {"sent", Map(step.sent, sent)},
          {"remarks", step.remarks},
          {"states", step.states}};
}

}  // namespace

std::string VerificationHtml(const Design& design, const verify::Result& result,
                             const std::string& command) {
  const auto chart = [&](const Chart& it) { return ChartData(it, design); };
  const auto check = [](const verify::Check& it) { return JsonOf(it, StepData); };
  const auto object = [](const statechart::Object& it) -> Json {
    return {{"name", it.name}, {"chart", it.chart}};
  };
  const auto unreachable = [](const verify::Unreachable& it) -> Json {
    return {{"vertices", it.vertices}, {"transitions", it.transitions}};
  };
  const std::filesystem::path file = design.files.empty() ? "" : design.files.front();
  const Json data = {{"title", file.filename().string()},
                     {"command", command},
                     {"verdict", Name(result.verdict)},
                     {"reason", result.reason},
                     {"states", result.states},
                     {"seconds", result.real_seconds()},
                     {"checks", Map(result.checks, check)},
                     {"unreachable", Map(result.unreachable, unreachable)},
                     {"assumptions", result.assumptions},
                     {"warnings", design.warnings},
                     {"charts", Map(design.charts, chart)},
                     {"objects", Map(design.objects, object)},
                     {"events", statechart::NamesOf(design.events)}};
  return WithData(kVerificationTemplate, Dump(data));
}

}  // namespace lockstep::report::page
