// tester/spec/ reads the TOML files that say what to test. A spec ties a model to a program: which
// channels are inputs and outputs, how they look on the wire, how to start and reach the program,
// and which FMUs and usage profile go with it (docs/testing.md). A topology describes a network
// (topology.h). Each becomes plain data, so the adapters and tester/run/ never see TOML.
//
// It opens no model and starts nothing, so one reader serves every model format and every kind of
// system. It refuses all that can be checked that way, unknown keys above all, since a misspelt key
// would otherwise change a verdict in silence. What only the model, an FMU or a codec can check
// keeps its "FILE:LINE" for their errors. readers.h lists the readers of a spec's parts.
#ifndef TESTER_SPEC_SPEC_H_
#define TESTER_SPEC_SPEC_H_

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/online/action.h"
#include "tester/online/settings.h"
#include "tester/spec/connection.h"
#include "tester/spec/node_wording.h"
#include "vclock/page/instant.h"

namespace lockstep::spec {

// How one of an action's bounded signals looks on the wire.
struct Scaling {
  double scale = 1;  // Model units in one unit on the wire.
  int decimals = 2;  // Of an input that is sent as text.
  double error = 0;  // Of an output, either way, in the wire's units.
};

// How an action looks on the wire. With nothing set, it is a line of its name and values.
struct Wording {
  enum class Change { kNone, kConnect, kClose };

  std::optional<PlacedText> send;   // Of an input.
  std::vector<PlacedText> match;    // Of an output: a pattern for each of its lines.
  std::optional<PlacedText> bytes;  // In place of `send` or `match`.
  bool on_exit = false;             // This output is the program's exit, and no line.
  size_t connection = 0;            // A position in Spec::connections.
  Change change = Change::kNone;    // What the action does to that connection.
  int signal = 0;                   // That an input sends, or that ends the program.
  std::vector<Scaling> scalings;    // One for each of the action's bounds.
  std::string word;                 // Starts the default line, in place of the channel.
  NodeWording nodes;
};

// The [sut] table. {port}, {dir} and {seed} are not expanded yet.
struct SystemUnderTest {
  std::vector<std::string> command;
  std::string command_folder;            // Relative paths in `command` start here.
  std::vector<std::string> environment;  // NAME=VALUE.
  std::optional<std::string> cwd;        // Relative to the spec's folder.
  std::optional<PlacedText> ready;
  std::vector<PlacedText> ignore;
  std::optional<vclock::Duration> start_limit;  // For `ready` and the first connections.
  bool children_may_crash = false;
};

struct Profile;       // See profile.h.
struct Cosimulation;  // See cosimulation.h.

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

  std::vector<Connection> connections = {Connection()};  // At least one.

  std::shared_ptr<const Profile> profile;  // Null if it has none.

  std::string config;  // The .cfg file of a SpaceEx model; empty for the one beside it.

  // Statecharts need no unit and no actions: run::Prepare() takes what is missing from them.
  std::optional<vclock::Duration> bare_time_unit;  // For their times that are plain numbers.

  std::shared_ptr<const Cosimulation> cosimulation;  // Null if it has no FMU.

  // Whether the program runs already: there is no command, and no connection that needs one.
  bool attached() const;

  // Whether the test talks to something that virtual time cannot reach.
  bool needs_host_clock() const;

  // Whether two runs at once would meet at a TCP or UDP port of their own programs.
  bool uses_fixed_ports() const;

  // Of the first action that only a network's monitor can have; empty if there is none.
  std::string network_place() const;
};

// An error is one line that starts with "FILE:LINE: ", or "FILE: " if it has no line.
absl::StatusOr<Spec> ReadSpec(const std::string& path);
absl::StatusOr<Spec> ParseSpec(absl::string_view text, const std::string& path);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_SPEC_H_
