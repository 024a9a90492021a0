// input/ turns a user's files into a compiled design: XMI, SCXML, or a system file in TOML that
// names such files and joins their charts. docs/designs.md describes them for users. A drawing
// seldom says all that a run needs, and its tool would overwrite our edits, so the system file adds
// or overrides objects, queues, ranges and bindings from outside. It is laid over the charts before
// they are compiled, so the readers know nothing of it, and what it adds is checked like the rest.
// A lone file of charts is read as under a system file that says nothing.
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
