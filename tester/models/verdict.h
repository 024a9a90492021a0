// What a test or a verification says of a program or a design.
#ifndef TESTER_MODELS_VERDICT_H_
#define TESTER_MODELS_VERDICT_H_

#include <string>

namespace lockstep {

enum class Verdict { kPass, kFail, kInconclusive };

// As logs, results files and JSON have it.
inline std::string Name(Verdict verdict) {
  if (verdict == Verdict::kPass) return "pass";
  return verdict == Verdict::kFail ? "fail" : "inconclusive";
}

}  // namespace lockstep

#endif  // TESTER_MODELS_VERDICT_H_
