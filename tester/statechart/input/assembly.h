// Lays what a system file says over what the charts say.
#ifndef TESTER_STATECHART_INPUT_ASSEMBLY_H_
#define TESTER_STATECHART_INPUT_ASSEMBLY_H_

#include "absl/status/status.h"
#include "tester/statechart/design.h"
#include "tester/statechart/input/system_file.h"
#include "tester/statechart/xmi/reader.h"

namespace lockstep::statechart {

// `design` holds the charts as they were read. Afterwards it is compiled.
absl::Status Assemble(const SystemFile& system, const ChartCatalogue& catalogue, Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_STATECHART_INPUT_ASSEMBLY_H_
