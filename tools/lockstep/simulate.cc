#include "tools/lockstep/simulate.h"

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/input/read_design.h"
#include "tester/models/statechart/simulator/session.h"
#include "tester/text/xml_file.h"
#include "tools/lockstep/simulate_report.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/random.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

using statechart::Design;
using statechart::Excerpt;
using statechart::kNone;
using statechart::Simulator;
using statechart::Turn;

constexpr size_t kMaxInputBytes = 4096;

struct SimulateArguments {
  std::string design;
  std::vector<std::string> inputs;
  std::optional<uint64_t> seed;
  std::optional<uint64_t> random_inputs;
  uint64_t max_steps = 100'000;
  bool json = false;
};

struct Input {
  std::string text;
  int event = kNone;  // Also kNone for a name that the design lacks.
  std::optional<vclock::Duration> wait;
};

absl::StatusOr<Input> ParseInput(const Design& design, const std::string& text) {
  if (text.empty()) return absl::InvalidArgumentError("an input is empty");
  absl::string_view time = text;
  if (absl::ConsumePrefix(&time, "wait ")) time = absl::StripLeadingAsciiWhitespace(time);
  const bool is_time = time.size() < text.size() || absl::ascii_isdigit(text.front());
  if (!is_time || FindNamed(design.events, text) != kNone) {
    return Input{text, FindEvent(design, text)};
  }
  ASSIGN_OR_RETURN(const vclock::Duration wait, statechart::ParseTime(time, design.unit));
  return Input{.text = text, .wait = wait};
}

statechart::Chooser ChooserFor(std::optional<uint64_t> seed) {
  if (!seed) return [](int) { return 0; };
  return [random = vclock::Random(*seed)](int count) mutable {
    return static_cast<int>(random.Below(count));
  };
}

// What has happened so far, and how it is shown.
class Simulation {
 public:
  Simulation(const SimulateArguments& arguments, const Simulator& simulator)
      : arguments_(arguments),
        simulator_(simulator),
        design_(simulator.design()),
        session_(simulator, ChooserFor(arguments.seed), arguments.max_steps) {
    for (const std::string& warning : design_.warnings) Warn(warning);
  }

  bool CanGoOn() const { return exit_code_ == kExitPass && std::ferror(stdout) == 0; }

  void Start() { Show("", session_.Start()); }

  void PlayWords() {
    for (const std::string& word : arguments_.inputs) {
      if (CanGoOn()) Refuse(Play(word));
    }
  }

  void PlayAtRandom() {
    // A stream of its own, so that the inputs, typed with the same seed, give the same run.
    vclock::Random random(~*arguments_.seed);
    for (uint64_t i = 0; i < *arguments_.random_inputs && CanGoOn(); ++i) {
      const std::vector<std::string> inputs = UsefulInputs();
      if (inputs.empty())
        return Warn("warning: the run ends early, since no input or time is awaited");
      Refuse(Play(random.Pick(inputs)));
    }
  }

  void PlayLines(std::istream& lines) {
    is_typed_ = isatty(STDIN_FILENO) != 0;
    std::string buffer(kMaxInputBytes + 1, '\0');
    for (int64_t number = 1; CanGoOn(); ++number) {
      if (is_typed_) {
        std::fprintf(stderr, "%s> ", OnOneLine(absl::StrJoin(UsefulInputs(), ", ")).c_str());
      }
      lines.getline(buffer.data(), std::ssize(buffer));
      if (lines.gcount() == 0) break;
      const std::string place = absl::StrCat("standard input:", number);
      const absl::string_view line(buffer.data(), lines.gcount() - (lines.good() ? 1 : 0));
      if (lines.fail() || absl::StrContains(line, '\0')) {
        return Refuse(statechart::ErrorAt(
            place,
            absl::StrCat("this is not a line of text of at most ", kMaxInputBytes, " bytes")));
      }
      for (const absl::string_view part :
           absl::StrSplit(absl::StripPrefix(line, "\xEF\xBB\xBF"), '\r')) {
        PlayLine(absl::StripAsciiWhitespace(part), place);
      }
    }
    if (is_typed_ && CanGoOn()) std::fputs("\n", stderr);
  }

  void Refuse(const absl::Status& status) {
    if (!status.ok()) Stop(kExitUsage, std::string(status.message()));
  }

  int Finish() {
    constexpr const char* kResults[] = {"ok", "fault", "error", "unsettled"};
    if (arguments_.json) {
      Print(SimulationAsJson(turns_, kResults[exit_code_], problem_, warnings_));
    }
    return exit_code_;
  }

 private:
  void Warn(const std::string& warning) {
    Complain(OnOneLine(warning));
    warnings_.push_back(warning);
  }

  void Stop(int exit_code, const std::string& problem) {
    Complain(OnOneLine(problem));
    exit_code_ = exit_code;
    problem_ = problem;
  }

  // The awaited events, and the time until something is due.
  std::vector<std::string> UsefulInputs() const {
    std::vector<std::string> inputs;
    for (const int event : session_.AwaitedInputs()) inputs.push_back(design_.events[event].name);
    if (const std::optional<vclock::Duration> due = Simulator::NextDue(session_.state())) {
      inputs.push_back("wait " + vclock::FormatDuration(*due));
    }
    return inputs;
  }

  // At a terminal, a slip does not end the run.
  void PlayLine(absl::string_view line, const std::string& place) {
    if (line.empty() || line.front() == '#' || !CanGoOn()) return;
    const absl::Status status = Play(std::string(line));
    if (status.ok()) return;
    if (is_typed_) return Complain(std::string(status.message()));
    Refuse(statechart::ErrorAt(place, status.message()));
  }

  absl::Status Play(const std::string& text) {
    ASSIGN_OR_RETURN(const Input input, ParseInput(design_, text));
    if (input.wait && *input.wait > vclock::kCentury - session_.state().now) {
      return absl::InvalidArgumentError(Excerpt(text) +
                                        " would make the run longer than a century");
    }
    if (!is_typed_ && !arguments_.json) Print(OnOneLine(text) + "\n");
    if (input.wait) {
      Show(text, session_.Wait(*input.wait));
    } else if (input.event != kNone) {
      Show(text, session_.Send(input.event));
    } else {
      Warn("warning: " + statechart::NoSuch("event", text, NamesOf(design_.events)));
      Show(text, {});
    }
    return absl::OkStatus();
  }

  void Show(const std::string& input, const Turn& turn) {
    const TurnReport report = {simulator_, input, turn, session_.state()};
    if (arguments_.json) {
      turns_.push_back(TurnAsJson(report));
    } else {
      Print(TurnAsText(report));
    }
    if (turn.fault)
      Stop(kExitFail, absl::StrCat(turn.fault->place, ": fault: ", turn.fault->message));
    if (turn.has_too_many_sends) {
      Stop(kExitInconclusive, absl::StrCat("an object has more than ", statechart::kMaxPendingSends,
                                           " delayed sends pending; is a cancel missing?"));
    }
    if (turn.has_too_many_steps) {
      Stop(kExitInconclusive,
           absl::StrCat("the design has not settled ", arguments_.max_steps, " steps after ",
                        input.empty() ? "its start" : Excerpt(input),
                        "; if it is not in an endless loop, raise --max-steps"));
    }
  }

  const SimulateArguments& arguments_;
  const Simulator& simulator_;
  const Design& design_;
  statechart::Session session_;
  bool is_typed_ = false;
  int exit_code_ = kExitPass;
  std::string problem_;
  std::vector<std::string> warnings_;
  std::vector<std::string> turns_;  // As JSON.
};

// UTF-8 is played as it comes, so that a program can react to each answer.
void PlayStandardInput(Simulation& simulation) {
  const bool is_utf16 = isatty(STDIN_FILENO) == 0 && std::cin.peek() >= 0xFE;
  if (!is_utf16) return simulation.PlayLines(std::cin);
  std::string bytes;
  for (char byte = 0; bytes.size() <= text::kMaxXmlBytes && std::cin.get(byte);) bytes += byte;
  const absl::StatusOr<std::string> text = text::ToUtf8(bytes, "standard input");
  if (!text.ok() || bytes.size() > text::kMaxXmlBytes) {
    return simulation.Refuse(absl::InvalidArgumentError(
        absl::StrCat("standard input is neither UTF-8, nor UTF-16 of at most ",
                     text::kMaxXmlBytes >> 20, " MiB")));
  }
  std::istringstream lines(*text);
  simulation.PlayLines(lines);
}

int Simulate(SimulateArguments arguments) {
  const auto refuse = [&](absl::string_view why) {
    Complain(std::string(why));
    if (arguments.json) Print(SimulationAsJson({}, "error", std::string(why), {}));
    return kExitUsage;
  };
  if (arguments.random_inputs && !arguments.inputs.empty()) {
    return refuse("--random cannot go with inputs");
  }
  if (arguments.random_inputs && !arguments.seed) arguments.seed = 1;
  const absl::StatusOr<Design> design = statechart::ReadDesign(arguments.design);
  if (!design.ok()) return refuse(design.status().message());
  const absl::StatusOr<Simulator> simulator = Simulator::Create(*design, {.timed = true});
  if (!simulator.ok()) return refuse(simulator.status().message());
  Simulation simulation(arguments, *simulator);
  simulation.Start();
  if (arguments.random_inputs) {
    simulation.PlayAtRandom();
  } else if (!arguments.inputs.empty()) {
    simulation.PlayWords();
  } else if (simulation.CanGoOn()) {
    PlayStandardInput(simulation);
  }
  return simulation.Finish();
}

std::vector<std::string> InputsOfDesign(const std::vector<std::string>& words) {
  const absl::StatusOr<Design> design = statechart::ReadDesign(words.at(0));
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

Subcommand SimulateSubcommand() {
  const auto arguments = std::make_shared<SimulateArguments>();
  const auto add_input = [arguments](const std::string& input) {
    arguments->inputs.push_back(input);
    return absl::OkStatus();
  };
  return {
      .name = "simulate",
      .summary = "Step a statechart, or a system of them, through events and waits",
      .flags =
          {
              Argument("DESIGN", "An XMI or SCXML file, or a system file", &arguments->design),
              {"INPUT", "TEXT",
               "An event to send, or a time to wait, such as 5s. Without any, each line of "
               "standard input is one",
               add_input, Flag::Kind::kOptionalArguments, InputsOfDesign},
              {"--random", "N", "Make up this many inputs",
               Into(&arguments->random_inputs, ParseCount)},
              {"--seed", "N",
               "Decides what the design leaves open, instead of document order, and random inputs",
               Into(&arguments->seed, ParseCount)},
              {"--max-steps", "N", "Stop if one input sets off more steps than this (100000)",
               Into(&arguments->max_steps, ParseCount)},
              Switch("--json", "Print one JSON object", &arguments->json),
          },
      .run = [arguments] { return Simulate(*arguments); },
  };
}

}  // namespace lockstep::cli
