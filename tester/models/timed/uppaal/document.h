// Turns the text of an XML or XTA file into syntax trees.
#ifndef TESTER_MODELS_TIMED_UPPAAL_DOCUMENT_H_
#define TESTER_MODELS_TIMED_UPPAAL_DOCUMENT_H_

#include "tester/models/timed/uppaal/diagnostics.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

// `file` is the start of the whole text, in UTF-8.
syntax::Document ParseDocument(Place file, bool old_precedence, Diagnostics& diagnostics);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_DOCUMENT_H_
