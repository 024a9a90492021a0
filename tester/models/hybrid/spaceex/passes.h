// The passes that come before a network is built, from the innermost out. Internal to this folder.
#ifndef TESTER_MODELS_HYBRID_SPACEEX_PASSES_H_
#define TESTER_MODELS_HYBRID_SPACEEX_PASSES_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tester/models/hybrid/automaton.h"
#include "tester/text/source.h"
#include "tester/text/xml_file.h"

namespace lockstep::spaceex {

// syntax.cc parses expressions.

// An expression as a tree, before its names mean anything.
struct Node {
  enum class Kind {
    kNumber,
    kName,
    kPrimed,
    kCall,  // Its parts are the arguments.
    kNegation,
    kPower,
    kProduct,
    kSum,
    kComparison,  // Also a chain of them, and an assignment.
    kAnd,
    kOr,
  };

  Kind kind = Kind::kAnd;
  std::string word;  // The number or the name.
  std::vector<Node> parts;
  std::vector<std::string> operators;  // One fewer than the parts.
  int begin = 0;
  int end = 0;
};

// A blank text gives a conjunction of nothing.
absl::StatusOr<Node> Parse(const text::Source& source);

// formula.cc finds what an expression means: a choice of clauses, each of which is linear
// constraints that all hold.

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

struct LinearConstraint {
  Coefficients terms;  // None is 0.
  hybrid::Range range;
};

struct Clause {
  std::vector<LinearConstraint> constraints;
  std::vector<hybrid::Condition::Test> tests;
  std::vector<int> assigned;  // Symbols.
  std::string text;           // Only in a configuration.
};

using Formula = std::vector<Clause>;

enum class Role { kFlow, kInvariant, kGuard, kAssignment, kConfiguration, kMap };

// Where a formula stands, and what its names mean there. The errors of its functions are clauses.
struct FormulaSite {
  Role role = Role::kGuard;
  std::string subject;  // "the flow of tank.full".
  const std::vector<Symbol>& symbols;
  std::function<absl::StatusOr<int>(const std::string& name)> find_symbol;
  std::function<absl::StatusOr<hybrid::Condition::Test>(const std::string& instance,
                                                        const std::string& location)>
      find_location;
};

// Flows and invariants give one clause, or none if they are false.
absl::StatusOr<Formula> ReadFormula(const text::Source& source, const FormulaSite& site);

absl::StatusOr<hybrid::Rational> ReadNumber(const text::Source& source, const FormulaSite& site);

// The constants with no value yet to which a condition allows only one, such as `a == 2 * b` once b
// has one. Mistakes in it are left to ReadFormula.
std::map<int, hybrid::Rational> PinnedConstants(const text::Source& source,
                                                const FormulaSite& site);

// expansion.cc checks a file's elements, follows its binds from the root, and joins the parameters
// that maps make one.

// What the parameters of one use of a component stand for.
struct Scope {
  std::map<std::string, int> symbols;
  std::map<std::string, int> labels;

  // An error is a clause.
  absl::StatusOr<int> FindSymbol(const std::string& name) const;
};

// One use of a component that has locations.
struct ComponentUse {
  std::string name;  // "plant", or "line.pump" inside another network.
  pugi::xml_node component;
  Scope scope;
};

struct Expansion {
  std::string root;
  std::vector<Symbol> symbols;
  std::vector<std::string> labels;
  std::vector<ComponentUse> uses;
  std::vector<std::string> warnings;

  void Warn(absl::string_view place, const auto&... message) {
    warnings.push_back(absl::StrCat(place, ": warning: ", message...));
  }
};

// If `system` is blank, the root is the one component that no other binds.
absl::StatusOr<Expansion> Expand(const text::XmlFile& file, const text::Source& system);

// "'NAME'", and the key that it may be a slip for.
std::string Unmatched(const std::string& name, const auto& known) {
  return "'" + name + "'" + text::Suggestion(name, KeysOf(known));
}

// config.cc reads the .cfg file beside a model, and ignores its keys for SpaceEx's own analyses.

inline constexpr size_t kMaxConfigBytes = size_t{1} << 20;

// The text of a key that is left out is empty.
struct Config {
  std::string path;  // Empty if there is no file.
  text::Source system;
  text::Source initially;
  text::Source forbidden;
};

absl::StatusOr<Config> ParseConfig(absl::string_view bytes, const std::string& path);

}  // namespace lockstep::spaceex

#endif  // TESTER_MODELS_HYBRID_SPACEEX_PASSES_H_
