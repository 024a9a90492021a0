#include "tester/report/page/page.h"

#include <cmath>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/models/timed/model/outline.h"
#include "tester/report/format.h"
#include "tester/report/statistics.h"
#include "vclock/base/wording.h"

namespace lockstep::report::page {
namespace {

using run::Report;
using run::Shrunk;

constexpr const char* kTemplate =
#include "tester/report/page/template.inc"
    ;

// Nanoseconds as text, since JavaScript's numbers are exact only up to 104 days of them.
Json Time(vclock::Duration time) { return absl::StrCat(time.count()); }

Json Time(const std::optional<vclock::Duration>& time) { return time ? Time(*time) : Json(); }

Json Pair(online::Interval interval) { return Json::array({interval.low, interval.high}); }

Json Pair(model::Point point) { return Json::array({point.x, point.y}); }

Json Pairs(const auto& items) {
  return Map(items, [](const auto& item) { return Pair(item); });
}

Json LocationData(const model::Location& location) {
  return {{"name", location.name},
          {"kind", WordFor(location.kind, {"normal", "urgent", "committed"})},
          {"invariant", location.invariant_text},
          {"at", location.position ? Pair(*location.position) : Json()}};
}

Json EdgeData(const model::Edge& edge) {
  return {{"source", edge.source},      {"target", edge.target},     {"select", edge.select_text},
          {"guard", edge.guard_text},   {"sync", edge.sync_text},    {"line", edge.line},
          {"update", edge.update_text}, {"nails", Pairs(edge.nails)}};
}

Json ProcessData(const model::Process& process) {
  return {{"name", process.name},
          {"initial", process.initial},
          {"locations", Map(process.locations, LocationData)},
          {"edges", Map(process.edges, EdgeData)}};
}

Json ActionData(const online::ActionDeclaration& action) {
  Json values = Json::array();
  for (size_t value = 0; value < action.values.size(); ++value) {
    values.push_back(action.IsIndex(value) ? Json() : Json(action.values[value]));
  }
  return {{"channel", action.channel},
          {"input", action.direction == online::Direction::kInput},
          {"values", values},
          {"signals", Map(action.bounds, &online::BoundsDeclaration::name)},
          {"variables", Map(action.bounds, &online::BoundsDeclaration::variable)}};
}

// A list, since there are many: time, declaration, label, values, signals and envelopes.
Json EventData(const Report& report, const online::Event& event) {
  const online::Action& action = event.action;
  Json data =
      Json::array({Time(event.time), action.declaration, online::Label(report.actions, action)});
  if (!action.values.empty() || !action.signals.empty()) data.push_back(action.values);
  if (!action.signals.empty()) {
    data.push_back(Pairs(action.signals));
    data.push_back(Pairs(event.envelopes));
  }
  return data;
}

Json AllowanceData(const online::Allowance& allowance) {
  return {{"action", allowance.action},
          {"first", Time(allowance.first)},
          {"last", Time(allowance.last)}};
}

// An infinite end becomes null.
Json GaugeData(const online::Gauge& gauge) {
  return {{"variable", gauge.variable},
          {"permitted", Pair(gauge.permitted)},
          {"last", Pair(gauge.last)}};
}

// What a run and its shrunk form have in common.
Json ResultData(const Report& report, const online::Result& result,
                std::span<const online::Event> events, const std::vector<std::string>& repeat) {
  if (events.empty()) events = result.last_events;
  events = events.last(std::min(events.size(), kMostEvents));
  const auto event_data = [&](const online::Event& event) { return EventData(report, event); };
  return {
      {"verdict", Name(result.verdict)},
      {"reason", result.reason},
      {"time", Time(result.time)},
      {"inputs", result.inputs},
      {"outputs", result.outputs},
      {"events", Map(events, event_data)},
      {"silent", result.cause == online::Cause::kSilence || result.cause == online::Cause::kFault},
      {"allowances", Map(result.allowances, AllowanceData)},
      {"deadline", Time(result.deadline)},
      {"late_output", result.late_output ? event_data(*result.late_output) : Json()},
      {"allowed", result.allowed},
      {"states", result.states},
      {"gauges", Map(result.gauges, GaugeData)},
      {"locations", result.locations},
      {"partial_overlaps", result.partial_overlaps},
      {"repeat", vclock::ShellLine(repeat)}};
}

Json ShrunkData(const Report& report, const Shrunk& shrunk) {
  Json data = {{"reruns", shrunk.reruns},
               {"finished", shrunk.stop == Shrunk::Stop::kDone},
               {"repeated", OrNull(shrunk.repeated)}};
  if (shrunk.found) data["run"] = ResultData(report, shrunk.result, shrunk.events, shrunk.repeat);
  return data;
}

Json SeriesData(const Series& series) {
  Json times = Json::array();
  Json values = Json::array();
  for (const Sample& sample : series.samples) {
    if (!std::isfinite(sample.value)) continue;
    times.push_back(Time(sample.time));
    values.push_back(sample.value);
  }
  return {{"name", series.name}, {"times", std::move(times)}, {"values", std::move(values)}};
}

Json PlotData(const Plot& plot) {
  return {{"title", plot.title}, {"series", Map(plot.series, SeriesData)}};
}

}  // namespace

std::string Drawing(const model::Model& model) {
  Json drawing = {{"processes", Map(model::ShownProcesses(model), ProcessData)}};
  if (model.outline) drawing["reaches"] = model.outline->reaches;
  return Dump(drawing);
}

std::string RunData(const Report& report) {
  Json data = ResultData(report, report.result, report.events, report.repeat);
  data["seed"] = absl::StrCat(report.seed);
  data["real_seconds"] = Seconds(report.real_time);
  data["actions"] = Map(report.actions, ActionData);
  data["notes"] = report.notes;
  data["unrepeatable"] = MayNotRepeat("This run", report.unrepeatable);
  data["stderr"] = report.error_lines;
  if (report.shrunk) data["shrunk"] = ShrunkData(report, *report.shrunk);
  if (report.statistics) data["statistics"] = StatisticsJson(*report.statistics);
  if (report.replayed) data["replayed"] = report.replayed->path;
  return Dump(data);
}

std::string WithData(absl::string_view page, absl::string_view json) {
  // Only a "<" can end a script element, or change how it is read.
  return absl::StrReplaceAll(page, {{"@DATA@", absl::StrReplaceAll(json, {{"<", "\\u003c"}})}});
}

std::string AsHtml(const Content& content) {
  const auto or_null = [](const std::string& json) { return json.empty() ? "null" : json; };
  const std::string data = absl::StrCat(R"({"title":)", Dump(content.title),                 //
                                        R"(,"coverage":)", Dump(content.coverage.edges),     //
                                        R"(,"plots":)", Dump(Map(content.plots, PlotData)),  //
                                        R"(,"model":)", or_null(content.drawing),            //
                                        R"(,"run":)", or_null(content.run),                  //
                                        R"(,"campaign":)", or_null(content.campaign), "}");
  return WithData(kTemplate, data);
}

}  // namespace lockstep::report::page
