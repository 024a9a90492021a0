// Reads SCXML's data and executable content.
#ifndef TESTER_MODELS_STATECHART_SCXML_CONTENT_H_
#define TESTER_MODELS_STATECHART_SCXML_CONTENT_H_

#include <string>
#include <vector>

#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/scxml/document.h"

namespace lockstep::statechart::scxml {

inline constexpr size_t kMaxVariables = 1000;
inline constexpr int kMaxBranchNesting = 256;  // Each <elseif> is one more level.

// For the last chart of a design, once that has its states. Errors go to the document.
class ContentReader {
 public:
  ContentReader(Document& document, Design& design);

  void Declare(Node data);

  // Appends the children of a <transition>, <onentry> or <onexit>.
  void AddActions(Node holder, std::vector<Statement>& statements);

  int EventNamed(Node node, const std::string& name);

 private:
  void AddAction(Node node, int depth, std::vector<Statement>& statements);
  void AddIf(Node node, int depth, std::vector<Statement>& statements);
  Statement Assign(Node node);
  Statement Send(Node node);
  Expression Parse(Node node, const std::string& text);
  void RefuseExpression(Node node, const std::string& text, const absl::Status& why);
  std::string ValueTextOf(Node node);
  void CheckLog(Node log);
  std::string Literal(Node node, const std::string& name, bool is_needed);

  Document& document_;
  Design& design_;
  const Scope scope_;
};

}  // namespace lockstep::statechart::scxml

#endif  // TESTER_MODELS_STATECHART_SCXML_CONTENT_H_
