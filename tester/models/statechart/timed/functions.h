// Prints the data of a step program, and those parts of it that can run within one edge, as
// declarations in UPPAAL's language. Names are numbered, so no text of a chart is in them.
#ifndef TESTER_MODELS_STATECHART_TIMED_FUNCTIONS_H_
#define TESTER_MODELS_STATECHART_TIMED_FUNCTIONS_H_

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/inputs.h"

namespace lockstep::statechart::timed {

std::string CellName(int64_t cell);

// Of a flag that is set from the start of a timer until its automaton has heard of it.
std::string RestartName(int timer);

// Likewise, of the length that a timer had at its start, if that is a SetTime.
std::string NextLengthName(int timer);

// It can stand as an operand.
std::string Print(const steps::Term& term);

class Functions {
 public:
  Functions(const steps::Program& program, const std::vector<SetTime>& set_times);

  // Whether it chooses nothing, gives no output and follows no transition, and so needs no edges.
  bool IsPlain(const steps::Operation& operation) const;

  // An expression that runs plain operations. Empty if they do nothing.
  std::string Run(std::span<const steps::Operation> operations);

  // All that the expressions so far need. Line N + 1 raises the fault N, and the first variables
  // are the program's cells.
  const std::string& declarations() const { return declarations_; }

 private:
  bool IsPlain(const steps::Block& block) const;
  void DeclareFifo(int fifo);
  std::string Expression(const steps::Operation& operation);
  std::string StartOrStop(int timer, bool starts) const;
  std::string Statements(std::span<const steps::Operation> operations);
  std::string Define(const std::string& body);

  const steps::Program& program_;
  const std::vector<SetTime>& set_times_;
  std::vector<bool> is_plain_;      // By routine.
  std::vector<std::string> calls_;  // Likewise.
  absl::flat_hash_map<std::string, std::string> calls_by_body_;
  std::string declarations_;
};

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_FUNCTIONS_H_
