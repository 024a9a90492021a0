// `lockstep simulate`: steps a design of statecharts through events and waits.
#include "tester/report/simulate.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "tester/models/statechart/input/read_design.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/errors.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<statechart::Playback> PlayFile(const std::string& path,
                                              statechart::PlayOptions options,
                                              report::TurnWriter& writer) {
  if (options.random_inputs && !options.inputs.empty()) {
    return Invalid("--random cannot go with inputs");
  }
  if (options.random_inputs && !options.seed) options.seed = 1;
  ASSIGN_OR_RETURN(const auto design, statechart::ReadDesign(path));
  ASSIGN_OR_RETURN(const auto simulator, statechart::Simulator::Create(design, {.timed = true}));
  return statechart::Play(simulator, options, writer.Listener());
}

std::vector<std::string> InputsOfDesign(const std::vector<std::string>& words) {
  const absl::StatusOr<statechart::Design> design = statechart::ReadDesign(words.at(0));
  std::vector<std::string> names;
  if (!design.ok()) return names;
  for (const statechart::Event& event : design->events) {
    // A shell would take other signs in a name for its own.
    const bool is_plain = std::ranges::all_of(event.name, [](unsigned char c) {
      return absl::ascii_isalnum(c) || c >= 0x80 || c == '_' || c == '.' || c == '-';
    });
    if (event.from_outside && is_plain) names.push_back(event.name);
  }
  return names;
}

}  // namespace

absl::StatusOr<int> SimulateMain(const CommandLine& line) {
  std::string path;
  statechart::PlayOptions options;
  report::Sinks sinks;
  const Flags flags = {
      Argument("DESIGN", "An XMI or SCXML file, or a system file", &path),
      {"INPUT", "TEXT",
       "An event to send, or a time to wait, such as 5s. Without any, each line of "
       "standard input is one",
       AppendTo(&options.inputs), Flag::Kind::kOptionalArguments, InputsOfDesign},
      {"--random", "N", "Make up this many inputs", Into(&options.random_inputs, ParseCount)},
      {"--seed", "N",
       "Decides what the design leaves open, instead of document order, and random inputs",
       Into(&options.seed, ParseCount)},
      {"--max-steps", "N", "Stop if one input sets off more steps than this (100000)",
       Into(&options.max_steps, ParseCount)},
      Switch("--json", "Print one JSON object", &sinks.json)};
  RETURN_IF_ERROR(line.read(flags));
  report::TurnWriter writer(sinks);
  return Emit(writer.OutcomeOf(PlayFile(path, options, writer)), sinks);
}

}  // namespace lockstep::cli
