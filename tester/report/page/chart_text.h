// The labels that a drawing of a statechart shows.
#ifndef TESTER_REPORT_PAGE_CHART_TEXT_H_
#define TESTER_REPORT_PAGE_CHART_TEXT_H_

#include <string>
#include <vector>

#include "tester/models/statechart/design.h"

namespace lockstep::report::page {

// "go, after(5s)".
std::string TextOf(const std::vector<statechart::Trigger>& triggers);

// The designer's own text. SCXML has elements in its place, which are worded as UML's actions.
std::string TextOf(const statechart::Behaviour& behaviour, const statechart::Design& design,
                   const statechart::Chart& chart);

}  // namespace lockstep::report::page

#endif  // TESTER_REPORT_PAGE_CHART_TEXT_H_
