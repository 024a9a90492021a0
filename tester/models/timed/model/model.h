// model/ holds networks of timed automata in the form that semantics/ runs, and the Builder through
// which every front end makes one (builder.h). A search takes millions of steps, so everything is
// flat and numbered: templates have become processes, arrays and structs have become one variable,
// clock or channel for each element, and expressions have become code (program.h) for a small stack
// machine (machine.h). Nothing here knows a file format or a zone.
#ifndef TESTER_MODELS_TIMED_MODEL_MODEL_H_
#define TESTER_MODELS_TIMED_MODEL_MODEL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "tester/models/timed/model/program.h"
#include "tester/text/source.h"
#include "vclock/base/containers.h"

namespace lockstep::model {

// The owner of whatever no process declares.
inline constexpr int kGlobal = -1;

// Names are written as in a query: "n", "queue[2].id", "Train(1).x", "appr[2]".
struct Variable {
  std::string name;
  Range range;
  int32_t initial = 0;
  int process = kGlobal;
  bool is_bool = false;
};

struct Clock {
  std::string name;
  int process = kGlobal;
};

struct Channel {
  std::string name;
  bool broadcast = false;
  bool urgent = false;
  int priority = 0;  // Higher wins. Internal edges have priority 0.
};

// A constraint left - right <= bound, or < if strict, that some code may make. Either clock may be
// clock 0.
struct ClockTest {
  int left = 0;
  int right = 0;
  Range bound;
  bool strict = false;

  friend auto operator<=>(const ClockTest&, const ClockTest&) = default;
};

struct ClockReset {
  int clock = 0;
  int32_t largest_value = 0;
  bool certain = false;  // Whether every run of the code sets this clock.
};

// All that some code may touch, also through calls and references. An index that is only known at
// run time counts for every element that it could name. Constants are not variables.
struct Footprint {
  std::vector<int> reads;   // Variables, ascending.
  std::vector<int> writes;  // Variables, ascending.
  std::vector<int> clocks;  // Tested, set or stopped; ascending, without clock 0.
  std::vector<ClockTest> tests;
  std::vector<ClockReset> resets;
  bool stops_clocks = false;
  bool mentions_deadlock = false;
};

// A position in the model's drawing.
struct Point {
  int x = 0;
  int y = 0;
};

// Texts that a generated test may be written out in, as numbers of the model's sources.
using TestCode = std::vector<int>;

struct Location {
  enum class Kind : uint8_t { kNormal, kUrgent, kCommitted };

  std::string name;  // "_" and its id, if the file gives it no name.
  Kind kind = Kind::kNormal;
  Code invariant;
  std::string invariant_text;
  Footprint footprint;
  std::vector<int> edges;  // Those that leave it.
  std::optional<Point> position;
  TestCode entry_code;
  TestCode exit_code;
};

enum class Direction : uint8_t { kInternal, kSend, kReceive };

// A name that an edge binds to any value of a range.
struct Selection {
  std::string name;
  Range range;
  int32_t local = 0;  // Where code finds the value.
};

// An edge into a branchpoint is joined with each edge out of it, giving one edge for each branch.
struct Edge {
  int source = 0;
  int target = 0;
  std::vector<Selection> selections;
  Code guard;
  Direction direction = Direction::kInternal;
  std::vector<int> channels;  // All that it may use, ascending.
  Code channel;               // Computes the channel; empty if that is always channels[0].
  Code update;
  Code weight;  // Of a branch; empty if it has none, or a floating-point one.
  Footprint footprint;

  // As written.
  std::string select_text;
  std::string guard_text;
  std::string sync_text;
  std::string update_text;
  std::string weight_text;
  int line = 0;
  std::vector<Point> nails;
  TestCode test_code;
};

struct Process {
  std::string name;  // "Gate", "Train(1)".
  std::string template_name;
  std::vector<Location> locations;
  std::vector<Edge> edges;
  int initial = 0;
  int priority = 0;  // Higher wins.
};

struct Query {
  enum class Kind : uint8_t { kPossibly, kAlways };  // E<> and A[].

  std::string text;

  // Unimplemented for a kind of query that is out of scope, InvalidArgument for a wrong one. The
  // members below mean something only if this is OK.
  absl::Status status;
  Kind kind = Kind::kPossibly;
  Code goal;  // What a search looks for: p for E<> p, and not p for A[] p.
  Footprint footprint;
};

// How names are compared, so that "Train( 1 )" is "Train(1)".
std::string WithoutBlanks(absl::string_view name);

struct Outline;  // See outline.h.

struct Model {
  std::string file;
  std::vector<Variable> variables;
  std::vector<Clock> clocks = {{"0"}};  // Numbered as in a zone, so clocks[0] is no real clock.
  std::vector<Channel> channels;
  std::vector<Process> processes;
  std::vector<Query> queries;
  std::vector<std::string> warnings;  // Ready to print.
  Program program;
  std::vector<text::Source> sources;
  std::string system_text;  // Of an XML file. Its comments say what surrounds the test code.

  // Run before and after the updates of every transition. Each edge's footprint includes theirs.
  Code before_update;
  Code after_update;

  // Whether some invariant may stop a clock, so that zones may be too large.
  bool has_stopwatches = false;

  std::shared_ptr<const Outline> outline;  // Null unless it was translated from statecharts.

  // These ignore blanks in `name`. They search linearly, so look a name up once.
  std::optional<int> FindVariable(absl::string_view name) const;
  std::optional<int> FindChannel(absl::string_view name) const;
  std::optional<int> FindProcess(absl::string_view name) const;

  // The elements of the channel array `name`, ascending; none if there is no such array.
  std::vector<int> FindChannelArray(absl::string_view name) const;

  // The processes with an edge that may use `channel` in that direction, ascending.
  std::vector<int> Users(int channel, Direction direction) const;

  // The OutOfRange error for an invalid evaluation, ready to print.
  absl::Status EvaluationError(Place place, absl::string_view message) const;

  // "Train(1): Safe -> Appr".
  std::string DescribeEdge(int process, int edge) const;
};

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_MODEL_H_
