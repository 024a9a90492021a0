// xmi/ reads UML state machines, with their classes, objects and queues, from XMI 1.0 to 2.5 as
// Papyrus, MagicDraw, Enterprise Architect, StarUML and ArgoUML write it. Their files differ mostly
// in spelling, and in what they leave out, so there is one reader and not one for each tool:
// element.h hides the spelling, and the rest asks for each property under all its names, with a
// tool's quirk next to the rule that it bends. Guards and actions stay texts, for Compile(). What a
// chart cannot hold is an error if leaving it out would change the behaviour, and else a warning.
#ifndef TESTER_MODELS_STATECHART_XMI_READER_H_
#define TESTER_MODELS_STATECHART_XMI_READER_H_

#include <deque>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/objects.h"
#include "tester/text/xml_file.h"

namespace lockstep::statechart::xmi {

// The charts of all the files of a design.
struct ChartCatalogue {
  // Notes a chart that could be wanted, and returns its name. That has a number added if it is
  // taken, since tools give every new machine the same name.
  std::string Offer(const std::string& name);

  std::vector<std::string> wanted;  // If it is empty, all that are not another's part.
  std::vector<std::string> offered;
};

// The warning for a chart to which Offer() gave another name.
std::string Renamed(const std::string& own, const std::string& given);

// Adds to a design that is yet to be compiled.
class Reader {
 public:
  Reader(ChartCatalogue& catalogue, Design& design) : catalogue_(catalogue), design_(design) {}

  absl::Status AddCharts(text::XmlFile file);

  // Comes last, since an instance may be in another file than its class. It adds only the objects
  // and queues that the files declare.
  absl::Status AddObjects();

 private:
  ChartCatalogue& catalogue_;
  Design& design_;
  Project project_{design_};
  std::vector<const Document*> documents_;
  std::deque<VariableReader> variables_;  // One for each file.
  std::vector<Classifier> classifiers_;
};

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_READER_H_
