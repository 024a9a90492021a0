#include "absl/strings/str_format.h"
#include "tester/report/outcome_of.h"

namespace lockstep::report {

Outcome OutcomeOf(const std::map<std::string, demo::Demo>& demos) {
  std::string text;
  for (const auto& [name, demo] : demos) {
    absl::StrAppendFormat(&text, "%s  %s\n", name, demo.summary);
    for (const auto& [fault, variant] : demo.faults) {
      absl::StrAppendFormat(&text, "  --fault %-16s %s\n", fault, variant.description);
    }
    for (const auto& [scenario, variant] : demo.scenarios) {
      absl::StrAppendFormat(&text, "  --scenario %-13s %s\n", scenario, variant.description);
    }
    absl::StrAppendFormat(&text, "  Its files are in %s\n\n", demo.folder.string());
  }
  text += "Run one with: lockstep demo NAME [--fault FAULT], and watch it with --speed 10\n";
  return {.text = [text] { return text; }};
}

}  // namespace lockstep::report
