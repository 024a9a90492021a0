// TRON's command line.
#ifndef TESTER_TRON_OPTIONS_H_
#define TESTER_TRON_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/settings.h"

namespace lockstep::tron {

using vclock::Duration;

// The bits of -v.
enum Verbosity { kProgress = 1, kEvents = 2, kChoices = 4, kPostMortem = 8, kStateSets = 16 };

inline constexpr int kDefaultClockPort = 6521;

struct Options {
  enum class Task { kTest, kDrawPartition, kDrawFlow, kHelp, kVersion };

  Task task = Task::kTest;
  std::string model;
  std::string adapter;
  std::vector<std::string> adapter_words;

  online::Pace::Kind pace = online::Pace::Kind::kRandom;
  std::vector<int64_t> caps;  // In model units, as is the horizon.
  int64_t horizon = 0;
  std::chrono::microseconds latency{};
  online::Transit input_transit;
  online::Transit output_transit;
  uint64_t seed = 0;

  std::optional<int> clock_port;  // Set in virtual time.
  std::string listen_address = "127.0.0.1";
  Duration stall_limit = std::chrono::seconds(20);

  int verbosity = 0;
  bool quiet = false;
  std::string driver_log;
  std::string statistics;
  std::string benchmark;
  std::string verbose_file;
};

// `words` has no program name. It reorders nothing, but is not thread-safe.
absl::StatusOr<Options> ParseOptions(const std::vector<std::string>& words);

// From 0, which is any free port, to 65535.
absl::StatusOr<int> ParsePort(const std::string& text);

std::string HelpText();

}  // namespace lockstep::tron

#endif  // TESTER_TRON_OPTIONS_H_
