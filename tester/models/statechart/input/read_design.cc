#include "tester/models/statechart/input/read_design.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/input/chart_files.h"
#include "tester/models/statechart/xmi/objects.h"
#include "tester/text/toml_file.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

constexpr size_t kMaxChartFiles = 100;
constexpr int64_t kLeastValue = std::numeric_limits<int32_t>::min();
constexpr int64_t kMostValue = std::numeric_limits<int32_t>::max();

// The item of this name, which is added if it is new.
template <typename Item>
Item& Named(std::vector<Item>& items, const Text& name) {
  const int index = FindNamed(items, name.text);
  return index == kNone ? items.emplace_back(Item{name.text, name.place}) : items[index];
}

// Lays a system file over its charts. What it leaves out keeps the value that they give it.
class SystemReader {
 public:
  SystemReader(const toml::table& root, Design& design)
      : root_(root), design_(design), reader_(design.files.front()) {}

  // The charts are in the files that it lists, unless there is a `lone` one.
  absl::Status Read(const std::optional<Text>& lone) && {
    if (root_.contains("model") && !root_.contains("charts")) {
      reader_.Refuse(reader_.path(), "this is the spec of a test; name the file that is its model");
    }
    reader_.AllowKeys(root_, "of a system file",
                      {"charts", "machines", "unit", "initial", "inputs", "outputs", "valid_end",
                       "progress", "accept", "queue", "object", "variable", "bind"});
    const std::vector<Text> files = lone ? std::vector{*lone} : Paths();
    const std::vector<Text> machines = Names("machines");
    if (const std::optional<Text> unit = reader_.Text(root_, "unit")) {
      design_.unit = reader_.Checked(*unit, ParseTime(unit->text, std::nullopt));
      if (design_.unit->count() == 0) reader_.Refuse(unit->place, "unit must be longer than 0s");
    }
    if (root_.contains("inputs")) design_.inputs = Names("inputs");
    if (root_.contains("outputs")) design_.outputs = Names("outputs");
    if (const toml::node* bind = root_.get("bind")) ReadBindings(*bind);
    RETURN_IF_ERROR(reader_.error());
    RETURN_IF_ERROR(ReadChartFiles(files, machines, design_));

    for (const toml::table* table : Tables("queue")) AddQueue(*table);
    for (const toml::table* table : Tables("object")) AddObjects(*table);
    CompleteObjects();
    const int own = static_cast<int>(design_.variables.size());
    for (const toml::table* table : Tables("variable")) AddVariable(*table, own);
    RETURN_IF_ERROR(reader_.error());
    if (const std::vector<Text> initial = Names("initial"); !initial.empty()) {
      for (Chart& chart : design_.charts) RETURN_IF_ERROR(PrepareStructure(chart));  // For labels.
      for (const Text& name : initial) AddInitialState(name);
    }
    RETURN_IF_ERROR(reader_.error());
    RETURN_IF_ERROR(Compile(design_));
    Mark("valid_end", &Vertex::valid_end);
    Mark("progress", &Vertex::progress);
    Mark("accept", &Vertex::accept);
    return reader_.error();
  }

 private:
  bool ok() const { return reader_.error().ok(); }
  std::vector<const toml::table*> Tables(const char* key) {
    return reader_.Tables(root_, key, key);
  }

  // For what is well formed, but does not fit the charts.
  void Refuse(const std::string& place, const auto&... message) {
    reader_.Refuse(place, "error: ", message...);
  }

  void CheckName(const Text& name) {
    if (absl::StripAsciiWhitespace(name.text).empty() ||
        std::ranges::any_of(name.text, absl::ascii_iscntrl)) {
      reader_.Refuse(name.place, "a name cannot be empty, or have a control character in it");
    }
  }

  std::vector<Text> Names(const std::string& key) {
    std::vector<Text> names = reader_.PlacedList(root_, key);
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
      reader_.Refuse(place, "a [[", what, "]] needs a name");
    } else if (!declared_.insert({what, scope, name->text}).second) {
      reader_.Refuse(place, "the ", what, " ", Excerpt(name->text), " is here twice");
    }
    return {name.value_or(Text()).text, place};
  }

  template <typename Item>
  int Find(const std::vector<Item>& items, absl::string_view what, const Text& name) {
    const int index = FindNamed(items, name.text);
    if (index == kNone) Refuse(name.place, NoSuch(what, name.text, NamesOf(items)));
    return index;
  }

  std::vector<Text> Paths() {
    std::vector<Text> paths;
    std::set<std::string> seen;
    for (const Text& name : Names("charts")) {
      const std::string path =
          (std::filesystem::path(reader_.path()).parent_path() / name.text).lexically_normal();
      if (!seen.insert(path).second) {
        reader_.Refuse(name.place, Excerpt(name.text) + " is listed twice");
      }
      paths.push_back({path, name.place});
    }
    if (paths.empty() || paths.size() > kMaxChartFiles) {
      reader_.Refuse(reader_.path(), "a system file needs a list of 1 to ", kMaxChartFiles,
                     R"( files, such as charts = ["pump.uml"])");
    }
    return paths;
  }

  void ReadBindings(const toml::node& node) {
    if (!node.is_table()) return reader_.Refuse(node, "write bind as a table: [bind]");
    for (const auto& [key, value] : *node.as_table()) {
      const std::string place = reader_.Place(key.source());
      std::optional<std::string> meaning = value.value_exact<std::string>();
      if (value.is_boolean()) meaning = value.as_boolean()->get() ? "true" : "false";
      if (value.is_integer()) meaning = absl::StrCat(value.as_integer()->get());
      if (!meaning) {
        reader_.Refuse(place, R"(write a binding as "TEXT" = "MEANING", with both in quotes)");
      }
      design_.bindings.push_back({std::string(key.str()), {meaning.value_or(""), place}});
    }
  }

  void AddQueue(const toml::table& table) {
    reader_.AllowKeys(table, "of a [[queue]]", {"name", "size", "policy"});
    Queue& queue = Named(design_.queues, OwnName(table, "queue"));
    queue.size = reader_.Number(table, "size", 1, kMaxQueueSize).value_or(queue.size);
    queue.policy = reader_.Parsed(table, "policy", xmi::ParsePolicy).value_or(queue.policy);
    if (first_queue_ == kNone) first_queue_ = FindNamed(design_.queues, queue.name);
  }

  void AddObjects(const toml::table& table) {
    reader_.AllowKeys(table, "of an [[object]]", {"name", "chart", "queue", "count", "created"});
    const std::string place = reader_.Place(table.source());
    const std::optional<Text> own_name = Name(table, "name");
    const std::optional<Text> chart = Name(table, "chart");
    const std::optional<Text> queue = Name(table, "queue");
    const std::optional<int> count = reader_.Number(table, "count", 1, kMaxObjects);
    const std::optional<bool> created = reader_.Flag(table, "created");
    if (!own_name && !chart) return reader_.Refuse(place, "an [[object]] needs a chart");
    const std::string stem = (own_name ? own_name : chart)->text;
    for (int copy = 1; copy <= count.value_or(1) && ok(); ++copy) {
      const std::string name = count ? absl::StrCat(stem, copy) : stem;
      if (!declared_.insert({"object", name}).second) {
        Refuse(place, "there are two objects named ", Excerpt(name));
      }
      Object& object = Named(design_.objects, {name, place});
      if (chart) object.chart = Find(design_.charts, "chart", *chart);
      if (object.chart == kNone) object.chart = FindNamed(design_.charts, stem);
      if (object.chart == kNone) Refuse(place, "the object ", Excerpt(name), " needs a chart");
      if (queue) object.queue = Find(design_.queues, "queue", *queue);
      if (created) object.runs_at_start = !*created;
      CheckObjectCount();
    }
  }

  void CheckObjectCount() {
    if (design_.objects.size() <= kMaxObjects) return;
    Refuse(design_.objects[kMaxObjects].place, "a design can have ", kMaxObjects,
           " objects at most");
  }

  void CompleteObjects() {
    if (!ok()) return;
    for (int chart = 0; chart < std::ssize(design_.charts); ++chart) {
      if (std::ranges::count(design_.objects, chart, &Object::chart) > 0) continue;
      design_.objects.push_back({design_.charts[chart].name, design_.charts[chart].place, chart});
    }
    CheckObjectCount();
    for (Object& object : design_.objects) {
      if (object.queue == kNone) object.queue = design_.charts[object.chart].queue;
      if (object.queue == kNone) object.queue = first_queue_;
      if (object.queue != kNone || design_.queues.empty()) continue;
      design_.warnings.push_back(WarningAt(object.place, "no package round ", Excerpt(object.name),
                                           " has a queue, so it is served by ",
                                           Excerpt(design_.queues[0].name)));
    }
  }

  std::pair<int64_t, int64_t> RangeIn(const toml::node& node) {
    const toml::array* ends = node.as_array();
    if (ends != nullptr && ends->size() == 2 && ends->is_homogeneous(toml::node_type::integer)) {
      const int64_t low = ends->front().as_integer()->get();
      const int64_t high = ends->back().as_integer()->get();
      if (kLeastValue <= low && low <= high && high <= kMostValue) return {low, high};
    }
    reader_.Refuse(node,
                   "range must be two whole numbers of 32 bits, the lower first, such as [0, 10]");
    return {};
  }

  // It changes those of its name among the charts' `own` variables, or else it is a new one.
  void AddVariable(const toml::table& table, int own) {
    reader_.AllowKeys(table, "of a [[variable]]", {"name", "chart", "range", "initial"});
    const std::optional<Text> owner = Name(table, "chart");
    const Text name = OwnName(table, "variable", owner.value_or(Text()).text);
    const std::optional<bool> truth = table["initial"].value_exact<bool>();
    std::optional<std::pair<int64_t, int64_t>> range;
    if (truth) range = {0, 1};
    if (const toml::node* node = table.get("range")) range = RangeIn(*node);
    const std::optional<int64_t> initial =
        truth ? int64_t{*truth} : reader_.Number(table, "initial", kLeastValue, kMostValue);

    const int chart = owner ? Find(design_.charts, "chart", *owner) : kNone;
    const int seen = FindVariable(design_, chart, name.text);
    std::vector<Variable*> meant;
    for (int i = 0; i < own; ++i) {
      Variable& it = design_.variables[i];
      if (owner ? i == seen : it.name == name.text) meant.push_back(&it);
    }
    if (meant.empty()) {
      meant = {&design_.variables.emplace_back(Variable{.name = name.text, .chart = chart})};
      if (range) meant[0]->initial = std::clamp<int64_t>(0, range->first, range->second);
    }
    for (Variable* it : meant) {
      it->place = name.place;
      // A constant has no range but its value.
      if (initial && it->low == it->high) it->low = it->high = *initial;
      if (range) std::tie(it->low, it->high) = *range;
      if (range) it->literals.clear();
      it->initial = initial.value_or(it->initial);
      if (initial || it->initial_type == Variable::Type::kUndefined) {
        it->initial_type = truth ? Variable::Type::kBoolean : Variable::Type::kNumber;
      }
    }
  }

  void AddInitialState(const Text& name) {
    const auto [chart, state] = Locate(name);
    if (chart == nullptr) return;
    const int region = chart->vertices[state].region;
    if (chart->is_scxml() || InitialOf(*chart, region) != kNone) {
      Refuse(name.place, "the region of ", Excerpt(name.text), " has an initial state already");
    }
    const int source =
        AddVertex(*chart, region, {.kind = Vertex::Kind::kInitial, .place = name.place});
    chart->transitions.push_back({.place = name.place, .source = source, .targets = {state}});
  }

  void Mark(const std::string& key, bool Vertex::* flag) {
    for (const Text& name : Names(key)) {
      const auto [chart, state] = Locate(name);
      if (chart != nullptr) chart->vertices[state].*flag = true;
    }
  }

  // The one state that `name` means. After an error its chart is null.
  std::pair<Chart*, int> Locate(const Text& name) {
    if (!ok()) return {};
    std::vector<std::pair<Chart*, int>> found;
    std::vector<std::string> known;
    for (Chart& chart : design_.charts) {
      absl::StatusOr<int> state = FindState(chart, name.text);
      if (absl::string_view rest = name.text;
          absl::IsNotFound(state.status()) && absl::ConsumePrefix(&rest, chart.name + ".")) {
        state = FindState(chart, rest);
      }
      if (state.ok()) {
        found.emplace_back(&chart, *state);
      } else if (!absl::IsNotFound(state.status())) {
        Refuse(name.place, state.status().message());
      }
      for (const Vertex& vertex : chart.vertices) {
        known.insert(known.end(), {vertex.label, absl::StrCat(chart.name, ".", vertex.label)});
      }
    }
    const auto full_name = [&](int at) {
      const auto& [chart, state] = found[at];
      return Excerpt(absl::StrCat(chart->name, ".", chart->vertices[state].label));
    };
    if (found.empty()) Refuse(name.place, NoSuch("state", name.text, known));
    if (found.size() > 1) {
      Refuse(name.place, Excerpt(name.text), " could be ", full_name(0), " or ", full_name(1));
    }
    return ok() ? found[0] : std::pair<Chart*, int>();
  }

  const toml::table& root_;
  Design& design_;
  text::TableReader reader_;
  std::set<std::vector<std::string>> declared_;
  int first_queue_ = kNone;  // Of the system file.
};

}  // namespace

absl::StatusOr<Design> ReadDesign(const std::string& path, std::optional<vclock::Duration> unit) {
  Design design = {.files = {path}, .unit = unit};
  if (KindOfFile(path, "").value_or(FileKind::kOther) == FileKind::kSystem) {
    ASSIGN_OR_RETURN(const std::string text, text::ReadTomlText(path, "system file"));
    ASSIGN_OR_RETURN(const toml::table root, text::ParseToml(text, path, "system file"));
    RETURN_IF_ERROR(SystemReader(root, design).Read(/*lone=*/std::nullopt));
  } else {
    RETURN_IF_ERROR(SystemReader(toml::table(), design).Read(Text{path}));
  }
  return design;
}

}  // namespace lockstep::statechart
