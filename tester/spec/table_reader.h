// Typed values out of TOML tables, for the sources that read a spec.
#ifndef TESTER_SPEC_TABLE_READER_H_
#define TESTER_SPEC_TABLE_READER_H_

#include "tester/spec/spec.h"
#include "tester/text/table_reader.h"

namespace lockstep::spec {

using TableReader = toml_file::TableReader<PlacedText>;

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_TABLE_READER_H_
