#include "tester/models/statechart/timed/functions.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace lockstep::statechart::timed {
namespace {

// As in C, the least integer has no literal.
std::string Literal(int64_t number) {
  return number < 0 ? absl::StrCat("(", number + 1, " - 1)") : absl::StrCat(number);
}

std::string TypeOf(const steps::Cell& cell) {
  return absl::StrCat("int[", Literal(cell.low), ", ", Literal(cell.high), "]");
}

}  // namespace

std::string CellName(int64_t cell) { return absl::StrCat("cell", cell); }
std::string RestartName(int timer) { return absl::StrCat("restart", timer); }
std::string NextLengthName(int timer) { return absl::StrCat("next", timer); }

std::string Print(const steps::Term& term) {
  using Kind = steps::Term::Kind;
  std::vector<std::string> operands;
  std::ranges::transform(term.operands, std::back_inserter(operands), Print);
  const auto between = [&](const char* sign) { return "(" + absl::StrJoin(operands, sign) + ")"; };
  switch (term.kind) {
    case Kind::kConstant:
      return Literal(term.number);
    case Kind::kCell:
      return CellName(term.number);
    case Kind::kLength:
      return absl::StrCat("length", term.number);
    case Kind::kNot:
      return "(!" + operands[0] + ")";
    case Kind::kAdd:
      return between(" + ");
    case Kind::kSubtract:
      return between(" - ");
    case Kind::kMultiply:
      return between(" * ");
    case Kind::kDivide:
      return between(" / ");
    case Kind::kRemainder:
      return between(" % ");
    case Kind::kLess:
      return between(" < ");
    case Kind::kAtMost:
      return between(" <= ");
    case Kind::kEqual:
      return between(" == ");
    case Kind::kAnd:
      return between(" && ");
    case Kind::kOr:
      return between(" || ");
    case Kind::kConditional:
      break;
  }
  return absl::Substitute("($0 ? $1 : $2)", operands[0], operands[1], operands[2]);
}

Functions::Functions(const steps::Program& program, const std::vector<SetTime>& set_times)
    : program_(program), set_times_(set_times) {
  for (size_t fault = 0; fault < program.faults.size(); ++fault) {
    absl::StrAppend(&declarations_, "void fault", fault, "() { assert(false); }\n");
  }
  for (int number = 0; const steps::Cell& cell : program.cells) {
    absl::StrAppend(&declarations_, TypeOf(cell), " ", CellName(number++), " = ",
                    Literal(cell.initial), ";\n");
  }
  for (int timer = 0; timer < std::ssize(program.timers); ++timer) {
    absl::StrAppend(&declarations_, "bool ", RestartName(timer), ";\n");
    if (set_times[timer].cell == kNone) continue;
    absl::StrAppend(&declarations_, "int[0, ", LongestOf(program, set_times[timer]), "] ",
                    NextLengthName(timer), ";\n");
  }
  for (int fifo = 0; fifo < std::ssize(program.fifos); ++fifo) DeclareFifo(fifo);
  for (const steps::Routine& routine : program.routines) {
    is_plain_.push_back(IsPlain(routine.body));
    calls_.push_back(is_plain_.back() ? Run(routine.body) : "");
  }
}

// Entries move to the front and leave zeros behind, so that equal queues are equal states.
void Functions::DeclareFifo(int fifo) {
  absl::SubstituteAndAppend(&declarations_, R"(int[0, $1] length$0;
$2 entries$0[$1];
void push$0($2 entry) { entries$0[length$0] = entry; length$0++; }
$2 pop$0() {
  $2 front = entries$0[0];
  int[0, $1] i;
  length$0--;
  for (i = 0; i < length$0; i++) entries$0[i] = entries$0[i + 1];
  entries$0[length$0] = 0;
  return front;
}
)",
                            fifo, program_.fifos[fifo].size,
                            TypeOf(program_.cells[program_.fifos[fifo].like]));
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
  return IsPlain(operation.body) && IsPlain(operation.otherwise) &&
         std::ranges::all_of(operation.options,
                             [&](const steps::Option& option) { return IsPlain(option.body); });
}

std::string Functions::Run(std::span<const steps::Operation> operations) {
  return Define(Statements(operations));
}

std::string Functions::Statements(std::span<const steps::Operation> operations) {
  std::string text;
  for (const steps::Operation& operation : operations) {
    const std::string expression = Expression(operation);
    if (!expression.empty()) absl::StrAppend(&text, expression, "; ");
  }
  return text;
}

// Each branching is a function of its own, so the text never nests deeply.
std::string Functions::Expression(const steps::Operation& operation) {
  using Kind = steps::Operation::Kind;
  const int index = operation.index;
  switch (operation.kind) {
    case Kind::kAssign:
      return absl::StrCat(CellName(index), " = ", Print(operation.value));
    case Kind::kIf: {
      std::string body;
      for (const auto& [guard, block] : operation.options) {
        absl::StrAppend(&body, "if (", Print(guard), ") { ", Statements(block), "return; } ");
      }
      return Define(body + Statements(operation.otherwise));
    }
    case Kind::kWhile:
      return Define(absl::StrCat("while (", Print(operation.value), ") { ",
                                 Statements(operation.body), "} "));
    case Kind::kCall:
      return calls_[index];
    case Kind::kPush:
      return absl::StrCat("push", index, "(", Print(operation.value), ")");
    case Kind::kPop:
      return absl::StrCat(CellName(operation.target), " = pop", index, "()");
    case Kind::kStartTimer:
    case Kind::kStopTimer:
      return StartOrStop(index, operation.kind == Kind::kStartTimer);
    case Kind::kFault:
      return absl::StrCat("fault", index, "()");
    default:
      return "";
  }
}

std::string Functions::StartOrStop(int timer, bool starts) const {
  std::string text = absl::Substitute("$0 = $2, $1 = $2", CellName(program_.timers[timer].cell),
                                      RestartName(timer), starts ? 1 : 0);
  if (const int cell = set_times_[timer].cell; cell != kNone) {
    absl::StrAppend(&text, ", ", NextLengthName(timer), " = ",
                    starts ? absl::Substitute("($0 < 0 ? 0 : $0)", CellName(cell)) : "0");
  }
  return text;
}

std::string Functions::Define(const std::string& body) {
  if (body.empty()) return "";
  const auto [known, is_new] = calls_by_body_.try_emplace(body);
  if (is_new) {
    known->second = absl::StrCat("run", calls_by_body_.size(), "()");
    absl::StrAppend(&declarations_, "void ", known->second, " { ", body, "}\n");
  }
  return known->second;
}

}  // namespace lockstep::statechart::timed
