// The attributes of classes and machines, as bounded variables.
#ifndef TESTER_MODELS_STATECHART_XMI_VARIABLES_H_
#define TESTER_MODELS_STATECHART_XMI_VARIABLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/element.h"

namespace lockstep::statechart::xmi {

// `classifier` and all that it inherits from, each once.
std::vector<Element> WithSupertypes(const Element& classifier);

// Those that `classifier` itself declares.
std::vector<Element> AttributesOf(const Element& classifier);

std::string DefaultOf(const Element& attribute);

// Reads a number, a truth value or a literal of the attribute's enumeration.
std::optional<int64_t> ValueOf(const Element& attribute, const std::string& text);

class VariableReader {
 public:
  explicit VariableReader(Design& design) : design_(design) {}

  // Adds the attributes of `classifier` and its supertypes. With kNone they are shared.
  void Add(const Element& classifier, int chart);

  // The variable that `attribute` has become for `chart`, or kNone.
  int Find(const Element& attribute, int chart) const;

 private:
  void AddAttribute(const Element& attribute, int chart);
  void AddLiterals(const Element& enumeration);

  Design& design_;
  absl::flat_hash_map<std::pair<Element, int>, int> variables_;
  absl::flat_hash_set<std::pair<std::string, int>> names_;
  absl::flat_hash_set<Element> enumerations_;
};

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_VARIABLES_H_
