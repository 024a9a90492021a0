// An SCXML file as it is read into a design: its elements, and the first thing that is wrong.
#ifndef TESTER_MODELS_STATECHART_SCXML_DOCUMENT_H_
#define TESTER_MODELS_STATECHART_SCXML_DOCUMENT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/design.h"
#include "tester/text/xml_file.h"

namespace lockstep::statechart::scxml {

using Node = pugi::xml_node;

class Document : public Flaws {
 public:
  Document(const text::XmlFile& file, Design& design);

  Design& design() const { return design_; }
  std::string Place(Node node) const { return file_.Place(node); }
  void Fail(Node node, const auto&... message) { Refuse(Place(node), message...); }

  // Refuses each attribute and child that `node` may not have, and returns the children that mean
  // something. After a failure there are none, so readers come to an end.
  std::vector<Node> Open(Node node);

 private:
  void CheckAttributes(Node node, absl::string_view known);

  const text::XmlFile& file_;
  const std::string namespace_;
  Design& design_;
};

// Without its prefix.
absl::string_view NameOf(Node node);

// "<state>".
std::string TagOf(Node node);

// Without blanks around it. Empty if it is absent.
std::string AttributeOf(Node node, const char* name);

}  // namespace lockstep::statechart::scxml

#endif  // TESTER_MODELS_STATECHART_SCXML_DOCUMENT_H_
