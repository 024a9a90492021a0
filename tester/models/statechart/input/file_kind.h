// Tells the files of designs apart, by their names and their first bytes.
#ifndef TESTER_MODELS_STATECHART_INPUT_FILE_KIND_H_
#define TESTER_MODELS_STATECHART_INPUT_FILE_KIND_H_

#include <string>

#include "absl/strings/string_view.h"

namespace lockstep::statechart {

enum class FileKind { kOther, kXmi, kScxml, kSystem, kProject };

// `bytes` is the content of `path`, or the start of it.
FileKind KindOfFile(const std::string& path, absl::string_view bytes);

// For a kProject: what it is, and how to get XMI from its tool.
std::string HowToExport(const std::string& path, absl::string_view bytes);

// Whether `path` is for ReadDesign, and not for the readers of UPPAAL or SpaceEx: it is XMI, SCXML,
// TOML, or a UML tool's project file. It looks only at the name and the start of the file.
bool IsDesignFile(const std::string& path);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_INPUT_FILE_KIND_H_
