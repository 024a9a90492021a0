// suite/ holds tests that were chosen in advance: their text format and how one is run (here), how
// they are made from the runs that generate/ finds (making.h), and their folder (folder.h). The
// online tester gives every verdict. What a test expects decides only between pass and
// inconclusive, so no test can fail a correct program. docs/generate.md describes the formats.
#ifndef TESTER_RUN_SUITE_TEST_H_
#define TESTER_RUN_SUITE_TEST_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/run/run.h"

namespace lockstep::suite {

class Purposes;  // See purposes.h.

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

// `options.duration`, or else the spec's, is how much longer than planned the test may take.
absl::StatusOr<run::Report> Play(const run::Setup& setup, run::Options options,
                                 run::Observers observers, const Test& test,
                                 const Purposes& purposes);

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_TEST_H_
