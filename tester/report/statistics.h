// What the statistics of one run or of a campaign say. docs/profiles.md explains the figures.
#ifndef TESTER_REPORT_STATISTICS_H_
#define TESTER_REPORT_STATISTICS_H_

#include <string>

#include "tester/report/format.h"
#include "tester/run/statistics/assessment.h"

namespace lockstep::report {

// Whole lines, or nothing if nothing was asked.
std::string StatisticsText(const statistics::Assessment& assessment);

Json StatisticsJson(const statistics::Assessment& assessment);

// A clause. Requires a claim.
std::string ClaimInWords(const statistics::Assessment& assessment);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_STATISTICS_H_
