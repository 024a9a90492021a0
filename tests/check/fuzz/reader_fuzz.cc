// A libFuzzer target: reads any bytes as a model, and takes a few steps in one that is accepted, so
// that the compiled code runs too. docs/models.md says how to run it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "tester/models/timed/semantics/semantics.h"
#include "tester/models/timed/uppaal/reader.h"

namespace lockstep {
namespace {

constexpr int kSteps = 6;

// Past these sizes a single step can rightly take longer than the fuzzer waits.
bool IsSmall(const model::Model& model) {
  int64_t choices = 0;
  for (const model::Process& process : model.processes) {
    for (const model::Edge& edge : process.edges) {
      int64_t combinations = 1;
      for (const model::Selection& selection : edge.selections)
        combinations *= selection.range.size();
      choices += combinations;
    }
  }
  return choices <= 200 && model.processes.size() <= 8 && model.clocks.size() <= 16;
}

void Walk(const model::Model& model) {
  semantics::Semantics<int64_t> semantics(model);
  absl::StatusOr<semantics::State<int64_t>> state = semantics.Initial();
  for (int step = 0; step < kSteps && state.ok() && semantics.Delay(*state).ok(); ++step) {
    semantics.Normalize(*state);
    semantics::State<int64_t> last = *state;
    const absl::Status status = semantics.ForEachAction(
        *state, {}, [&](const semantics::Transition&, semantics::State<int64_t>& next) {
          last = std::move(next);
        });
    if (!status.ok()) return;
    *state = std::move(last);
  }
}

}  // namespace
}  // namespace lockstep

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto model = lockstep::uppaal::ReadModel({reinterpret_cast<const char*>(data), size},
                                                 "input", {.file_queries = true});
  if (!model.ok() && !absl::StartsWith(model.status().message(), "input:")) std::abort();
  if (model.ok() && lockstep::IsSmall(*model)) lockstep::Walk(*model);
  return 0;
}
