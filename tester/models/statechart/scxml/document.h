// An SCXML file's elements and attributes, and the first thing that is wrong with them.
#ifndef TESTER_MODELS_STATECHART_SCXML_DOCUMENT_H_
#define TESTER_MODELS_STATECHART_SCXML_DOCUMENT_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "tester/text/xml_file.h"

namespace lockstep::statechart::scxml {

using Node = pugi::xml_node;

class Document {
 public:
  explicit Document(const text::XmlFile& file);

  const absl::Status& status() const { return status_; }
  std::string Place(Node node) const { return file_.Place(node); }
  void Fail(Node node, absl::string_view message);

  // Refuses each attribute and child that `node` may not have, and returns the children that mean
  // something. After a failure there are none, so readers come to an end.
  std::vector<Node> Open(Node node);

 private:
  void CheckAttributes(Node node, absl::string_view known);

  const text::XmlFile& file_;
  const std::string namespace_;
  absl::Status status_;
};

// Without its prefix.
absl::string_view NameOf(Node node);

// "<state>".
std::string TagOf(Node node);

// Without blanks around it. Empty if it is absent.
std::string AttributeOf(Node node, const char* name);

// The parts of an attribute that is a list.
std::vector<std::string> ListOf(Node node, const char* name);

}  // namespace lockstep::statechart::scxml

#endif  // TESTER_MODELS_STATECHART_SCXML_DOCUMENT_H_
