// The elements and attributes that a SpaceEx model may have. The reader asks only for those that it
// knows, so without this check a misspelt invariant would be no invariant.
#ifndef TESTER_MODELS_HYBRID_SPACEEX_SCHEMA_H_
#define TESTER_MODELS_HYBRID_SPACEEX_SCHEMA_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/text/xml_file.h"

namespace lockstep::spaceex {

// An unknown attribute is only a warning, since editors add their own.
absl::Status CheckSchema(const text::XmlFile& file, std::vector<std::string>& warnings);

}  // namespace lockstep::spaceex

#endif  // TESTER_MODELS_HYBRID_SPACEEX_SCHEMA_H_
