#include "tester/models/statechart/steps/build.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"

namespace lockstep::statechart::steps {
namespace {

using Kind = Term::Kind;

Term Join(Kind kind, std::vector<Term> terms) {
  const bool decisive = kind == Kind::kOr;
  Term joined{.kind = kind};
  const auto add = [&](Term term) {
    if (std::ranges::find(joined.operands, term) == joined.operands.end()) {
      joined.operands.push_back(std::move(term));
    }
  };
  for (Term& term : terms) {
    if (IsConstant(term)) {
      if (IsTrue(term) == decisive) return Number(decisive);
    } else if (term.kind == kind) {
      for (Term& operand : term.operands) add(std::move(operand));
    } else {
      add(std::move(term));
    }
  }
  if (joined.operands.empty()) return Number(!decisive);
  if (joined.operands.size() == 1) return std::move(joined.operands[0]);
  return joined;
}

std::span<const Term> Conjuncts(const Term& term) {
  return term.kind == Kind::kAnd ? std::span(term.operands) : std::span(&term, 1);
}

bool Implies(const Term& known, const Term& term) {
  const auto follows = [&](const Term& operand) { return Implies(known, operand); };
  if (std::ranges::count(Conjuncts(known), term) > 0) return true;
  if (term.kind == Kind::kAnd) return std::ranges::all_of(term.operands, follows);
  return term.kind == Kind::kOr && std::ranges::any_of(term.operands, follows);
}

bool Denies(const Term& one, const Term& other) {
  const auto is_test = [](const Term& term) {
    return term.is_equality() && IsConstant(term.operands[1]);
  };
  return std::ranges::any_of(Conjuncts(one), [&](const Term& part) {
    if (part.kind == Kind::kNot) return Implies(other, part.operands[0]);
    return is_test(part) && std::ranges::any_of(Conjuncts(other), [&](const Term& rival) {
             return is_test(rival) && rival.operands[0] == part.operands[0] && rival != part;
           });
  });
}

Block Branching(Operation::Kind kind, std::vector<Option> options, Block otherwise) {
  if (std::ranges::any_of(options, IsTrue, &Option::guard)) otherwise.clear();
  if (otherwise.empty() && std::ranges::all_of(options, &Block::empty, &Option::body)) return {};
  if (options.empty()) return otherwise;
  if (options.size() == 1 && IsTrue(options[0].guard)) return std::move(options[0].body);
  Block block(1);
  block[0] = {.kind = options.size() == 1 ? Operation::Kind::kIf : kind,
              .options = std::move(options),
              .otherwise = std::move(otherwise)};
  return block;
}

}  // namespace

// A division by zero lies behind a fault, so what it is folded to is never used.
Term Binary(Op op, Term left, Term right) {
  if (IsConstant(left) && IsConstant(right)) {
    return Number(model::Apply(op, left.number, right.number));
  }
  return {.kind = Kind::kBinary, .op = op, .operands = {std::move(left), std::move(right)}};
}

Term Either(Term condition, Term then, Term otherwise) {
  if (IsConstant(condition)) return std::move(IsTrue(condition) ? then : otherwise);
  return {.kind = Kind::kConditional,
          .operands = {std::move(condition), std::move(then), std::move(otherwise)}};
}

Term Not(Term term) {
  if (IsConstant(term)) return Number(term.number == 0);
  if (term.kind == Kind::kNot) return std::move(term.operands[0]);
  return {.kind = Kind::kNot, .operands = {std::move(term)}};
}

Term All(std::vector<Term> terms) { return Join(Kind::kAnd, std::move(terms)); }
Term Any(std::vector<Term> terms) { return Join(Kind::kOr, std::move(terms)); }

Term Replace(Term term, const Term& from, const Term& to) {
  if (term == from) return to;
  std::vector<Term>& parts = term.operands;
  if (parts.empty()) return term;
  for (Term& part : parts) part = Replace(std::move(part), from, to);
  if (term.kind == Kind::kNot) return Not(parts[0]);
  if (term.kind == Kind::kBinary) return Binary(term.op, parts[0], parts[1]);
  if (term.kind == Kind::kConditional) return Either(parts[0], parts[1], parts[2]);
  return Join(term.kind, std::move(parts));
}

bool AreExclusive(const Term& one, const Term& other) {
  return Denies(one, other) || Denies(other, one);
}

Block& operator+=(Block& block, Block more) {
  Extend(block, std::move(more));
  return block;
}

Block Do(Operation::Kind kind, int index, Term value) {
  return {{.kind = kind, .index = index, .value = std::move(value)}};
}

Block Pop(int fifo, int cell) {
  return {{.kind = Operation::Kind::kPop, .index = fifo, .target = cell}};
}

Block If(Term condition, Block then, Block otherwise) {
  if (then.empty()) {
    condition = Not(std::move(condition));
    std::swap(then, otherwise);
  }
  std::vector<Option> options;
  options.push_back({std::move(condition), std::move(then)});
  return Switch(std::move(options), std::move(otherwise));
}

Block Switch(std::vector<Option> options, Block otherwise) {
  std::erase_if(options, [&](const Option& option) {
    return IsFalse(option.guard) || (option.body.empty() && otherwise.empty());
  });
  return Branching(Operation::Kind::kIf, std::move(options), std::move(otherwise));
}

Block Choose(std::vector<Option> options, Block otherwise) {
  std::erase_if(options, [](const Option& option) { return IsFalse(option.guard); });
  for (size_t i = 0; i < options.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (!AreExclusive(options[i].guard, options[j].guard)) {
        return Branching(Operation::Kind::kChoose, std::move(options), std::move(otherwise));
      }
    }
  }
  return Switch(std::move(options), std::move(otherwise));
}

Block While(Term condition, Block body) {
  if (IsFalse(condition)) return {};
  Block block = Do(Operation::Kind::kWhile, kNone);
  block[0].options.push_back({std::move(condition), std::move(body)});
  return block;
}

Block WhileAnyIsOpen(std::vector<Option> options) {
  Term is_open = Any(Map(options, &Option::guard));
  return While(std::move(is_open), Choose(std::move(options)));
}

void Rewrite(Program& program, Operation::Kind kind, const std::function<Block(int, Block)>& code) {
  const auto rewrite = [&](Block& block) {
    for (Operation& operation : std::exchange(block, {})) {
      if (operation.kind == kind) {
        block += code(operation.index, {operation});
      } else {
        block.push_back(std::move(operation));
      }
    }
  };
  ForEachBody(program, [&](Block& body) { ForEachBlock(body, rewrite); });
}

std::string Names::Make(const std::string& prefix, const std::string& words) {
  constexpr size_t kLongest = 60;
  std::string stem = prefix + "_";
  for (const char letter : words) {
    if (stem.size() == kLongest) break;
    if (absl::ascii_isalnum(letter)) {
      stem += letter;
    } else if (stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.back() == '_') stem.pop_back();
  if (stem == prefix) stem += "_1";
  std::string name = stem;
  for (int copy = 2; !taken_.insert(name).second; ++copy) name = stem + "_" + std::to_string(copy);
  return name;
}

}  // namespace lockstep::statechart::steps
