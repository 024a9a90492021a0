// Runs that go side by side may meet at a port, a socket or a lock that the spec does not name. The
// run that loses then fails through no fault of the program's. No list of such things is complete,
// so a campaign tells by experiment: a collision recurs in company and never alone, whereas a flaky
// program fails as often in both.
#ifndef TESTER_RUN_CAMPAIGN_COLLISIONS_H_
#define TESTER_RUN_CAMPAIGN_COLLISIONS_H_

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/run/campaign/workers.h"
#include "tester/run/run.h"

namespace lockstep::campaign {

// `recurrences` repeats the run so many times at once, and returns how many of them went wrong as
// it did, or nothing if the experiment must stop. For a program whose runs fail independently, at
// any rate, the chance of a true answer is below one in a thousand.
bool IsCollision(size_t jobs, absl::FunctionRef<std::optional<size_t>(size_t)> recurrences);

class CollisionCheck {
 public:
  // Does the task in so many workers at once. Returns their symptoms, or none after a signal.
  using Repeater = absl::FunctionRef<std::vector<std::string>(Task, size_t at_once)>;

  // Whether it is unknown if this symptom needs a collision.
  bool IsSuspect(const Reply& reply) const { return !genuine_.contains(reply.symptom); }

  // Requires that no other run is under way.
  bool HasCollided(const Reply& suspect, size_t jobs, Repeater repeat);

 private:
  std::set<std::string> genuine_ = {""};
};

// Whether two symptoms have the same KIND.
bool OfOneKind(const std::string& symptom, const std::string& other);

// One run of the experiment. Chance alone would seldom make two runs meet again at a lock that they
// hold for microseconds. So one of them stands still, in real time, at the virtual instant in
// question, while the others start later and pass through it. `play` makes the run as it is told.
// One that outlasts the trouble is cut short, and counts as a pass.
using Play =
    absl::FunctionRef<absl::StatusOr<run::Report>(const run::Options&, const run::Observers&)>;
absl::StatusOr<run::Report> Repeat(const run::Setup& setup, run::Options options,
                                   const Repetition& repetition, Play play);

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_COLLISIONS_H_
