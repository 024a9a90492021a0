#include "nlohmann/json.hpp"

#include "tester/report/report.h"

namespace lockstep::report {

std::string AsJson(const Report& report) {
  using Json = nlohmann::ordered_json;
  using Fractional = std::chrono::duration<double>;
  const online::Result& result = report.result;
  Json json = {{"verdict", Name(result.verdict)},
               {"reason", result.reason},
               {"seed", report.seed},
               {"inputs", result.inputs},
               {"outputs", result.outputs},
               {"virtual_seconds", Fractional(result.time).count()},
               {"real_seconds", Fractional(report.real_time).count()},
               {"repeat", ShellLine(report.repeat)}};
  if (result.verdict != online::Verdict::kPass) {
    json["allowed"] = result.allowed;
    json["states"] = result.states;
    json["notes"] = report.notes;
    json["stderr"] = report.error_lines;
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lockstep::report
