#include "tester/spec/spec.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "tester/models/statechart/input/file_kind.h"
#include "tester/spec/readers.h"
#include "tester/text/toml_file.h"
#include "vclock/base/containers.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::spec {
namespace {

constexpr vclock::Duration kLongestStart = std::chrono::hours(24);

// Turns TOML into a Spec.
class Reader : TableReader {
 public:
  using TableReader::TableReader;

  absl::StatusOr<Spec> Read(const toml::table& root) {
    spec_.path = path();
    spec_.folder = std::filesystem::path(path()).parent_path();
    spec_.sut.command_folder = spec_.folder;
    AllowKeys(root, "at the top of a spec",
              {"model", "config", "unit", "duration", "tolerance", "environment", "input_timing",
               "max_states", "old_precedence", "sut", "connection", "input", "output", "usage",
               "implementation", "history", "fmu"});
    ReadSettings(root);
    ReadSut(Table(root, "sut", "one table, written [sut]"));
    spec_.connections = ReadConnections(*this, root);
    for (const auto* table : Tables(root, "input", "input")) ReadAction(*table, true);
    for (const auto* table : Tables(root, "output", "output")) ReadAction(*table, false);
    ReadCosimulation(*this, root, spec_);
    spec_.profile = ReadProfile(*this, root);
    if (spec_.actions.empty() && !of_statecharts_) {
      Refuse(path(), "the spec has no [[input]] and no [[output]]");
    }
    RETURN_IF_ERROR(error());
    return std::move(spec_);
  }

 private:
  void ReadSettings(const toml::table& root) {
    if (const auto model = Path(root, "model")) {
      spec_.model = *model;
      of_statecharts_ = statechart::IsDesignFile(spec_.model);
    } else {
      Refuse(path(), R"(the spec names no model; begin it with a line like model = "lamp.xml")");
    }
    if (const auto unit = Text(root, "unit")) {
      spec_.unit = Checked(*unit, ParseUnit(unit->text));
      if (of_statecharts_) spec_.bare_time_unit = Checked(*unit, vclock::ParseDuration(unit->text));
    } else if (!of_statecharts_) {
      Refuse(path(),
             R"(the spec has no model time unit; add a line like unit = "10ms" at the top)");
    }
    spec_.config = Path(root, "config").value_or("");
    spec_.duration = Parsed(root, "duration", vclock::ParseDuration).value_or(spec_.duration);
    if (spec_.duration.count() == 0) Refuse(Place(root, "duration"), "duration must be above 0");
    spec_.tolerance = Parsed(root, "tolerance", vclock::ParseDuration);
    if (root.contains("environment")) {
      spec_.environment = List(root, "environment");
      spec_.environment_place = Place(root, "environment");
    }
    spec_.pace.kind = Parsed(root, "input_timing", online::ParsePace).value_or(spec_.pace.kind);
    spec_.max_states =
        Number<int64_t>(root, "max_states", 1, 1'000'000'000).value_or(spec_.max_states);
    spec_.old_precedence = Flag(root, "old_precedence").value_or(false);
  }

  void ReadSut(const toml::table& sut) {
    AllowKeys(sut, "of [sut]",
              WithConnectionKeys(
                  {"command", "env", "cwd", "ready", "start_limit", "children_may_crash", "fmu"}));
    spec_.sut.command = List(sut, "command");
    ReadEnv(Table(sut, "env", R"(a table, such as { MODE = "fast" })"));
    if (const auto cwd = Text(sut, "cwd")) spec_.sut.cwd = WithoutNul(*cwd);
    spec_.sut.ready = Text(sut, "ready");
    spec_.sut.children_may_crash = Flag(sut, "children_may_crash").value_or(false);
    spec_.sut.ignore = PlacedList(sut, "ignore");
    spec_.sut.start_limit = Parsed(sut, "start_limit", vclock::ParseDuration);
    if (spec_.sut.start_limit > kLongestStart) {
      Refuse(Place(sut, "start_limit"), "start_limit is 24h at most");
    }
  }

  void ReadEnv(const toml::table& env) {
    for (const auto& [key, unused] : env) {
      const std::string name = WithoutNul({std::string(key.str()), Place(key.source())});
      if (name.empty() || absl::StrContains(name, '=')) {
        Refuse(Place(key.source()), "'" + name + "' cannot name an environment variable");
      }
      if (const auto value = Text(env, name)) {
        spec_.sut.environment.push_back(name + "=" + WithoutNul(*value));
      }
    }
  }

  void ReadAction(const toml::table& table, bool input) {
    std::vector<std::string> keys = {"channel", "values", "bounds", "reals", "connection"};
    if (input) {
      Extend(keys, {"send", "send_bytes", "do", "signal", "node"});
    } else {
      Extend(keys, {"match", "match_bytes", "on", "signal", "node", "sender", "causes"});
    }
    Extend(keys, {"set", "get", "when", "every", "first"});  // For FMUs.
    AllowKeys(table, input ? "of [[input]]" : "of [[output]]", keys);
    const auto channel = Text(table, "channel");
    if (!channel) return Refuse(table, R"(this table needs channel = "NAME")");

    // An event of a statechart can have any name, and is never an array.
    online::ActionDeclaration declared = Checked(
        *channel, ParseChannel(of_statecharts_ ? "event" : channel->text, List(table, "values")));
    if (of_statecharts_) declared.channel = channel->text;
    declared.direction = input ? online::Direction::kInput : online::Direction::kOutput;
    declared.place = channel->place;
    spec_.wordings.push_back(ReadWording(*this, table, spec_, declared));
    spec_.actions.push_back(std::move(declared));
  }

  Spec spec_;
  bool of_statecharts_ = false;  // Then it needs no unit and no actions.
};

}  // namespace

bool Spec::attached() const {
  return sut.command.empty() && std::ranges::none_of(connections, &Connection::is_console);
}

bool Spec::needs_host_clock() const {
  return attached() || std::ranges::any_of(connections, &Connection::outside);
}

bool Spec::uses_fixed_ports() const {
  return !needs_host_clock() && std::ranges::any_of(connections, [](const Connection& connection) {
    return connection.has_port() && !absl::EndsWith(connection.address, "}");
  });
}

std::string Spec::network_place() const {
  for (const Wording& wording : wordings) {
    if (!wording.nodes.place.empty()) return wording.nodes.place;
  }
  return "";
}

absl::StatusOr<Spec> ParseSpec(absl::string_view text, const std::string& path) {
  ASSIGN_OR_RETURN(const toml::table root, text::ParseToml(text, path, "spec"));
  return Reader(path).Read(root);
}

absl::StatusOr<Spec> ReadSpec(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, text::ReadTomlText(path, "spec"));
  return ParseSpec(text, path);
}

}  // namespace lockstep::spec
