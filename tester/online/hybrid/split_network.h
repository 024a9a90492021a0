// A network of hybrid automata, split into the program and its environment.
#ifndef TESTER_ONLINE_HYBRID_SPLIT_NETWORK_H_
#define TESTER_ONLINE_HYBRID_SPLIT_NETWORK_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/hybrid/automaton.h"
#include "tester/online/action.h"

namespace lockstep::hybrid {

// A network as a spec sees it.
struct SplitNetwork {
  Network network;
  std::vector<bool> environment;  // By instance.

  // By variable. Without an environment the first are all false.
  std::vector<bool> up_to_program;    // Its value may hang on choices that the tester cannot see.
  std::vector<bool> read_by_program;  // In a guard, an invariant or an assignment.

  // The same, but an instance of the environment that depends on the program's outputs may give its
  // inputs at any time. Null if there is no such instance.
  std::shared_ptr<const SplitNetwork> untied;

  // The environment is the instances with these names, of these components or in these networks,
  // as written at `place`. An action with reals that names no label gets a label that no instance
  // has, so it can come at any time. Warnings are added to the drawing's.
  static absl::StatusOr<SplitNetwork> Bind(
      Network network, const std::vector<online::ActionDeclaration>& actions = {},
      const std::vector<std::string>& environment = {}, const std::string& place = "");

  bool HasEnvironment() const;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_SPLIT_NETWORK_H_
