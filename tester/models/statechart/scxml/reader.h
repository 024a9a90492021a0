// scxml/ reads SCXML with integer data, conditions and delays. Anything else is refused by name,
// since leaving it out would change what the chart does: document.h holds each element against a
// table of what it may have. SCXML is a program and not a drawing, so content.h writes statements
// directly, where UML has texts to compile. What the standard leaves implicit, a default initial
// state or a done event, becomes an ordinary arrow or statement here, so that nothing later needs a
// rule for it.
#ifndef TESTER_MODELS_STATECHART_SCXML_READER_H_
#define TESTER_MODELS_STATECHART_SCXML_READER_H_

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"
#include "tester/text/xml_file.h"

namespace lockstep::statechart {

// Adds one chart, with its variables and events, to `design`, which is yet to be compiled. The
// chart is named by its `name`, or else after the file. Design::files is left to the caller.
//
// A <send> to "#_parent" is a broadcast if the design has several objects, and otherwise an output.
// One to "#_NAME" or "#_scxml_NAME" goes to the object NAME, which Compile() looks up.
absl::Status ReadScxml(const text::XmlFile& file, Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_SCXML_READER_H_
