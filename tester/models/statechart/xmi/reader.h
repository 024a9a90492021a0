// xmi/ reads UML state machines, with their classes, objects and queues, from XMI 1.0 to 2.5 as
// Papyrus, MagicDraw, Enterprise Architect, StarUML and ArgoUML write it. What a chart cannot hold
// is an error if leaving it out would change the behaviour, and otherwise a warning.
#ifndef TESTER_MODELS_STATECHART_XMI_READER_H_
#define TESTER_MODELS_STATECHART_XMI_READER_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"
#include "tester/text/xml_file.h"

namespace lockstep::statechart {

inline constexpr int kMaxObjects = 250;

// The charts of all the files of a design.
struct ChartCatalogue {
  // Notes a chart that could be wanted, and returns its name. That has a number added if it is
  // taken, since tools give every new machine the same name.
  std::string Offer(const std::string& name);

  std::vector<std::string> wanted;  // If it is empty, all that are not another's part.
  std::vector<std::string> offered;
  std::map<int, int> package_queues;  // For each chart whose package has one.
};

// The warning for a chart to which Offer() gave another name.
std::string Renamed(const std::string& own, const std::string& given);

absl::StatusOr<Queue::Policy> ParsePolicy(absl::string_view text);

// Adds to a design that is yet to be compiled.
class XmiReader {
 public:
  XmiReader(ChartCatalogue& catalogue, Design& design);
  ~XmiReader();

  absl::Status AddCharts(text::XmlFile file);

  // Comes last, since an instance may be in another file than its class. It adds only the objects
  // and queues that the files declare.
  absl::Status AddObjects();

 private:
  struct Files;

  ChartCatalogue& catalogue_;
  Design& design_;
  std::unique_ptr<Files> files_;
};

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_XMI_READER_H_
