#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/parser.h"

namespace lockstep::uppaal {
namespace {

using model::Op;
using Kind = syntax::Expression::Kind;

// Loosest first. The first three are for the word operators of UPPAAL 4.0.
enum Level : uint8_t {
  kOldOr,
  kOldAnd,
  kOldNot,
  kAssignment,
  kChoice,
  kDisjunction,
  kConjunction,
  kBitOr,
  kBitXor,
  kBitAnd,
  kEquality,
  kOrder,
  kExtreme,
  kShift,
  kAddition,
  kProduct,
  kPower,
  kUnary,
};

struct Operator {
  absl::string_view text;
  Level level;
  Kind kind;
  Op op = Op::kAdd;
};

constexpr auto kOperators = std::to_array<Operator>({
    {"=", kAssignment, Kind::kAssign},
    {":=", kAssignment, Kind::kAssign},
    {"+=", kAssignment, Kind::kModify, Op::kAdd},
    {"-=", kAssignment, Kind::kModify, Op::kSubtract},
    {"*=", kAssignment, Kind::kModify, Op::kMultiply},
    {"/=", kAssignment, Kind::kModify, Op::kDivide},
    {"%=", kAssignment, Kind::kModify, Op::kModulo},
    {"&=", kAssignment, Kind::kModify, Op::kBitAnd},
    {"|=", kAssignment, Kind::kModify, Op::kBitOr},
    {"^=", kAssignment, Kind::kModify, Op::kBitXor},
    {"<<=", kAssignment, Kind::kModify, Op::kShiftLeft},
    {">>=", kAssignment, Kind::kModify, Op::kShiftRight},
    {"?", kChoice, Kind::kConditional},
    {"||", kDisjunction, Kind::kOr},
    {"or", kDisjunction, Kind::kOr},
    {"imply", kDisjunction, Kind::kOr},
    {"xor", kDisjunction, Kind::kBinary, Op::kNotEqual},
    {"&&", kConjunction, Kind::kAnd},
    {"and", kConjunction, Kind::kAnd},
    {"|", kBitOr, Kind::kBinary, Op::kBitOr},
    {"^", kBitXor, Kind::kBinary, Op::kBitXor},
    {"&", kBitAnd, Kind::kBinary, Op::kBitAnd},
    {"==", kEquality, Kind::kBinary, Op::kEqual},
    {"!=", kEquality, Kind::kBinary, Op::kNotEqual},
    {"<", kOrder, Kind::kBinary, Op::kLess},
    {"<=", kOrder, Kind::kBinary, Op::kAtMost},
    {"=<", kOrder, Kind::kBinary, Op::kAtMost},
    {">=", kOrder, Kind::kBinary, Op::kAtLeast},
    {"=>", kOrder, Kind::kBinary, Op::kAtLeast},
    {">", kOrder, Kind::kBinary, Op::kGreater},
    {"<?", kExtreme, Kind::kBinary, Op::kMinimum},
    {">?", kExtreme, Kind::kBinary, Op::kMaximum},
    {"<<", kShift, Kind::kBinary, Op::kShiftLeft},
    {">>", kShift, Kind::kBinary, Op::kShiftRight},
    {"+", kAddition, Kind::kBinary, Op::kAdd},
    {"-", kAddition, Kind::kBinary, Op::kSubtract},
    {"*", kProduct, Kind::kBinary, Op::kMultiply},
    {"/", kProduct, Kind::kBinary, Op::kDivide},
    {"%", kProduct, Kind::kBinary, Op::kModulo},
    {"**", kPower, Kind::kBinary, Op::kPower},
});

// A braced list would copy each tree.
template <typename... Operands>
std::vector<syntax::Expression> Moved(Operands... operands) {
  std::vector<syntax::Expression> moved;
  (moved.push_back(std::move(operands)), ...);
  return moved;
}

syntax::Expression Literal(int32_t value, Place place) { return {.place = place, .value = value}; }

bool SameShape(const syntax::Expression& a, const syntax::Expression& b) {
  return a.kind == b.kind && a.op == b.op && std::ranges::equal(a.operands, b.operands, SameShape);
}

}  // namespace

syntax::Expression Parser::Node(Kind kind, Place place, std::vector<syntax::Expression> operands,
                                Op op) {
  syntax::Expression node = {
      .kind = kind, .place = place, .operands = std::move(operands), .op = op};
  for (const syntax::Expression& operand : node.operands) {
    node.height = std::max(node.height, operand.height + 1);
  }
  if (node.height > kMaxNesting) FailTooDeepAt(place.offset);
  return node;
}

// Chains are flat, so that they can be of any length and grouping does not change their shape.
syntax::Expression Parser::Junction(Kind kind, Place place, syntax::Expression left,
                                    syntax::Expression right) {
  if (left.kind != kind) left = Node(kind, place, Moved(std::move(left)));
  if (right.kind != kind) right = Node(kind, place, Moved(std::move(right)));
  left.height = std::max(left.height, right.height);
  Extend(left.operands, std::move(right.operands));
  return left;
}

syntax::Expression Parser::Expression() {
  if (in_expression_) return Infix(kOldOr);
  in_expression_ = true;
  word_operator_.reset();
  const size_t start = position();
  syntax::Expression expression = Infix(kOldOr);
  if (word_operator_ && diagnostics_.ok()) CompareReadings(start, expression);
  in_expression_ = false;
  return expression;
}

void Parser::CompareReadings(size_t start, const syntax::Expression& chosen) {
  const size_t end = position();
  Seek(start);
  old_precedence_ = !old_precedence_;
  const syntax::Expression other = Infix(kOldOr);
  old_precedence_ = !old_precedence_;
  Seek(end);
  if (!diagnostics_.TakeStatus().ok() || SameShape(chosen, other)) return;
  diagnostics_.Warn(word_operator_.value_or(chosen.place),
                    "UPPAAL 4.0 and 5 group 'not', 'and', 'or' and 'imply' "
                    "differently here, and this is read as in ",
                    old_precedence_ ? "4.0" : "5", "; add parentheses to settle it");
}

syntax::Expression Parser::Expressions(Kind kind) {
  syntax::Expression all = Expression();
  while (At(",")) {
    if (kind == Kind::kAnd) NoteVersion3();
    const Place comma = PlaceOf(Next());
    all = Junction(kind, comma, std::move(all), Expression());
  }
  return all;
}

std::optional<syntax::Expression> Parser::Label(Kind kind, std::string& text) {
  if (AtEnd() || At({";", "}"})) return std::nullopt;
  const size_t start = position();
  syntax::Expression expression = Expressions(kind);
  text = TextSince(start);
  return expression;
}

syntax::Expression Parser::Infix(int loosest) {
  const Nesting nesting(*this);
  syntax::Expression left = Prefix();
  while (true) {
    const Operator* const found = OperatorAt(kOperators);
    if (found == nullptr) return left;
    Level level = found->level;
    if (Peek().kind == Token::Kind::kName) {
      if (!word_operator_) word_operator_ = place();
      if (old_precedence_) level = level == kConjunction ? kOldAnd : kOldOr;
    }
    if (level < loosest) return left;
    if (At("=<") || At("=>")) NoteVersion3();
    const Place at = PlaceOf(Next());
    if (found->kind == Kind::kConditional) {
      syntax::Expression then = Infix(kOldOr);
      Expect(":");
      left = Node(found->kind, at, Moved(std::move(left), std::move(then), Infix(kChoice)));
      continue;
    }
    syntax::Expression right = Infix(level == kAssignment ? level : level + 1);
    if (found->text == "imply" || found->text == "xor") {
      left = Node(Kind::kNot, at, Moved(std::move(left)));
    }
    if (found->text == "xor") right = Node(Kind::kNot, at, Moved(std::move(right)));
    if (found->kind == Kind::kAnd || found->kind == Kind::kOr) {
      left = Junction(found->kind, at, std::move(left), std::move(right));
    } else {
      left = Node(found->kind, at, Moved(std::move(left), std::move(right)), found->op);
    }
  }
}

syntax::Expression Parser::Prefix() {
  const Place at = place();
  if (At("forall") || At("exists") || (At("sum") && At("(", 1) && At(":", 3))) return Quantifier();
  if (Accept("not")) {
    if (!word_operator_) word_operator_ = at;
    return Node(Kind::kNot, at, Moved(Infix(old_precedence_ ? kOldNot : kUnary)));
  }
  if (Accept("!")) return Node(Kind::kNot, at, Moved(Infix(kUnary)));
  if (Accept("+")) return Infix(kUnary);
  if (Accept("-")) {
    if (AtInteger()) return Integer(true);
    return Node(Kind::kBinary, at, Moved(Literal(0, at), Infix(kUnary)), Op::kSubtract);
  }
  if (!At({"++", "--"})) return Postfix(Primary());
  const Op op = Next().text == "++" ? Op::kAdd : Op::kSubtract;
  return Node(Kind::kModify, at, Moved(Infix(kUnary), Literal(1, at)), op);
}

syntax::Expression Parser::Quantifier() {
  const Token& word = Next();
  Kind kind = Kind::kSum;
  if (word.text != "sum") kind = word.text == "forall" ? Kind::kForAll : Kind::kExists;
  Expect("(");
  const syntax::Variable bound = Binding();
  Expect(")");
  syntax::Expression quantifier = Node(kind, PlaceOf(word), Moved(Infix(kOldOr)));
  quantifier.text = bound.name.text;
  quantifier.type = bound.type;
  return quantifier;
}

void Parser::Arguments(std::vector<syntax::Expression>& arguments) {
  Expect("(");
  for (bool more = !At(")"); more; more = Accept(",")) arguments.push_back(Expression());
  Expect(")");
}

syntax::Expression Parser::Postfix(syntax::Expression operand) {
  while (true) {
    const Place at = place();
    if (Accept("[")) {
      operand = Node(Kind::kIndex, at, Moved(std::move(operand), Expression()));
      Expect("]");
    } else if (Accept(".")) {
      syntax::Name field = ExpectName();
      operand = Node(Kind::kField, field.place, Moved(std::move(operand)));
      operand.text = std::move(field.text);
    } else if (At("(")) {
      const Place callee = operand.place;
      std::vector<syntax::Expression> operands = Moved(std::move(operand));
      Arguments(operands);
      operand = Node(Kind::kCall, callee, std::move(operands));
    } else if (Accept("'")) {
      operand = Node(Kind::kRate, at, Moved(std::move(operand)));
    } else if (At("++") || At("--")) {
      const Op op = Next().text == "++" ? Op::kAdd : Op::kSubtract;
      operand = Node(Kind::kPostfix, at, Moved(std::move(operand), Literal(1, at)), op);
    } else {
      return operand;
    }
  }
}

syntax::Expression Parser::Integer(bool negative) {
  const Token& token = Next();
  syntax::Expression number = {.place = PlaceOf(token)};
  if (!absl::SimpleAtoi(absl::StrCat(negative ? "-" : "", token.text), &number.value)) {
    diagnostics_.Error(PlaceOf(token), "this number does not fit in 32 bits");
  }
  return number;
}

syntax::Expression Parser::Primary() {
  const Place at = place();
  const Token::Kind kind = Peek().kind;
  if (AtInteger()) return Integer(false);
  if (kind == Token::Kind::kNumber || kind == Token::Kind::kString)
    return {Kind::kIgnored, PlaceOf(Next())};
  if (At("true") || At("false")) return {.place = at, .value = Next().text == "true" ? 1 : 0};
  if (At("spawn") && AtName(1)) diagnostics_.Unsupported(at, "dynamic processes (spawn)");
  if (AtName()) return {.kind = Kind::kName, .place = at, .text = std::string(Next().text)};
  if (At("(")) return Parenthesized();
  Expected("an expression");
  return {.place = at};
}

}  // namespace lockstep::uppaal
