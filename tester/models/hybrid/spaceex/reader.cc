#include "tester/models/hybrid/spaceex/reader.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/hybrid/spaceex/passes.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"

namespace lockstep::spaceex {
namespace {

constexpr size_t kMaxVariables = 64;
constexpr size_t kMaxPieces = 100'000;  // Locations, transitions and comparisons, of all instances.
constexpr size_t kMaxTextBytes = size_t{4} << 20;
constexpr int kMaxRoundsOfPinning = 64;

// A drawing's point. Far ones are pulled in.
std::optional<model::Point> PointOf(pugi::xml_node node) {
  if (!node.attribute("x") || !node.attribute("y")) return std::nullopt;
  const auto coordinate = [&](const char* name) {
    return static_cast<int>(std::fmin(std::fmax(node.attribute(name).as_double(), -1e6), 1e6));
  };
  return model::Point{coordinate("x"), coordinate("y")};
}

// It keeps the first error, and what follows that means nothing.
class Builder {
 public:
  Builder(const text::XmlFile& file, const Config& config, Expansion expansion)
      : file_(file), config_(config), expansion_(std::move(expansion)) {
    network_.config = config.path;
    network_.drawing.file = file.path();
    for (const std::string& label : expansion_.labels) network_.drawing.channels.push_back({label});
    for (int number = 0; const Symbol& symbol : expansion_.symbols)
      symbols_[symbol.name] = number++;
    for (int number = 0; const ComponentUse& use : expansion_.uses) instances_[use.name] = number++;
  }

  absl::StatusOr<hybrid::Network> Finish() {
    for (const ComponentUse& use : expansion_.uses) NameLocations(use);
    PinConstants();

    // An affine flow is the reason to give, whatever else is wrong.
    for (size_t use = 0; use < expansion_.uses.size(); ++use) CheckFlows(use);
    NumberVariables();
    for (size_t use = 0; use < expansion_.uses.size() && error_.ok(); ++use) ReadInstance(use);
    network_.initial = ReadConditions(config_.initially, "initially");
    if (IsBlank(config_.initially)) {
      expansion_.Warn(file_.path(),
                      "no .cfg file says what holds initially, so any state may be the first");
    } else if (network_.initial.empty()) {
      error_.Update(text::InvalidAt(config_.initially, 0, "initially is false"));
    }
    if (!IsBlank(config_.forbidden)) {
      network_.forbidden = ReadConditions(config_.forbidden, "forbidden");
    }
    RETURN_IF_ERROR(error_);
    MarkInitialLocations();
    WarnOfFreeRates();
    network_.drawing.warnings = std::move(expansion_.warnings);
    return std::move(network_);
  }

 private:
  static bool IsBlank(const text::Source& source) {
    return absl::StripAsciiWhitespace(source.text).empty();
  }

  void Fail(pugi::xml_node node, const auto&... message) {
    if (error_.ok()) error_ = file_.ErrorAt(node, message...);
  }

  void Spend(size_t pieces, size_t bytes) {
    pieces_ += pieces;
    bytes_ += bytes;
    if (pieces_ <= kMaxPieces && bytes_ <= kMaxTextBytes) return;
    error_.Update(text::InvalidAt(file_.path(), "too large: its instances have more than ",
                                  kMaxPieces, " locations, transitions and comparisons, or ",
                                  kMaxTextBytes >> 20, " MiB of text"));
  }

  void NameLocations(const ComponentUse& use) {
    model::Process& process = network_.drawing.processes.emplace_back();
    process.name = use.name;
    process.template_name = use.component.attribute("id").value();
    Names& names = locations_.emplace_back();
    for (const pugi::xml_node node : use.component.children("location")) {
      const std::string id = node.attribute("id").value();
      std::string name = node.attribute("name").value();
      if (name.empty()) name = "_" + id;
      const int number = static_cast<int>(process.locations.size());
      if (!names.by_id.emplace(id, number).second || !names.by_name.emplace(name, number).second) {
        Fail(node, "this location needs an id and a name of its own");
      }
      Spend(1, name.size());
      if (!error_.ok()) return;
      process.locations.push_back({.name = name, .position = PointOf(node)});
    }
  }

  // The full name, with or without the root's, or else the only one that ends in ".NAME". An error
  // is a clause.
  absl::StatusOr<int> FindByEnding(std::string name, const std::map<std::string, int>& known,
                                   const std::string& kind) const {
    if (!known.contains(name)) name = std::string(absl::StripPrefix(name, expansion_.root + "."));
    if (known.contains(name)) return known.at(name);
    const std::pair<const std::string, int>* found = nullptr;
    for (const auto& entry : known) {
      if (!absl::EndsWith(entry.first, "." + name)) continue;
      if (found != nullptr) {
        return absl::NotFoundError(
            absl::StrCat("has ", name, ", which may be ", found->first, " or ", entry.first));
      }
      found = &entry;
    }
    if (found != nullptr) return found->second;
    return absl::NotFoundError(absl::StrCat("names no ", kind, " in ", Unmatched(name, known)));
  }

  FormulaSite ConfigSite(const std::string& key) const {
    const auto find_symbol = [this](const std::string& name) {
      return FindByEnding(name, symbols_, "variable");
    };
    const auto find_location =
        [this](const std::string& instance,
               const std::string& location) -> absl::StatusOr<hybrid::Condition::Test> {
      ASSIGN_OR_RETURN(const int use, instance.empty() && instances_.size() == 1
                                          ? absl::StatusOr<int>(0)
                                          : FindByEnding(instance, instances_, "instance"));
      const std::map<std::string, int>& names = locations_[use].by_name;
      if (names.contains(location)) return hybrid::Condition::Test{use, names.at(location)};
      return absl::NotFoundError(absl::StrCat("names no location of ", expansion_.uses[use].name,
                                              " in ", Unmatched(location, names)));
    };
    return {Role::kConfiguration, key, expansion_.symbols, find_symbol, find_location};
  }

  void PinConstants() {
    for (int round = 0; round < kMaxRoundsOfPinning && error_.ok(); ++round) {
      const auto pins = PinnedConstants(config_.initially, ConfigSite("initially"));
      if (pins.empty()) return;
      for (const auto& [symbol, value] : pins) expansion_.symbols[symbol].value = value;
    }
  }

  // Constants that no instance has are left out, unless the configuration may name them.
  void NumberVariables() {
    std::set<int> had;
    for (const ComponentUse& use : expansion_.uses) {
      for (const auto& [name, symbol] : use.scope.symbols) had.insert(symbol);
    }
    const std::string configured = config_.initially.text + config_.forbidden.text;
    for (int number = 0; number < std::ssize(expansion_.symbols); ++number) {
      const auto& [name, constant, controlled, value] = expansion_.symbols[number];
      const bool named = absl::StrContains(configured, name.substr(name.rfind('.') + 1));
      if (value || (constant && !had.contains(number) && !named)) continue;
      variables_[number] = Append(network_.variables, {name, constant, !constant && !controlled});
      network_.drawing.clocks.push_back({name});
    }
    if (network_.variables.size() <= kMaxVariables) return;
    error_.Update(text::InvalidAt(file_.path(), "too large: it has ", network_.variables.size(),
                                  " variables, and the limit is ", kMaxVariables));
  }

  Formula Read(const text::Source& source, const FormulaSite& site) {
    Spend(0, source.text.size());
    if (!error_.ok()) return {};
    absl::StatusOr<Formula> formula = ReadFormula(source, site);
    error_.Update(formula.status());
    if (!formula.ok()) return {};
    for (const Clause& clause : *formula) Spend(clause.constraints.size(), 0);
    return error_.ok() ? *std::move(formula) : Formula();
  }

  // The child `tag` of a location or a transition, whose name is `owner`.
  Formula Read(size_t use, pugi::xml_node node, const char* tag, Role role,
               const std::string& owner) {
    const pugi::xml_node element = node.child(tag);
    if (const pugi::xml_node second = element.next_sibling(tag)) {
      Fail(second, owner, " has a second ", tag, "; join the two with &");
    }
    const Scope& scope = expansion_.uses[use].scope;
    return Read(file_.SourceOf(element),
                {role, absl::StrCat("the ", tag, " of ", owner), expansion_.symbols,
                 [&](const std::string& name) { return scope.FindSymbol(name); }});
  }

  static std::string Shown(pugi::xml_node element) {
    return text::Shortened(text::TextIn(element));
  }

  std::string NameOf(size_t use, size_t location) const {
    const model::Process& process = network_.drawing.processes[use];
    return absl::StrCat("location ", process.locations[location].name, " in ", process.name);
  }

  void CheckFlows(size_t use) {
    std::vector<Formula>& flows = flows_.emplace_back();
    for (const pugi::xml_node node : expansion_.uses[use].component.children("location")) {
      if (!error_.ok()) return;
      flows.push_back(Read(use, node, "flow", Role::kFlow, NameOf(use, flows.size())));
    }
  }

  // With `doubled`, the primed unknowns come after all the others.
  hybrid::Rows RowsOf(const Clause& clause, bool doubled = false) const {
    const size_t width = network_.width();
    hybrid::Rows rows;
    for (const auto& [terms, range] : clause.constraints) {
      rows.push_back({hybrid::Terms(doubled ? 2 * width : width), range});
      for (const auto& [unknown, coefficient] : terms) {
        const size_t offset = doubled && unknown.primed ? width : 0;
        rows.back().terms[offset + variables_.at(unknown.symbol)] = coefficient;
      }
    }
    return rows;
  }

  hybrid::Rows ConvexRowsOf(const Formula& formula) const {
    if (!formula.empty()) return RowsOf(formula.front());
    return {{hybrid::Terms(network_.width()), hybrid::Range::Point(1)}};
  }

  void ReadInstance(size_t use) {
    const auto& [name, component, scope] = expansion_.uses[use];
    hybrid::Instance& instance = network_.instances.emplace_back();
    for (const auto& [label, number] : scope.labels) instance.labels.push_back(number);
    for (const pugi::xml_node node : component.children("location")) {
      const size_t number = instance.locations.size();
      const Formula invariant = Read(use, node, "invariant", Role::kInvariant, NameOf(use, number));
      instance.locations.push_back({ConvexRowsOf(invariant), ConvexRowsOf(flows_[use][number])});
      std::string& text = network_.drawing.processes[use].locations[number].invariant_text;
      text = Shown(node.child("invariant"));
      const std::string flow = Shown(node.child("flow"));
      absl::StrAppend(&text, text.empty() || flow.empty() ? "" : " & ", flow);
    }
    for (const pugi::xml_node node : component.children("transition")) {
      if (error_.ok()) ReadTransition(use, node);
    }
  }

  int EndOf(size_t use, pugi::xml_node transition, const char* end) {
    const std::string id = transition.attribute(end).value();
    if (locations_[use].by_id.contains(id)) return locations_[use].by_id.at(id);
    Fail(transition, "the ", end, " '", id, "' is not the id of a location");
    return 0;
  }

  int LabelOf(size_t use, pugi::xml_node transition) {
    const std::map<std::string, int>& labels = expansion_.uses[use].scope.labels;
    const std::string label(absl::StripAsciiWhitespace(text::TextIn(transition.child("label"))));
    if (const pugi::xml_node second = transition.child("label").next_sibling("label")) {
      Fail(second, "this transition has a second label");
    }
    if (labels.contains(label)) return labels.at(label);
    if (!label.empty()) {
      Fail(transition.child("label"), "the component has no label " + Unmatched(label, labels));
    }
    return hybrid::kNoLabel;
  }

  // Each pair of alternatives in its guard and its assignment becomes an edge.
  void ReadTransition(size_t use, pugi::xml_node node) {
    for (const char* urgency : {"asap", "timedriven", "priority"}) {
      if (!node.attribute(urgency).as_bool() && node.attribute(urgency).as_int() == 0) continue;
      Fail(node, urgency, " is not supported; force a transition with an invariant");
    }
    model::Process& process = network_.drawing.processes[use];
    const int label = LabelOf(use, node);
    model::Edge drawn = {.source = EndOf(use, node, "source"),
                         .target = EndOf(use, node, "target"),
                         .guard_text = Shown(node.child("guard")),
                         .sync_text = label == hybrid::kNoLabel ? "" : expansion_.labels[label],
                         .update_text = Shown(node.child("assignment")),
                         .line = file_.Line(node)};
    if (const auto middle = PointOf(node.child("middlepoint"));
        middle && drawn.source != drawn.target) {
      drawn.nails = {*middle};
    }
    const std::string owner =
        absl::StrCat(process.locations[drawn.source].name, " -> ",
                     process.locations[drawn.target].name, " in ", process.name);
    const Formula guard = Read(use, node, "guard", Role::kGuard, owner);
    const Formula assignment = Read(use, node, "assignment", Role::kAssignment, owner);
    hybrid::Instance& instance = network_.instances[use];
    for (const Clause& condition : guard) {
      for (const Clause& effect : assignment) {
        const bool copy = &condition != guard.data() || &effect != assignment.data();
        Spend(1 + (copy ? condition.constraints.size() + effect.constraints.size() : 0), 0);
        if (!error_.ok()) return;
        hybrid::Edge edge = {drawn.target, label, RowsOf(condition), RowsOf(effect, true)};
        for (const int symbol : effect.assigned) edge.assigned.push_back(variables_.at(symbol));
        const int number = Append(instance.edges, std::move(edge));
        instance.locations[drawn.source].edges.push_back(number);
        process.locations[drawn.source].edges.push_back(number);
        process.edges.push_back(drawn);
      }
    }
  }

  std::vector<hybrid::Condition> ReadConditions(const text::Source& source,
                                                const std::string& key) {
    return Map(Read(source, ConfigSite(key)), [&](const Clause& clause) {
      return hybrid::Condition{clause.tests, RowsOf(clause), clause.text};
    });
  }

  void MarkInitialLocations() {
    for (const auto [instance, location, there] : network_.initial.front().tests) {
      if (there) network_.drawing.processes[instance].initial = location;
    }
  }

  // A rate is safe if one instance names it in all of its locations where time may pass.
  void WarnOfFreeRates() {
    for (size_t variable = 0; variable < network_.variables.size(); ++variable) {
      const auto& [name, constant, loose] = network_.variables[variable];
      const auto names_rate = [&](const hybrid::Location& location) {
        return std::ranges::any_of(location.flow, [&](const hybrid::Row& row) {
          return !row.terms[variable].zero() || hybrid::Lead(row.terms) == network_.width();
        });
      };
      bool safe = constant || loose;
      std::string where = "any location";
      for (size_t use = 0; use < network_.instances.size() && !safe; ++use) {
        const std::vector<hybrid::Location>& locations = network_.instances[use].locations;
        const auto gap = std::ranges::find_if_not(locations, names_rate);
        safe = gap == locations.end();
        if (!safe && std::ranges::any_of(locations, names_rate)) {
          where = NameOf(use, gap - locations.begin());
        }
      }
      if (safe) continue;
      expansion_.Warn(file_.path(), name, " has no rate in ", where,
                      ", so it may change in any way there; ", name, "' == 0 holds it still");
    }
  }

  struct Names {
    std::map<std::string, int> by_id;
    std::map<std::string, int> by_name;
  };

  const text::XmlFile& file_;
  const Config& config_;
  Expansion expansion_;
  std::map<std::string, int> symbols_;
  std::map<std::string, int> instances_;
  std::vector<Names> locations_;             // By instance.
  std::vector<std::vector<Formula>> flows_;  // By instance and location.
  std::map<int, int> variables_;             // By symbol.
  size_t pieces_ = 0;
  size_t bytes_ = 0;
  absl::Status error_;
  hybrid::Network network_;
};

bool IsModel(pugi::xml_node root) { return absl::string_view(root.name()) == "sspaceex"; }

}  // namespace

bool IsModelFile(const std::string& path) {
  constexpr size_t kHead = size_t{1} << 16;
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return false;
  const std::string head = vclock::ReadStart(path, kHead).value_or("");
  pugi::xml_document start;
  start.load_buffer(head.data(), head.size());  // It keeps what comes before an error.
  return IsModel(start.document_element());
}

absl::StatusOr<hybrid::Network> ReadModelFile(const std::string& path, const std::string& config) {
  ASSIGN_OR_RETURN(const std::string model, vclock::ReadFile(path, text::kMaxXmlBytes));
  const std::string config_path =
      config.empty() ? std::filesystem::path(path).replace_extension(".cfg").string() : config;
  if (std::error_code missing; config.empty() && !std::filesystem::exists(config_path, missing)) {
    return ReadModel(model, "", path, "");
  }
  ASSIGN_OR_RETURN(const std::string settings, vclock::ReadFile(config_path, kMaxConfigBytes));
  return ReadModel(model, settings, path, config_path);
}

absl::StatusOr<hybrid::Network> ReadModel(absl::string_view xml, absl::string_view config,
                                          const std::string& xml_name,
                                          const std::string& config_name) {
  ASSIGN_OR_RETURN(const text::XmlFile file, text::XmlFile::Parse(xml, xml_name));
  if (!IsModel(file.root())) {
    return file.ErrorAt(file.root(), "the root element of a SpaceEx model is <sspaceex>");
  }
  ASSIGN_OR_RETURN(const Config settings, ParseConfig(config, config_name));
  ASSIGN_OR_RETURN(Expansion expansion, Expand(file, settings.system));
  return Builder(file, settings, std::move(expansion)).Finish();
}

}  // namespace lockstep::spaceex
