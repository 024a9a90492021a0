// Tells the files of designs apart, by their names and their first bytes.
#ifndef TESTER_MODELS_STATECHART_INPUT_FILE_KIND_H_
#define TESTER_MODELS_STATECHART_INPUT_FILE_KIND_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace lockstep::statechart {

enum class FileKind { kOther, kXmi, kScxml, kSystem };

// `bytes` is the content of `path`, or the start of it. A UML tool's project file is an error that
// says how to get XMI from the tool, and has no place.
absl::StatusOr<FileKind> KindOfFile(const std::string& path, absl::string_view bytes);

// Whether `path` is for ReadDesign, and not for the readers of UPPAAL or SpaceEx: it is XMI, SCXML,
// TOML, or a UML tool's project file. It looks only at the name and the start of the file.
bool IsDesignFile(const std::string& path);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_INPUT_FILE_KIND_H_
