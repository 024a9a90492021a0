#include "tester/models/statechart/steps/machine.h"

#include <algorithm>

namespace lockstep::statechart::steps {
namespace {

// One pass through a step. It takes the options given, and after those the first that is possible.
class Pass {
 public:
  Pass(const Program& program, const State& state, const StepChoice& choice)
      : program_(program), successor_{.choice = choice, .state = state} {
    Run(choice.step == kNone ? program.start : program.steps[choice.step].body);
    Run(program.after);
  }

  Successor& successor() { return successor_; }
  bool FollowedExactly(const StepChoice& choice) const {
    return valid_ && used_ == choice.options.size();
  }

  // The choice that comes after this one, counting through the options like an odometer.
  std::optional<StepChoice> Next() const {
    if (next_ == kNone) return std::nullopt;
    StepChoice choice = successor_.choice;
    choice.options.resize(next_at_);
    choice.options.push_back(next_);
    return choice;
  }

 private:
  int32_t Value(const Term& term) const {
    return static_cast<int32_t>(Evaluate(term, successor_.state));
  }

  bool Going() const { return valid_ && successor_.state.fault == kNone; }

  void Run(const Block& block) {
    for (auto it = block.begin(); it != block.end() && Going(); ++it) Run(*it);
  }

  void Run(const Operation& operation) {
    using Kind = Operation::Kind;
    State& state = successor_.state;
    const int index = operation.index;
    switch (operation.kind) {
      case Kind::kAssign:
        state.cells[index] = Value(operation.value);
        return;
      case Kind::kIf:
      case Kind::kChoose:
        return Branch(operation);
      case Kind::kWhile:
        while (Going() && Value(operation.options[0].guard) != 0) Run(operation.options[0].body);
        return;
      case Kind::kCall:
        return Run(program_.routines[index].body);
      case Kind::kPush:
        return state.fifos[index].push_back(Value(operation.value));
      case Kind::kPop:
        state.cells[operation.target] = state.fifos[index].front();
        state.fifos[index].erase(state.fifos[index].begin());
        return;
      case Kind::kStartTimer:
      case Kind::kStopTimer:
        state.cells[program_.timers[index].cell] = operation.kind == Kind::kStartTimer;
        return;
      case Kind::kOutput:
        return;
      case Kind::kFault:
        state.fault = index;
        return;
      case Kind::kNote:
        return successor_.notes.push_back({index, Value(operation.value)});
    }
  }

  void Branch(const Operation& operation) {
    std::vector<int> open;
    for (int i = 0; i < std::ssize(operation.options); ++i) {
      if (Value(operation.options[i].guard) == 0) continue;
      if (operation.kind == Operation::Kind::kIf) return Run(operation.options[i].body);
      open.push_back(i);
    }
    if (open.empty()) return Run(operation.otherwise);
    std::vector<int>& options = successor_.choice.options;
    if (used_ == options.size()) options.push_back(open[0]);
    const int taken = options[used_];
    if (taken < open.back()) {
      next_at_ = used_;
      next_ = *std::ranges::upper_bound(open, taken);
    }
    ++used_;
    valid_ = std::ranges::binary_search(open, taken);
    if (valid_) Run(operation.options[taken].body);
  }

  const Program& program_;
  Successor successor_;
  size_t next_at_ = 0;  // The last choice with an option left, which is `next_`.
  int next_ = kNone;
  size_t used_ = 0;
  bool valid_ = true;
};

bool IsPossible(const Program& program, const State& state, int step) {
  return state.fault == kNone &&
         (step == kNone || Evaluate(program.steps[step].condition, state) != 0);
}

}  // namespace

State InitialState(const Program& program) {
  State state;
  for (const Cell& cell : program.cells) state.cells.push_back(static_cast<int32_t>(cell.initial));
  state.fifos.resize(program.fifos.size());
  return state;
}

int64_t Evaluate(const Term& term, const State& state) {
  using Kind = Term::Kind;
  const auto holds = [&](const Term& operand) { return Evaluate(operand, state) != 0; };
  const std::vector<Term>& operands = term.operands;
  switch (term.kind) {
    case Kind::kConstant:
      return term.number;
    case Kind::kCell:
      return state.cells[term.number];
    case Kind::kLength:
      return std::ssize(state.fifos[term.number]);
    case Kind::kNot:
      return !holds(operands[0]);
    case Kind::kAnd:
      return std::ranges::all_of(operands, holds);
    case Kind::kOr:
      return std::ranges::any_of(operands, holds);
    case Kind::kConditional:
      return Evaluate(operands[holds(operands[0]) ? 1 : 2], state);
    default:
      return model::Apply(term.op, Evaluate(operands[0], state), Evaluate(operands[1], state));
  }
}

std::vector<int> ActiveStates(const ObjectView& object, const State& state) {
  std::vector<int> states;
  for (int vertex = 0; vertex < std::ssize(object.active); ++vertex) {
    if (Evaluate(object.active[vertex], state) != 0) states.push_back(vertex);
  }
  return states;
}

bool ForEachSuccessor(const Program& program, const State& state, int step,
                      absl::FunctionRef<bool(Successor&)> visit) {
  if (!IsPossible(program, state, step)) return true;
  for (std::optional<StepChoice> choice = StepChoice{.step = step}; choice;) {
    Pass pass(program, state, *choice);
    choice = pass.Next();
    if (!visit(pass.successor())) return false;
  }
  return true;
}

std::optional<Successor> Follow(const Program& program, const State& state,
                                const StepChoice& choice) {
  if (!IsPossible(program, state, choice.step)) return std::nullopt;
  Pass pass(program, state, choice);
  if (!pass.FollowedExactly(choice)) return std::nullopt;
  return std::move(pass.successor());
}

}  // namespace lockstep::statechart::steps
