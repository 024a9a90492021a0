#include "tester/report/page/verification.h"

#include <filesystem>
#include <utility>
#include <vector>

#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/report/page/chart_text.h"
#include "tester/report/page/page_data.h"
#include "tester/report/verify.h"

namespace lockstep::report::page {
namespace {

namespace verify = statechart::verify;
using statechart::Chart;
using statechart::Design;

constexpr const char* kVerificationTemplate =
#include "tester/report/page/verification_template.inc"
    ;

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
          {"vertices", List(chart.vertices, vertex)},
          {"transitions", List(chart.transitions, transition)}};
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
          {"outcome", WordFor(step.reaction, {"fired", "dropped", "deferred"})},
          {"transitions", step.transitions},
          {"sent", List(step.sent, sent)},
          {"remarks", step.remarks},
          {"states", step.states}};
}

Json CheckData(const verify::Check& check) { return JsonOf(check, StepData); }

}  // namespace

std::string VerificationHtml(const Design& design, const verify::Result& result,
                             const std::string& command) {
  const auto chart = [&](const Chart& it) { return ChartData(it, design); };
  const auto object = [](const statechart::Object& it) -> Json {
    return {{"name", it.name}, {"chart", it.chart}};
  };
  const auto unreachable = [](const verify::Unreachable& it) -> Json {
    return {{"vertices", it.vertices}, {"transitions", it.transitions}};
  };
  const std::filesystem::path file = design.files.empty() ? "" : design.files.front();
  const Json data = {{"title", file.filename().string()},
                     {"command", command},
                     {"verdict", Name(VerdictOf(result.verdict))},
                     {"reason", result.reason},
                     {"states", result.states},
                     {"seconds", result.real_seconds()},
                     {"checks", List(result.checks, CheckData)},
                     {"unreachable", List(result.unreachable, unreachable)},
                     {"assumptions", result.assumptions},
                     {"warnings", design.warnings},
                     {"charts", List(design.charts, chart)},
                     {"objects", List(design.objects, object)},
                     {"events", statechart::NamesOf(design.events)}};
  return WithData(kVerificationTemplate, Dump(data));
}

}  // namespace lockstep::report::page
