// Expression trees over plain integers: what a front end lowers its own language to. An address, a
// clock and a channel are each just a number. Terms exist only while a model is being built
// (builder.h), to be analysed (footprint.cc) and turned into code (emitter.cc).
#ifndef TESTER_MODELS_TIMED_MODEL_TERM_H_
#define TESTER_MODELS_TIMED_MODEL_TERM_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tester/models/timed/model/model.h"

namespace lockstep::model {

struct Function;

// Every term has a value. Comments list the operands, and the other members that count.
struct Term {
  enum class Kind : uint8_t {
    kConstant,     // value
    kBinary,       // x, y; op
    kAnd,          // Any number of truth values, evaluated until one decides.
    kOr,           //
    kConditional,  // condition, then, else
    kForAll,       // body, with the local cell `value` running over `range`
    kExists,       //
    kSum,          //
    kCheck,        // x, which must be in `range`
    kCall,         // The arguments; function
    kFail,         // An invalid evaluation; `value` numbers the program's message.
    kUnsupported,  // Likewise, but a model that may get here must be refused.

    kLoad,        // address
    kLocation,    // The location of a process, which is in the state's cell `value`.
    kIndex,       // base, index, which must be in `range`; `value` is the size of an element.
    kSameBlocks,  // address, address; `value` cells

    // These have the address that they write as their value.
    kStore,   // address, x
    kModify,  // address, y; op. The result becomes a truth value if `flag` is set.
    kCopy,    // to, from; `value` cells

    kConstrain,  // left clock, right clock, bound; strict if `flag`
    kRate,       // clock, rate
    kReset,      // clock, x
    kDeadlock,   // Negated if `flag`.

    // Statements, whose value is 0.
    kSequence,  // Any number of terms.
    kLoop,      // condition, body, step. The first test is skipped if `flag`.
    kForEach,   // As kForAll.
    kBreak,     //
    kContinue,  //
    kReturn,    // x
  };

  Kind kind = Kind::kConstant;
  Place place;
  std::vector<const Term*> operands;
  int32_t value = 0;
  Range range;
  Op op = Op::kAdd;
  bool flag = false;
  const Function* function = nullptr;

  // Filled in by Terms::Add.
  bool timed = false;         // Its truth depends on clocks.
  bool writes_local = false;  // It may write a cell of the function that it is in.
  bool writes_other = false;  // It may write anything else.
  int height = 1;             // Counting the bodies of called functions.
  int stack = 1;              // Bounds the cells of the machine's stack that it needs.

  bool is_constant() const { return kind == Kind::kConstant; }
  bool is_truth_value() const;  // Whether its kind lets it be only 0 or 1.
};

struct Function {
  struct Parameter {
    enum class Kind : uint8_t { kValue, kReference, kBlock };

    Kind kind = Kind::kValue;
    int32_t cell = 0;
    int32_t size = 1;  // Of a block, which is passed as an address and copied.
  };

  std::vector<Parameter> parameters;
  const Term* body = nullptr;  // Never runs past its end.
  Range result = kAnyValue;
  Code code;
};

// Owns terms, and folds constants as they are made. What would be an invalid evaluation is left for
// run time, since it may never be reached.
class Terms {
 public:
  // Loads from the constants of `program` are folded too.
  explicit Terms(const Program& program) : program_(&program) {}

  const Term* Add(Term term);

  const Term* Constant(int32_t value) { return Add({.value = value}); }
  const Term* Make(Term::Kind kind, Place place, std::vector<const Term*> operands = {},
                   int32_t value = 0, Range range = {});
  const Term* Binary(Op op, Place place, const Term* x, const Term* y);
  const Term* Element(Place place, const Term* array, const Term* index, Range indices,
                      int32_t size = 1);  // Its address.
  const Term* Constrain(Place place, const Term* left, const Term* right, const Term* bound,
                        bool strict);
  const Term* Negate(Place place, const Term* x);
  const Term* Truth(const Term* x);  // 0 or 1.
  const Term* Not(const Term* x);    // Moves the negation down to any clock constraints.

  size_t size() const { return terms_.size(); }

 private:
  // A simpler term that does the same, or null. May also simplify `term` itself.
  const Term* Fold(Term& term);
  const Term* FoldJunction(Term& term);
  const Term* NotTimed(const Term& term);

  const Program* program_;
  std::deque<Term> terms_;
};

// Appends code that computes `term`. The functions that it calls must have their code already. A
// guard's code just lists its clock constraints; a query's builds a formula over them (machine.h).
Code Emit(const Term& term, Program& program, bool as_formula = false);
Code Emit(const Function& function, Program& program);

struct Analysis {
  Footprint footprint;
  std::vector<int> targets;           // All that the term `target` may name, ascending.
  const Term* unsupported = nullptr;  // The first such term.
  int64_t work = 0;                   // The analysis is incomplete if this is above the limit.
};

struct AnalysisOptions {
  const Term* target = nullptr;  // A channel.

  // Variables that are known to keep their initial values.
  const absl::flat_hash_set<int>* unchanging = nullptr;

  int64_t work_limit = INT64_MAX;
};

// Finds what terms may touch, without running them. They all run, one after the other, and null
// ones are left out.
Analysis Analyze(const Model& model, const std::vector<const Term*>& terms,
                 const AnalysisOptions& options);

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_TERM_H_
