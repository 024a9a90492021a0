// Lays what a system file says over what the charts say.
#ifndef TESTER_MODELS_STATECHART_INPUT_ASSEMBLY_H_
#define TESTER_MODELS_STATECHART_INPUT_ASSEMBLY_H_

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/input/system_file.h"
#include "tester/models/statechart/xmi/reader.h"

namespace lockstep::statechart {

// `design` holds the charts as they were read. Afterwards it is compiled.
absl::Status Assemble(const SystemFile& system, const ChartCatalogue& catalogue, Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_INPUT_ASSEMBLY_H_
