// Reads SCXML's data and executable content, for the last chart of the design, which has its
// states.
#ifndef TESTER_MODELS_STATECHART_SCXML_CONTENT_H_
#define TESTER_MODELS_STATECHART_SCXML_CONTENT_H_

#include <string>
#include <vector>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/scxml/document.h"

namespace lockstep::statechart::scxml {

void Declare(Document& document, Node data);

// Appends the children of a <transition>, <onentry> or <onexit>.
void AddActions(Document& document, Node holder, std::vector<Statement>& statements);

int EventNamed(Document& document, Node node, const std::string& name);

}  // namespace lockstep::statechart::scxml

#endif  // TESTER_MODELS_STATECHART_SCXML_CONTENT_H_
