// Reads the keys that say how actions travel: connections, frames, wordings and bounds.
#ifndef TESTER_SPEC_WIRING_H_
#define TESTER_SPEC_WIRING_H_

#include <string>
#include <vector>

#include "tester/spec/spec.h"
#include "tester/text/toml_file.h"

namespace lockstep::spec {

// Adds the keys that [sut] and [[connection]] share.
std::vector<std::string> WithConnectionKeys(std::vector<std::string> keys);

// The one in [sut] first, then each [[connection]]. There is always at least one.
std::vector<Connection> ReadConnections(text::TableReader& reader, const toml::table& root);

// `spec` has the connections and the earlier wordings. Adds the bounds to `declared`.
Wording ReadWording(text::TableReader& reader, const toml::table& table, const Spec& spec,
                    online::ActionDeclaration& declared);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_WIRING_H_
