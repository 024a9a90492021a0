#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/xmi/element.h"

namespace lockstep::statechart::xmi {
namespace {

std::string StereotypeNamed(absl::string_view name) {
  std::string simple = Simplified(name);
  if (simple == "end") return "validend";
  return simple == "eventqueue" ? "queue" : simple;
}

std::vector<std::string> TagsOf(absl::string_view stereotype) {
  if (stereotype == "queue") return {"size", "policy"};
  if (stereotype == "range") return {"min", "max"};
  if (stereotype == "created") return {"count"};
  return {};
}

class Collector {
 public:
  explicit Collector(Document& document) : document_(document) {}

  absl::flat_hash_map<Element, Annotations> Collect() && {
    for (const Element& element : document_.elements) {
      AddApplication(element);
      AddKeywords(element);
      AddExtensions(element);
      if (element.Is("Comment")) AddComment(element);
      if (document_.is_xmi1) AddUml1(element);
    }
    return std::move(found_);
  }

 private:
  void AddStereotype(const Element& to, absl::string_view name) {
    if (to && !name.empty()) found_[to].stereotypes.insert(StereotypeNamed(name));
  }

  void AddTag(const Element& to, absl::string_view name, absl::string_view value,
              pugi::xml_node at) {
    value = absl::StripAsciiWhitespace(value);
    if (!to || value.empty()) return;
    if (name == "stereotype") AddStereotype(to, value);
    found_[to].tags[Simplified(name)] = {std::string(value), document_.file.Place(at)};
  }

  // UML 2: <profile:Queue base_Class="ID" size="4"/>.
  void AddApplication(const Element& application) {
    const pugi::xml_node node = application.node();
    if (node.parent() != document_.file.root()) return;
    std::vector<std::string> properties;
    for (const pugi::xml_attribute each : node.attributes()) properties.emplace_back(each.name());
    for (const pugi::xml_node each : node.children()) properties.emplace_back(each.name());
    const auto base = std::ranges::find_if(
        properties, [](const std::string& name) { return absl::StartsWith(name, "base_"); });
    if (base == properties.end()) return;
    const Element element = application.FirstKnown(*base);
    AddStereotype(element, application.type());
    for (const std::string& name : properties) {
      if (!absl::StrContains(name, ':')) AddTag(element, name, application.Value(name), node);
    }
  }

  // Eclipse: <eAnnotations source="UML"><details key="queue"/></eAnnotations>.
  void AddKeywords(const Element& element) {
    for (const pugi::xml_node note : element.node().children("eAnnotations")) {
      if (absl::string_view(note.attribute("source").value()) != "UML") continue;
      for (const pugi::xml_node detail : note.children("details")) {
        AddStereotype(element, detail.attribute("key").value());
      }
    }
  }

  void AddExtensions(const Element& element) {
    // StarUML: <xmi:Extension><stereotype value="queue"/><tag size="4"/></xmi:Extension>.
    for (const pugi::xml_node extension : element.Nodes("Extension")) {
      const absl::string_view value = extension.child("stereotype").attribute("value").value();
      const Element defined = document_.Find(value);
      AddStereotype(element, defined ? defined.name() : std::string(value));
      for (const pugi::xml_node tag : extension.children("tag")) {
        for (const pugi::xml_attribute pair : tag.attributes()) {
          AddTag(element, pair.name(), pair.value(), tag);
        }
      }
    }
    const pugi::xml_node extension = element.extension();
    for (const char* holder : {"properties", "stereotype"}) {
      AddStereotype(element, extension.child(holder).attribute("stereotype").value());
    }
    for (const pugi::xml_node tag : extension.child("tags").children("tag")) {
      const absl::string_view value = tag.attribute("value").value();
      AddTag(element, tag.attribute("name").value(), value.substr(0, value.find("#NOTES#")), tag);
    }
  }

  // "«queue» size=4 policy=set".
  void AddComment(const Element& comment) {
    std::string body = comment.Value("body");
    if (body.empty()) body = comment.name();
    absl::c_replace_if(body, absl::ascii_isspace, ' ');
    absl::RemoveExtraAsciiWhitespace(&body);
    absl::StrReplaceAll({{"«", "<<"}, {"»", ">>"}, {"::", "::"}, {":=", "="}, {":", "="}}, &body);
    absl::StrReplaceAll({{" = ", "="}, {" =", "="}, {"= ", "="}}, &body);
    absl::string_view rest = body;
    if (!absl::ConsumePrefix(&rest, "<<") || !absl::StrContains(rest, ">>")) return;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(rest, absl::MaxSplits(">>", 1));
    std::vector<Element> subjects = comment.Known("annotatedElement");
    if (subjects.empty()) subjects.push_back(comment.owner());
    for (const Element& subject : subjects) {
      if (!document_.project->Spend(comment, body.size())) return;
      std::vector<std::string> known;
      for (const absl::string_view name : absl::StrSplit(parts.first, ',')) {
        AddStereotype(subject, name);
        Extend(known, TagsOf(StereotypeNamed(name)));
      }
      std::vector<absl::string_view> unread;
      for (const absl::string_view word :
           absl::StrSplit(parts.second, absl::ByAnyChar(" ,;{}"), absl::SkipEmpty())) {
        const std::pair<absl::string_view, absl::string_view> tag = absl::StrSplit(word, '=');
        if (tag.second.empty() || !absl::c_linear_search(known, Simplified(tag.first))) {
          unread.push_back(word);
          if (!known.empty()) continue;
        }
        AddTag(subject, tag.first, tag.second, comment.node());
      }
      if (known.empty() || unread.empty()) continue;
      comment.Warn("in the comment, ", Excerpt(absl::StrJoin(unread, " ")),
                   " is ignored; it can have ", absl::StrJoin(known, "=... and "), "=...");
    }
  }

  void AddUml1(const Element& element) {
    for (const Element& stereotype : element.Known("stereotype")) {
      AddStereotype(element, stereotype.name());
    }
    if (element.Is("Stereotype")) {
      for (const Element& extended : element.Known("extendedElement")) {
        AddStereotype(extended, element.name());
      }
    }
    if (element.Is("TaggedValue")) {
      const Element subject = element.FirstKnown("modelElement");
      const Element definition = element.FirstKnown("type");
      AddTag(subject ? subject : element.owner(),
             definition ? definition.name() : element.Value("tag"),
             element.Value("value") + element.Value("dataValue"), element.node());
    }
  }

  Document& document_;
  absl::flat_hash_map<Element, Annotations> found_;
};

const Annotations& AnnotationsOf(const Element& element) {
  static const Annotations& none = *new Annotations;
  if (!element) return none;
  auto& annotations = element.document().annotations;
  if (!annotations) annotations = Collector(element.document()).Collect();
  const auto found = annotations->find(element);
  return found == annotations->end() ? none : found->second;
}

// Tools add tags of their own, so only a near miss is a slip. Attributes can stand for tags.
void CheckTags(const Element& element, const std::string& name) {
  std::vector<std::string> given = KeysOf(AnnotationsOf(element).tags);
  for (const Element& it : element.Known("ownedAttribute")) given.push_back(Simplified(it.name()));
  std::ranges::sort(given);
  for (const std::string& tag : TagsOf(name)) {
    const std::optional<std::string> slip = text::NearestName(tag, given);
    if (!slip || *slip == tag) continue;
    element.Warn("'", *slip, "' of «", name, "» on ", element.Describe(),
                 " is ignored; did you mean '", tag, "'?");
  }
}

}  // namespace

std::string Simplified(absl::string_view name) {
  std::string simple;
  for (const char letter : name) {
    if (absl::ascii_isalnum(letter)) simple += absl::ascii_tolower(letter);
  }
  return simple;
}

bool HasStereotype(const Element& element, absl::string_view name) {
  return AnnotationsOf(element).stereotypes.contains(std::string(name));
}

std::optional<Text> TagOf(const Element& element, absl::string_view name) {
  const auto& tags = AnnotationsOf(element).tags;
  return tags.contains(name) ? std::optional(tags.at(name)) : std::nullopt;
}

void CheckStereotypes(const Document& document) {
  const std::vector<std::string> of_states = {"validend", "progress", "accept"};
  const std::vector<std::string> of_objects = {"queue", "created"};
  for (const Element& element : document.elements) {
    for (const std::string& name : AnnotationsOf(element).stereotypes) {
      const bool is_state = absl::EndsWith(element.type(), "State");
      const bool is_object = element.IsClass() || element.IsInstance();
      const bool is_in_chart = element.Is("Transition") || element.Is("Pseudostate") ||
                               element.Is("Region") || element.IsMachine();
      CheckTags(element, name);
      const std::string subject = absl::StrCat("«", name, "» on ", element.Describe());
      if ((is_object || is_in_chart) && std::ranges::count(of_states, name) > 0) {
        element.Warn(subject + " is ignored: only a state can have it");
      } else if (is_state || is_object) {
        const auto meant = text::NearestName(name, is_state ? of_states : of_objects);
        if (!meant || *meant == name) continue;
        element.Warn(subject, " is ignored; did you mean «", *meant, "»?");
      }
    }
  }
}

}  // namespace lockstep::statechart::xmi
