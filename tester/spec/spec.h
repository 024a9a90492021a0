// spec/ reads the TOML file that ties a model to a program: which channels are inputs and outputs,
// how they look as text, and how to start the program. It checks all that can be checked without
// the model. docs/testing.md describes the format.
#ifndef TESTER_SPEC_SPEC_H_
#define TESTER_SPEC_SPEC_H_

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/online/action.h"
#include "tester/online/settings.h"
#include "tester/online/time_unit.h"
#include "vclock/instant.h"

namespace lockstep::spec {

// A string that is checked later, so it keeps its "FILE:LINE".
struct PlacedText {
  std::string text;
  std::string place;
};

// How an action looks on the wire. With nothing set, it is a line of its name and values.
struct Wording {
  std::optional<PlacedText> send;   // Of an input.
  std::optional<PlacedText> match;  // Of an output.
  bool on_exit = false;             // This output is the program's exit, and no line.
};

// The [sut] table. {port}, {dir} and {seed} are not expanded yet.
struct SystemUnderTest {
  std::vector<std::string> command;
  std::string command_folder;            // Relative paths in `command` start here.
  std::vector<std::string> environment;  // NAME=VALUE.
  std::optional<std::string> cwd;        // Relative to the spec's folder.
  std::optional<PlacedText> ready;
  std::vector<PlacedText> ignore;
};

struct Spec {
  std::string path;
  std::string folder;  // Of the spec's file; empty for the current one.
  std::string model;   // A path that can be opened as it is.
  online::TimeUnit unit;
  vclock::Duration duration = std::chrono::hours(1);
  std::optional<vclock::Duration> tolerance;
  std::optional<std::vector<std::string>> environment;  // Names of processes or templates.
  std::string environment_place;
  SystemUnderTest sut;
  std::vector<online::ActionDeclaration> actions;
  std::vector<Wording> wordings;  // One for each action.

  online::Pace pace;
  size_t max_states = online::Settings().max_states;
  bool old_precedence = false;  // The model is read with UPPAAL 4.0's operator precedence.
};

// An error is one line that starts with "FILE:LINE: ", or "FILE: " if it has no line.
absl::StatusOr<Spec> ReadSpec(const std::string& path);
absl::StatusOr<Spec> ParseSpec(absl::string_view text, const std::string& path);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_SPEC_H_
