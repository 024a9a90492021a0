// SpaceEx's expressions as trees, before their names mean anything.
#ifndef TESTER_MODELS_HYBRID_SPACEEX_SYNTAX_H_
#define TESTER_MODELS_HYBRID_SPACEEX_SYNTAX_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/text/source.h"

namespace lockstep::spaceex {

struct Node {
  enum class Kind {
    kNumber,
    kName,
    kPrimed,
    kCall,  // Its parts are the arguments.
    kNegation,
    kPower,
    kProduct,
    kSum,
    kComparison,  // Also a chain of them, and an assignment.
    kAnd,
    kOr,
  };

  Kind kind = Kind::kAnd;
  std::string word;  // The number or the name.
  std::vector<Node> parts;
  std::vector<std::string> operators;  // One fewer than the parts.
  int begin = 0;
  int end = 0;
};

// A blank text gives a conjunction of nothing.
absl::StatusOr<Node> Parse(const text::Source& source);

}  // namespace lockstep::spaceex

#endif  // TESTER_MODELS_HYBRID_SPACEEX_SYNTAX_H_
