// Reads files of charts into one design, each with the reader for its kind.
#ifndef TESTER_MODELS_STATECHART_INPUT_CHART_FILES_H_
#define TESTER_MODELS_STATECHART_INPUT_CHART_FILES_H_

#include <vector>

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Adds the charts that are `wanted`, or with none named all that are not another's part.
absl::Status ReadChartFiles(const std::vector<Text>& files, const std::vector<Text>& wanted,
                            Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_INPUT_CHART_FILES_H_
