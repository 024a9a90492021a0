// Compiles queries.
#ifndef TESTER_MODELS_TIMED_UPPAAL_QUERIES_H_
#define TESTER_MODELS_TIMED_UPPAAL_QUERIES_H_

#include <string>
#include <vector>

#include "tester/models/timed/uppaal/compilation.h"

namespace lockstep::uppaal {

// Adds the query that is the whole of `source` to the model, whose processes must be complete. An
// error goes into the query's status. An empty query is a heading, and is left out.
void AddQuery(Place source, bool old_precedence, const Scope& scope);

// Splits a text with one query on each line into sources, but for those that are only comments.
std::vector<text::Source> SplitQueries(absl::string_view text, const std::string& file);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_QUERIES_H_
