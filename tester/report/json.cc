
#include "vclock/base/json.h"

#include "tester/report/report.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using run::Covered;
using run::Replayed;
using run::Report;
using run::Shrunk;
using vclock::Json;
using Fractional = std::chrono::duration<double>;

const char* NameOf(Shrunk::Stop stop) {
  if (stop == Shrunk::Stop::kDone) return "done";
  if (stop == Shrunk::Stop::kBudget) return "budget";
  return stop == Shrunk::Stop::kInterrupted ? "interrupted" : "not-repeated";
}

Json ToJson(const Shrunk& shrunk) {
  Json json = {{"stop", NameOf(shrunk.stop)},
               {"reruns", shrunk.reruns},
               {"original_repeated", shrunk.original_repeated}};
  if (!shrunk.found) return json;
  json["reason"] = shrunk.result.reason;
  json["inputs"] = shrunk.result.inputs;
  json["outputs"] = shrunk.result.outputs;
  json["virtual_seconds"] = Fractional(shrunk.result.time).count();
  json["input_list"] = shrunk.inputs;
  json["repeat"] = vclock::ShellLine(shrunk.repeat);
  json["repeated"] = shrunk.repeated ? Json(*shrunk.repeated) : Json();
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
               {"virtual_seconds", Fractional(result.time).count()},
               {"real_seconds", Fractional(report.real_time).count()},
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
  if (report.statistics) json["statistics"] = Json::parse(report.statistics->AsJson());
  if (report.shrunk) json["shrunk"] = ToJson(*report.shrunk);
  if (const std::optional<Replayed>& log = report.replayed) {
    json["recorded_verdict"] = log->recorded ? Json(Name(*log->recorded)) : Json();
    if (log->torn_line != 0) json["torn_line"] = log->torn_line;
  }
  return vclock::Dump(json) + "\n";
}

}  // namespace lockstep::report
