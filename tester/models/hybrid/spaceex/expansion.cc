#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/hybrid/spaceex/passes.h"
#include "vclock/base/errors.h"

namespace lockstep::spaceex {
namespace {

constexpr int kMaxBinds = 256;
constexpr size_t kMaxParameters = 10'000;

using Words = std::vector<std::string>;

struct Schema {
  Words children;
  Words attributes;
  bool has_text = false;
};

// The elements and attributes that a model may have. The reader asks only for those that it knows,
// so without a check a misspelt invariant would be no invariant.
const Schema& SchemaOf(const std::string& tag) {
  static const auto& schemas = *new std::map<std::string, Schema>{
      {"sspaceex", {{"component"}}},
      {"component", {{"param", "location", "transition", "bind"}, {"id"}}},
      {"param", {{}, {"name", "type", "local", "dynamics", "controlled", "d1", "d2", "placement"}}},
      {"location", {{"invariant", "flow"}, {"id", "name"}}},
      {"transition",
       {{"label", "guard", "assignment"},
        {"source", "target", "asap", "timedriven", "priority", "bezier"}}},
      {"bind", {{"map"}, {"component", "as"}}},
      {"map", {{}, {"key"}, true}},
      {"", {{}, {}, true}}};
  return schemas.at(schemas.contains(tag) ? tag : "");
}

bool IsAmong(absl::string_view word, std::initializer_list<absl::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string Misspelt(const std::string& word, Words known) {
  std::ranges::sort(known);  // The first of equals wins.
  return absl::StrCat("'", word, "'", text::Suggestion(word, known));
}

std::string Trimmed(absl::string_view text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

class Expander {
 public:
  explicit Expander(const text::XmlFile& file) : file_(file) {}

  absl::StatusOr<Expansion> Finish(const text::Source& system) {
    RETURN_IF_ERROR(CheckElement(file_.root()));
    for (const pugi::xml_node component : file_.root().children("component")) {
      const std::string id = component.attribute("id").value();
      if (!components_.emplace(id, component).second) {
        return file_.ErrorAt(component, "a second component has the id '" + id + "'");
      }
    }
    RETURN_IF_ERROR(ChooseRoot(system));
    RETURN_IF_ERROR(Use(components_[expansion_.root], "", {}, {}));
    return std::move(expansion_);
  }

 private:
  absl::Status CheckElement(pugi::xml_node element) {
    const Schema& schema = SchemaOf(element.name());
    const std::string tag = absl::StrCat("<", element.name(), ">");
    if (element != file_.root()) WarnOfAttributes(element, tag, schema.attributes);
    for (const pugi::xml_node child : element.children()) {
      const bool text = child.type() == pugi::node_pcdata || child.type() == pugi::node_cdata;
      if (text && !schema.has_text && !absl::StripAsciiWhitespace(child.value()).empty()) {
        return file_.ErrorAt(element, tag + " has text that is in none of its elements");
      }
      if (child.type() != pugi::node_element ||
          IsAmong(child.name(), {"note", "labelposition", "middlepoint", "waypoints"})) {
        continue;
      }
      if (std::ranges::count(schema.children, child.name()) == 0) {
        return file_.ErrorAt(
            child, tag + " cannot have the element " + Misspelt(child.name(), schema.children));
      }
      RETURN_IF_ERROR(CheckElement(child));
    }
    return absl::OkStatus();
  }

  // An unknown attribute is only a warning, since editors add their own.
  void WarnOfAttributes(pugi::xml_node element, const std::string& tag, const Words& known) {
    for (const pugi::xml_attribute attribute : element.attributes()) {
      const std::string name = attribute.name();
      if (IsAmong(name, {"x", "y", "width", "height"}) || std::ranges::count(known, name) > 0 ||
          !told_.insert(tag + name).second) {
        continue;
      }
      expansion_.Warn(file_.Place(element), "in ", tag, " Lockstep ignores the attribute ",
                      Misspelt(name, known));
    }
  }

  absl::Status ChooseRoot(const text::Source& system) {
    if (components_.empty()) return file_.ErrorAt(file_.root(), "the model has no component");
    expansion_.root = Trimmed(system.text);
    if (!expansion_.root.empty()) {
      if (components_.contains(expansion_.root)) return absl::OkStatus();
      const std::string lack =
          file_.path() + " has no component " + Unmatched(expansion_.root, components_);
      if (components_.size() > 1) return text::InvalidAt(system, 0, lack);
      expansion_.Warn(text::FileLine(system.file, system.first_line), file_.path(),
                      " has no component '", expansion_.root, "', so its only one is the root");
    }
    std::map<std::string, pugi::xml_node> unbound = components_;
    for (const auto& [id, component] : components_) {
      for (const pugi::xml_node bind : component.children("bind")) {
        unbound.erase(bind.attribute("component").value());
      }
    }
    if (unbound.size() != 1) {
      return text::InvalidAt(
          file_.path(), R"(name the root component in a .cfg file, with system = "ID")",
          unbound.empty() ? "" : "; it may be ", absl::StrJoin(KeysOf(unbound), " or "));
    }
    expansion_.root = unbound.begin()->first;
    return absl::OkStatus();
  }

  // The root has no name and no bind.
  absl::Status Use(pugi::xml_node component, const std::string& name, pugi::xml_node bind,
                   const Scope& outer) {
    const std::string id = component.attribute("id").value();
    if (std::ranges::count(open_, component) > 0) {
      return file_.ErrorAt(bind, "the component " + id + " contains itself");
    }
    const bool base = !component.child("location").empty();
    if (base == !component.child("bind").empty()) {
      return file_.ErrorAt(component, "the component " + id + " needs either locations or binds");
    }
    const std::string prefix = name.empty() ? "" : name + ".";
    ASSIGN_OR_RETURN(const Scope scope, Declare(component, prefix, bind, outer));
    if (base) expansion_.uses.push_back({name.empty() ? id : name, component, scope});
    open_.push_back(component);
    std::set<std::string> names;
    for (const pugi::xml_node inner : component.children("bind")) {
      const std::string wanted = inner.attribute("component").value();
      const std::string as = inner.attribute("as").value();
      if (!components_.contains(wanted)) {
        return file_.ErrorAt(inner, "there is no component " + Unmatched(wanted, components_));
      }
      if (as.empty() || !names.insert(as).second) {
        return file_.ErrorAt(inner, R"(this bind needs a name of its own, as="NAME")");
      }
      if (++binds_ > kMaxBinds) {
        return file_.ErrorAt(inner, "there are more than ", kMaxBinds, " instances");
      }
      RETURN_IF_ERROR(Use(components_[wanted], prefix + as, inner, scope));
    }
    open_.pop_back();
    return absl::OkStatus();
  }

  absl::StatusOr<Scope> Declare(pugi::xml_node component, const std::string& prefix,
                                pugi::xml_node bind, const Scope& outer) {
    std::map<std::string, pugi::xml_node> maps;
    for (const pugi::xml_node map : bind.children("map")) {
      const std::string key = map.attribute("key").value();
      if (!maps.emplace(key, map).second) return file_.ErrorAt(map, key + " is mapped twice");
    }
    const bool base = !component.child("location").empty();
    Scope scope;
    for (const pugi::xml_node param : component.children("param")) {
      const std::string name = param.attribute("name").value();
      RETURN_IF_ERROR(CheckParameter(param, name, scope));
      const auto mapped = maps.extract(name);
      const pugi::xml_node map = mapped ? mapped.mapped() : pugi::xml_node();
      if (!map && !bind.empty() && !param.attribute("local").as_bool()) {
        expansion_.Warn(file_.Place(bind), name, " has no map, so it is the private ", prefix,
                        name);
      }
      const bool label = absl::string_view(param.attribute("type").value()) == "label";
      ASSIGN_OR_RETURN(const int number, label ? LabelFor(prefix + name, map, outer)
                                               : SymbolFor(prefix + name, map, outer));
      (label ? scope.labels : scope.symbols)[name] = number;
      if (label) continue;
      Symbol& symbol = expansion_.symbols[number];
      symbol.constant |= absl::string_view(param.attribute("dynamics").value()) == "const";
      symbol.controlled |= base && param.attribute("controlled").as_bool(true);
    }
    if (maps.empty()) return scope;
    return file_.ErrorAt(maps.begin()->second, component.attribute("id").value(),
                         " has no parameter ", Unmatched(maps.begin()->first, scope.symbols));
  }

  absl::Status CheckParameter(pugi::xml_node param, const std::string& name, const Scope& scope) {
    const std::string type = param.attribute("type").value();
    if (++parameters_ > kMaxParameters) {
      return file_.ErrorAt(param, "there are over ", kMaxParameters, " parameters");
    }
    if (name.empty() || scope.symbols.contains(name) || scope.labels.contains(name)) {
      return file_.ErrorAt(param, "this parameter needs a name of its own");
    }
    if (type != "real" && type != "label") {
      return file_.ErrorAt(param, "the type of " + name + " must be real or label");
    }
    const std::string dynamics = param.attribute("dynamics").as_string("any");
    if (dynamics != "any" && dynamics != "const" && dynamics != "explicit") {
      return file_.ErrorAt(param, "the dynamics of " + name + " must be any, const or explicit");
    }
    if (param.attribute("d1").as_int(1) != 1 || param.attribute("d2").as_int(1) != 1) {
      return file_.ErrorAt(param, name + " is a vector or a matrix; declare each of its elements");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<int> LabelFor(const std::string& name, pugi::xml_node map, const Scope& outer) {
    if (!map) return Append(expansion_.labels, name);
    const std::string text = Trimmed(text::TextIn(map));
    if (outer.labels.contains(text)) return outer.labels.at(text);
    return file_.ErrorAt(map, "the network has no label " + Unmatched(text, outer.labels));
  }

  absl::StatusOr<int> SymbolFor(const std::string& name, pugi::xml_node map, const Scope& outer) {
    Symbol symbol = {.name = name};
    if (!map.empty()) {
      const text::Source source = file_.SourceOf(map);
      const std::string text = Trimmed(source.text);
      if (outer.symbols.contains(text)) return outer.symbols.at(text);
      const auto find = [&](const std::string& word) { return outer.FindSymbol(word); };
      ASSIGN_OR_RETURN(const auto value, ReadNumber(source, {Role::kMap, "the map of " + name,
                                                             expansion_.symbols, find}));
      symbol.constant = true;
      symbol.value = value;
    }
    return Append(expansion_.symbols, std::move(symbol));
  }

  const text::XmlFile& file_;
  std::map<std::string, pugi::xml_node> components_;
  std::set<std::string> told_;        // The attributes that have been warned of.
  std::vector<pugi::xml_node> open_;  // The networks that are being expanded.
  int binds_ = 0;
  size_t parameters_ = 0;
  Expansion expansion_;
};

}  // namespace

absl::StatusOr<int> Scope::FindSymbol(const std::string& name) const {
  if (const auto found = symbols.find(name); found != symbols.end()) return found->second;
  return absl::NotFoundError("names no real parameter in " + Unmatched(name, symbols));
}

absl::StatusOr<Expansion> Expand(const text::XmlFile& file, const text::Source& system) {
  return Expander(file).Finish(system);
}

}  // namespace lockstep::spaceex
