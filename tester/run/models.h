// Reads a model of timed automata, or translates statecharts to one.
#ifndef TESTER_RUN_MODELS_H_
#define TESTER_RUN_MODELS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/spec/spec.h"

namespace lockstep::run {

// What the queries that are read along with a model are for.
enum class QueryUse { kProfile, kPurposes };

// Reads UPPAAL's automata or statecharts. For those it fills in the spec's unit, and adds an action
// for each input and output that has none. A second call leaves the spec as it is.
absl::StatusOr<model::Model> ReadModelOf(spec::Spec& spec, const std::vector<std::string>& queries,
                                         QueryUse use);

// The same for a model by itself. Statecharts get surroundings that may give any input.
absl::StatusOr<model::Model> ReadModelToSearch(const std::string& path,
                                               const uppaal::ReadOptions& options);

}  // namespace lockstep::run

#endif  // TESTER_RUN_MODELS_H_
