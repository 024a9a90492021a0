// Follows the binds of a SpaceEx file from its root, and joins the parameters that maps make one.
#ifndef TESTER_MODELS_HYBRID_SPACEEX_EXPANSION_H_
#define TESTER_MODELS_HYBRID_SPACEEX_EXPANSION_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/hybrid/spaceex/formula.h"
#include "tester/text/xml_file.h"

namespace lockstep::spaceex {

inline constexpr int kMaxBinds = 256;
inline constexpr size_t kMaxParameters = 10'000;

// What the parameters of one use of a component stand for.
struct Scope {
  std::map<std::string, int> symbols;
  std::map<std::string, int> labels;

  // An error is a clause.
  absl::StatusOr<int> FindSymbol(const std::string& name) const;
};

// One use of a component that has locations.
struct Part {
  std::string name;  // "plant", or "line.pump" inside another network.
  pugi::xml_node component;
  Scope scope;
};

struct Expansion {
  std::string root;
  std::vector<Symbol> symbols;
  std::vector<std::string> labels;
  std::vector<Part> parts;
  std::vector<std::string> warnings;
};

// If `system` is blank, the root is the one component that no other binds.
absl::StatusOr<Expansion> Expand(const text::XmlFile& file, const text::Source& system);

// "'NAME'", and the key that it may be a slip for.
std::string Unmatched(const std::string& name, const std::map<std::string, int>& known);

}  // namespace lockstep::spaceex

#endif  // TESTER_MODELS_HYBRID_SPACEEX_EXPANSION_H_
