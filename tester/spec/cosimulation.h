// The FMUs of a spec, and how its actions are tied to their variables. See docs/fmi.md.
#ifndef TESTER_SPEC_COSIMULATION_H_
#define TESTER_SPEC_COSIMULATION_H_

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "vclock/page/instant.h"

namespace lockstep::spec {

// A variable that only its FMU can check, so it keeps its "FILE:LINE".
struct FmuVariable {
  size_t fmu = 0;  // A position in Cosimulation::fmus.
  std::string name;
  std::string place;
};

struct FmuParameter {
  FmuVariable variable;
  double number = 0;
  std::optional<std::string> text;  // In place of the number. {seed} is not expanded yet.
};

struct Fmu {
  std::string name;
  std::string place;
  std::string file;                      // A path that can be opened as it is.
  std::optional<vclock::Duration> step;  // By default, the one that the FMU suggests.
  vclock::Duration resolution = std::chrono::microseconds(1);
  vclock::Duration patience = std::chrono::seconds(10);  // Real time for one call.
  bool fixed_step = false;
  bool rollback = true;
  std::vector<FmuParameter> parameters;
  std::vector<std::string> environment;  // NAME=VALUE.
};

// When an FMU raises an action. A comparison does so as it turns true.
struct FmuTrigger {
  enum class Kind { kEvery, kChanges, kEqual, kUnequal, kAbove, kAtLeast, kBelow, kAtMost };

  Kind kind = Kind::kEvery;
  FmuVariable variable;  // For kEvery, only the FMU and the place.
  double threshold = 0;
  vclock::Duration period{};
  vclock::Duration first{};
};

// A number that goes between an action and a variable, in either direction.
struct Transfer {
  FmuVariable variable;
  std::optional<size_t> carried;  // A position among the action's values and then its signals.
  double constant = 0;            // What is set if nothing is carried.
  double times = 1;
  double over = 1;
};

struct Coupling {
  bool is_output = false;
  bool reaches_program = true;  // An input is sent over its connection.
  std::optional<FmuTrigger> trigger;
  std::vector<Transfer> gets;  // With a trigger: one for each value and signal, in their order.
  std::vector<Transfer> sets;

  // Whether the time of the action has a bearing on what follows.
  bool Steers() const { return !is_output || !sets.empty(); }
};

struct Cosimulation {
  std::vector<Fmu> fmus;
  std::optional<size_t> under_test;  // The FMU that takes the program's place.
  std::vector<Coupling> couplings;   // One for each action.
};

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_COSIMULATION_H_
