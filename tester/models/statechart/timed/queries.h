// Users' queries over the states and variables of a design.
#ifndef TESTER_MODELS_STATECHART_TIMED_QUERIES_H_
#define TESTER_MODELS_STATECHART_TIMED_QUERIES_H_

#include <string>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/timed/model/model.h"

namespace lockstep::statechart::timed {

struct ParsedQuery {
  model::Query::Kind kind = model::Query::Kind::kPossibly;
  steps::Term goal;  // As model::Query has it.
};

// Unless the query sees inside steps, the program learns to remember a goal that held in a
// transient state. An error has no place.
absl::StatusOr<ParsedQuery> ParseQuery(const Design& design, steps::Program& program,
                                       std::string query, bool sees_inside_steps);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_QUERIES_H_
