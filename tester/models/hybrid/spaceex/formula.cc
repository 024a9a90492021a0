#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/models/hybrid/spaceex/passes.h"
#include "vclock/base/errors.h"

namespace lockstep::spaceex {
namespace {

using hybrid::Limit;
using hybrid::Range;
using hybrid::Rational;
using Kind = Node::Kind;
using Pins = std::map<int, Rational>;

constexpr size_t kMaxClauses = 256;
constexpr int kMostBits = 2048;
constexpr int kHighestPower = 64;
constexpr size_t kMostCopiedConstraints = 100'000;

constexpr absl::string_view kPointerToFmus =
    "; rates must be constants or intervals, so export this model as an FMU instead (docs/fmi.md)";

struct Sum {
  Coefficients terms;
  Rational constant;

  void Add(const Rational& factor, const Sum& other) {
    constant += factor * other.constant;
    for (const auto& [unknown, coefficient] : other.terms) {
      if ((terms[unknown] += factor * coefficient).zero()) terms.erase(unknown);
    }
  }

  Sum Times(const Rational& factor) const {
    Sum product;
    product.Add(factor, *this);
    return product;
  }
};

// The values of `left - right` that an operator allows.
std::vector<Range> Allowed(const std::string& symbol) {
  const Range below = {.high = Limit{0, symbol != "<="}};
  const Range above = {.low = Limit{0, symbol != ">="}};
  if (symbol == "!=") return {below, above};
  if (symbol[0] == '<') return {below};
  return {symbol[0] == '>' ? above : Range::Point(0)};
}

// It keeps the first error, and what follows that means nothing.
class Evaluator {
 public:
  Evaluator(const text::Source& source, const FormulaSite& site) : source_(source), site_(site) {}

  // Any other fault is graver than an affine flow.
  absl::Status status() const { return error_.ok() ? affine_ : error_; }

  Formula Truth(const Node& node) {
    if (node.kind == Kind::kName && node.word == "true") return {Clause()};
    if (node.kind == Kind::kName && node.word == "false") return {};
    if (node.kind != Kind::kAnd && node.kind != Kind::kOr && node.kind != Kind::kComparison) {
      Fail(node, "needs a comparison where it has ", Quoted(node));
      return {};
    }
    Formula formula(node.kind == Kind::kOr ? 0 : 1);
    for (size_t at = 0; at < node.parts.size() && error_.ok(); ++at) {
      if (node.kind == Kind::kOr) {
        Extend(formula, Truth(node.parts[at]));
      } else if (node.kind == Kind::kAnd) {
        Conjoin(node, Truth(node.parts[at]), formula);
      } else if (at > 0) {
        Conjoin(node, Compare(node, at), formula);
      }
      CheckClauses(node, formula.size());
    }
    return formula;
  }

  Sum Value(const Node& node) {
    switch (node.kind) {
      case Kind::kNumber:
        if (const auto number = Rational::Parse(node.word)) return {.constant = *number};
        return Fail(node, "has ", Quoted(node), ", which is no number of up to 400 digits");
      case Kind::kName:
      case Kind::kPrimed:
        return Named(node, node.kind == Kind::kPrimed);
      case Kind::kNegation:
        return Value(node.parts[0]).Times(-1);
      case Kind::kPower:
        return Power(node);
      case Kind::kProduct:
      case Kind::kSum:
        return Folded(node);
      case Kind::kCall:
        return NotLinear(node, "calls a function");
      default:
        return Fail(node, "needs a number where it has ", Quoted(node));
    }
  }

  Rational Number(const Node& node) {
    const Sum sum = Value(node);
    if (!sum.terms.empty()) Fail(node, "must be one parameter, or a number");
    return sum.constant;
  }

  Pins Pinned(const Node& node) {
    Pins pins;
    if (node.kind == Kind::kComparison) {
      error_ = absl::OkStatus();
      const Formula formula = Truth(node);
      if (!error_.ok() || formula.size() != 1) return pins;
      for (const auto& [terms, range] : formula[0].constraints) {
        if (terms.size() != 1 || !range.point()) continue;
        const auto& [unknown, coefficient] = *terms.begin();
        if (IsConstant(unknown)) pins[unknown.symbol] = range.low->value / coefficient;
      }
    }
    if (node.kind != Kind::kAnd && node.kind != Kind::kOr) return pins;
    for (const Node& part : node.parts) {
      Pins more = Pinned(part);
      if (node.kind == Kind::kAnd || &part == node.parts.data()) {
        pins.merge(more);
      } else {
        std::erase_if(pins, [&](const auto& pin) { return std::ranges::count(more, pin) == 0; });
      }
    }
    return pins;
  }

 private:
  std::string Written(const Node& node) const {
    return source_.text.substr(node.begin, node.end - node.begin);
  }
  std::string Quoted(const Node& node) const { return "'" + text::Shortened(Written(node)) + "'"; }

  bool IsConstant(Unknown unknown) const { return site_.symbols[unknown.symbol].constant; }

  Sum Fail(const Node& node, const auto&... trouble) {
    if (error_.ok()) error_ = text::InvalidAt(source_, node.begin, site_.subject, " ", trouble...);
    return {};
  }

  Sum NotLinear(const Node& node, absl::string_view why) {
    return Fail(node, "is non-linear: the term ", Quoted(node), " ", why,
                site_.role == Role::kFlow ? kPointerToFmus : "");
  }

  void CheckClauses(const Node& node, size_t count) {
    if (count > 1 && (site_.role == Role::kFlow || site_.role == Role::kInvariant)) {
      Fail(node, "offers a choice, with | or !=; give each alternative a location of its own");
    } else if (count > kMaxClauses) {
      Fail(node, "has more than ", kMaxClauses, " alternatives");
    }
  }

  void Conjoin(const Node& node, const Formula& added, Formula& formula) {
    CheckClauses(node, formula.size() * added.size());
    Formula product;
    for (Clause& clause : formula) {
      for (const Clause& other : added) {
        copied_ += other.constraints.size() + (added.size() > 1 ? clause.constraints.size() : 0);
        if (copied_ > kMostCopiedConstraints) Fail(node, "is too large once it is multiplied out");
        if (!error_.ok()) return;
        Clause& both = added.size() == 1 ? product.emplace_back(std::exchange(clause, {}))
                                         : product.emplace_back(clause);
        Extend(both.constraints, other.constraints);
        Extend(both.tests, other.tests);
        Extend(both.assigned, other.assigned);
        if (!both.text.empty() && !other.text.empty()) both.text += " & ";
        both.text += other.text;
      }
    }
    formula = std::move(product);
  }

  // The link of a chain that ends in part `at`.
  Formula Compare(const Node& chain, size_t at) {
    const Node& left = chain.parts[at - 1];
    const Node& right = chain.parts[at];
    const std::string& symbol = chain.operators[at - 1];
    Clause clause;
    if (site_.role == Role::kConfiguration && at == 1) {
      clause.text = text::Shortened(Written(chain));
    }
    if (left.kind == Kind::kCall && left.word == "loc") {
      clause.tests = {Locate(left, symbol, right)};
      return {clause};
    }
    const bool assigns = site_.role == Role::kAssignment && (symbol == ":=" || symbol == "=");
    if (symbol == ":=" && !assigns) Fail(chain, "cannot assign; compare with ==");
    if (assigns && chain.parts.size() > 2) {
      Fail(chain, "chains an assignment in ", Quoted(chain), "; write x := 0 & y := 0");
    }
    primed_.clear();
    Sum difference = assigns && left.kind == Kind::kName ? Named(left, true) : Value(left);
    difference.Add(-1, Value(right));
    if (site_.role == Role::kFlow) CheckRate(chain, difference);
    if (site_.role == Role::kAssignment) clause.assigned = Assigned(chain, assigns);
    Formula formula;
    for (const Range& range : Allowed(symbol)) {
      const Range moved = range.Plus(-difference.constant);
      if (difference.terms.empty() && !moved.Includes(Range::Point(0))) continue;
      formula.push_back(clause);
      if (!difference.terms.empty()) formula.back().constraints = {{difference.terms, moved}};
    }
    return formula;
  }

  std::vector<int> Assigned(const Node& chain, bool assigns) {
    if (primed_.empty() && (assigns || chain.parts.size() == 2)) {
      Fail(chain, "assigns nothing in ", Quoted(chain), "; write x := 0, or x' == 0");
    }
    const auto is_constant = [&](int symbol) { return IsConstant({symbol}); };
    if (std::erase_if(primed_, is_constant) > 0 && assigns) {
      Fail(chain, "changes a constant in ", Quoted(chain));
    }
    return primed_;
  }

  void CheckRate(const Node& chain, const Sum& sum) {
    for (const auto& [unknown, coefficient] : sum.terms) {
      if (unknown.primed || !affine_.ok()) continue;
      const std::string& name = site_.symbols[unknown.symbol].name;
      affine_ = text::InvalidAt(
          source_, chain.begin,
          IsConstant(unknown)
              ? absl::StrCat(site_.subject, " depends on the constant ", name, " in ",
                             Quoted(chain), "; give it one value, in a map or in initially")
              : absl::StrCat(site_.subject, " is affine: the term ", Quoted(chain),
                             " depends on the variable ", name, kPointerToFmus));
    }
  }

  hybrid::Condition::Test Locate(const Node& call, const std::string& symbol, const Node& right) {
    if (!site_.find_location) {
      Fail(call, "cannot use loc(), which is for initially and forbidden");
    } else if (call.parts.size() > 1 || (symbol != "==" && symbol != "=" && symbol != "!=")) {
      Fail(call, "needs the form loc(INSTANCE) == LOCATION here");
    } else {
      const auto test =
          site_.find_location(call.parts.empty() ? "" : Written(call.parts[0]), Written(right));
      if (test.ok()) return {test->instance, test->location, symbol != "!="};
      Fail(call, test.status().message());
    }
    return {};
  }

  Sum Named(const Node& node, bool primed) {
    if (!error_.ok()) return {};
    const absl::StatusOr<int> found = site_.find_symbol(node.word);
    if (!found.ok()) return Fail(node, found.status().message());
    if (primed && site_.role != Role::kFlow && site_.role != Role::kAssignment) {
      return Fail(node, "cannot use a prime, which is for flows and assignments");
    }
    if (primed) primed_.push_back(*found);
    const Symbol& symbol = site_.symbols[*found];
    if (primed && symbol.constant && site_.role == Role::kFlow) return {};
    if (symbol.value) return {.constant = *symbol.value};
    return {.terms = {{{*found, primed && !symbol.constant}, 1}}};
  }

  Sum Product(const Node& node, const Sum& left, const Sum& right, bool divides) {
    if (!right.terms.empty() && (divides || !left.terms.empty())) {
      return NotLinear(node, divides ? "divides by a variable" : "multiplies variables");
    }
    if (!right.terms.empty()) return right.Times(left.constant);
    if (divides && right.constant.zero()) return Fail(node, "divides by 0 in ", Quoted(node));
    return left.Times(divides ? 1 / right.constant : right.constant);
  }

  Sum Folded(const Node& node) {
    Sum total = Value(node.parts[0]);
    for (size_t at = 1; at < node.parts.size() && error_.ok(); ++at) {
      const std::string& symbol = node.operators[at - 1];
      const Sum next = Value(node.parts[at]);
      if (node.kind == Kind::kSum) {
        total.Add(symbol == "+" ? 1 : -1, next);
      } else {
        total = Product(node, total, next, symbol == "/");
      }
      CheckSize(node, total);
    }
    return total;
  }

  Sum Power(const Node& node) {
    Sum base = Value(node.parts[0]);
    const Sum exponent = Value(node.parts[1]);
    if (!exponent.terms.empty()) return NotLinear(node, "has a variable in its exponent");
    if (exponent.constant == 1) return base;
    if (!base.terms.empty()) return NotLinear(node, "is a power of a variable");
    const int64_t times = exponent.constant.AsInteger().value_or(kHighestPower + 1);
    if (std::abs(times) > kHighestPower) {
      return Fail(node, "needs a whole exponent of at most ", kHighestPower, " in ", Quoted(node));
    }
    Sum power = {.constant = 1};
    for (int64_t left = std::abs(times); left > 0 && error_.ok(); --left) {
      power = Product(node, power, base, times < 0);
      CheckSize(node, power);
    }
    return power;
  }

  void CheckSize(const Node& node, const Sum& sum) {
    const auto too_long = [](const auto& term) { return term.second.Bits() > kMostBits; };
    if (sum.constant.Bits() > kMostBits || std::ranges::any_of(sum.terms, too_long)) {
      Fail(node, "has a number of more than ", kMostBits, " bits");
    }
  }

  const text::Source& source_;
  const FormulaSite& site_;
  absl::Status error_;
  absl::Status affine_;
  std::vector<int> primed_;  // The symbols that the comparison at hand has with a prime.
  size_t copied_ = 0;
};

template <typename Result>
absl::StatusOr<Result> Evaluate(const text::Source& source, const FormulaSite& site,
                                Result (Evaluator::*read)(const Node&)) {
  ASSIGN_OR_RETURN(const Node tree, Parse(source));
  Evaluator evaluator(source, site);
  Result result = (evaluator.*read)(tree);
  RETURN_IF_ERROR(evaluator.status());
  return result;
}

}  // namespace

absl::StatusOr<Formula> ReadFormula(const text::Source& source, const FormulaSite& site) {
  return Evaluate(source, site, &Evaluator::Truth);
}

absl::StatusOr<Rational> ReadNumber(const text::Source& source, const FormulaSite& site) {
  return Evaluate(source, site, &Evaluator::Number);
}

Pins PinnedConstants(const text::Source& source, const FormulaSite& site) {
  const absl::StatusOr<Node> tree = Parse(source);
  return tree.ok() ? Evaluator(source, site).Pinned(*tree) : Pins();
}

}  // namespace lockstep::spaceex
