// Makes the parts of a program. Whatever is known beforehand is worked out here, so that
// translations meet no constant conditions and no empty branches.
#ifndef TESTER_MODELS_STATECHART_STEPS_BUILD_H_
#define TESTER_MODELS_STATECHART_STEPS_BUILD_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tester/models/statechart/steps/program.h"
#include "vclock/base/containers.h"

namespace lockstep::statechart::steps {

inline Term Number(int64_t number) { return {.number = number}; }
inline Term Read(int cell) { return {.kind = Term::Kind::kCell, .number = cell}; }
inline Term Length(int fifo) { return {.kind = Term::Kind::kLength, .number = fifo}; }
Term Binary(Op op, Term left, Term right);
Term Either(Term condition, Term then, Term otherwise);
inline Term Is(int cell, int64_t number) { return Binary(Op::kEqual, Read(cell), Number(number)); }
inline Term Less(Term a, Term b) { return Binary(Op::kLess, std::move(a), std::move(b)); }

// These take any number but 0 as true, and may give any such number for it.
Term Not(Term term);
Term All(std::vector<Term> terms);
Term Any(std::vector<Term> terms);

// `term` as it would have been made with `to` in the place of each `from`.
Term Replace(Term term, const Term& from, const Term& to);

inline bool IsConstant(const Term& term) { return term.kind == Term::Kind::kConstant; }
inline bool IsTrue(const Term& term) { return IsConstant(term) && term.number != 0; }
inline bool IsFalse(const Term& term) { return IsConstant(term) && term.number == 0; }

// True only if the two never hold together, and their form shows it.
bool AreExclusive(const Term& one, const Term& other);

Block& operator+=(Block& block, Block more);
inline Block operator+(Block block, Block more) { return std::move(block += std::move(more)); }

Block Do(Operation::Kind kind, int index, Term value = {});
inline Block Set(int cell, Term term) {
  return Do(Operation::Kind::kAssign, cell, std::move(term));
}
inline Block Set(int cell, int64_t number) { return Set(cell, Number(number)); }
inline Block CountUp(int cell) { return Set(cell, Binary(Op::kAdd, Read(cell), Number(1))); }
inline Block CountDown(int cell) { return Set(cell, Binary(Op::kSubtract, Read(cell), Number(1))); }
Block Pop(int fifo, int cell);
Block If(Term condition, Block then, Block otherwise = {});
Block Switch(std::vector<Option> options, Block otherwise = {});
Block Choose(std::vector<Option> options, Block otherwise = {});
Block While(Term condition, Block body);
Block WhileAnyIsOpen(std::vector<Option> options);  // Chooses again and again.

// Calls `visit` on the block and on each block inside it, innermost first. It follows no kCall.
void ForEachBlock(auto& block, const auto& visit) {
  for (auto& operation : block) {
    for (auto& option : operation.options) ForEachBlock(option.body, visit);
    ForEachBlock(operation.otherwise, visit);
  }
  visit(block);
}

// Calls `visit` on each operation of those blocks.
void ForEachOperation(const Block& block, const auto& visit) {
  ForEachBlock(block, [&](const Block& inner) { std::ranges::for_each(inner, visit); });
}

// Calls `visit` on each outermost block of a program, but for `after`.
void ForEachBody(auto& program, const auto& visit) {
  visit(program.start);
  for (auto& routine : program.routines) visit(routine.body);
  for (auto& step : program.steps) visit(step.body);
}

// Replaces each operation of this kind, but for those of `after`, by what `code` makes of its index
// and of itself.
void Rewrite(Program& program, Operation::Kind kind, const std::function<Block(int, Block)>& code);

// Puts before each of them what `code` has for its index.
inline void Precede(Program& program, Operation::Kind kind, const std::function<Block(int)>& code) {
  Rewrite(program, kind, [&](int index, Block it) { return code(index) + std::move(it); });
}

// Gives out names such as "state_Door_open" that differ from each other.
class Names {
 public:
  // Of `words`, only ASCII letters and digits are kept.
  std::string Make(const std::string& prefix, const std::string& words);

 private:
  std::set<std::string> taken_;
};

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_BUILD_H_
