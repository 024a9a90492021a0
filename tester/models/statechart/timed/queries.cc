#include "tester/models/statechart/timed/queries.h"

#include <utility>

#include "re2/re2.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/formula.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart::timed {

absl::StatusOr<ParsedQuery> ParseQuery(const Design& design, steps::Program& program,
                                       std::string query, bool sees_inside_steps) {
  RE2::GlobalReplace(&query, R"(("[^"]*"|'[^']*')|//.*|(?s:/\*.*?\*/))", R"(\1)");
  re2::StringPiece rest = query;
  const bool always = RE2::Consume(&rest, R"(\s*A\s*\[\s*\])");
  if (!always && !RE2::Consume(&rest, R"(\s*E\s*<\s*>)")) {
    return absl::InvalidArgumentError(
        "a query starts with E<> or A[], as in 'A[] not deadlock'; lockstep verify --ltl has more");
  }
  steps::NamedStates named;
  const steps::Term deadlock = steps::Read(kNone);  // It stands for the word, until it is replaced.
  ASSIGN_OR_RETURN(
      const steps::Formula condition,
      steps::ParseFormula({rest.data(), rest.size()}, design, program, deadlock, &named));
  if (condition.kind != steps::Formula::Kind::kAtom) {
    return absl::InvalidArgumentError(
        "it speaks of more than one moment, which needs lockstep verify --ltl");
  }
  const steps::Term wanted = always ? steps::Not(condition.atom) : condition.atom;
  steps::Term goal = steps::Replace(wanted, deadlock, steps::All({program.idle, program.stuck}));
  if (!sees_inside_steps) {
    // No design is deadlocked in the middle of a step.
    const steps::Term inside = steps::Replace(wanted, deadlock, steps::Number(0));
    goal = steps::Any({goal, steps::HeldInPassing(program, named, inside)});
  }
  return ParsedQuery{always ? model::Query::Kind::kAlways : model::Query::Kind::kPossibly,
                     std::move(goal)};
}

}  // namespace lockstep::statechart::timed
