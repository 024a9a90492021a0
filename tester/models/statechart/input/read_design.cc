#include "tester/models/statechart/input/read_design.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/input/system_file.h"
#include "tester/models/statechart/scxml/reader.h"
#include "tester/models/statechart/xmi/reader.h"
#include "tester/text/xml_file.h"
#include "vclock/base/files.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart {
namespace {

absl::Status AddScxml(const std::string& path, const std::string& bytes, ChartCatalogue& catalogue,
                      Design& design) {
  Design with_it = design;
  RETURN_IF_ERROR(ReadScxml(path, bytes, with_it));
  Chart& chart = with_it.charts.back();
  const std::string name = catalogue.Offer(chart.name);
  if (!catalogue.wanted.empty() && std::ranges::count(catalogue.wanted, name) == 0) {
    return absl::OkStatus();
  }
  if (name != chart.name)
    with_it.warnings.push_back(WarningAt(chart.place, Renamed(chart.name, name)));
  chart.name = name;
  design = std::move(with_it);
  return absl::OkStatus();
}

absl::Status AddCharts(const Text& file, XmiReader& xmi, ChartCatalogue& catalogue,
                       Design& design) {
  const std::string& path = file.text;
  // A file that is too large may be a project, which has its own advice.
  const absl::StatusOr<std::string> bytes = vclock::ReadStart(path, text::kMaxXmlBytes + 1);
  if (!bytes.ok()) {
    return file.place.empty() ? bytes.status() : ErrorAt(file.place, bytes.status().message());
  }
  if (std::ranges::count(design.files, path) == 0) design.files.push_back(path);
  const FileKind kind = KindOfFile(path, *bytes);
  if (kind == FileKind::kSystem) return ErrorAt(file.place, "a system file cannot list another");
  if (kind == FileKind::kProject) return ErrorAt(path, HowToExport(path, *bytes));
  if (absl::StartsWith(*bytes, "PK\x03\x04")) {
    return ErrorAt(path, "this is a ZIP archive; unpack it, or export the model as XMI");
  }
  if (kind == FileKind::kOther) {
    return ErrorAt(path, "this is not XMI or SCXML, nor a system file whose name ends in .toml");
  }
  if (kind == FileKind::kScxml) return AddScxml(path, *bytes, catalogue, design);
  ASSIGN_OR_RETURN(text::XmlFile parsed, text::XmlFile::Parse(*bytes, path));
  return xmi.AddCharts(std::move(parsed));
}

// Lays what a system file says over the charts as they were read, and compiles the design.
class Assembler {
 public:
  Assembler(const SystemFile& system, const ChartCatalogue& catalogue, Design& design)
      : system_(system), catalogue_(catalogue), design_(design) {}

  absl::Status Run() && {
    design_.unit = system_.unit;
    design_.inputs = system_.inputs;
    design_.outputs = system_.outputs;
    design_.bindings = system_.bindings;
    for (const SystemFile::QueueEntry& entry : system_.queues) AddQueue(entry);
    for (const SystemFile::ObjectEntry& entry : system_.objects) AddObjects(entry);
    if (status_.ok()) CompleteObjects();
    AddVariables();
    if (!system_.initial.empty()) AddInitialStates();
    if (status_.ok()) status_ = Compile(design_);
    for (const SystemFile::Mark& mark : system_.marks) {
      const auto [chart, state] = Locate(mark.state);
      if (chart != nullptr) chart->vertices[state].*mark.flag = true;
    }
    return status_;
  }

 private:
  void Refuse(const std::string& place, absl::string_view message) {
    status_.Update(ErrorAt(place, message));
  }

  template <typename Item>
  int Find(const std::vector<Item>& items, absl::string_view what, const Text& name) {
    const int index = FindNamed(items, name.text);
    if (index == kNone) Refuse(name.place, NoSuch(what, name.text, NamesOf(items)));
    return index;
  }

  // The item of this name, which is added if it is new.
  template <typename Item>
  static Item& Named(std::vector<Item>& items, const Text& name) {
    const int index = FindNamed(items, name.text);
    return index == kNone ? items.emplace_back(Item{name.text, name.place}) : items[index];
  }

  void AddQueue(const SystemFile::QueueEntry& entry) {
    Queue& queue = Named(design_.queues, entry.name);
    queue.size = entry.size.value_or(queue.size);
    queue.policy = entry.policy.value_or(queue.policy);
  }

  void AddObjects(const SystemFile::ObjectEntry& entry) {
    const std::string stem = (entry.name ? entry.name : entry.chart)->text;
    for (int copy = 1; copy <= entry.count.value_or(1) && status_.ok(); ++copy) {
      const std::string name = entry.count ? absl::StrCat(stem, copy) : stem;
      if (!declared_objects_.insert(name).second) {
        Refuse(entry.place, "there are two objects named " + Excerpt(name));
      }
      Object& object = Named(design_.objects, {name, entry.place});
      if (entry.chart) object.chart = Find(design_.charts, "chart", *entry.chart);
      if (object.chart == kNone) object.chart = FindNamed(design_.charts, stem);
      if (object.chart == kNone) {
        Refuse(entry.place, absl::StrCat("the object ", Excerpt(name), " needs a chart"));
      }
      if (entry.queue) object.queue = Find(design_.queues, "queue", *entry.queue);
      if (entry.created) object.runs_at_start = !*entry.created;
      CheckObjectCount();
    }
  }

  void CheckObjectCount() {
    if (design_.objects.size() <= kMaxObjects) return;
    Refuse(design_.objects[kMaxObjects].place,
           absl::StrCat("a design can have ", kMaxObjects, " objects at most"));
  }

  void CompleteObjects() {
    for (int chart = 0; chart < std::ssize(design_.charts); ++chart) {
      if (std::ranges::count(design_.objects, chart, &Object::chart) > 0) continue;
      design_.objects.push_back({design_.charts[chart].name, design_.charts[chart].place, chart});
    }
    CheckObjectCount();
    for (Object& object : design_.objects) {
      if (object.queue != kNone || design_.queues.empty()) continue;
      if (catalogue_.package_queues.contains(object.chart)) {
        object.queue = catalogue_.package_queues.at(object.chart);
      } else if (!system_.queues.empty()) {
        object.queue = FindNamed(design_.queues, system_.queues.front().name.text);
      } else {
        object.queue = 0;
        design_.warnings.push_back(WarningAt(
            object.place, absl::StrCat("no package round ", Excerpt(object.name), " has a queue, ",
                                       "so it is served by ", Excerpt(design_.queues[0].name))));
      }
    }
  }

  void AddVariables() {
    const size_t own = design_.variables.size();
    for (const SystemFile::VariableEntry& entry : system_.variables) {
      const int chart = entry.chart ? Find(design_.charts, "chart", *entry.chart) : kNone;
      const int seen = FindVariable(design_, chart, entry.name.text);
      bool is_new = true;
      for (int index = 0; index < static_cast<int>(own); ++index) {
        Variable& variable = design_.variables[index];
        if (entry.chart ? index != seen : variable.name != entry.name.text) continue;
        is_new = false;
        Change(variable, entry);
      }
      if (!is_new) continue;
      Variable& variable =
          design_.variables.emplace_back(Variable{.name = entry.name.text, .chart = chart});
      if (entry.range)
        variable.initial = std::clamp<int64_t>(0, entry.range->first, entry.range->second);
      Change(variable, entry);
    }
  }

  static void Change(Variable& variable, const SystemFile::VariableEntry& entry) {
    variable.place = entry.name.place;
    // A constant has no range but its value.
    if (entry.initial && variable.low == variable.high)
      variable.low = variable.high = *entry.initial;
    if (entry.range) std::tie(variable.low, variable.high) = *entry.range;
    if (entry.range) variable.literals.clear();
    variable.initial = entry.initial.value_or(variable.initial);
    if (entry.initial || variable.initial_type == Variable::Type::kUndefined) {
      variable.initial_type = entry.is_boolean ? Variable::Type::kBoolean : Variable::Type::kNumber;
    }
  }

  void AddInitialStates() {
    for (Chart& chart : design_.charts) status_.Update(PrepareStructure(chart));  // For labels.
    for (const Text& name : system_.initial) {
      const auto [chart, state] = Locate(name);
      if (chart == nullptr) return;
      const Vertex start = {.kind = Vertex::Kind::kInitial,
                            .place = name.place,
                            .region = chart->vertices[state].region};
      if (chart->semantics == Chart::Semantics::kScxml ||
          InitialOf(*chart, start.region) != kNone) {
        return Refuse(name.place, absl::StrCat("the region of ", Excerpt(name.text),
                                               " has an initial state already"));
      }
      const int source = AddVertex(*chart, start.region, start);
      chart->transitions.push_back({.place = name.place, .source = source, .targets = {state}});
    }
  }

  // The one state that `name` means. After an error its chart is null.
  std::pair<Chart*, int> Locate(const Text& name) {
    if (!status_.ok()) return {};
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
      Refuse(name.place,
             absl::StrCat(Excerpt(name.text), " could be ", full_name(0), " or ", full_name(1)));
    }
    return status_.ok() ? found[0] : std::pair<Chart*, int>();
  }

  const SystemFile& system_;
  const ChartCatalogue& catalogue_;
  Design& design_;
  std::set<std::string> declared_objects_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Design> ReadDesign(const std::string& path, std::optional<vclock::Duration> unit) {
  ASSIGN_OR_RETURN(SystemFile system, KindOfFile(path, "") == FileKind::kSystem
                                          ? ReadSystemFile(path)
                                          : SystemFile{.charts = {{path}}});
  if (!system.unit) system.unit = unit;
  Design design = {.files = {path}};
  ChartCatalogue catalogue;
  for (const Text& machine : system.machines) catalogue.wanted.push_back(machine.text);
  XmiReader xmi(catalogue, design);
  for (const Text& file : system.charts) {
    RETURN_IF_ERROR(AddCharts(file, xmi, catalogue, design));
  }
  RETURN_IF_ERROR(xmi.AddObjects());
  for (const Text& machine : system.machines) {
    if (FindNamed(design.charts, machine.text) != kNone) continue;
    return ErrorAt(machine.place, NoSuch("chart", machine.text, catalogue.offered));
  }
  RETURN_IF_ERROR(Assembler(system, catalogue, design).Run());
  return design;
}

}  // namespace lockstep::statechart
