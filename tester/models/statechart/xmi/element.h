// UML's elements, apart from how each version of XMI spells them. A property may be an attribute or
// a child, owned or referred to, in this file or another: here it is always asked for by its name.
#ifndef TESTER_MODELS_STATECHART_XMI_ELEMENT_H_
#define TESTER_MODELS_STATECHART_XMI_ELEMENT_H_

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/design.h"
#include "tester/text/xml_file.h"

namespace lockstep::statechart::xmi {

inline constexpr size_t kMaxFiles = 100;
inline constexpr size_t kMaxTextBytes = size_t{64} << 20;  // Counted each time that it is read.
inline constexpr int kMaxReferences = 5'000'000;           // Likewise.

enum class Tool { kOther, kMagicDraw, kEnterpriseArchitect, kStarUml };

struct Document;
class Project;

// It may be null. Then it has no type and no properties.
class Element {
 public:
  Element() = default;
  Element(pugi::xml_node node, Document* document) : node_(node), document_(document) {}

  explicit operator bool() const { return !node_.empty(); }
  bool operator==(const Element& other) const { return node_ == other.node_; }
  template <typename State>
  friend State AbslHashValue(State state, const Element& element) {
    return State::combine(std::move(state), element.node_.hash_value());
  }

  pugi::xml_node node() const { return node_; }
  Document& document() const { return *document_; }

  absl::string_view type() const;  // "State".
  absl::string_view role() const;  // The property of its owner that holds it: "subvertex".
  bool Is(absl::string_view kind) const;
  bool IsMachine() const { return Is("StateMachine") || Is("ProtocolStateMachine"); }
  bool IsClass() const { return Is("Class") || Is("Component") || Is("Actor"); }
  bool IsInstance() const { return Is("InstanceSpecification") || Is("Object"); }
  Element owner() const;
  std::string name() const;  // On one line.
  std::string place() const;
  std::string Describe() const;  // "the final state 'Done'".

  // Without blanks at the ends. Of several values, the first that is not empty.
  std::string Value(absl::string_view property) const;
  bool Flag(absl::string_view property) const;

  // A reference that leads nowhere is an error.
  std::vector<Element> All(absl::string_view property) const { return Follow(property, true); }
  Element One(absl::string_view property) const;

  // For what may lie in a library that we do not have: such references are passed over.
  std::vector<Element> Known(absl::string_view property) const { return Follow(property, false); }
  Element FirstKnown(absl::string_view property) const;

  // The children that own or refer to the property's values.
  std::vector<pugi::xml_node> Nodes(absl::string_view property) const;

  // What Enterprise Architect adds about the element at the end of the file.
  pugi::xml_node extension() const;

  Flaws& flaws() const;
  void Refuse(const auto&... message) const { flaws().Refuse(place(), message...); }
  void Warn(const auto&... message) const { flaws().Warn(place(), message...); }

 private:
  std::vector<Element> Follow(absl::string_view property, bool must_exist) const;

  pugi::xml_node node_;
  Document* document_ = nullptr;
};

// Stereotypes and the names of tags are kept in lower case, with only their letters and digits.
struct Annotations {
  std::set<std::string> stereotypes;
  absl::flat_hash_map<std::string, Text> tags;
};

struct Document {
  Element Find(absl::string_view id) const;

  text::XmlFile file;
  Project* project = nullptr;
  bool is_xmi1 = false;
  Tool tool = Tool::kOther;
  std::vector<Element> elements;  // In document order, without the tools' extensions.
  absl::flat_hash_map<absl::string_view, Element> by_id;
  absl::flat_hash_map<absl::string_view, pugi::xml_node> extensions;
  std::optional<absl::flat_hash_map<Element, Annotations>> annotations;  // Once asked for.
};

// Files, and those that they refer to.
class Project : public Flaws {
 public:
  // Files and warnings are noted in `design`.
  explicit Project(Design& design) : Flaws(design.warnings), design_(design) {}

  // A file that another has referred to stays the same document.
  Document& Add(text::XmlFile file);

  // `href` is "FILE#ID". Only local files are opened.
  absl::StatusOr<Element> Resolve(absl::string_view href, Document& from);

  // Whether the reading may go on. Copies and cycles could make a small file endless.
  bool Spend(const Element& at, size_t bytes);

 private:
  Design& design_;
  std::deque<Document> documents_;
  absl::flat_hash_map<std::string, absl::StatusOr<Document*>> by_path_;
  size_t text_bytes_ = 0;
  int references_ = 0;
};

// The value of xmi:NAME, whatever the prefix is, or of xmi.NAME.
absl::string_view XmiAttribute(pugi::xml_node node, absl::string_view name);

// Stereotypes and tagged values, which each tool writes in a way of its own.

// "validend" for "Valid_End". The names that are passed below must be in this form.
std::string Simplified(absl::string_view name);

bool HasStereotype(const Element& element, absl::string_view name);

std::optional<Text> TagOf(const Element& element, absl::string_view name);

// Warns of each of our stereotypes that is misspelt, or is on an element where it means nothing.
void CheckStereotypes(const Document& document);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_ELEMENT_H_
