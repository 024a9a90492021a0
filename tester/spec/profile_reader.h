// Reads the tables of profile.h.
#ifndef TESTER_SPEC_PROFILE_READER_H_
#define TESTER_SPEC_PROFILE_READER_H_

#include <memory>

#include "tester/spec/spec.h"
#include "tester/text/toml_file.h"

namespace lockstep::spec {

// Null if the spec has none of them.
std::shared_ptr<const Profile> ReadProfile(text::TableReader& reader, const toml::table& root);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_PROFILE_READER_H_
