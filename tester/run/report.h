// All that is known of one run, as data. tester/report has the writers that put it into words.
#ifndef TESTER_RUN_REPORT_H_
#define TESTER_RUN_REPORT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "tester/online/action.h"
#include "tester/online/result.h"
#include "tester/run/statistics/assessment.h"
#include "vclock/page/instant.h"

namespace lockstep::run {

struct NetworkSummary;  // See network_summary.h.

// What the users of a model format call its parts.
struct Vocabulary {
  absl::string_view edge = "edge";
  absl::string_view location = "location";

  friend bool operator==(const Vocabulary&, const Vocabulary&) = default;
};

inline constexpr Vocabulary kStatechartWords = {"transition", "state"};

// How much of the model a run has covered.
struct Covered {
  size_t edges = 0;
  size_t edges_total = 0;
  size_t locations = 0;
  size_t locations_total = 0;
  Vocabulary words;
};

// The simplest run that was found to fail in the same way as another.
struct Shrunk {
  enum class Stop {
    kDone,         // Nothing simpler fails.
    kBudget,       // The reruns or the time were used up.
    kInterrupted,  // By a signal.
    kNotRepeated,  // No rerun of the original failed in the same way.
  };

  Stop stop = Stop::kDone;
  int reruns = 0;
  bool original_repeated = false;  // The first rerun of the original gave the very same reason.

  // The rest is set if any rerun failed in the same way.
  bool found = false;
  online::Result result;
  std::vector<online::Event> events;  // The last ones: 1,000, or as many as were asked for.
  std::string inputs;                 // All of them, as --inputs takes them.
  std::vector<std::string> repeat;    // The words of a command that repeats this run.
  std::optional<bool> repeated;       // Whether one more rerun gave the very same reason.
};

// The log that was judged in place of a program.
struct Replayed {
  std::string path;
  std::optional<Verdict> recorded;  // Nothing if it has no verdict line.
  int64_t torn_line = 0;            // The number of a last line that was cut short.
};

struct Report {
  online::Result result;
  std::vector<online::ActionDeclaration> actions;
  uint64_t seed = 0;
  vclock::Duration real_time{};
  std::vector<std::string> notes;        // What else might explain the verdict.
  std::vector<std::string> error_lines;  // The end of the program's standard error.
  std::vector<std::string> repeat;       // The words of a command that repeats the run.
  std::string unrepeatable;              // Why that may give another run, as a clause, or empty.
  std::vector<online::Event> events;     // The last ones, as many as were asked for.
  int interrupting_signal = 0;           // What cut the run short, if anything did.
  Covered covered;
  std::optional<Shrunk> shrunk;
  std::optional<Replayed> replayed;

  // Against the implementation profile, and what they say if this run is assessed alone.
  statistics::OutputCounts output_counts;
  std::optional<statistics::Assessment> statistics;

  std::vector<std::string> caveats;  // The notes that matter to a pass too.

  // An FMU's condition for an output may have turned and turned back unseen in less than this.
  vclock::Duration unseen_pulse{};

  std::shared_ptr<const NetworkSummary> network;  // Null unless a network was run.

  absl::Status written;  // The first failure to write its log or another of its records.
};

// What the reason of a pass ends with, from its comma on. Empty if no pulse can go unseen.
std::string PulseProviso(vclock::Duration unseen_pulse);

}  // namespace lockstep::run

#endif  // TESTER_RUN_REPORT_H_
