// Opens the TOML files of specs and of what they name.
#ifndef TESTER_SPEC_TOML_FILE_H_
#define TESTER_SPEC_TOML_FILE_H_

#include "tester/spec/table_reader.h"
#include "tester/text/toml_file.h"

namespace lockstep::spec {

using toml_file::kMaxFileBytes;
using toml_file::ParseToml;
using toml_file::ReadTomlText;

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_TOML_FILE_H_
