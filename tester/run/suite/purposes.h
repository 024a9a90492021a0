// Whether the purposes of a test held in the run that was made of it.
#ifndef TESTER_RUN_SUITE_PURPOSES_H_
#define TESTER_RUN_SUITE_PURPOSES_H_

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/run/suite/test.h"

namespace lockstep::suite {

class Purposes {
 public:
  // A query is compiled along with its model, so this reads the model again if any test has a
  // purpose. `setup` must outlive the result.
  static absl::StatusOr<Purposes> Of(const run::Setup& setup, std::span<const Test> tests);

  // The first of the test's that held on no run of the model with these events, up to `end`. It is
  // an error if one cannot be read.
  absl::StatusOr<std::optional<std::string>> Missed(const Test& test, const online::Timing& timing,
                                                    const std::vector<online::Event>& events,
                                                    vclock::Duration end) const;

 private:
  const run::Setup* setup_ = nullptr;
  std::map<std::string, size_t> queries_;  // Their positions in the model, by item of `covers`.
  std::unique_ptr<model::Model> model_;
  std::optional<online::Interface> interface_;
};

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_PURPOSES_H_
