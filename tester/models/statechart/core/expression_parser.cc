#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

using Op = Expression::Kind;
using Words = std::initializer_list<absl::string_view>;

int SizeOf(const Expression& expression) {
  int size = 1;
  for (const Expression& operand : expression.operands) size += SizeOf(operand);
  return size;
}

bool IsTruthValue(const Expression& expression) {
  const Op kind = expression.kind;
  if (kind == Op::kConstant) return expression.number == 0 || expression.number == 1;
  return IsTest(kind) || kind == Op::kAnd || kind == Op::kOr;
}

bool IsStateTest(const Token& token) {
  return token.Is({"in", "isIn", "is_in", "inState", "in_state", "isInState", "oclInState",
                   "oclIsInState", "active", "isActive"});
}

Expression MeaningOf(const Binding& binding, const Scope& scope) {
  absl::StatusOr<Expression> meaning =
      ParseExpression(Tokenize(binding.meaning.text), scope.Unbound());
  if (meaning.ok()) return *std::move(meaning);
  scope.bindings->Reject(binding, meaning.status());
  return {};
}

// Loosest first. Those that are looser still have rules of their own.
enum Level : uint8_t { kEquality, kOrder, kSum, kProduct };

struct Operator {
  absl::string_view text;
  Level level;
  Op kind;
};

constexpr auto kOperators = std::to_array<Operator>({{"==", kEquality, Op::kEqual},
                                                     {"=", kEquality, Op::kEqual},
                                                     {"!=", kEquality, Op::kEqual},
                                                     {"/=", kEquality, Op::kEqual},
                                                     {"<", kOrder, Op::kLess},
                                                     {">", kOrder, Op::kLess},
                                                     {"<=", kOrder, Op::kAtMost},
                                                     {">=", kOrder, Op::kAtMost},
                                                     {"+", kSum, Op::kAdd},
                                                     {"-", kSum, Op::kSubtract},
                                                     {"*", kProduct, Op::kMultiply},
                                                     {"/", kProduct, Op::kDivide},
                                                     {"div", kProduct, Op::kDivide},
                                                     {"%", kProduct, Op::kRemainder},
                                                     {"mod", kProduct, Op::kRemainder}});

class ExpressionParser : public text::Cursor {
 public:
  ExpressionParser(Tokens tokens, const Scope& scope)
      : Cursor(kTextLanguage, tokens), scope_(scope) {}

  absl::StatusOr<Expression> Whole() {
    Expression result = Conditional();
    if (!AtEnd()) Unexpected();
    RETURN_IF_ERROR(status());
    return result;
  }

 private:
  Expression Fail(absl::string_view why) {
    FailAt(Peek().offset, why);
    return {};
  }

  Expression Unexpected() {
    return Fail(AtEnd() ? "it ends too soon" : Excerpt(Peek().source) + " is not expected there");
  }

  void Expected(absl::string_view /*what*/) override { Unexpected(); }

  template <typename... Operands>
  Expression Make(Op kind, Operands&&... operands) {
    Expression result = Apply(kind, std::forward<Operands>(operands)...);
    if (SizeOf(result) <= kMaxExpressionSize) return result;
    return Fail(absl::StrCat("it has more than ", kMaxExpressionSize, " operators and operands"));
  }

  Expression Conditional() {
    Expression condition = Disjunction();
    if (!Accept("?")) return condition;
    Expression then = Nested(&ExpressionParser::Conditional);
    Expect(":");
    return Make(Op::kConditional, condition, then, Nested(&ExpressionParser::Conditional));
  }

  // In ECMAScript the value of "a || b" is one of the two, and not always 0 or 1.
  Expression Logical(Op kind, const Expression& left, const Expression& right) {
    const bool is_plain = IsTruthValue(right) && (kind == Op::kAnd || IsTruthValue(left));
    if (is_plain) return Make(kind, left, right);
    return kind == Op::kAnd ? Make(Op::kConditional, left, right, left)
                            : Make(Op::kConditional, left, left, right);
  }

  // Logical() repeats its left operand, so its chains group to the right to stay small.
  Expression Chain(Op kind, Words operators, Expression (ExpressionParser::*operand)()) {
    std::vector<Expression> earlier;
    Expression last = (this->*operand)();
    while (Accept(operators)) {
      Expression next = (this->*operand)();
      if (scope_.is_ecmascript()) {
        earlier.push_back(std::exchange(last, std::move(next)));
      } else {
        last = Make(kind, last, next);
      }
    }
    for (; !earlier.empty(); earlier.pop_back()) last = Logical(kind, earlier.back(), last);
    return last;
  }

  Expression Disjunction() { return Chain(Op::kOr, {"||", "or"}, &ExpressionParser::Conjunction); }
  Expression Conjunction() { return Chain(Op::kAnd, {"&&", "and"}, &ExpressionParser::Negation); }

  // For what gives a number in ECMAScript, even from true or false.
  Expression AsNumber(Expression value) {
    return scope_.is_ecmascript() ? Make(Op::kAdd, std::move(value), Constant(0)) : value;
  }

  Expression Negation() {
    return Accept("not") ? Make(Op::kNot, Nested(&ExpressionParser::Negation)) : Infix(kEquality);
  }

  Expression Infix(int loosest) {
    Expression left = Unary();
    while (const Operator* found = OperatorAt(kOperators, loosest)) {
      if (scope_.is_ecmascript() && At({"=", "/=", "/"})) {
        if (!At("/") || depth() == rounding_depth_) break;
        return Fail("'/' can give a fraction; write Math.trunc(a / b) or Math.floor(a / b)");
      }
      const Token& sign = Next();
      Expression right = Infix(found->level + 1);
      // C and mathematics disagree about "0 < x < 9".
      if (found->level == kOrder && At({"<", "<=", ">", ">="})) {
        return Fail("comparisons cannot be chained; use &&");
      }
      if (sign.Is({">", ">="})) std::swap(left, right);
      left = Make(found->kind, left, std::move(right));
      if (found->level != kEquality) continue;
      const bool is_strict = sign.source == "===" || sign.source == "!==";
      left.is_strict = is_strict && scope_.is_ecmascript() && status().ok();
      if (sign.Is({"!=", "/="})) left = Make(Op::kNot, left);
    }
    return left;
  }

  Expression Unary() {
    if (Accept("!")) return Make(Op::kNot, Nested(&ExpressionParser::Unary));
    if (Accept("+")) return AsNumber(Nested(&ExpressionParser::Unary));
    if (Accept("-")) {
      Expression operand = Nested(&ExpressionParser::Unary);
      if (operand.kind == Op::kConstant) return Constant(-operand.number);
      return Make(Op::kNegate, operand);
    }
    if (Accept("(")) {
      Expression inner = Nested(&ExpressionParser::Conditional);
      Expect(")");
      return inner;
    }
    if (AtEnd() || Peek().kind == Token::Kind::kSymbol) return Unexpected();
    return Peek().kind == Token::Kind::kNumber ? Number() : Named();
  }

  Expression Number() {
    const absl::string_view text = Next().text;
    int64_t value = 0;
    const bool is_integer = absl::StartsWithIgnoreCase(text, "0x")
                                ? absl::SimpleHexAtoi(text, &value)
                                : absl::SimpleAtoi(text, &value);
    if (is_integer && value > 7 && text[0] == '0' && absl::ascii_isdigit(text[1])) {
      return Fail(Excerpt(text) + " is octal in some languages; leave out the leading 0");
    }
    if (is_integer && value <= std::numeric_limits<int32_t>::max()) return Constant(value);
    return Fail(Excerpt(text) + " is not an integer of 32 bits");
  }

  // The length of "a", "a.b" or "a.b(c)" at the front.
  size_t LengthOfReference() const {
    size_t end = 1;
    while (At(".", end) && end + 1 < Rest().size()) end += 2;
    if (At("(", end)) end += FindClosing(Rest().subspan(end)) + 1;
    return std::min(end, Rest().size());
  }

  int QualifiedLiteral(Tokens reference) const {
    if (reference.size() < 3) return kNone;
    std::string path;
    for (const Token& token : reference) absl::StrAppend(&path, token.text);
    return FindVariable(*scope_.design, scope_.chart, path);
  }

  Expression Named() {
    const size_t length = LengthOfReference();
    if (const Binding* binding = scope_.Use(Rest().first(length))) {
      Skip(length);
      return MeaningOf(*binding, scope_);
    }
    if (const int literal = QualifiedLiteral(Rest().first(length)); literal != kNone) {
      Skip(length);
      return {.kind = Op::kVariable, .number = literal};
    }
    if (At("Math") && At(".", 1) && !At("(", 3)) {
      return Fail("of Math, only some functions can be read");
    }
    if (At({"self", "this", "Math"}) && At(".", 1)) Skip(2);
    if (Peek().kind == Token::Kind::kString) {
      return Fail(Excerpt(Peek().text) + " is a string, and not an integer");
    }
    if (Peek().kind != Token::Kind::kName) return Unexpected();
    const Token& name = Next();
    const Design& design = *scope_.design;
    const int variable = FindVariable(design, scope_.chart, name.text);
    if (variable != kNone && !At("(")) return {.kind = Op::kVariable, .number = variable};
    if (name.Is({"true", "false"})) return {.number = name.Is("true") ? 1 : 0, .is_boolean = true};
    if (const int object = FindNamed(design.objects, name.text); object != kNone) {
      Accept({".", "is"});
      if (!IsStateTest(Next())) return Fail("of another object, only the state can be tested");
      return StateTest(object);
    }
    if (IsStateTest(name) && (At("(") || name.Is("in"))) return StateTest(kNone);
    if (Accept("(")) return Call(name);
    return Fail(NoSuch("variable", name.text, NamesOf(design.variables)));
  }

  Expression StateTest(int object) {
    const bool has_brackets = Accept("(");
    std::string path;
    do {
      if (AtEnd() || Peek().kind == Token::Kind::kSymbol) return Unexpected();
      absl::StrAppend(&path, path.empty() ? "" : ".", Next().Unescaped());
    } while (Accept("."));
    if (has_brackets) Expect(")");
    const Design& design = *scope_.design;
    const int chart = object == kNone ? scope_.chart : design.objects[object].chart;
    const absl::StatusOr<int> state = FindState(design.charts[chart], path);
    if (state.ok()) return {.kind = Op::kIn, .number = *state, .object = object};
    for (int i = 0; object == kNone && i < std::ssize(design.objects); ++i) {
      const std::string prefix = design.objects[i].name + ".";
      if (!path.starts_with(prefix)) continue;
      const absl::StatusOr<int> theirs = FindState(design.ChartOf(i), path.substr(prefix.size()));
      if (theirs.ok()) return {.kind = Op::kIn, .number = *theirs, .object = i};
    }
    return Fail(state.status().message());
  }

  // After "Math.trunc(" or "Math.floor(": a product, divided by one factor.
  Expression RoundedQuotient(bool rounds_down) {
    const int outer = std::exchange(rounding_depth_, depth() + 1);
    Expression dividend = Nested(&ExpressionParser::Infix, int{kProduct});
    rounding_depth_ = outer;
    Expect("/");
    Expression divisor = Nested(&ExpressionParser::Unary);
    Expect(")");
    Expression quotient = Make(Op::kDivide, dividend, divisor);
    if (!rounds_down) return quotient;
    const Expression remainder = Make(Op::kRemainder, dividend, divisor);
    const Expression was_rounded_up =
        Make(Op::kConditional, Make(Op::kLess, divisor, Constant(0)),
             Make(Op::kLess, Constant(0), remainder), Make(Op::kLess, remainder, Constant(0)));
    return Make(Op::kSubtract, quotient, was_rounded_up);
  }

  Expression Call(const Token& name) {
    if (scope_.is_ecmascript() && name.Is({"trunc", "floor"})) {
      return RoundedQuotient(name.Is("floor"));
    }
    if (!name.Is({"abs", "min", "max", "pow"})) {
      return Fail("there is no function " + Excerpt(name.text));
    }
    Expression first = Nested(&ExpressionParser::Conditional);
    Expression second = Make(Op::kNegate, first);
    if (!name.Is("abs")) {
      Expect(",");
      second = Nested(&ExpressionParser::Conditional);
    }
    Expect(")");
    if (name.Is("pow")) return AsNumber(Power(first, second));
    const Expression is_less = Make(Op::kLess, first, second);
    return AsNumber(name.Is("min") ? Make(Op::kConditional, is_less, first, second)
                                   : Make(Op::kConditional, is_less, second, first));
  }

  Expression Power(const Expression& base, const Expression& exponent) {
    if (exponent.kind != Op::kConstant || exponent.number < 0 || exponent.number > 31) {
      return Fail("the exponent of pow must be a number from 0 to 31");
    }
    Expression power = exponent.number == 0 ? Constant(1) : base;
    for (int i = 1; i < exponent.number; ++i) power = Make(Op::kMultiply, power, base);
    return power;
  }

  const Scope& scope_;
  int rounding_depth_ = kNone;  // Where a '/' belongs to RoundedQuotient.
};

// In ECMAScript the other brackets make an array and an object.
bool IsBracketed(Tokens tokens, const Scope& scope) {
  return tokens.size() > 2 &&
         (tokens.front().Is("(") || (!scope.is_ecmascript() && tokens.front().Is({"[", "{"}))) &&
         FindClosing(tokens) == tokens.size() - 1;
}

Expression GuardPart(Tokens tokens, const Scope& scope, int depth, std::vector<Unread>& unread);

// Nothing if there is no such operator, or an operand is missing.
std::vector<Tokens> Operands(Tokens tokens, Words operators) {
  std::vector<Tokens> operands;
  for (;;) {
    const size_t end = FindOutside(tokens, operators);
    if (end == 0 || std::ssize(operands) == kMaxExpressionSize) return {};
    operands.push_back(tokens.first(end));
    if (end == tokens.size()) break;
    tokens.remove_prefix(end + 1);
  }
  return operands.size() > 1 ? operands : std::vector<Tokens>{};
}

// The logical structure of a guard that cannot be read whole, if it has any.
std::optional<Expression> GuardStructure(Tokens tokens, const Scope& scope, int depth,
                                         std::vector<Unread>& unread) {
  const auto part = [&](Tokens inner) { return GuardPart(inner, scope, depth + 1, unread); };
  if (IsBracketed(tokens, scope)) return part(tokens.subspan(1, tokens.size() - 2));
  if (FindOutside(tokens, {"?", ";", ",", "implies", "xor", "if"}) < tokens.size()) return {};
  for (const Op kind : {Op::kOr, Op::kAnd}) {
    const std::vector<Tokens> operands =
        kind == Op::kOr ? Operands(tokens, {"||", "or"}) : Operands(tokens, {"&&", "and"});
    if (!operands.empty()) return Join(kind, Map(operands, part));
  }
  // "!a == b" does not negate "a == b".
  const bool has_operator =
      FindOutside(tokens, {"==", "!=", "=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "&", "|",
                           "^", "<<", ">>"}) < tokens.size();
  if (tokens.size() > 1 && (tokens[0].Is("not") || (tokens[0].Is("!") && !has_operator))) {
    return Apply(Op::kNot, part(tokens.subspan(1)));
  }
  return {};
}

Expression GuardPart(Tokens tokens, const Scope& scope, int depth, std::vector<Unread>& unread) {
  if (const Binding* binding = scope.Use(tokens)) return MeaningOf(*binding, scope);
  if (tokens.size() > 1 && tokens.front().Is("return")) tokens.remove_prefix(1);
  if (tokens.size() > 1 && tokens.back().Is(";")) tokens.remove_suffix(1);
  if (depth < kMaxTextNesting) {
    if (auto structure = GuardStructure(tokens, scope, depth, unread)) return *std::move(structure);
  }
  absl::StatusOr<Expression> whole = ParseExpression(tokens, scope);
  if (whole.ok()) return *std::move(whole);
  unread.push_back({std::string(SourceOf(tokens)), std::string(whole.status().message())});
  return {.kind = Op::kFree, .number = std::ssize(unread) - 1};
}

}  // namespace

absl::StatusOr<Expression> ParseExpression(Tokens tokens, const Scope& scope) {
  return ExpressionParser(tokens, scope).Whole();
}

Expression ParseGuard(absl::string_view text, const Scope& scope, std::vector<Unread>& unread) {
  return GuardPart(Tokenize(text), scope, 0, unread);
}

}  // namespace lockstep::statechart
