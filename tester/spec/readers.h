// The readers of a spec's parts, which spec.cc calls.
#ifndef TESTER_SPEC_READERS_H_
#define TESTER_SPEC_READERS_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/spec/spec.h"
#include "tester/text/toml_file.h"

namespace lockstep::spec {

using text::TableReader;

// How many of the keys the table has.
int CountKeys(const toml::table& table, const std::vector<std::string>& keys);

// Reads "10ms" or "1/32768s".
absl::StatusOr<online::TimeUnit> ParseUnit(const std::string& text);

// Reads "grasp", "appr[2]" or "appr[{i}]". Indices that `values` does not list come before it.
absl::StatusOr<online::ActionDeclaration> ParseChannel(const std::string& text,
                                                       const std::vector<std::string>& values);

// Adds the keys that [sut] and [[connection]] share.
std::vector<std::string> WithConnectionKeys(std::vector<std::string> keys);

// The one in [sut] first, then each [[connection]]. There is always at least one.
std::vector<Connection> ReadConnections(TableReader& reader, const toml::table& root);

// `spec` has the connections and the earlier wordings. Adds the bounds to `declared`.
Wording ReadWording(TableReader& reader, const toml::table& table, const Spec& spec,
                    online::ActionDeclaration& declared);

// `spec` has its actions. Sets its co-simulation, if it has one, and marks what that raises.
void ReadCosimulation(TableReader& reader, const toml::table& root, Spec& spec);

// Null if the spec has none of the tables of profile.h.
std::shared_ptr<const Profile> ReadProfile(TableReader& reader, const toml::table& root);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_READERS_H_
