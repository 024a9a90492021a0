#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/verify/formula.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart::verify {
namespace {

using steps::Term;

constexpr int kMaxFormulaNesting = 64;

// SPIN's automaton can double with each of them.
constexpr int kMaxTemporalParts = 64;

Formula Negate(const Formula& formula) {
  using Kind = Formula::Kind;
  if (formula.kind == Kind::kAtom) return Atom(steps::Not(formula.atom));
  Formula negation;
  for (const auto& [one, other] : {std::pair(Kind::kAnd, Kind::kOr),
                                   {Kind::kAlways, Kind::kEventually},
                                   {Kind::kUntil, Kind::kRelease}}) {
    if (formula.kind == one) negation.kind = other;
    if (formula.kind == other) negation.kind = one;
  }
  for (const Formula& operand : formula.operands) negation.operands.push_back(Negate(operand));
  return negation;
}

int SizeOf(const Formula& formula) {
  int size = formula.kind == Formula::Kind::kAtom ? 0 : 1;
  for (const Formula& operand : formula.operands) size += SizeOf(operand);
  return size;
}

// Finds states and variables by the names that a designer would use.
class Vocabulary {
 public:
  Vocabulary(const Design& design, const steps::Program& program, steps::NamedStates* named)
      : design_(design), program_(program), named_(named) {}

  absl::StatusOr<Term> State(absl::string_view name) const {
    return Find("state", name, [&](int object, absl::string_view rest) -> absl::StatusOr<Term> {
      ASSIGN_OR_RETURN(const int state, FindState(design_.ChartOf(object), rest));
      if (named_ != nullptr) named_->emplace(object, state);
      return program_.objects[object].active[state];
    });
  }

  absl::StatusOr<Term> Variable(absl::string_view name) const {
    return Find("variable", name, [&](int object, absl::string_view rest) -> absl::StatusOr<Term> {
      const int variable = FindVariable(design_, design_.objects[object].chart, rest);
      if (variable == kNone) return absl::NotFoundError("");
      return steps::Read(program_.objects[object].variables[variable]);
    });
  }

  absl::Status Unknown(absl::string_view what, absl::string_view name) const {
    std::vector<std::string> known;
    for (int object = 0; object < std::ssize(design_.objects); ++object) {
      std::vector<std::string> names = NamesOf(design_.variables);
      for (const Vertex& vertex : design_.ChartOf(object).vertices) {
        if (IsState(vertex)) names.push_back(vertex.label);
      }
      for (const std::string& own : names) {
        known.push_back(own);
        known.push_back(design_.objects[object].name + "." + own);
      }
    }
    return absl::NotFoundError(NoSuch(what, name, known));
  }

 private:
  // A name may begin with that of an object, or else of a chart, or else with neither.
  template <typename Lookup>
  absl::StatusOr<Term> Find(const char* what, absl::string_view name, const Lookup& lookup) const {
    for (int level = 0; level < 3; ++level) {
      std::optional<Term> found;
      std::string first;
      for (int object = 0; object < std::ssize(design_.objects); ++object) {
        const std::string& owner =
            level == 0 ? design_.objects[object].name : design_.ChartOf(object).name;
        absl::string_view rest = name;
        if (level < 2 && !absl::ConsumePrefix(&rest, owner + ".")) continue;
        const absl::StatusOr<Term> term = lookup(object, rest);
        if (absl::IsNotFound(term.status())) continue;
        if (!term.ok()) return term;
        const std::string full = absl::StrCat("'", design_.objects[object].name, ".", rest, "'");
        if (found && *found != *term) {
          return absl::InvalidArgumentError(
              absl::StrCat(Excerpt(name), " could be ", first, " or ", full));
        }
        found = *term;
        first = full;
      }
      if (found) return *found;
    }
    return Unknown(what, name);
  }

  const Design& design_;
  const steps::Program& program_;
  steps::NamedStates* named_;
};

// After an error it takes no more text, so every loop ends.
class FormulaParser {
 public:
  FormulaParser(absl::string_view text, const Vocabulary& names, std::optional<Term> deadlock = {})
      : rest_(text), names_(names), deadlock_(std::move(deadlock)) {}

  absl::StatusOr<Formula> Whole() {
    Formula formula = Implication();
    if (!Rest().empty()) Expected("an operator");
    RETURN_IF_ERROR(status_);
    return formula;
  }

 private:
  using Kind = Formula::Kind;

  static bool IsLetter(char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '.' ||
           !absl::ascii_isascii(letter);
  }

  absl::string_view Rest() { return rest_ = absl::StripLeadingAsciiWhitespace(rest_); }

  void Fail(const absl::Status& why) {
    status_.Update(why);
    rest_ = "";
  }

  void Fail(absl::string_view why) { Fail(absl::InvalidArgumentError(why)); }

  void Expected(absl::string_view what) {
    Fail(absl::StrCat("expected ", what, " at ", Rest().empty() ? "the end" : Excerpt(rest_)));
  }

  bool Take(std::initializer_list<absl::string_view> choices) {
    for (const absl::string_view choice : choices) {
      absl::string_view after = Rest();
      if (!absl::ConsumePrefix(&after, choice)) continue;
      if (IsLetter(choice.back()) && !after.empty() && IsLetter(after[0])) continue;
      rest_ = after;
      return true;
    }
    return false;
  }

  // A word that stands before its operand gives way to a state or variable of that name.
  bool TakeWord(std::initializer_list<absl::string_view> choices) {
    return std::ranges::any_of(choices, [&](absl::string_view word) {
      return absl::StartsWith(Rest(), word) && absl::IsNotFound(names_.State(word).status()) &&
             absl::IsNotFound(names_.Variable(word).status()) && Take({word});
    });
  }

  Formula Build(Kind kind, std::vector<Formula> operands) {
    Formula formula = Make(kind, std::move(operands));
    if (SizeOf(formula) <= kMaxTemporalParts) return formula;
    Fail(absl::StrCat("it has more than ", kMaxTemporalParts, " temporal parts"));
    return {};
  }

  Formula Nested(Formula (FormulaParser::*parse)()) {
    if (++depth_ > kMaxFormulaNesting) {
      Fail(absl::StrCat("it is nested more than ", kMaxFormulaNesting, " deep"));
      return {};
    }
    Formula formula = (this->*parse)();
    --depth_;
    return formula;
  }

  Formula Implication() {
    Formula left = Disjunction();
    if (Take({"->", "implies"})) {
      return Build(Kind::kOr, {Negate(left), Nested(&FormulaParser::Implication)});
    }
    if (!Take({"<->"})) return left;
    const Formula right = Nested(&FormulaParser::Implication);
    if (left.kind == Kind::kAtom && right.kind == Kind::kAtom) {
      return Atom(steps::Apply(Term::Kind::kEqual, {left.atom, right.atom}));
    }
    return Build(Kind::kAnd, {Build(Kind::kOr, {Negate(left), right}),
                              Build(Kind::kOr, {left, Negate(right)})});
  }

  Formula Disjunction() {
    Formula formula = Conjunction();
    while (Take({"||", "or"})) formula = Build(Kind::kOr, {std::move(formula), Conjunction()});
    return formula;
  }

  Formula Conjunction() {
    Formula formula = Until();
    while (Take({"&&", "and"})) formula = Build(Kind::kAnd, {std::move(formula), Until()});
    return formula;
  }

  Formula Until() {
    Formula left = Unary();
    if (Take({"U", "until"})) return Build(Kind::kUntil, {left, Nested(&FormulaParser::Until)});
    if (Take({"V", "R"})) return Build(Kind::kRelease, {left, Nested(&FormulaParser::Until)});
    if (!Take({"W"})) return left;
    const Formula right = Nested(&FormulaParser::Until);
    return Build(Kind::kRelease, {right, Build(Kind::kOr, {left, right})});
  }

  Formula Unary() {
    const auto operand = [&] { return Nested(&FormulaParser::Unary); };
    if (Take({"!"}) || TakeWord({"not"})) return Negate(operand());
    if (Take({"[]"}) || TakeWord({"always", "G"})) return Build(Kind::kAlways, {operand()});
    if (Take({"<>"}) || TakeWord({"eventually", "F"})) return Build(Kind::kEventually, {operand()});
    if (TakeWord({"X", "next"})) Fail("there is no operator for the next step");
    if (!Take({"("})) return Atom(Proposition());
    Formula formula = Nested(&FormulaParser::Implication);
    if (!Take({")"})) Expected("')'");
    return formula;
  }

  // 0 or 1.
  Term Proposition() {
    if (TakeWord({"true"})) return steps::Number(1);
    if (TakeWord({"false"})) return steps::Number(0);
    if (deadlock_ && TakeWord({"deadlock"})) return *deadlock_;
    const std::string name = Name();
    const auto compare = [&](Term::Kind kind, bool negated) {
      const Term term = steps::Apply(kind, {Quantity(name), Quantity(Name())});
      return negated ? steps::Not(term) : term;
    };
    if (Take({"==", "="})) return compare(Term::Kind::kEqual, false);
    if (Take({"!="})) return compare(Term::Kind::kEqual, true);
    if (Take({"<="})) return compare(Term::Kind::kAtMost, false);
    if (Take({">="})) return compare(Term::Kind::kLess, true);
    if (Take({">"})) return compare(Term::Kind::kAtMost, true);
    if (!absl::StartsWith(Rest(), "<->") && Take({"<"})) return compare(Term::Kind::kLess, false);
    const absl::StatusOr<Term> state = names_.State(name);
    if (!absl::IsNotFound(state.status())) return Checked(state);
    const absl::StatusOr<Term> variable = names_.Variable(name);
    if (absl::IsNotFound(variable.status())) return Checked(state);
    return steps::Not(steps::Apply(Term::Kind::kEqual, {Checked(variable), steps::Number(0)}));
  }

  Term Quantity(const std::string& name) {
    if (int32_t number = 0; absl::SimpleAtoi(name, &number)) return steps::Number(number);
    if (name == "true" || name == "false") return steps::Number(name == "true");
    return Checked(names_.Variable(name));
  }

  Term Checked(const absl::StatusOr<Term>& term) {
    if (!term.ok()) Fail(term.status());
    return term.value_or(Term());
  }

  // Letters, digits, and dots or UML's "::", among which any text may stand in quotes.
  std::string Name() {
    std::string name = Take({"-"}) ? "-" : "";
    const size_t before = Rest().size();
    while (!rest_.empty()) {
      const char letter = rest_[0];
      size_t end = 0;
      if (letter == '"' || letter == '\'') {
        end = rest_.find(letter, 1);
        if (end == absl::string_view::npos) {
          Fail("a quote is not closed");
          break;
        }
        absl::StrAppend(&name, rest_.substr(1, end - 1));
      } else if (IsLetter(letter)) {
        name += letter;
      } else if (absl::StartsWith(rest_, "::")) {
        name += '.';
        end = 1;
      } else {
        break;
      }
      rest_.remove_prefix(end + 1);
    }
    if (rest_.size() == before) Expected("a state or a variable");
    return name;
  }

  absl::string_view rest_;
  const Vocabulary& names_;
  std::optional<Term> deadlock_;
  absl::Status status_;
  int depth_ = 0;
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
  return absl::InvalidArgumentError("it speaks of more than one moment, which needs --ltl");
}

}  // namespace

absl::StatusOr<Formula> ParseFormula(absl::string_view text, const Design& design,
                                     const steps::Program& program, std::optional<Term> deadlock,
                                     steps::NamedStates* named) {
  return FormulaParser(text, Vocabulary(design, program, named), std::move(deadlock)).Whole();
}

absl::StatusOr<Term> ParseCombination(absl::string_view text, const Design& design,
                                      const steps::Program& program, steps::NamedStates* named) {
  const Vocabulary names(design, program, named);
  std::vector<Term> parts;
  while (true) {
    // A name may have an apostrophe in it, which is then no quote.
    size_t end = std::min(text.find(','), text.size());
    if (!names.State(absl::StripAsciiWhitespace(text.substr(0, end))).ok()) end = EndOfPart(text);
    ASSIGN_OR_RETURN(const Term part, ParsePart(text.substr(0, end), names));
    parts.push_back(part);
    if (end == text.size()) return steps::All(std::move(parts));
    text.remove_prefix(end + 1);
  }
}

}  // namespace lockstep::statechart::verify
