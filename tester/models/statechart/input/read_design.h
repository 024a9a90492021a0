// input/ turns a user's files into a compiled design: XMI, SCXML, or a system file in TOML that
// names such files and joins their charts. docs/designs.md describes them for users.
#ifndef TESTER_MODELS_STATECHART_INPUT_READ_DESIGN_H_
#define TESTER_MODELS_STATECHART_INPUT_READ_DESIGN_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/input/file_kind.h"

namespace lockstep::statechart {

// An error is ready to print: it starts with "FILE:LINE: " or "FILE: ", and has no final newline.
// The caller prints Design::warnings. `unit` counts where no system file has one.
absl::StatusOr<Design> ReadDesign(const std::string& path,
                                  std::optional<vclock::Duration> unit = {});

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_INPUT_READ_DESIGN_H_
