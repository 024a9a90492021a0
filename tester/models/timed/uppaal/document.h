// Turns the bytes of an XML or XTA file into syntax trees.
#ifndef TESTER_MODELS_TIMED_UPPAAL_DOCUMENT_H_
#define TESTER_MODELS_TIMED_UPPAAL_DOCUMENT_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/timed/uppaal/diagnostics.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

// Adds the text as a source, in UTF-8 and with plain line ends.
absl::StatusOr<Place> AddDecodedSource(const std::string& file, absl::string_view bytes,
                                       Diagnostics& diagnostics);

syntax::Document ParseDocument(Place file, bool old_precedence, Diagnostics& diagnostics);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_DOCUMENT_H_
