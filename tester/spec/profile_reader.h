// Reads the tables of profile.h.
#ifndef TESTER_SPEC_PROFILE_READER_H_
#define TESTER_SPEC_PROFILE_READER_H_

#include <memory>

#include "tester/spec/table_reader.h"

namespace lockstep::spec {

// Null if the spec has none of them.
std::shared_ptr<const Profile> ReadProfile(TableReader& reader, const toml::table& root);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_PROFILE_READER_H_
