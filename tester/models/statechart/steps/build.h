// Makes the parts of a program. Whatever is known beforehand is worked out here, so that
// translations meet no constant conditions and no empty branches.
#ifndef TESTER_MODELS_STATECHART_STEPS_BUILD_H_
#define TESTER_MODELS_STATECHART_STEPS_BUILD_H_

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::steps {

// Returns the new part's position.
template <typename Part>
int Append(std::vector<Part>& parts, Part part) {
  parts.push_back(std::move(part));
  return static_cast<int>(parts.size()) - 1;
}

Term Number(int64_t number);
Term Read(int cell);
Term Length(int fifo);
Term Is(int cell, int64_t number);
Term Binary(Op op, Term left, Term right);
Term Either(Term condition, Term then, Term otherwise);
Term Plus(Term term, int64_t number);
Term Less(Term left, Term right);

// These take any number but 0 as true, and may give any such number for it.
Term Not(Term term);
Term All(std::vector<Term> terms);
Term Any(std::vector<Term> terms);

// `term` as it would have been made with `to` in the place of each `from`.
Term Replace(Term term, const Term& from, const Term& to);

bool IsTrue(const Term& term);
bool IsFalse(const Term& term);

// True only if the two never hold together, and their form shows it.
bool AreExclusive(const Term& one, const Term& other);

Block& operator+=(Block& block, Block more);
Block operator+(Block block, Block more);

Block Do(Operation::Kind kind, int index, Term value = {});
Block Set(int cell, Term value);
Block Set(int cell, int64_t number);
Block Pop(int fifo, int cell);
Block If(Term condition, Block then, Block otherwise = {});
Block Switch(std::vector<Option> options, Block otherwise = {});
Block Choose(std::vector<Option> options, Block otherwise = {});
Block While(Term condition, Block body);

// Calls `visit` on the block and on each block inside it, innermost first. It follows no kCall.
template <typename AnyBlock, typename Visit>
void ForEachBlock(AnyBlock& block, const Visit& visit) {
  for (auto& operation : block) {
    for (auto& option : operation.options) ForEachBlock(option.body, visit);
    ForEachBlock(operation.otherwise, visit);
    ForEachBlock(operation.body, visit);
  }
  visit(block);
}

// The same for all the code of a program, but for `after`.
template <typename AnyProgram, typename Visit>
void ForEachBlockOf(AnyProgram& program, const Visit& visit) {
  ForEachBlock(program.start, visit);
  for (auto& routine : program.routines) ForEachBlock(routine.body, visit);
  for (auto& step : program.steps) ForEachBlock(step.body, visit);
}

// Replaces each operation of the program, but for those of `after`, by what `code` makes of it.
void Rewrite(Program& program, const std::function<Block(Operation&)>& code);

// Puts before each of them what `code` has for it.
void Precede(Program& program, const std::function<Block(const Operation&)>& code);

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
