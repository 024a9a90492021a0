#include "tester/spec/spec.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/spec/notation.h"
#include "tester/spec/table_reader.h"
#include "tester/spec/wiring.h"
#include "vclock/duration_text.h"

namespace lockstep::spec {
namespace {

using online::Direction;

constexpr size_t kMaxFileBytes = size_t{1} << 20;
constexpr size_t kMaxLineBytes = size_t{16} << 10;  // toml++ recurses once for each dot in a key.
constexpr vclock::Duration kLongestStart = std::chrono::hours(24);

// Turns TOML into a Spec.
class Reader : TableReader {
 public:
  explicit Reader(std::string path) : TableReader(std::move(path)) {}

  absl::StatusOr<Spec> Read(const toml::table& root) {
    spec_.path = path();
    spec_.folder = std::filesystem::path(path()).parent_path();
    spec_.sut.command_folder = spec_.folder;
    AllowKeys(root, "at the top of a spec",
              {"model", "unit", "duration", "tolerance", "environment", "input_timing",
               "max_states", "old_precedence", "sut", "connection", "input", "output"});
    ReadSettings(root);
    if (const toml::node* sut = root.get("sut")) ReadSut(*sut);
    spec_.connections = ReadConnections(*this, root);
    ReadActions(root, "input", Direction::kInput);
    ReadActions(root, "output", Direction::kOutput);
    if (spec_.actions.empty()) Refuse(path(), "the spec has no [[input]] and no [[output]]");
    if (!error().ok()) return error();
    return std::move(spec_);
  }

 private:
  void ReadSettings(const toml::table& root) {
    if (const auto model = Text(root, "model")) {
      spec_.model = std::filesystem::path(spec_.folder) / WithoutNul(*model);
    } else {
      Refuse(path(), R"(the spec names no model; begin it with a line like model = "lamp.xml")");
    }
    if (const auto unit = Text(root, "unit")) {
      spec_.unit = Checked(*unit, ParseUnit(unit->text));
    } else {
      Refuse(path(),
             R"(the spec has no model time unit; add a line like unit = "10ms" at the top)");
    }
    if (const auto duration = Text(root, "duration")) {
      spec_.duration = Checked(*duration, vclock::ParseDuration(duration->text));
      if (spec_.duration.count() == 0) Refuse(duration->place, "duration must be above 0");
    }
    if (const auto tolerance = Text(root, "tolerance")) {
      spec_.tolerance = Checked(*tolerance, vclock::ParseDuration(tolerance->text));
    }
    if (const toml::node* environment = root.get("environment")) {
      spec_.environment = List(root, "environment");
      spec_.environment_place = Place(environment->source());
    }
    if (const auto pace = Text(root, "input_timing")) {
      spec_.pace.kind = Checked(*pace, online::ParsePace(pace->text));
    }
    if (const auto most = Number<int64_t>(root, "max_states", 1, 1'000'000'000)) {
      spec_.max_states = *most;
    }
    spec_.old_precedence = Flag(root, "old_precedence").value_or(false);
  }

  void ReadSut(const toml::node& node) {
    const toml::table* sut = node.as_table();
    if (sut == nullptr) return Refuse(Place(node.source()), "sut must be one table, written [sut]");
    AllowKeys(*sut, "of [sut]",
              WithConnectionKeys({"command", "env", "cwd", "ready", "start_limit"}));
    spec_.sut.command = List(*sut, "command");
    if (const toml::node* env = sut->get("env")) ReadEnv(*env);
    if (const auto cwd = Text(*sut, "cwd")) spec_.sut.cwd = WithoutNul(*cwd);
    spec_.sut.ready = Text(*sut, "ready");
    spec_.sut.ignore = PlacedList(*sut, "ignore");
    if (const auto limit = Text(*sut, "start_limit")) {
      spec_.sut.start_limit = Checked(*limit, vclock::ParseDuration(limit->text));
      if (spec_.sut.start_limit > kLongestStart) Refuse(limit->place, "start_limit is 24h at most");
    }
  }

  void ReadEnv(const toml::node& node) {
    const toml::table* env = node.as_table();
    if (env == nullptr) {
      return Refuse(Place(node.source()), R"(env must be a table, such as { MODE = "fast" })");
    }
    for (const auto& [key, unused] : *env) {
      const std::string name = WithoutNul({std::string(key.str()), Place(key.source())});
      if (name.empty() || absl::StrContains(name, '=')) {
        Refuse(Place(key.source()), "'" + name + "' cannot name an environment variable");
      }
      if (const auto value = Text(*env, name)) {
        spec_.sut.environment.push_back(name + "=" + WithoutNul(*value));
      }
    }
  }

  void ReadActions(const toml::table& root, const std::string& key, Direction direction) {
    for (const toml::table* table : Tables(root, key, key)) ReadAction(*table, direction);
  }

  void ReadAction(const toml::table& table, Direction direction) {
    if (direction == Direction::kInput) {
      AllowKeys(
          table, "of [[input]]",
          {"channel", "values", "bounds", "connection", "send", "send_bytes", "do", "signal"});
    } else {
      AllowKeys(
          table, "of [[output]]",
          {"channel", "values", "bounds", "connection", "match", "match_bytes", "on", "signal"});
    }
    const auto channel = Text(table, "channel");
    if (!channel) return Refuse(Place(table.source()), R"(this table needs channel = "NAME")");
    online::ActionDeclaration declared =
        Checked(*channel, ParseChannel(channel->text, List(table, "values")));
    declared.direction = direction;
    declared.place = channel->place;
    spec_.wordings.push_back(ReadWording(*this, table, spec_, declared));
    spec_.actions.push_back(std::move(declared));
  }

  Spec spec_;
};

absl::Status CheckSize(absl::string_view text, const std::string& path) {
  if (text.size() > kMaxFileBytes) {
    return absl::InvalidArgumentError(path + ": a spec can have 1 MiB at most");
  }
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (line.size() <= kMaxLineBytes) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(path, ":", number, ": a line of a spec can have 16 KiB at most"));
  }
  return absl::OkStatus();
}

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

absl::StatusOr<Spec> ParseSpec(absl::string_view text, const std::string& path) {
  if (absl::Status size = CheckSize(text, path); !size.ok()) return size;
  const toml::parse_result parsed = toml::parse(std::string_view(text.data(), text.size()));
  if (parsed) return Reader(path).Read(parsed.table());
  return absl::InvalidArgumentError(absl::StrCat(
      path, ":", parsed.error().source().begin.line,
      ": a spec is TOML in UTF-8, and this is not: ", std::string(parsed.error().description())));
}

absl::StatusOr<Spec> ReadSpec(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxFileBytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    return absl::NotFoundError(absl::StrCat(path, ": cannot read the spec: ", strerror(errno)));
  }
  text.resize(file.gcount());
  return ParseSpec(text, path);
}

}  // namespace lockstep::spec
