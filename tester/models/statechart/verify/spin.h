// Runs SPIN, the C compiler and the verifier that they make, in a folder that is removed
// afterwards.
#ifndef TESTER_MODELS_STATECHART_VERIFY_SPIN_H_
#define TESTER_MODELS_STATECHART_VERIFY_SPIN_H_

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tester/models/statechart/verify/promela.h"
#include "vclock/base/scratch.h"
#include "vclock/base/subprocess.h"

namespace lockstep::statechart::verify {

struct Limits {
  size_t memory = size_t{1} << 30;
  int64_t depth = 0;     // In Promela statements. With 0, as deep as memory allows.
  double seconds = 600;  // For each search, and for each compile.
  std::function<bool()> keep_going = [] { return true; };
};

struct SpinResult {
  // kGaveUp has `why`, kBroken has `printed`, and kComplete has `unreached`.
  enum class End { kComplete, kBroken, kGaveUp };

  End end = End::kGaveUp;
  std::string why;
  std::string printed;                       // By a replay of the counterexample.
  std::map<std::string, int64_t> unreached;  // How many printfs of each word.
  int64_t states = 0;
  int64_t transitions = 0;
};

// In `printed`, before the steps that repeat.
inline constexpr char kStartOfCycle[] = "<<<<<START OF CYCLE>>>>>";

// The verifier is compiled when it is first needed, without optimisation since most searches take
// less time than that saves. It is compiled again only for a search that turns out to be long.
class SpinRunner {
 public:
  // `promela` and `limits` outlive it.
  SpinRunner(const Promela& promela, bool needs_cycles, const Limits& limits)
      : promela_(promela), needs_cycles_(needs_cycles), limits_(limits) {}

  // Reaching a limit is no error.
  absl::StatusOr<SpinResult> Run(const std::string& claim, bool find_cycles);

  double compile_seconds() const { return compile_seconds_; }

 private:
  // A limit that ends it is a kResourceExhausted, kDeadlineExceeded or kCancelled.
  absl::StatusOr<std::string> Execute(const subprocess::Words& command, double seconds);
  absl::Status Prepare();
  absl::Status Generate(const std::string& text, double seconds);
  absl::Status Compile(bool optimised);
  absl::StatusOr<std::string> SearchDeepEnough(const subprocess::Words& command);
  absl::StatusOr<SpinResult> Attempt(const std::string& claim, bool find_cycles);

  const Promela& promela_;
  bool needs_cycles_;
  const Limits& limits_;
  vclock::ScratchFolder folder_;
  absl::Status built_;
  std::set<std::string> too_hard_;  // Claims that were left out.
  bool is_optimised_ = false;
  int64_t depth_ = 50'000;  // The verifier clears its stack and hash table, so both begin small.
  double compile_seconds_ = 0;
};

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_SPIN_H_
