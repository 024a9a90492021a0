// Compiled expressions: code for a small stack machine, with names already turned into addresses.
#ifndef TESTER_MODEL_PROGRAM_H_
#define TESTER_MODEL_PROGRAM_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/model/source.h"

namespace lockstep::model {

// The integers from `lower` to `upper`, both included.
struct Range {
  int32_t lower = 0;
  int32_t upper = 0;

  bool Contains(int64_t value) const { return lower <= value && value <= upper; }
  int64_t size() const { return int64_t{upper} - lower + 1; }
  friend bool operator==(Range, Range) = default;
};

// Where a compiled expression starts in the program. An empty guard or invariant is true.
struct Code {
  int32_t start = -1;

  bool empty() const { return start < 0; }
};

struct Program {};

}  // namespace lockstep::model

#endif  // TESTER_MODEL_PROGRAM_H_
