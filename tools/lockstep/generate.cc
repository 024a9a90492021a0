// `lockstep generate`: writes the cheapest suite that covers what is asked for.
#include <utility>

#include "tools/lockstep/subcommand.h"
#include "vclock/base/errors.h"

namespace lockstep::cli {
namespace {

using generate::Measure;

// "P=Gate,Train(1)". A comma in parentheses is part of a name.
absl::Status ReadBinding(const std::string& text, generate::Bindings& bindings) {
  const size_t sign = text.find('=');
  if (sign == std::string::npos) return Invalid("write NAME=VALUE,..., as in P=Gate,Train(1)");
  std::vector<std::string>& names = bindings[text.substr(0, sign)];
  names.emplace_back();
  int depth = 0;
  for (const char letter : text.substr(sign + 1)) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    letter == ',' && depth == 0 ? names.push_back("") : names.back().push_back(letter);
  }
  return absl::OkStatus();
}

absl::StatusOr<Measure> ParseMeasure(const std::string& text) {
  if (text != "steps" && text != "time") return Invalid("it must be steps or time");
  return text == "time" ? Measure::kTime : Measure::kSteps;
}

}  // namespace

absl::StatusOr<int> GenerateMain(const CommandLine& line) {
  suite::Request request;
  report::Sinks sinks;
  const auto set_observer = [&](const std::string& path) {
    return std::exchange(request.observer, path).empty()
               ? absl::OkStatus()
               : Invalid("a suite has one observer, which may have several accepting nodes");
  };
  const auto bind = [&](const std::string& text) { return ReadBinding(text, request.bindings); };
  const Flags flags = {
      Text("-o", "DIR", "Write the suite into this folder", &request.folder),
      Repeated("--cover", "locations|edges|def-use|states|transitions",
               "Cover these; may be repeated", &request.criteria),
      Repeated("--purpose", "QUERY", "Reach a state where this E<> query holds", &request.purposes),
      {"--observer", "FILE", "Cover what this observer accepts", set_observer,
       Flag::Kind::kRepeated},
      {"--bind", "NAME=VALUES", "Narrow a parameter of the observer or the criterion", bind,
       Flag::Kind::kRepeated},
      {"--cost", "steps|time", "What to keep least (steps)",
       Into(&request.search.measure, ParseMeasure)},
      Text("--reset-cost", "COST", "Of each further test: steps, or a duration (0)",
           &request.reset_cost),
      {"--budget", "N", "The work that each search may do (2000000)",
       Into(&request.search.budget, NumberBetween(1, 1'000'000'000))},
      Switch("--gtest", "Also write the suite as GoogleTest source", &request.google_test),
      Switch("--test-code", "Also write the model's own test code", &request.test_code),
      JsonFlag(&sinks),
      Argument("SPEC", "A TOML file that names the model and its actions", &request.spec)};
  RETURN_IF_ERROR(line.read(flags));
  if (request.folder.empty()) return Invalid("say where to write the suite, with -o DIR");
  ASSIGN_OR_RETURN(const suite::Generated generated, suite::GenerateFolder(request));
  return Emit(report::OutcomeOf(generated, request.folder), sinks);
}

}  // namespace lockstep::cli
