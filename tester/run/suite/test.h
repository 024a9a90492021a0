// suite/ holds tests that were chosen in advance: their text format and how one is run (here), how
// they are made from the runs that generate/ finds (generation.h), and their folder (folder.h). The
// online tester gives every verdict. What a test expects decides only between pass and
// inconclusive, so no test can fail a correct program. docs/generate.md describes the formats.
#ifndef TESTER_RUN_SUITE_TEST_H_
#define TESTER_RUN_SUITE_TEST_H_

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/run/run.h"

namespace lockstep::suite {

struct Test {
  std::string file;
  std::vector<std::string> covers;
  std::vector<online::Event> events;  // Inputs and expected outputs.
  std::vector<int> lines;             // Of each event, in a test that was read.
  vclock::Duration end{};
};

// The lines of a test's file that hold its events and its end.
std::vector<std::string> StepLines(const Test& test, const online::Interface& interface);

std::string AsText(const Test& test, const online::Interface& interface);

// Also refuses a test that is no run of the model. An error starts with "FILE:LINE: ".
absl::StatusOr<Test> ParseTest(absl::string_view text, const std::string& file,
                               const run::Setup& setup);

// Whether the purposes of a test held in the run that was made of it.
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

// `options.duration`, or else the spec's, is how much longer than planned the test may take.
absl::StatusOr<run::Report> Play(const run::Setup& setup, run::Options options,
                                 run::Observers observers, const Test& test,
                                 const Purposes& purposes);

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_TEST_H_
