#include "tester/spec/spec.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <initializer_list>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tester/spec/notation.h"
#include "vclock/duration_text.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include "toml++/toml.h"

namespace lockstep::spec {
namespace {

using online::Direction;

constexpr size_t kMaxFileBytes = size_t{1} << 20;
constexpr size_t kMaxLineBytes = size_t{16} << 10;  // toml++ recurses once for each dot in a key.

// Turns TOML into a Spec. It keeps the first error and reads on, so that no step needs a check.
class Reader {
 public:
  explicit Reader(std::string path) : path_(std::move(path)) {}

  absl::StatusOr<Spec> Read(const toml::table& root) {
    spec_.path = path_;
    spec_.folder = std::filesystem::path(path_).parent_path();
    spec_.sut.command_folder = spec_.folder;
    AllowKeys(root, "at the top of a spec",
              {"model", "unit", "duration", "tolerance", "environment", "sut", "input", "output"});
    ReadSettings(root);
    if (const toml::node* sut = root.get("sut")) ReadSut(*sut);
    ReadActions(root, "input", Direction::kInput);
    ReadActions(root, "output", Direction::kOutput);
    if (spec_.actions.empty()) Refuse(path_, "the spec has no [[input]] and no [[output]]");
    if (!error_.ok()) return error_;
    return std::move(spec_);
  }

 private:
  std::string Place(const toml::source_region& source) const {
    return absl::StrCat(path_, ":", source.begin.line);
  }

  void Refuse(const std::string& place, absl::string_view message) {
    error_.Update(absl::InvalidArgumentError(absl::StrCat(place, ": ", message)));
  }

  void AllowKeys(const toml::table& table, absl::string_view where,
                 std::initializer_list<std::string> known) {
    for (const auto& [key, value] : table) {
      const std::string name(key.str());
      if (std::ranges::count(known, name) > 0) continue;
      Refuse(Place(key.source()), absl::StrCat("unknown key '", name, "'; the keys ", where,
                                               " are ", absl::StrJoin(known, ", ")));
    }
  }

  std::optional<PlacedText> Text(const toml::table& table, const std::string& key) {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (node->is_string()) return PlacedText{node->as_string()->get(), Place(node->source())};
    Refuse(Place(node->source()), key + " must be a string in quotes");
    return std::nullopt;
  }

  std::vector<PlacedText> PlacedList(const toml::table& table, const std::string& key) {
    std::vector<PlacedText> texts;
    const toml::node* node = table.get(key);
    if (node == nullptr) return texts;
    const toml::array* items = node->as_array();
    if (items == nullptr || !(items->empty() || items->is_homogeneous(toml::node_type::string))) {
      Refuse(Place(node->source()), key + R"( must be a list of strings, such as ["a", "b"])");
      return texts;
    }
    for (const toml::node& item : *items) {
      texts.push_back({item.as_string()->get(), Place(item.source())});
    }
    return texts;
  }

  std::vector<std::string> List(const toml::table& table, const std::string& key) {
    std::vector<std::string> texts;
    for (const PlacedText& item : PlacedList(table, key)) texts.push_back(WithoutNul(item));
    return texts;
  }

  // For text that goes to the kernel, which would cut it short.
  std::string WithoutNul(const PlacedText& item) {
    if (absl::StrContains(item.text, '\0')) Refuse(item.place, "a NUL character cannot stand here");
    return item.text;
  }

  template <typename Value>
  Value Checked(const PlacedText& from, absl::StatusOr<Value> parsed) {
    if (parsed.ok()) return *std::move(parsed);
    Refuse(from.place, parsed.status().message());
    return {};
  }

  void ReadSettings(const toml::table& root) {
    if (const auto model = Text(root, "model")) {
      spec_.model = std::filesystem::path(spec_.folder) / WithoutNul(*model);
    } else {
      Refuse(path_, R"(the spec names no model; begin it with a line like model = "lamp.xml")");
    }
    if (const auto unit = Text(root, "unit")) {
      spec_.unit = Checked(*unit, ParseUnit(unit->text));
    } else {
      Refuse(path_, R"(the spec has no model time unit; add a line like unit = "10ms" at the top)");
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
  }

  void ReadSut(const toml::node& node) {
    const toml::table* sut = node.as_table();
    if (sut == nullptr) return Refuse(Place(node.source()), "sut must be one table, written [sut]");
    AllowKeys(*sut, "of [sut]", {"command", "connect", "env", "cwd", "ready", "ignore"});
    spec_.sut.command = List(*sut, "command");
    if (const auto connect = Text(*sut, "connect"); connect && connect->text != "stdio") {
      Refuse(connect->place,
             absl::StrCat("cannot connect by '", connect->text, "'; the only way is \"stdio\""));
    }
    if (const toml::node* env = sut->get("env")) ReadEnv(*env);
    if (const auto cwd = Text(*sut, "cwd")) spec_.sut.cwd = WithoutNul(*cwd);
    spec_.sut.ready = Text(*sut, "ready");
    spec_.sut.ignore = PlacedList(*sut, "ignore");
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
    const toml::node* node = root.get(key);
    if (node == nullptr) return;
    const toml::array* tables = node->as_array();
    if (tables == nullptr || !(tables->empty() || tables->is_array_of_tables())) {
      return Refuse(Place(node->source()),
                    absl::StrCat("write each ", key, " as a table that starts with [[", key, "]]"));
    }
    for (const toml::node& table : *tables) ReadAction(*table.as_table(), direction);
  }

  void ReadAction(const toml::table& table, Direction direction) {
    if (direction == Direction::kInput) {
      AllowKeys(table, "of [[input]]", {"channel", "values", "send"});
    } else {
      AllowKeys(table, "of [[output]]", {"channel", "values", "match", "on"});
    }
    const auto channel = Text(table, "channel");
    if (!channel) return Refuse(Place(table.source()), R"(this table needs channel = "NAME")");
    online::ActionDeclaration declared =
        Checked(*channel, ParseChannel(channel->text, List(table, "values")));
    declared.direction = direction;
    declared.place = channel->place;

    Wording wording = {.send = Text(table, "send"), .match = Text(table, "match")};
    if (const auto on = Text(table, "on")) {
      CheckExit(*on, wording, declared);
      wording.on_exit = true;
    }
    spec_.actions.push_back(std::move(declared));
    spec_.wordings.push_back(std::move(wording));
  }

  void CheckExit(const PlacedText& on, const Wording& wording,
                 const online::ActionDeclaration& declared) {
    if (on.text != "exit") Refuse(on.place, R"(on can only be "exit")");
    if (wording.match) Refuse(on.place, "an output has either on or match, not both");
    if (declared.values.size() > 1) Refuse(on.place, "an exit has one value at most, its status");
    if (std::ranges::any_of(spec_.wordings, &Wording::on_exit)) {
      Refuse(on.place, "the exit is mapped to an output already");
    }
  }

  std::string path_;
  Spec spec_;
  absl::Status error_;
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
