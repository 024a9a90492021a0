// What an expression means: a choice of clauses, each of which is linear constraints that all hold.
#ifndef TESTER_MODELS_HYBRID_SPACEEX_FORMULA_H_
#define TESTER_MODELS_HYBRID_SPACEEX_FORMULA_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/hybrid/automaton.h"
#include "tester/models/hybrid/spaceex/syntax.h"

namespace lockstep::spaceex {

inline constexpr size_t kMaxClauses = 256;

// A real parameter, after the maps have joined those that are one.
struct Symbol {
  std::string name;
  bool constant = false;
  bool controlled = false;                // By some instance.
  std::optional<hybrid::Rational> value;  // Of a constant that has just one.
};

struct Unknown {
  int symbol = 0;
  bool primed = false;

  friend auto operator<=>(Unknown, Unknown) = default;
};

using Coefficients = std::map<Unknown, hybrid::Rational>;

struct Constraint {
  Coefficients terms;  // None is 0.
  hybrid::Range range;
};

struct Clause {
  std::vector<Constraint> constraints;
  std::vector<hybrid::Condition::Test> tests;
  std::vector<int> assigned;  // Symbols.
  std::string text;           // Only in a configuration.
};

using Formula = std::vector<Clause>;

enum class Role { kFlow, kInvariant, kGuard, kAssignment, kConfiguration, kMap };

// The errors of its functions are clauses.
struct Context {
  Role role = Role::kGuard;
  std::string subject;  // "the flow of tank.full".
  const std::vector<Symbol>& symbols;
  std::function<absl::StatusOr<int>(const std::string& name)> find_symbol;
  std::function<absl::StatusOr<hybrid::Condition::Test>(const std::string& instance,
                                                        const std::string& location)>
      find_location;
};

// Flows and invariants give one clause, or none if they are false.
absl::StatusOr<Formula> ReadFormula(const text::Source& source, const Context& context);

absl::StatusOr<hybrid::Rational> ReadNumber(const text::Source& source, const Context& context);

// The constants with no value yet to which a condition allows only one, such as `a == 2 * b` once b
// has one. Mistakes in it are left to ReadFormula.
std::map<int, hybrid::Rational> PinnedConstants(const text::Source& source, const Context& context);

}  // namespace lockstep::spaceex

#endif  // TESTER_MODELS_HYBRID_SPACEEX_FORMULA_H_
