#include "tester/tron/options.h"

#include <getopt.h>

#include <algorithm>
#include <ctime>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/tron/tron.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::tron {
namespace {

using std::chrono::microseconds;
using Numbers = std::vector<int64_t>;

constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();

// The leading "-" keeps the words in order, and the ":" tells a missing value from a wrong flag.
constexpr const char* kShortFlags = "-:AB:D:F:H:I:P:Q:S:UVX:hi:l:o:qs:u:v:w:";
enum LongFlag { kWord = 1, kListen = 256, kStallLimit };
constexpr option kLongFlags[] = {{"help", no_argument, nullptr, 'h'},
                                 {"version", no_argument, nullptr, 'V'},
                                 {"listen", required_argument, nullptr, kListen},
                                 {"stall-limit", required_argument, nullptr, kStallLimit},
                                 {}};

// Empty unless all are within the range.
Numbers ParseNumbers(const std::string& text, int64_t least, int64_t most) {
  Numbers numbers;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    int64_t& number = numbers.emplace_back();
    if (!absl::SimpleAtoi(part, &number) || number < least || number > most) return {};
  }
  return numbers;
}

absl::Status Expect(bool good, const std::string& text, absl::string_view wanted) {
  if (good) return absl::OkStatus();
  return Invalid("'", text, "' is not ", wanted);
}

template <typename Target>
absl::Status ReadNumber(const std::string& text, int64_t least, int64_t most, Target& target) {
  const Numbers numbers = ParseNumbers(text, least, most);
  if (numbers.size() == 1) target = static_cast<Target>(numbers[0]);
  return Expect(numbers.size() == 1, text, absl::StrCat("a number from ", least, " to ", most));
}

absl::Status ReadPace(const std::string& text, Options& options) {
  const auto kind = online::ParsePace(text);
  options.pace = kind.value_or(online::Pace::Kind::kRandom);
  options.caps = ParseNumbers(text, 0, kLargest);
  return Expect(kind.ok() || options.caps.size() == 2, text,
                "eager, lazy, random, edges or two numbers such as 10,100");
}

absl::Status ReadUncertainty(const std::string& text, Options& options) {
  Numbers parts = ParseNumbers(text, 0, kLargest);
  if (parts.size() == 2) parts = {0, parts[0], 0, parts[1]};
  if (parts.size() == 4) {
    options.input_transit = {microseconds(parts[0]), microseconds(parts[0] + parts[1])};
    options.output_transit = {microseconds(parts[2]), microseconds(parts[2] + parts[3])};
  }
  return Expect(parts.size() == 4, text, "two or four numbers of microseconds, such as 4000,4000");
}

absl::Status ReadStallLimit(const std::string& text, Options& options) {
  const auto limit = text == "never" ? vclock::kCentury : vclock::ParseDuration(text);
  options.stall_limit = limit.value_or(Duration::zero());
  return Expect(options.stall_limit > Duration::zero(), text, "never, or a duration such as 90s");
}

absl::Status ReadName(const std::string& text, std::string& target) {
  target = text;
  return Expect(!text.empty(), text, "a name");
}

absl::Status Read(int flag, const std::string& text, Options& options) {
  if (flag == 'B') return ReadName(text, options.benchmark);
  if (flag == 'D') return ReadName(text, options.driver_log);
  if (flag == 'F') return ReadNumber(text, -1, kLargest, options.horizon);
  if (flag == 'I') return ReadName(text, options.adapter);
  if (flag == 'P') return ReadPace(text, options);
  if (flag == 'S') return ReadName(text, options.statistics);
  if (flag == 'l') return ReadNumber(text, 0, kLargest, options.latency);
  if (flag == 'o') return ReadName(text, options.verbose_file);
  if (flag == 'u') return ReadUncertainty(text, options);
  if (flag == 'v') return ReadNumber(text, 0, kLargest, options.verbosity);
  if (flag == kListen) return ReadName(text, options.listen_address);
  if (flag == kStallLimit) return ReadStallLimit(text, options);
  if (flag == 'X' && !absl::SimpleAtoi(text, &options.seed)) {
    return ReadNumber(text, -kLargest - 1, kLargest, options.seed);
  }
  if (flag == 'Q') {
    options.clock_port = text == "log" ? kDefaultClockPort : ParsePort(text).value_or(-1);
    return Expect(options.clock_port >= 0, text, "log or a port");
  }
  if (flag == 'i') {
    options.task = text == "dot" ? Options::Task::kDrawPartition : Options::Task::kDrawFlow;
    return Expect(text == "dot" || text == "gui", text, "dot or gui");
  }
  if (flag == 'q') options.quiet = true;

  // These, and -A and -U, tune an engine that this is not.
  int64_t unused = 0;
  if (flag == 'H')
    return Expect(!ParseNumbers(text, 0, kLargest).empty(), text, "a number or a pair");
  if (flag == 's') return ReadNumber(text, 0, 2, unused);
  if (flag == 'w') return ReadNumber(text, 0, kLargest, unused);
  return absl::OkStatus();
}

std::string NameOf(int flag) {
  if (flag < kListen) return {'-', static_cast<char>(flag)};
  return absl::StrCat("--", std::ranges::find(kLongFlags, flag, &option::val)->name);
}

}  // namespace

absl::StatusOr<int> ParsePort(const std::string& text) {
  int port = 0;
  if (!ReadNumber(text, 0, UINT16_MAX, port).ok()) return Expect(false, text, "a port");
  return port;
}

absl::StatusOr<Options> ParseOptions(const std::vector<std::string>& words) {
  std::vector<char*> pointers = {const_cast<char*>("tron")};
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  const auto count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);

  Options options = {.seed = static_cast<uint64_t>(std::time(nullptr))};
  std::vector<std::string> rest;
  optind = 0;
  for (int flag = 0;
       (flag = getopt_long(count, pointers.data(), kShortFlags, kLongFlags, nullptr)) != -1;) {
    if (flag == 'h') return Options{.task = Options::Task::kHelp};
    if (flag == 'V') return Options{.task = Options::Task::kVersion};
    if (flag == ':') return Invalid(NameOf(optopt) + " needs a value");
    if (flag == '?') {
      return Invalid("there is no option " + (optopt == 0 ? pointers[optind - 1] : NameOf(optopt)));
    }
    if (flag == kWord) {
      rest.emplace_back(optarg);
    } else if (const absl::Status read = Read(flag, optarg ? optarg : "", options); !read.ok()) {
      return Invalid(NameOf(flag), ": ", read.message());
    }
  }
  rest.insert(rest.end(), pointers.begin() + optind, pointers.begin() + count);
  optind = 0;  // An adapter may use getopt too.
  if (rest.empty()) return Invalid("no model is named");
  options.model = rest.front();
  options.adapter_words.assign(rest.begin() + 1, rest.end());
  return options;
}

std::vector<FlagHelp> FlagHelps() {
  return {
      {"-I", "SocketAdapter|TraceAdapter|LIBRARY", "How to reach the program"},
      {"-Q", "log|PORT", "Virtual time, served on port 6521 or PORT (otherwise the host's clock)"},
      {"-P", "eager|lazy|random|edges|SHORT,LONG", "When to give an input in its window (random)"},
      {"-F", "UNITS", "Give each input at most this long after its first chance"},
      {"-u", "IN,OUT|IN_DELAY,IN,OUT_DELAY,OUT", "The uncertainty of stamps, in microseconds"},
      {"-l", "MICROSECONDS", "Keep this much free at the end of each input's window"},
      {"-X", "SEED", "Decides all choices (the time of day)"},
      {"-D", "FILE", "Write the driver log, which -I TraceAdapter -- -m replays"},
      {"-S", "FILE", "Append a line: seed, verdict, inputs, outputs, time units"},
      {"-B", "FILE", "Write the cost of each update of the state set"},
      {"-v", "BITS", "Print 1 progress, 2 events, 4 choices, 8 a post-mortem, 16 state sets"},
      {"-o", "FILE", "Send what -v prints there"},
      {"-i", "dot|gui", "Read a preamble on standard input, and print the signal flow"},
      {"-q", "", "Print no start-up lines"},
      {"-V", "", "Print the version"},
      {"--listen", "ADDRESS", "Listen there instead of on 127.0.0.1"},
      {"--stall-limit", "DURATION|never", "Real time that a program may hold the test up (20s)"},
  };
}

std::string HelpText() {
  constexpr size_t kColumn = 20;
  std::string text =
      "Test with UPPAAL TRON's command line, adapters and exit codes\n"
      "Usage: lockstep tron [OPTIONS] -I SocketAdapter MODEL -- [HOST] PORT\n"
      "       lockstep tron [OPTIONS] -I TraceAdapter MODEL -- [-t|-m|-e] [PREAMBLE] <SCRIPT\n"
      "       lockstep tron [OPTIONS] -I LIBRARY MODEL [-- WORDS...]\n\n";
  for (const auto& [name, value_name, help] : FlagHelps()) {
    const std::string term = absl::StrCat("  ", name, " ", value_name, " ");
    const bool fits = term.size() <= kColumn;
    absl::StrAppend(&text, term, fits ? "" : "\n",
                    std::string(kColumn - (fits ? term.size() : 0), ' '), help, "\n");
  }
  return text +
         "\n-A, -U, -H N, -s N and -w N are accepted, and have no effect.\n"
         "Exit codes: 0 passed, 1 error, 2 failed, 3 inconclusive.\n";
}

}  // namespace lockstep::tron
