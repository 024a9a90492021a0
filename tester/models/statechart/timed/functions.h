// Lowers the data of a step program, and those parts of it that can run within one edge, to
// variables and terms of a model.
#ifndef TESTER_MODELS_STATECHART_TIMED_FUNCTIONS_H_
#define TESTER_MODELS_STATECHART_TIMED_FUNCTIONS_H_

#include <deque>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/timed/model/builder.h"

namespace lockstep::statechart::timed {

using TermKind = model::Term::Kind;
using Terms = std::vector<const model::Term*>;

// The length of a timer, if that is a variable that an input sets.
struct SetTime {
  int cell = kNone;
  vclock::Duration unit{};
  int64_t longest = 0;  // In `unit`. A value below 0 counts as 0.
};

// The base of the class that makes the automata.
class Functions {
 protected:
  // How a step tells a timer's process that it has started. Both are 0 once that has heard of it.
  struct Restart {
    int flag = kNone;
    int length = kNone;  // What the timer's SetTime was, if it has one.
  };

  // The program's cells become the model's first variables. Those with `names` are shown.
  Functions(model::Builder& builder, const steps::Program& program,
            const std::vector<SetTime>& set_times, const std::map<int, std::string>& names);

  // Adds a variable that is not shown.
  int AddHidden(const std::string& name, int64_t low, int64_t high, int32_t initial = 0);

  const model::Term* Make(TermKind kind, Terms operands) {
    return terms_.Make(kind, {}, std::move(operands));
  }
  const model::Term* Number(int64_t value) { return terms_.Constant(static_cast<int32_t>(value)); }
  const model::Term* Load(int variable) const { return loads_[variable]; }
  const model::Term* Is(int variable, int64_t number) {
    return terms_.Binary(model::Op::kEqual, {}, Load(variable), Number(number));
  }
  const model::Term* Store(int variable, const model::Term* value) {
    return Make(TermKind::kStore, {Number(variable), value});
  }
  const model::Term* Set(int variable, int64_t number) { return Store(variable, Number(number)); }

  // 0 or 1.
  const model::Term* Holds(const steps::Term& term) { return terms_.Truth(Value(term)); }

  // Whether it chooses nothing, gives no output and follows no transition, and so needs no edges.
  bool IsPlain(const steps::Operation& operation) const;

  // A call that runs plain operations of the program. Null if they do nothing.
  const model::Term* Run(std::span<const steps::Operation> operations);

  model::Builder& builder_;
  model::Terms& terms_ = builder_.terms;
  const steps::Program& program_;
  std::vector<Restart> restarts_;  // By timer.

 private:
  struct Fifo {
    int length = kNone;
    int front = kNone;
    const model::Function* push = nullptr;
    const model::Function* drop_front = nullptr;
  };

  int Add(const model::Variable& variable);
  void AddFifo(int number);
  bool IsPlain(const steps::Block& block) const;
  const model::Term* Value(const steps::Term& term);
  const model::Term* Statement(const steps::Operation& operation);
  const model::Term* Block(std::span<const steps::Operation> operations);
  const model::Term* If(const steps::Operation& operation);
  const model::Term* StartOrStop(int timer, bool starts);
  const model::Function* Define(const model::Term* body, model::Function function = {});
  const model::Term* Call(const model::Function* function, Terms arguments = {});

  const std::vector<SetTime>& set_times_;
  Terms loads_;  // By variable.
  Terms faults_;
  std::vector<Fifo> fifos_;
  std::vector<bool> is_plain_;                                              // By routine.
  absl::flat_hash_map<const steps::Operation*, const model::Term*> calls_;  // By what runs first.
  std::deque<model::Function> functions_;
};

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_FUNCTIONS_H_
