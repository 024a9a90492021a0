#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/formula.h"
#include "tester/text/scanner.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart::steps {
namespace {

using text::Token;

constexpr auto kFormulaSymbols = std::to_array<absl::string_view>(
    {"<->", "->", "||", "&&", "[]", "<>", "==", "!=", "<=", ">=", "::"});

constexpr text::Language kFormulaLanguage = {.symbols = kFormulaSymbols,
                                             .letters = ".",
                                             .any_script = true,
                                             .quotes = "\"'",
                                             .max_tokens = 2'000'000,
                                             .max_depth = 64,
                                             .open_string = "a quote is not closed"};

// SPIN's automaton can double with each of them.
constexpr int kMaxTemporalParts = 64;

Formula Negate(const Formula& formula) {
  using enum Formula::Kind;
  if (formula.kind == kAtom) return Atom(Not(formula.atom));
  static const std::map<Formula::Kind, Formula::Kind> kDuals = {
      {kAnd, kOr}, {kAlways, kEventually}, {kUntil, kRelease},
      {kOr, kAnd}, {kEventually, kAlways}, {kRelease, kUntil}};
  return {.kind = kDuals.at(formula.kind), .operands = Map(formula.operands, &Negate)};
}

int SizeOf(const Formula& formula) {
  int size = formula.kind == Formula::Kind::kAtom ? 0 : 1;
  for (const Formula& operand : formula.operands) size += SizeOf(operand);
  return size;
}

// Finds states and variables by the names that a designer would use.
struct Vocabulary {
  absl::StatusOr<Term> State(absl::string_view name) const {
    return Find("state", name, [&](int object, absl::string_view rest) -> absl::StatusOr<Term> {
      ASSIGN_OR_RETURN(const int state, FindState(design.ChartOf(object), rest));
      named.emplace(object, state);
      return program.objects[object].active[state];
    });
  }

  absl::StatusOr<Term> Variable(absl::string_view name) const {
    return Find("variable", name, [&](int object, absl::string_view rest) -> absl::StatusOr<Term> {
      const int variable = FindVariable(design, design.objects[object].chart, rest);
      if (variable == kNone) return absl::NotFoundError("");
      return Read(program.objects[object].variables[variable]);
    });
  }

  absl::Status Unknown(absl::string_view what, absl::string_view name) const {
    std::vector<std::string> known;
    for (int object = 0; object < std::ssize(design.objects); ++object) {
      std::vector<std::string> names = NamesOf(design.variables);
      for (const Vertex& vertex : design.ChartOf(object).vertices) {
        if (IsState(vertex)) names.push_back(vertex.label);
      }
      for (const std::string& own : names) {
        known.push_back(own);
        known.push_back(design.objects[object].name + "." + own);
      }
    }
    return absl::NotFoundError(NoSuch(what, name, known));
  }

  // A name may begin with that of an object, or else of a chart, or else with neither.
  absl::StatusOr<Term> Find(const char* what, absl::string_view name, const auto& lookup) const {
    for (int level = 0; level < 3; ++level) {
      std::optional<Term> found;
      std::string first;
      for (int object = 0; object < std::ssize(design.objects); ++object) {
        const std::string& owner =
            level == 0 ? design.objects[object].name : design.ChartOf(object).name;
        absl::string_view rest = name;
        if (level < 2 && !absl::ConsumePrefix(&rest, owner + ".")) continue;
        const absl::StatusOr<Term> term = lookup(object, rest);
        if (absl::IsNotFound(term.status())) continue;
        if (!term.ok()) return term;
        const std::string full = absl::StrCat("'", design.objects[object].name, ".", rest, "'");
        if (found && *found != *term) {
          return Invalid(Excerpt(name), " could be ", first, " or ", full);
        }
        found = *term;
        first = full;
      }
      if (found) return *found;
    }
    return Unknown(what, name);
  }

  const Design& design;
  const Program& program;
  NamedStates& named;
};

class FormulaParser : public text::Cursor {
 public:
  FormulaParser(absl::string_view text, const Vocabulary& names, std::optional<Term> deadlock = {})
      : Cursor(kFormulaLanguage, text::Scan(kFormulaLanguage, text)),
        text_(text),
        names_(names),
        deadlock_(std::move(deadlock)) {}

  absl::StatusOr<Formula> Whole() {
    RefuseInvalid();
    Formula formula = Implication();
    if (!AtEnd()) Expected("an operator");
    RETURN_IF_ERROR(status());
    return formula;
  }

 private:
  using Kind = Formula::Kind;

  void Fail(absl::string_view why) { FailAt(Peek().offset, why); }

  void Expected(absl::string_view what) override {
    const std::string rest = AtEnd() ? "the end" : Excerpt(text_.substr(Peek().offset));
    Fail(absl::StrCat("expected ", what, " at ", rest));
  }

  // A word that stands before its operand gives way to a state or variable of that name.
  bool AcceptWord(std::initializer_list<absl::string_view> words) {
    return At(words) && absl::IsNotFound(names_.State(Peek().text).status()) &&
           absl::IsNotFound(names_.Variable(Peek().text).status()) && Accept(words);
  }

  Formula Build(Kind kind, std::vector<Formula> operands) {
    Formula formula = Make(kind, std::move(operands));
    if (SizeOf(formula) <= kMaxTemporalParts) return formula;
    Fail(absl::StrCat("it has more than ", kMaxTemporalParts, " temporal parts"));
    return {};
  }

  Formula Implication() {
    Formula left = Disjunction();
    if (Accept({"->", "implies"})) {
      return Build(Kind::kOr, {Negate(left), Nested(&FormulaParser::Implication)});
    }
    if (!Accept("<->")) return left;
    const Formula right = Nested(&FormulaParser::Implication);
    if (left.kind == Kind::kAtom && right.kind == Kind::kAtom) {
      return Atom(Binary(Op::kEqual, left.atom, right.atom));
    }
    return Build(Kind::kAnd, {Build(Kind::kOr, {Negate(left), right}),
                              Build(Kind::kOr, {left, Negate(right)})});
  }

  Formula Disjunction() {
    Formula formula = Conjunction();
    while (Accept({"||", "or"})) formula = Build(Kind::kOr, {std::move(formula), Conjunction()});
    return formula;
  }

  Formula Conjunction() {
    Formula formula = Until();
    while (Accept({"&&", "and"})) formula = Build(Kind::kAnd, {std::move(formula), Until()});
    return formula;
  }

  Formula Until() {
    Formula left = Unary();
    if (Accept({"U", "until"})) return Build(Kind::kUntil, {left, Nested(&FormulaParser::Until)});
    if (Accept({"V", "R"})) return Build(Kind::kRelease, {left, Nested(&FormulaParser::Until)});
    if (!Accept("W")) return left;
    const Formula right = Nested(&FormulaParser::Until);
    return Build(Kind::kRelease, {right, Build(Kind::kOr, {left, right})});
  }

  Formula Unary() {
    const auto operand = [&] { return Nested(&FormulaParser::Unary); };
    if (Accept("!") || AcceptWord({"not"})) return Negate(operand());
    if (Accept("[]") || AcceptWord({"always", "G"})) return Build(Kind::kAlways, {operand()});
    if (Accept("<>") || AcceptWord({"eventually", "F"}))
      return Build(Kind::kEventually, {operand()});
    if (AcceptWord({"X", "next"})) Fail("there is no operator for the next step");
    if (!Accept("(")) return Atom(Proposition());
    Formula formula = Nested(&FormulaParser::Implication);
    Expect(")");
    return formula;
  }

  // 0 or 1.
  Term Proposition() {
    if (AcceptWord({"true"})) return Number(1);
    if (AcceptWord({"false"})) return Number(0);
    if (deadlock_ && AcceptWord({"deadlock"})) return *deadlock_;
    const std::string name = Name();
    const auto compare = [&](Op op, bool negated) {
      const Term left = Quantity(name);  // First, so that its error is the one reported.
      const Term term = Binary(op, left, Quantity(Name()));
      return negated ? Not(term) : term;
    };
    if (Accept({"==", "="})) return compare(Op::kEqual, false);
    if (Accept("!=")) return compare(Op::kEqual, true);
    if (Accept("<=")) return compare(Op::kAtMost, false);
    if (Accept(">=")) return compare(Op::kLess, true);
    if (Accept(">")) return compare(Op::kAtMost, true);
    if (Accept("<")) return compare(Op::kLess, false);
    const absl::StatusOr<Term> state = names_.State(name);
    if (!absl::IsNotFound(state.status())) return Checked(state);
    const absl::StatusOr<Term> variable = names_.Variable(name);
    if (absl::IsNotFound(variable.status())) return Checked(state);
    return Not(Binary(Op::kEqual, Checked(variable), Number(0)));
  }

  Term Quantity(const std::string& name) {
    if (int32_t number = 0; absl::SimpleAtoi(name, &number)) return Number(number);
    if (name == "true" || name == "false") return Number(name == "true");
    return Checked(names_.Variable(name));
  }

  Term Checked(const absl::StatusOr<Term>& term) {
    Keep(term.status());
    return term.value_or(Term());
  }

  // Letters, digits, and dots or UML's "::", among which any text may stand in quotes.
  std::string Name() {
    std::string name = Accept("-") ? "-" : "";
    const size_t start = position();
    while ((Peek().kind == Token::Kind::kName || Peek().kind == Token::Kind::kString || At("::")) &&
           (position() == start || Peek().offset == Last().end())) {
      const Token& part = Next();
      absl::StrAppend(&name, part.Is("::") ? "." : part.text);
    }
    if (position() == start) Expected("a state or a variable");
    return name;
  }

  absl::string_view text_;
  const Vocabulary& names_;
  std::optional<Term> deadlock_;
};

// Where the first part of a combination ends: at a comma outside quotes.
size_t EndOfPart(absl::string_view text) {
  size_t end = 0;
  for (; end < text.size() && text[end] != ','; ++end) {
    if (text[end] != '"' && text[end] != '\'') continue;
    const size_t closing = text.find(text[end], end + 1);
    if (closing != absl::string_view::npos) end = closing;
  }
  return end;
}

absl::StatusOr<Term> ParsePart(absl::string_view text, const Vocabulary& names) {
  const absl::StatusOr<Term> state = names.State(absl::StripAsciiWhitespace(text));
  if (!absl::IsNotFound(state.status())) return state;
  const absl::StatusOr<Formula> formula = FormulaParser(text, names).Whole();
  if (!formula.ok()) {
    const bool is_plain_name = text.find_first_of("\"'()<>=!&|") == absl::string_view::npos &&
                               !absl::StripAsciiWhitespace(text).empty();
    return is_plain_name ? state.status() : formula.status();
  }
  if (formula->kind == Formula::Kind::kAtom) return formula->atom;
  return Invalid("it speaks of more than one moment, which needs --ltl");
}

}  // namespace

absl::StatusOr<Formula> ParseFormula(absl::string_view text, const Design& design,
                                     const Program& program, NamedStates& named,
                                     std::optional<Term> deadlock) {
  return FormulaParser(text, {design, program, named}, std::move(deadlock)).Whole();
}

absl::StatusOr<Term> ParseCombination(absl::string_view text, const Design& design,
                                      const Program& program, NamedStates& named) {
  const Vocabulary names = {design, program, named};
  std::vector<Term> parts;
  while (true) {
    // A name may have an apostrophe in it, which is then no quote.
    size_t end = std::min(text.find(','), text.size());
    if (!names.State(absl::StripAsciiWhitespace(text.substr(0, end))).ok()) end = EndOfPart(text);
    ASSIGN_OR_RETURN(parts.emplace_back(), ParsePart(text.substr(0, end), names));
    if (end == text.size()) return All(std::move(parts));
    text.remove_prefix(end + 1);
  }
}

}  // namespace lockstep::statechart::steps
