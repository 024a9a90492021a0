#include "tester/models/statechart/xmi/element.h"

#include <array>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart::xmi {
namespace {

// Eclipse leaves out a type that is the property's own.
constexpr auto kImpliedTypes = std::to_array<std::pair<absl::string_view, absl::string_view>>({
    {"region", "Region"},
    {"transition", "Transition"},
    {"trigger", "Trigger"},
    {"deferrableTrigger", "Trigger"},
    {"connectionPoint", "Pseudostate"},
    {"connection", "ConnectionPointReference"},
    {"ownedRule", "Constraint"},
    {"guard", "Constraint"},
    {"when", "TimeExpression"},
    {"ownedAttribute", "Property"},
    {"ownedComment", "Comment"},
});

// "source" for "UML:Transition.source" and "Behavioral_Elements.State_Machines.Transition.source".
absl::string_view LastPart(absl::string_view tag) { return tag.substr(tag.find_last_of(":.") + 1); }

bool IsXmi1Property(pugi::xml_node node) {
  const absl::string_view part = LastPart(node.name());
  return !part.empty() && absl::ascii_islower(part.front());
}

bool IsReference(pugi::xml_node node) {
  return XmiAttribute(node, "id").empty() &&
         (!XmiAttribute(node, "idref").empty() || !node.attribute("href").empty());
}

std::string WithoutPercentEscapes(absl::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && absl::ascii_isxdigit(text[at + 1]) &&
        absl::ascii_isxdigit(text[at + 2])) {
      plain += absl::HexStringToBytes(text.substr(at + 1, 2));
      at += 2;
    } else {
      plain += text[at];
    }
  }
  return plain;
}

Tool ToolOf(pugi::xml_node root) {
  std::string exporter;
  root.find_node([&](pugi::xml_node node) {
    exporter = LastPart(node.name()) == "exporter" ? node.child_value()
                                                   : node.attribute("exporter").value();
    return !exporter.empty();
  });
  if (absl::StrContains(exporter, "MagicDraw") || absl::StrContains(exporter, "Cameo")) {
    return Tool::kMagicDraw;
  }
  if (absl::StrContains(exporter, "Enterprise Architect")) return Tool::kEnterpriseArchitect;
  return absl::StrContains(exporter, "StarUML") ? Tool::kStarUml : Tool::kOther;
}

void IndexExtension(pugi::xml_node node, Document& document) {
  const absl::string_view tag = node.name();
  if (tag == "element" || tag == "connector" || tag == "attribute") {
    document.extensions.emplace(XmiAttribute(node, "idref"), node);
  }
  for (const pugi::xml_node child : node.children()) IndexExtension(child, document);
}

void Index(pugi::xml_node node, Document& document) {
  if (node.type() != pugi::node_element || IsReference(node)) return;
  const absl::string_view tag = node.name();
  if (absl::EndsWith(tag, ":Extension") || absl::StartsWith(tag, "XMI.extension")) {
    if (document.tool == Tool::kEnterpriseArchitect) IndexExtension(node, document);
    return;
  }
  if (!document.is_xmi1 || !IsXmi1Property(node)) {
    document.elements.emplace_back(node, &document);
    // StarUML repeats the ids of events, and the first is the one that is meant.
    if (const absl::string_view id = XmiAttribute(node, "id"); !id.empty()) {
      const Element& added = document.elements.back();
      const Element first = document.by_id.emplace(id, added).first->second;
      if (first != added && added.role() == "subvertex") {
        added.Refuse(added.Describe(), " has the same id as ", first.Describe(), " at ",
                     first.place());
      }
    }
  }
  for (const pugi::xml_node child : node.children()) Index(child, document);
}

std::string Canonical(const std::string& path) {
  std::error_code unknown;
  const std::filesystem::path canonical = std::filesystem::weakly_canonical(path, unknown);
  return unknown ? path : canonical.string();
}

}  // namespace

absl::string_view XmiAttribute(pugi::xml_node node, absl::string_view name) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const absl::string_view full = attribute.name();
    if (full.size() > name.size() && LastPart(full) == name) return attribute.value();
  }
  return "";
}

absl::string_view Element::type() const {
  if (!*this) return "";
  const absl::string_view tag = node_.name();
  if (document_->is_xmi1) return LastPart(tag);
  if (const absl::string_view given = XmiAttribute(node_, "type"); !given.empty()) {
    return LastPart(given);
  }
  for (const auto& [property, implied] : kImpliedTypes) {
    if (tag == property) return implied;
  }
  return absl::StrContains(tag, ':') ? LastPart(tag) : "";
}

absl::string_view Element::role() const {
  return LastPart((*this && document_->is_xmi1 ? node_.parent() : node_).name());
}

bool Element::Is(absl::string_view kind) const { return absl::EqualsIgnoreCase(type(), kind); }

Element Element::owner() const {
  pugi::xml_node parent = node_.parent();
  if (*this && document_->is_xmi1 && IsXmi1Property(parent)) parent = parent.parent();
  return parent.type() == pugi::node_element ? Element(parent, document_) : Element();
}

std::string Element::name() const { return absl::StrJoin(text::WordsOf(Value("name")), " "); }

std::string Element::place() const { return document_->file.Place(node_); }

std::string Element::Describe() const {
  std::string kind;
  for (const char letter : type()) {
    if (absl::ascii_isupper(letter)) kind += ' ';
    kind += absl::ascii_tolower(letter);
  }
  if (kind.empty()) kind = " element";
  const std::string own = name();
  return own.empty() ? absl::StrCat("the unnamed", kind)
                     : absl::StrCat("the", kind, " '", own, "'");
}

std::string Element::Value(absl::string_view property) const {
  absl::string_view value = node_.attribute(std::string(property).c_str()).value();
  std::string joined;
  for (const pugi::xml_node child : node_.children()) {
    if (!absl::StripAsciiWhitespace(value).empty()) break;
    if (LastPart(child.name()) != property) continue;
    joined = absl::StrCat(XmiAttribute(child, "value"), text::TextIn(child));
    value = joined;
  }
  if (value.empty() || !document_->project->Spend(*this, value.size())) return "";
  return std::string(absl::StripAsciiWhitespace(value));
}

bool Element::Flag(absl::string_view property) const {
  const std::string value = Value(property);
  return absl::EqualsIgnoreCase(value, "true") || value == "1";
}

std::vector<pugi::xml_node> Element::Nodes(absl::string_view property) const {
  std::vector<pugi::xml_node> nodes;
  for (const pugi::xml_node child : node_.children()) {
    if (LastPart(child.name()) != property) continue;
    if (!document_->is_xmi1) {
      nodes.push_back(child);
      continue;
    }
    for (const pugi::xml_node value : child.children()) {
      if (value.type() == pugi::node_element) nodes.push_back(value);
    }
  }
  return nodes;
}

std::vector<Element> Element::Follow(absl::string_view property, bool must_exist) const {
  std::vector<Element> values;
  if (!*this || !document_->project->Spend(*this, 0)) return values;
  const auto add = [&](absl::string_view reference) {
    const absl::StatusOr<Element> found = document_->project->Resolve(reference, *document_);
    if (found.ok()) {
      values.push_back(*found);
    } else if (must_exist) {
      Refuse("the ", property, " of ", Describe(), " is missing: ", found.status().message());
    }
  };
  const absl::string_view ids = node_.attribute(std::string(property).c_str()).value();
  if (const Element whole = document_->Find(ids)) {
    values.push_back(whole);
  } else {
    for (const std::string& id : text::WordsOf(ids)) add(id);
  }
  for (const pugi::xml_node node : Nodes(property)) {
    if (!IsReference(node)) {
      values.emplace_back(node, document_);
    } else {
      const absl::string_view id = XmiAttribute(node, "idref");
      add(id.empty() ? node.attribute("href").value() : id);
    }
  }
  for (const Element& value : values) {
    if (!document_->project->Spend(value, 0)) return {};
  }
  return values;
}

Element Element::One(absl::string_view property) const {
  const std::vector<Element> values = All(property);
  for (const Element& value : values) {
    if (value != values.front()) Refuse(Describe(), " has more than one ", property);
  }
  return values.empty() ? Element() : values.front();
}

Element Element::FirstKnown(absl::string_view property) const {
  const std::vector<Element> values = Known(property);
  return values.empty() ? Element() : values.front();
}

pugi::xml_node Element::extension() const {
  const absl::string_view id = XmiAttribute(node_, "id");
  if (id.empty()) return {};
  const auto found = document_->extensions.find(id);
  return found == document_->extensions.end() ? pugi::xml_node() : found->second;
}

Flaws& Element::flaws() const { return *document_->project; }

Element Document::Find(absl::string_view id) const {
  const auto found = by_id.find(id);
  return found == by_id.end() ? Element() : found->second;
}

Document& Project::Add(text::XmlFile file) {
  const auto known = by_path_.find(Canonical(file.path()));
  if (known != by_path_.end() && known->second.ok()) return **known->second;
  Document& document = documents_.emplace_back(Document{.file = std::move(file), .project = this});
  const pugi::xml_node root = document.file.root();
  document.is_xmi1 = !root.attribute("xmi.version").empty() || !root.child("XMI.content").empty();
  document.tool = ToolOf(root);
  Index(root, document);
  by_path_.insert_or_assign(Canonical(document.file.path()), &document);
  if (std::ranges::count(design_.files, document.file.path()) == 0) {
    design_.files.push_back(document.file.path());
  }
  return document;
}

absl::StatusOr<Element> Project::Resolve(absl::string_view href, Document& from) {
  if (const Element local = from.Find(href)) return local;
  const size_t mark = href.find('#');
  const absl::string_view id = href.substr(mark + 1);
  Document* document = &from;
  if (mark != absl::string_view::npos && mark > 0) {
    const absl::string_view address = href.substr(0, mark);
    if (absl::StrContains(address, ':')) {
      return absl::NotFoundError(absl::StrCat(
          "it is in '", address, "', and only files that are named by a path are read"));
    }
    const std::string path =
        (std::filesystem::path(from.file.path()).parent_path() / WithoutPercentEscapes(address))
            .lexically_normal();
    const std::string key = Canonical(path);
    if (!by_path_.contains(key)) {
      if (by_path_.size() >= kMaxFiles) {
        return absl::NotFoundError(absl::StrCat("a model can have ", kMaxFiles, " files at most"));
      }
      absl::StatusOr<text::XmlFile> file = text::XmlFile::Read(path);
      if (file.ok()) {
        Add(*std::move(file));
      } else {
        by_path_.emplace(key, file.status());
      }
    }
    ASSIGN_OR_RETURN(document, by_path_.at(key));
  }
  if (const Element found = document->Find(id)) return found;
  return absl::NotFoundError(
      absl::StrCat("no element of ", document->file.path(), " has the id '", id, "'"));
}

bool Project::Spend(const Element& at, size_t bytes) {
  text_bytes_ += bytes;
  if (ok() && (text_bytes_ > kMaxTextBytes || ++references_ > kMaxReferences)) {
    Refuse(at.place(), "the model is too large once each use of a part is written out");
  }
  return ok();
}

}  // namespace lockstep::statechart::xmi
