// The texts that a model was read from, kept so that any message can point into them.
#ifndef TESTER_MODELS_TIMED_MODEL_SOURCE_H_
#define TESTER_MODELS_TIMED_MODEL_SOURCE_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace lockstep::model {

// A whole file, or one label of an XML file.
struct Source {
  std::string file;
  int first_line = 1;  // 0 for a text that is in no file.
  std::string text;
};

// A position in one of the model's sources.
struct Place {
  int32_t source = 0;
  int32_t offset = 0;
};

int LineAt(const Source& source, int offset);

// "FILE:LINE: MESSAGE", then the line of text with a caret under `offset`. No final newline.
std::string PointAt(const Source& source, int offset, absl::string_view message);

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_SOURCE_H_
