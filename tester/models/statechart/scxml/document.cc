#include "tester/models/statechart/scxml/document.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace lockstep::statechart::scxml {
namespace {

using absl::string_view;
using text::Lists;

constexpr string_view kActions = "raise send cancel assign if log";

struct Form {
  string_view name;
  string_view attributes;
  string_view children;
  bool has_actions = false;
};

constexpr Form kForms[] = {
    {"scxml", "initial name version datamodel binding profile", "state parallel final datamodel"},
    {"state", "id initial",
     "state parallel final initial history transition onentry onexit datamodel"},
    {"parallel", "id", "state parallel history transition onentry onexit datamodel"},
    {"final", "id", "onentry onexit"},
    {"initial", "id", "transition"},
    {"history", "id type", "transition"},
    {"transition", "event cond target type", "", true},
    {"onentry", "", "", true},
    {"onexit", "", "", true},
    {"datamodel", "", "data"},
    {"data", "id expr", ""},
    {"assign", "location expr", ""},
    {"raise", "event", ""},
    {"send", "event eventexpr target targetexpr type id delay delayexpr", ""},
    {"cancel", "sendid sendidexpr", ""},
    {"if", "cond", "elseif else", true},
    {"elseif", "cond", ""},
    {"else", "", ""},
    {"log", "label expr", ""},
};

// Of the standard, but beyond integer data.
constexpr string_view kUnsupportedElements =
    "script invoke finalize foreach donedata param content";
constexpr string_view kUnsupportedAttributes = "src namelist idlocation typeexpr";

// What editors keep of a drawing. Any other foreign element among actions is itself an action.
constexpr string_view kDrawingElements = "editorinfo metadata layout";

std::string NamespaceOf(Node node) {
  const string_view name = node.name();
  const size_t colon = name.find(':');
  const std::string declaration =
      colon == string_view::npos ? "xmlns" : absl::StrCat("xmlns:", name.substr(0, colon));
  for (; node; node = node.parent()) {
    if (const pugi::xml_attribute uri = node.attribute(declaration.c_str())) return uri.value();
  }
  return declaration;
}

const Form* FormOf(string_view name) {
  const Form* form = std::ranges::find(kForms, name, &Form::name);
  return form == std::end(kForms) ? nullptr : form;
}

// Whether it looks like an element of SCXML, and no other vocabulary claims it.
bool IsStray(Node node) {
  const std::string uri = NamespaceOf(node);
  return (FormOf(NameOf(node)) != nullptr || Lists(kUnsupportedElements, NameOf(node))) &&
         (uri.empty() || uri.starts_with("xmlns") || uri == "http://www.w3.org/2005/07/scxml");
}

}  // namespace

Document::Document(const text::XmlFile& file, Design& design)
    : Flaws(design.warnings), file_(file), namespace_(NamespaceOf(file.root())), design_(design) {}

void Document::CheckAttributes(Node node, string_view known) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const string_view name = attribute.name();
    if (!ok()) return;
    const string_view prefix = name.substr(0, name.find(':') + 1);
    if (!prefix.empty() && absl::StartsWith(node.name(), prefix)) {
      Fail(node, "the attribute '", name, "' of ", TagOf(node), " must have no prefix");
    }
    if (name == "xmlns" || absl::StrContains(name, ':')) continue;
    if (Lists(kUnsupportedAttributes, name)) {
      Fail(node, "the attribute '", name, "' of ", TagOf(node), " is not supported");
    } else if (!Lists(known, name)) {
      Fail(node, "in ", TagOf(node), ", ", NoSuch("attribute", name, text::WordsOf(known)));
    } else if (node.attribute(attribute.name()) != attribute) {
      Fail(node, TagOf(node), " has the attribute '", name, "' twice");
    }
  }
}

std::vector<Node> Document::Open(Node node) {
  if (!ok()) return {};
  const Form& form = *FormOf(NameOf(node));
  CheckAttributes(node, form.attributes);
  const std::string allowed = absl::StrCat(form.children, " ", form.has_actions ? kActions : "");
  const bool holds_value = form.name == "data" || form.name == "assign";
  std::vector<Node> children;
  for (const Node child : node.children()) {
    const string_view name = NameOf(child);
    if (child.type() != pugi::node_element) {
      if (!holds_value) Fail(child, TagOf(node), " cannot hold the text ", Excerpt(child.value()));
    } else if (NamespaceOf(child) != namespace_) {
      if (IsStray(child)) {
        Fail(child, "<", child.name(), "> is not in the namespace of <", file_.root().name(), ">");
      } else if ((form.has_actions || holds_value) && !Lists(kDrawingElements, name)) {
        Fail(child, "<", child.name(), "> is not supported");
      }
    } else if (Lists(allowed, name)) {
      children.push_back(child);
    } else if (Lists(kUnsupportedElements, name)) {
      Fail(child, TagOf(child) + " is not supported");
    } else if (FormOf(name) != nullptr) {
      Fail(child, TagOf(node) + " cannot hold " + TagOf(child));
    } else {
      Fail(child, "in ", TagOf(node), ", ", NoSuch("element", name, text::WordsOf(allowed)));
    }
    if (!ok()) break;
  }
  return ok() ? children : std::vector<Node>{};
}

string_view NameOf(Node node) { return text::LocalName(node.name()); }

std::string TagOf(Node node) { return absl::StrCat("<", NameOf(node), ">"); }

std::string AttributeOf(Node node, const char* name) {
  return std::string(absl::StripAsciiWhitespace(node.attribute(name).value()));
}

}  // namespace lockstep::statechart::scxml
