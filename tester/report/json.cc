#include "tester/report/format.h"
#include "tester/report/report.h"
#include "tester/report/statistics.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using run::Covered;
using run::Replayed;
using run::Report;
using run::Shrunk;

Json ToJson(const Shrunk& shrunk) {
  Json json = {{"stop", WordFor(shrunk.stop, {"done", "budget", "interrupted", "not-repeated"})},
               {"reruns", shrunk.reruns},
               {"original_repeated", shrunk.original_repeated}};
  if (!shrunk.found) return json;
  json["reason"] = shrunk.result.reason;
  json["inputs"] = shrunk.result.inputs;
  json["outputs"] = shrunk.result.outputs;
  json["virtual_seconds"] = Seconds(shrunk.result.time);
  json["input_list"] = shrunk.inputs;
  json["repeat"] = vclock::ShellLine(shrunk.repeat);
  json["repeated"] = OrNull(shrunk.repeated);
  return json;
}

}  // namespace

std::string AsJson(const Report& report) {
  const online::Result& result = report.result;
  Json json = {{"verdict", Name(result.verdict)},
               {"reason", result.reason},
               {"seed", report.seed},
               {"inputs", result.inputs},
               {"outputs", result.outputs},
               {"virtual_seconds", Seconds(result.time)},
               {"real_seconds", Seconds(report.real_time)},
               {"repeat", vclock::ShellLine(report.repeat)}};
  if (result.verdict != online::Verdict::kPass) {
    json["allowed"] = result.allowed;
    json["states"] = result.states;
    json["notes"] = report.notes;
    json["stderr"] = report.error_lines;
  } else if (!report.caveats.empty()) {
    json["notes"] = report.caveats;
  }
  if (!result.partial_overlaps.empty()) json["partial_overlaps"] = result.partial_overlaps;
  if (!result.method.empty()) {
    json["method"] = result.method;
    json["approximate"] = result.approximate;
  }
  if (const Covered& covered = report.covered; covered.locations_total > 0) {
    json["coverage"] = {{"edges", covered.edges},
                        {"edges_total", covered.edges_total},
                        {"locations", covered.locations},
                        {"locations_total", covered.locations_total}};
  }
  if (report.statistics) json["statistics"] = StatisticsJson(*report.statistics);
  if (report.shrunk) json["shrunk"] = ToJson(*report.shrunk);
  if (const std::optional<Replayed>& log = report.replayed) {
    json["recorded_verdict"] = log->recorded ? Json(Name(*log->recorded)) : Json();
    if (log->torn_line != 0) json["torn_line"] = log->torn_line;
  }
  return JsonLine(json);
}

}  // namespace lockstep::report
