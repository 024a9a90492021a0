// Turns the bytes of an XML or XTA file into syntax trees.
#ifndef TESTER_UPPAAL_DOCUMENT_H_
#define TESTER_UPPAAL_DOCUMENT_H_

#include "absl/strings/string_view.h"
#include "tester/uppaal/diagnostics.h"
#include "tester/uppaal/syntax.h"

namespace lockstep::uppaal {

syntax::Document ParseDocument(absl::string_view bytes, bool old_precedence,
                               Diagnostics& diagnostics);

}  // namespace lockstep::uppaal

#endif  // TESTER_UPPAAL_DOCUMENT_H_
