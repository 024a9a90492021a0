// report/ tells people and programs how a test went: as text, as JSON, and as a log (log.h).
// docs/testing.md describes the JSON keys and the log's format, which are kept for good.
#ifndef TESTER_REPORT_REPORT_H_
#define TESTER_REPORT_REPORT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/online/action.h"
#include "tester/online/result.h"
#include "vclock/instant.h"

namespace lockstep::report {

struct Report {
  online::Result result;
  std::vector<online::ActionDeclaration> actions;
  uint64_t seed = 0;
  vclock::Duration real_time{};
  std::vector<std::string> notes;        // What else might explain the verdict.
  std::vector<std::string> error_lines;  // The end of the program's standard error.
  std::vector<std::string> repeat;       // The words of a command that repeats the run.
  std::vector<online::Event> events;     // The last ones, as many as were asked for.
  int interrupting_signal = 0;           // What cut the run short, if anything did.
};

// Each ends with a newline.
std::string AsText(const Report& report);
std::string AsJson(const Report& report);

// "pass", "fail" or "inconclusive".
std::string Name(online::Verdict verdict);

// Exact, with nine decimals.
std::string Seconds(vclock::Duration time);

// A line that a POSIX shell splits into exactly these words.
std::string ShellLine(const std::vector<std::string>& words);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_REPORT_H_
