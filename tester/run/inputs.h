// Lists of inputs as users give them to a run: typed, or in a log.
#ifndef TESTER_RUN_INPUTS_H_
#define TESTER_RUN_INPUTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/online/result.h"

namespace lockstep::run {

inline constexpr size_t kMaxListedInputs = 1'000'000;

using Inputs = std::vector<online::Event>;
using Declarations = std::vector<online::ActionDeclaration>;

// Such as "9s press; +1s set(3) input-first", or "none".
std::string InputsText(const Declarations& actions, const Inputs& inputs);

// Reads that. An error is a clause that quotes the input at fault.
absl::StatusOr<Inputs> ParseInputs(const Declarations& actions, absl::string_view text);

absl::StatusOr<Inputs> ReadInputs(const Declarations& actions, const std::string& log_path);

// Writes a log of only these inputs to a new file in the temporary folder, and returns its path.
absl::StatusOr<std::string> SaveInputs(const Declarations& actions, const Inputs& inputs);

}  // namespace lockstep::run

#endif  // TESTER_RUN_INPUTS_H_
