// What the runs of a design come to: states, transitions, faults and the marks of claims.
#ifndef TESTER_MODELS_STATECHART_VERIFY_REACHED_H_
#define TESTER_MODELS_STATECHART_VERIFY_REACHED_H_

#include <map>
#include <set>
#include <string>
#include <utility>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/verify/model.h"
#include "tester/models/statechart/verify/promela.h"
#include "tester/models/statechart/verify/spin.h"
#include "tester/models/statechart/verify/trail.h"

namespace lockstep::statechart::verify {

struct Reached {
  std::set<int> faults;
  std::set<int> claims;
  std::set<std::pair<int, int>> vertices;  // With their charts.
  std::set<std::pair<int, int>> transitions;

  size_t size() const {
    return faults.size() + claims.size() + vertices.size() + transitions.size();
  }

  // Whether a plain claim is broken.
  bool Breaks(const Model& model, int claim) const;
};

// `search` is complete.
Reached ReachedBySpin(const Design& design, const Model& model, const Promela& promela,
                      const Search& search);

struct ReachedInTime {
  Reached reached;
  std::map<int, Trail> trails;  // A shortest one for each plain claim that is broken.
  std::string gap;              // Why more may be reached, or nothing.
};

// Those of the `untimed` that a run can come to in time.
ReachedInTime ConfirmInTime(const Design& design, const Model& model, const Reached& untimed,
                            const Limits& limits);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_REACHED_H_
