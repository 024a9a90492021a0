#include "tester/models/timed/model/machine.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace lockstep::model {
namespace {

[[gnu::cold]] std::string WhyInvalid(Op op, int32_t x, int32_t y) {
  if ((op == Op::kDivide || op == Op::kModulo) && y == 0) return "division by zero";
  if ((op == Op::kShiftLeft || op == Op::kShiftRight) && y < 0) {
    return absl::StrCat("shift by the negative amount ", y);
  }
  if (op == Op::kPower && y < 0) return absl::StrCat("negative exponent ", y);
  return absl::StrCat("the result for ", x, " and ", y, " does not fit in 32 bits");
}

// Before the instruction runs.
void ListAccesses(const Instruction& instruction, const int32_t* top,
                  std::vector<Access>& accesses) {
  const auto add = [&](int32_t address, int32_t size, bool writes) {
    if (SegmentOf(address) != Segment::kState) return;
    for (int32_t i = 0; i < size; ++i) accesses.push_back({address + i, writes});
  };
  switch (instruction.op) {
    case Op::kLoadState:
      return add(instruction.a, 1, false);
    case Op::kLoad:
      return add(top[0], 1, false);
    case Op::kStore:
      return add(top[-1], 1, true);
    case Op::kTakeBlock:
      return add(top[0], instruction.b, false);
    case Op::kCopy:
    case Op::kSameBlocks:
      add(top[0], instruction.a, false);
      return add(top[-1], instruction.a, instruction.op == Op::kCopy);
    default:
      return;
  }
}

}  // namespace

Machine::Machine(const Model& model) : model_(&model) { Resize(); }

void Machine::Resize() {
  locals_.resize(model_->program.locals.size());
  stack_.resize(model_->program.stack_size + 1);
}

bool Machine::Fail(std::string message) {
  failure_.message = std::move(message);
  return false;
}

[[gnu::cold]] bool Machine::FailOutside(const char* what, int32_t value, Range range,
                                        const std::string& name) {
  return Fail(absl::StrCat(what, " ", value, " is out of range [", range.lower, ",", range.upper,
                           "]", name.empty() ? "" : " for ", name));
}

bool Machine::CountSteps(int64_t steps) {
  steps_ += steps;
  return steps_ <= kMaxSteps ||
         Fail(absl::StrCat("endless loop: still running after ", kMaxSteps, " steps"));
}

inline bool Machine::Calculate(Op op, int32_t& x, int32_t y) {
  const int64_t result = Apply(op, x, y);
  if (!kAnyValue.Contains(result)) return Fail(WhyInvalid(op, x, y));
  x = static_cast<int32_t>(result);
  return true;
}

bool Machine::Store(int32_t address, int32_t value) {
  const auto store = [&](const auto& cell) {
    if (!cell.range.Contains(value)) return FailOutside("value", value, cell.range, cell.name);
    *Cell(address) = value;
    return true;
  };
  return SegmentOf(address) == Segment::kState ? store(model_->variables[address])
                                               : store(model_->program.locals[CellOf(address)]);
}

bool Machine::Copy(int32_t to, int32_t from, int32_t size) {
  for (int32_t i = 0; i < size; ++i) {
    if (!Store(to + i, *Cell(from + i))) return false;
  }
  return CountSteps(size);
}

bool Machine::Index(const Instruction& instruction, int32_t& base, int32_t index) {
  const Range range = {instruction.a, instruction.b};
  if (!range.Contains(index)) return FailOutside("index", index, range);
  base += (index - range.lower) * instruction.c;
  return true;
}

bool Machine::ResetClock(int32_t clock, int32_t value) {
  if (value < 0) {
    return Fail(absl::StrCat("clock ", model_->clocks[clock].name, " is set to the negative value ",
                             value));
  }
  effects_.resets.push_back({clock, value});
  return true;
}

bool Machine::SetRate(int32_t clock, int32_t rate) {
  if (rate == 0) effects_.stopped.push_back(clock);
  return rate == 0 || rate == 1 ||
         Fail(absl::StrCat("clock ", model_->clocks[clock].name, " gets rate ", rate,
                           ", but only 0 and 1 are supported"));
}

int32_t Machine::AddFormula(const Formula& formula) {
  if (decide_) return decide_(formula) ? 1 : 0;
  effects_.formulas.push_back(formula);
  return kFirstFormula + static_cast<int32_t>(effects_.formulas.size()) - 1;
}

int32_t Machine::Combine(Formula::Kind kind, int32_t first, int32_t second) {
  const int32_t neutral = kind == Formula::Kind::kBoth ? 1 : 0;
  if (first < kFirstFormula) return first == neutral ? second : first;
  if (second < kFirstFormula) return second == neutral ? first : second;
  return AddFormula({.kind = kind, .operands = {first, second}});
}

// Runs an instruction that does not jump.
[[gnu::always_inline]] inline bool Machine::Step(const Instruction& instruction, int32_t*& top) {
  using Kind = Formula::Kind;
  const int32_t a = instruction.a;
  switch (instruction.op) {
    case Op::kPush:
      *++top = a;
      return true;
    case Op::kPop:
      --top;
      return true;
    case Op::kDuplicate:
      top[1] = top[0];
      ++top;
      return true;
    case Op::kLoadState:
      *++top = segments_[0][a];
      return true;
    case Op::kLoadLocal:
      *++top = locals_[a];
      return true;
    case Op::kSetLocal:
      locals_[a] = *top--;
      return true;
    case Op::kLoad:
      *top = *Cell(*top);
      return true;
    case Op::kStore:
      --top;
      return Store(top[0], top[1]);
    case Op::kCopy:
      --top;
      return Copy(top[0], top[1], a);
    case Op::kTakeBlock:
      return Copy(a, *top--, instruction.b);
    case Op::kSameBlocks:
      --top;
      *top = std::equal(Cell(top[0]), Cell(top[0]) + a, Cell(top[1])) ? 1 : 0;
      return CountSteps(a);
    case Op::kIndex:
      --top;
      return Index(instruction, top[0], top[1]);
    case Op::kCheck:
      return Range{a, instruction.b}.Contains(*top) ||
             FailOutside("value", *top, {a, instruction.b});
    case Op::kFail:
      return Fail(model_->program.messages[a]);
    case Op::kConstrain:
      top -= 2;
      effects_.constraints.push_back({top[0], top[1], top[2], a != 0});
      *top = 1;
      return true;
    case Op::kResetClock:
      --top;
      return ResetClock(std::exchange(top[0], top[1]), top[1]);
    case Op::kSetRate:
      --top;
      return SetRate(std::exchange(top[0], 1), top[1]);
    case Op::kAtom:
      top -= 2;
      *top = AddFormula({.constraint = {top[0], top[1], top[2], a != 0}});
      return true;
    case Op::kDeadlock:
      *++top = AddFormula({.kind = a == 0 ? Kind::kDeadlock : Kind::kNoDeadlock});
      return true;
    case Op::kBoth:
    case Op::kEither:
      --top;
      *top = Combine(instruction.op == Op::kBoth ? Kind::kBoth : Kind::kEither, top[0], top[1]);
      return true;
    default:
      --top;
      return Calculate(instruction.op, top[0], top[1]);
  }
}

template <bool kLists>
[[gnu::always_inline]] inline bool Machine::Execute(
    Code code, int32_t* state, [[maybe_unused]] std::vector<Access>* accesses) {
  const Program& program = model_->program;
  segments_ = {state, locals_.data(), const_cast<int32_t*>(program.constants.data())};
  returns_.clear();
  steps_ = 0;
  const Instruction* const first = program.instructions.data();
  const Instruction* next = first + code.start;
  int32_t* top = stack_.data();
  while (true) {
    const Instruction& instruction = *next++;
    bool valid = true;
    switch (instruction.op) {
      case Op::kJump:
        next = first + instruction.a;
        break;
      case Op::kJumpIfFalse:
        if (*top-- == 0) next = first + instruction.a;
        break;
      case Op::kJumpIfTrue:
        if (*top-- != 0) next = first + instruction.a;
        break;
      case Op::kCall:
        returns_.push_back(next);
        [[fallthrough]];
      case Op::kRepeat:
        next = first + instruction.a;
        valid = CountSteps(1);
        break;
      case Op::kReturn:
        if (returns_.empty()) {
          result_ = *top;
          return true;
        }
        next = returns_.back();
        returns_.pop_back();
        break;
      default:
        if constexpr (kLists) ListAccesses(instruction, top, *accesses);
        valid = Step(instruction, top);
    }
    if (!valid) {
      failure_.place = program.places[&instruction - first];
      return false;
    }
  }
}

bool Machine::Run(Code code, int32_t* state) { return Execute<false>(code, state, nullptr); }

bool Machine::Run(Code code, int32_t* state, std::vector<Access>& accesses) {
  return Execute<true>(code, state, &accesses);
}

}  // namespace lockstep::model
