#include "tester/online/result.h"

namespace lockstep::online {

std::string Name(Verdict verdict) {
  if (verdict == Verdict::kPass) return "pass";
  return verdict == Verdict::kFail ? "fail" : "inconclusive";
}

void Withdraw(Result& result, Cause cause, const std::string& why) {
  result.verdict = Verdict::kInconclusive;
  result.cause = cause;
  result.reason += ", but " + why;
}

void Coverage::Add(const Coverage& other) {
  if (edges.empty()) edges = other.edges;
  for (size_t process = 0; process < other.edges.size(); ++process) {
    for (size_t edge = 0; edge < other.edges[process].size(); ++edge) {
      if (other.edges[process][edge]) edges[process][edge] = true;
    }
  }
}

}  // namespace lockstep::online
