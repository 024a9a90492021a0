#include "tester/models/statechart/timed/functions.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/text/source.h"

namespace lockstep::statechart::timed {
namespace {

using model::Op;

model::Range RangeOf(int64_t low, int64_t high) {
  return {static_cast<int32_t>(low), static_cast<int32_t>(high)};
}

}  // namespace

Functions::Functions(model::Builder& builder, const steps::Program& program,
                     const std::vector<SetTime>& set_times, const std::map<int, std::string>& names)
    : builder_(builder), program_(program), set_times_(set_times) {
  for (const auto& [kind, where, about] : program.faults) {
    const int source =
        Append(builder.model.sources, {where.empty() ? builder.model.file : where, 0});
    const char* lead =
        kind == steps::FaultSite::Kind::kLimit ? "too large: " : "a fault of the design: ";
    faults_.push_back(builder.Failure(TermKind::kFail, {source}, lead + text::OneLine(about)));
  }
  for (int number = 0; const steps::Cell& cell : program.cells) {
    const auto initial = static_cast<int32_t>(cell.initial);
    if (const auto shown = names.find(number++); shown != names.end()) {
      Add({shown->second, RangeOf(cell.low, cell.high), initial});
    } else {
      AddHidden(cell.name, cell.low, cell.high, initial);
    }
  }
  for (size_t i = 0; i < set_times.size(); ++i) {
    Restart& restart = restarts_.emplace_back(Restart{AddHidden(absl::StrCat("restart", i), 0, 1)});
    if (set_times[i].cell == kNone) continue;
    restart.length = AddHidden(absl::StrCat("next", i), 0, set_times[i].longest);
  }
  for (int fifo = 0; fifo < std::ssize(program.fifos); ++fifo) AddFifo(fifo);
  for (const steps::Routine& routine : program.routines) {
    is_plain_.push_back(IsPlain(routine.body));
    if (is_plain_.back()) Run(routine.body);  // In order, so that none is lowered inside another.
  }
}

int Functions::Add(const model::Variable& variable) {
  const int number = builder_.AddVariable(variable);
  loads_.push_back(Make(TermKind::kLoad, {Number(number)}));
  return number;
}

int Functions::AddHidden(const std::string& name, int64_t low, int64_t high, int32_t initial) {
  return Add({"(" + name + ")", RangeOf(low, high), initial, /*process=*/0});
}

// Entries move to the front and leave zeros behind, so that equal queues are equal states.
void Functions::AddFifo(int number) {
  const int size = program_.fifos[number].size;
  const steps::Cell& like = program_.cells[program_.fifos[number].like];
  Fifo& fifo = fifos_.emplace_back();
  fifo.length = AddHidden(absl::StrCat("length", number), 0, size);
  fifo.front = fifo.length + 1;
  for (int i = 0; i < size; ++i) {
    AddHidden(absl::StrCat("entries", number, "[", i, "]"), like.low, like.high);
  }
  const auto load = [&](const model::Term* address) { return Make(TermKind::kLoad, {address}); };
  const auto plus = [&](const model::Term* term, int more) {
    return terms_.Binary(Op::kAdd, {}, term, Number(more));
  };
  const auto entry = [&](const model::Term* index) {
    return terms_.Element({}, Number(fifo.front), index, {0, size - 1});
  };
  const auto put = [&](const model::Term* index, const model::Term* value) {
    return Make(TermKind::kStore, {entry(index), value});
  };
  const model::Term* length = Load(fifo.length);

  const int32_t pushed = builder_.AddLocal({"entry", RangeOf(like.low, like.high)});
  fifo.push = Define(Make(TermKind::kSequence,
                          {put(length, load(Number(pushed))), Store(fifo.length, plus(length, 1))}),
                     {.parameters = {{.cell = model::CellOf(pushed)}}});

  const int32_t counter = builder_.AddLocal({"i", {0, size}});
  const model::Term* i = load(Number(counter));
  const model::Term* shift =
      Make(TermKind::kLoop, {terms_.Binary(Op::kLess, {}, i, length),
                             put(i, load(entry(plus(i, 1)))), Store(counter, plus(i, 1))});
  fifo.drop_front =
      Define(Make(TermKind::kSequence, {Store(fifo.length, plus(length, -1)), Set(counter, 0),
                                        shift, put(length, Number(0))}));
}

const model::Function* Functions::Define(const model::Term* body, model::Function function) {
  builder_.DefineFunction(functions_.emplace_back(std::move(function)), body, /*has_result=*/false);
  return &functions_.back();
}

const model::Term* Functions::Call(const model::Function* function, Terms arguments) {
  return terms_.Add(
      {.kind = TermKind::kCall, .operands = std::move(arguments), .function = function});
}

const model::Term* Functions::Value(const steps::Term& term) {
  using Kind = steps::Term::Kind;
  const bool connects = term.kind == Kind::kAnd || term.kind == Kind::kOr;
  Terms operands = Map(term.operands,
                       [&](const steps::Term& one) { return connects ? Holds(one) : Value(one); });
  switch (term.kind) {
      // clang-format off
    case Kind::kConstant:    return Number(term.number);
    case Kind::kCell:        return loads_[term.number];
    case Kind::kLength:      return Load(fifos_[term.number].length);
    case Kind::kNot:         return terms_.Not(operands[0]);
    case Kind::kBinary:      return terms_.Binary(term.op, {}, operands[0], operands[1]);
    case Kind::kAnd:         return Make(TermKind::kAnd, std::move(operands));
    case Kind::kOr:          return Make(TermKind::kOr, std::move(operands));
    case Kind::kConditional: break;
      // clang-format on
  }
  return Make(TermKind::kConditional, std::move(operands));
}

bool Functions::IsPlain(const steps::Block& block) const {
  return std::ranges::all_of(block, [&](const steps::Operation& one) { return IsPlain(one); });
}

bool Functions::IsPlain(const steps::Operation& operation) const {
  using Kind = steps::Operation::Kind;
  if (operation.kind == Kind::kChoose || operation.kind == Kind::kOutput) return false;
  if (operation.kind == Kind::kCall) return is_plain_[operation.index];
  if (operation.kind == Kind::kNote) {
    return program_.notes[operation.index].kind != steps::Note::Kind::kTransition;
  }
  return IsPlain(operation.otherwise) &&
         std::ranges::all_of(operation.options,
                             [&](const steps::Option& option) { return IsPlain(option.body); });
}

// As a function they have their code once, however many edges run them.
const model::Term* Functions::Run(std::span<const steps::Operation> operations) {
  if (operations.empty()) return nullptr;
  if (const auto known = calls_.find(operations.data()); known != calls_.end())
    return known->second;
  const model::Term* body = Block(operations);
  return calls_[operations.data()] = body->operands.empty() ? nullptr : Call(Define(body));
}

const model::Term* Functions::Block(std::span<const steps::Operation> operations) {
  Terms statements;
  for (const steps::Operation& operation : operations) {
    if (const model::Term* statement = Statement(operation)) statements.push_back(statement);
  }
  return Make(TermKind::kSequence, std::move(statements));
}

// Null if it does nothing.
const model::Term* Functions::Statement(const steps::Operation& operation) {
  using Kind = steps::Operation::Kind;
  const int index = operation.index;
  switch (operation.kind) {
    case Kind::kAssign:
      return Store(index, Value(operation.value));
    case Kind::kIf:
      return If(operation);
    case Kind::kWhile: {
      const auto& [guard, body] = operation.options[0];
      return Make(TermKind::kLoop, {Value(guard), Block(body), Number(0)});
    }
    case Kind::kCall:
      return Run(program_.routines[index].body);
    case Kind::kPush:
      return Call(fifos_[index].push, {Value(operation.value)});
    case Kind::kPop:
      return Make(TermKind::kSequence, {Store(operation.target, Load(fifos_[index].front)),
                                        Call(fifos_[index].drop_front)});
    case Kind::kStartTimer:
    case Kind::kStopTimer:
      return StartOrStop(index, operation.kind == Kind::kStartTimer);
    case Kind::kFault:
      return faults_[index];
    default:
      return nullptr;
  }
}

// Several options are a function that each returns from, since thousands would nest too deeply.
const model::Term* Functions::If(const steps::Operation& operation) {
  const model::Term* otherwise = Block(operation.otherwise);
  if (operation.options.size() == 1) {
    const auto& [guard, body] = operation.options[0];
    return Make(TermKind::kConditional, {Value(guard), Block(body), otherwise});
  }
  const model::Term* done = Make(TermKind::kReturn, {Number(0)});
  Terms tests;
  for (const auto& [guard, body] : operation.options) {
    const model::Term* then = Make(TermKind::kSequence, {Block(body), done});
    tests.push_back(Make(TermKind::kConditional, {Value(guard), then, Number(0)}));
  }
  tests.push_back(otherwise);
  return Call(Define(Make(TermKind::kSequence, std::move(tests))));
}

const model::Term* Functions::StartOrStop(int timer, bool starts) {
  const model::Term* runs = Number(starts ? 1 : 0);
  Terms updates = {Store(program_.timers[timer].cell, runs), Store(restarts_[timer].flag, runs)};
  if (const int cell = set_times_[timer].cell; cell != kNone) {
    const model::Term* zero = Number(0);
    updates.push_back(Store(restarts_[timer].length,
                            starts ? terms_.Binary(Op::kMaximum, {}, Load(cell), zero) : zero));
  }
  return Make(TermKind::kSequence, std::move(updates));
}

}  // namespace lockstep::statechart::timed
