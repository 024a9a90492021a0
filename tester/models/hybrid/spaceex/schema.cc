#include "tester/models/hybrid/spaceex/schema.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/status_macros.h"

namespace lockstep::spaceex {
namespace {

using Words = std::vector<std::string>;

struct Shape {
  Words children;
  Words attributes;
  bool has_text = false;
};

const Shape& ShapeOf(const std::string& tag) {
  static const auto& shapes = *new std::map<std::string, Shape>{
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
  return shapes.at(shapes.contains(tag) ? tag : "");
}

bool IsAmong(absl::string_view word, std::initializer_list<absl::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string Unknown(const std::string& word, Words known) {
  std::ranges::sort(known);  // The first of equals wins.
  return absl::StrCat("'", word, "'", text::Suggestion(word, known));
}

class SchemaChecker {
 public:
  SchemaChecker(const text::XmlFile& file, Words& warnings) : file_(file), warnings_(warnings) {}

  absl::Status Check(pugi::xml_node element) {
    const Shape& shape = ShapeOf(element.name());
    const std::string tag = absl::StrCat("<", element.name(), ">");
    if (element != file_.root()) WarnOfAttributes(element, tag, shape.attributes);
    for (const pugi::xml_node child : element.children()) {
      const bool text = child.type() == pugi::node_pcdata || child.type() == pugi::node_cdata;
      if (text && !shape.has_text && !absl::StripAsciiWhitespace(child.value()).empty()) {
        return file_.ErrorAt(element, tag + " has text that is in none of its elements");
      }
      if (child.type() != pugi::node_element ||
          IsAmong(child.name(), {"note", "labelposition", "middlepoint", "waypoints"})) {
        continue;
      }
      if (std::ranges::count(shape.children, child.name()) == 0) {
        return file_.ErrorAt(
            child, tag + " cannot have the element " + Unknown(child.name(), shape.children));
      }
      RETURN_IF_ERROR(Check(child));
    }
    return absl::OkStatus();
  }

 private:
  void WarnOfAttributes(pugi::xml_node element, const std::string& tag, const Words& known) {
    for (const pugi::xml_attribute attribute : element.attributes()) {
      const std::string name = attribute.name();
      if (IsAmong(name, {"x", "y", "width", "height"}) || std::ranges::count(known, name) > 0 ||
          !told_.insert(tag + name).second) {
        continue;
      }
      warnings_.push_back(absl::StrCat(file_.Place(element), ": warning: in ", tag,
                                       " Lockstep ignores the attribute ", Unknown(name, known)));
    }
  }

  const text::XmlFile& file_;
  Words& warnings_;
  std::set<std::string> told_;
};

}  // namespace

absl::Status CheckSchema(const text::XmlFile& file, std::vector<std::string>& warnings) {
  return SchemaChecker(file, warnings).Check(file.root());
}

}  // namespace lockstep::spaceex
