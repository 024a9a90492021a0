#include "tester/models/statechart/input/system_file.h"

#include <filesystem>
#include <limits>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/xmi/reader.h"
#include "tester/text/toml_file.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart {
namespace {

constexpr int64_t kLeastValue = std::numeric_limits<int32_t>::min();
constexpr int64_t kMostValue = std::numeric_limits<int32_t>::max();

class SystemFileReader {
 public:
  explicit SystemFileReader(const std::string& path) : reader_(path) {}

  absl::StatusOr<SystemFile> Read(const toml::table& root) && {
    if (root.contains("model") && !root.contains("charts")) {
      reader_.Refuse(reader_.path(), "this is the spec of a test; name the file that is its model");
    }
    reader_.AllowKeys(root, "of a system file",
                      {"charts", "machines", "unit", "initial", "inputs", "outputs", "valid_end",
                       "progress", "accept", "queue", "object", "variable", "bind"});
    ReadPaths(root);
    system_.machines = Names(root, "machines");
    if (const std::optional<Text> unit = reader_.Text(root, "unit")) {
      system_.unit = reader_.Checked(*unit, ParseTime(unit->text, std::nullopt));
      if (system_.unit->count() == 0) reader_.Refuse(unit->place, "unit must be longer than 0s");
    }
    system_.initial = Names(root, "initial");
    if (root.contains("inputs")) system_.inputs = Names(root, "inputs");
    if (root.contains("outputs")) system_.outputs = Names(root, "outputs");
    for (const auto& [key, flag] :
         {std::pair("valid_end", &Vertex::valid_end), std::pair("progress", &Vertex::progress),
          std::pair("accept", &Vertex::accept)}) {
      for (const Text& state : Names(root, key)) system_.marks.push_back({state, flag});
    }
    for (const toml::table* table : reader_.Tables(root, "queue", "queue")) ReadQueue(*table);
    for (const toml::table* table : reader_.Tables(root, "object", "object")) ReadObject(*table);
    for (const toml::table* table : reader_.Tables(root, "variable", "variable")) {
      ReadVariable(*table);
    }
    if (const toml::node* bind = root.get("bind")) ReadBindings(*bind);
    if (!reader_.error().ok()) return reader_.error();
    return std::move(system_);
  }

 private:
  void CheckName(const Text& name) {
    if (absl::StripAsciiWhitespace(name.text).empty() ||
        std::ranges::any_of(name.text, absl::ascii_iscntrl)) {
      reader_.Refuse(name.place, "a name cannot be empty, or have a control character in it");
    }
  }

  std::vector<Text> Names(const toml::table& table, const std::string& key) {
    std::vector<Text> names = reader_.PlacedList(table, key);
    for (const Text& name : names) CheckName(name);
    return names;
  }

  std::optional<Text> Name(const toml::table& table, const std::string& key) {
    std::optional<Text> name = reader_.Text(table, key);
    if (name) CheckName(*name);
    return name;
  }

  // `scope` sets apart those that may share a name.
  Text OwnName(const toml::table& table, const std::string& what, const std::string& scope = "") {
    const std::string place = reader_.Place(table.source());
    const std::optional<Text> name = Name(table, "name");
    if (!name) {
      reader_.Refuse(place, absl::StrCat("a [[", what, "]] needs a name"));
    } else if (!declared_.insert({what, scope, name->text}).second) {
      reader_.Refuse(place, absl::StrCat("the ", what, " ", Excerpt(name->text), " is here twice"));
    }
    return {name.value_or(Text()).text, place};
  }

  void ReadPaths(const toml::table& root) {
    std::set<std::string> seen;
    for (const Text& name : Names(root, "charts")) {
      const std::string path =
          (std::filesystem::path(reader_.path()).parent_path() / name.text).lexically_normal();
      if (!seen.insert(path).second) {
        reader_.Refuse(name.place, Excerpt(name.text) + " is listed twice");
      }
      system_.charts.push_back({path, name.place});
    }
    if (system_.charts.empty() || system_.charts.size() > kMaxChartFiles) {
      reader_.Refuse(reader_.path(),
                     absl::StrCat("a system file needs a list of 1 to ", kMaxChartFiles,
                                  R"( files, such as charts = )", R"(["pump.uml"])"));
    }
  }

  void ReadQueue(const toml::table& table) {
    reader_.AllowKeys(table, "of a [[queue]]", {"name", "size", "policy"});
    SystemFile::QueueEntry queue = {.name = OwnName(table, "queue"),
                                    .size = reader_.Number(table, "size", 1, kMaxQueueSize)};
    if (const std::optional<Text> policy = reader_.Text(table, "policy")) {
      queue.policy = reader_.Checked(*policy, ParsePolicy(policy->text));
    }
    system_.queues.push_back(std::move(queue));
  }

  void ReadObject(const toml::table& table) {
    reader_.AllowKeys(table, "of an [[object]]", {"name", "chart", "queue", "count", "created"});
    system_.objects.push_back({.place = reader_.Place(table.source()),
                               .name = Name(table, "name"),
                               .chart = Name(table, "chart"),
                               .queue = Name(table, "queue"),
                               .count = reader_.Number(table, "count", 1, kMaxObjects),
                               .created = reader_.Flag(table, "created")});
    if (!table.contains("name") && !table.contains("chart")) {
      reader_.Refuse(system_.objects.back().place, "an [[object]] needs a chart");
    }
  }

  void ReadVariable(const toml::table& table) {
    reader_.AllowKeys(table, "of a [[variable]]", {"name", "chart", "range", "initial"});
    const std::optional<Text> chart = Name(table, "chart");
    SystemFile::VariableEntry variable = {
        .name = OwnName(table, "variable", chart.value_or(Text()).text), .chart = chart};
    if (const toml::node* range = table.get("range")) variable.range = RangeIn(*range);
    if (const std::optional<bool> truth = table["initial"].value_exact<bool>()) {
      variable.initial = *truth;
      variable.is_boolean = true;
      if (!variable.range) variable.range = {0, 1};
    } else {
      variable.initial = reader_.Number(table, "initial", kLeastValue, kMostValue);
    }
    system_.variables.push_back(std::move(variable));
  }

  std::pair<int64_t, int64_t> RangeIn(const toml::node& node) {
    const toml::array* ends = node.as_array();
    if (ends != nullptr && ends->size() == 2 && ends->is_homogeneous(toml::node_type::integer)) {
      const int64_t low = ends->front().as_integer()->get();
      const int64_t high = ends->back().as_integer()->get();
      if (kLeastValue <= low && low <= high && high <= kMostValue) return {low, high};
    }
    reader_.Refuse(reader_.Place(node.source()),
                   "range must be two whole numbers of 32 bits, the lower first, such as [0, 10]");
    return {};
  }

  void ReadBindings(const toml::node& node) {
    if (!node.is_table()) {
      return reader_.Refuse(reader_.Place(node.source()), "write bind as a table: [bind]");
    }
    for (const auto& [key, value] : *node.as_table()) {
      const std::string place = reader_.Place(key.source());
      std::optional<std::string> meaning = value.value_exact<std::string>();
      if (value.is_boolean()) meaning = value.as_boolean()->get() ? "true" : "false";
      if (value.is_integer()) meaning = absl::StrCat(value.as_integer()->get());
      if (!meaning) {
        reader_.Refuse(place, R"(write a binding as "TEXT" = "MEANING", with both in quotes)");
      }
      system_.bindings.push_back({std::string(key.str()), {meaning.value_or(""), place}});
    }
  }

  text::TableReader reader_;
  SystemFile system_;
  std::set<std::vector<std::string>> declared_;
};

}  // namespace

absl::StatusOr<SystemFile> ReadSystemFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, text::ReadTomlText(path, "system file"));
  ASSIGN_OR_RETURN(const toml::table root, text::ParseToml(text, path, "system file"));
  return SystemFileReader(path).Read(root);
}

}  // namespace lockstep::statechart
