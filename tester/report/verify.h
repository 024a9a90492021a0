// What `lockstep verify` has found. Its text shows each trace as a message sequence chart.
#ifndef TESTER_REPORT_VERIFY_H_
#define TESTER_REPORT_VERIFY_H_

#include <functional>
#include <string>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/verify/result.h"
#include "tester/report/format.h"
#include "tester/report/outcome.h"

namespace lockstep::report {

// `name` is that of the JUnit suite, and `command` a shell line that repeats the verification.
Outcome OutcomeOf(const statechart::Design& design, const statechart::verify::Result& result,
                  const std::string& name, const std::string& command);

// Of a design that was only read and translated.
Outcome OutcomeOfTranslation(const statechart::Design& design, double seconds);

Outcome OutcomeOfVerifyError(const absl::Status& error);

// The check's findings and its trace.
std::string Details(const statechart::Design& design, const statechart::verify::Check& check);

// "deadlock", "states", "ltl".
const char* NameOf(statechart::verify::Check::Kind kind);

// What --json and the page have in common. They differ in how they name the parts of a step.
const char* NameOf(statechart::verify::TraceStep::Stimulus stimulus);
const char* NameOf(statechart::verify::TraceStep::Reaction reaction);
Json JsonOf(const statechart::verify::Check& check,
            const std::function<Json(const statechart::verify::TraceStep&)>& step_as_json);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_VERIFY_H_
