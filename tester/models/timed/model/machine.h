// Runs compiled code. The machine knows nothing of zones: it lists what the code does with clocks,
// and the caller applies that.
#ifndef TESTER_MODELS_TIMED_MODEL_MACHINE_H_
#define TESTER_MODELS_TIMED_MODEL_MACHINE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tester/models/timed/model/model.h"
#include "tester/models/timed/model/program.h"

namespace lockstep::model {

// One run may take this many turns of loops, calls, and cells copied or compared.
inline constexpr int64_t kMaxSteps = 10'000'000;

// left - right <= bound, or < if strict.
struct ClockConstraint {
  int32_t left = 0;
  int32_t right = 0;
  int32_t bound = 0;
  bool strict = false;
};

struct ClockValue {
  int32_t clock = 0;
  int32_t value = 0;
};

// What is left of a query's formula once the variables are known. Its handle is 0 for false, 1 for
// true, and otherwise kFirstFormula plus an index of ClockEffects::formulas.
struct Formula {
  enum class Kind : uint8_t { kConstraint, kDeadlock, kNoDeadlock, kBoth, kEither };

  Kind kind = Kind::kConstraint;
  ClockConstraint constraint;
  std::array<int32_t, 2> operands = {};
};

inline constexpr int32_t kFirstFormula = 2;

// Runs append to these lists, and the caller clears them.
struct ClockEffects {
  std::vector<ClockConstraint> constraints;  // All must hold, if the result is true.
  std::vector<ClockValue> resets;
  std::vector<int> stopped;
  std::vector<Formula> formulas;
};

struct Access {
  int variable = 0;
  bool writes = false;
};

class Machine {
 public:
  struct Failure {
    std::string message;
    Place place;
  };

  explicit Machine(const Model& model);

  // Makes room for what has been added to the model's program since.
  void Resize();

  // Runs code that is not empty, over the variables (and for a query, the locations) in `state`.
  // Returns false after an invalid evaluation.
  [[nodiscard]] bool Run(Code code, int32_t* state);

  // The same, and appends each read and write of a variable, in order.
  [[nodiscard]] bool Run(Code code, int32_t* state, std::vector<Access>& accesses);

  // The same, for code that writes no variable.
  [[nodiscard]] bool Evaluate(Code code, const int32_t* state) {
    return Run(code, const_cast<int32_t*>(state));
  }

  void SetLocal(int32_t cell, int32_t value) { locals_[cell] = value; }

  // While this is set, it gives the truth of each clock constraint and `deadlock` of a query.
  void DecideAtomsBy(std::function<bool(const Formula&)> decide) { decide_ = std::move(decide); }

  // Of the last run.
  int32_t result() const { return result_; }
  int64_t steps() const { return steps_; }
  const Failure& failure() const { return failure_; }

  ClockEffects& effects() { return effects_; }

 private:
  int32_t* Cell(int32_t address) const {
    return segments_[static_cast<int>(SegmentOf(address))] + CellOf(address);
  }

  template <bool kLists>
  bool Execute(Code code, int32_t* state, std::vector<Access>* accesses);

  // Those that return bool return false after setting the failure's message.
  bool Step(const Instruction& instruction, int32_t*& top);
  bool Calculate(Op op, int32_t& x, int32_t y);
  bool Store(int32_t address, int32_t value);
  bool Copy(int32_t to, int32_t from, int32_t size);
  bool Index(const Instruction& instruction, int32_t& base, int32_t index);
  bool ResetClock(int32_t clock, int32_t value);
  bool SetRate(int32_t clock, int32_t rate);
  bool CountSteps(int64_t steps);
  bool Fail(std::string message);
  bool FailOutside(const char* what, int32_t value, Range range, const std::string& name = "");
  int32_t AddFormula(const Formula& formula);
  int32_t Combine(Formula::Kind kind, int32_t first, int32_t second);

  const Model* model_;
  std::vector<int32_t> locals_;
  std::vector<int32_t> stack_;
  std::vector<const Instruction*> returns_;
  std::array<int32_t*, 3> segments_ = {};
  ClockEffects effects_;
  std::function<bool(const Formula&)> decide_;
  int32_t result_ = 0;
  int64_t steps_ = 0;
  Failure failure_;
};

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_MACHINE_H_
