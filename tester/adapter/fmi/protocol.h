// What the tester and lockstep-fmu, the program that hosts its FMUs, say to each other. The tester
// sends a HostSetup and gets a Ready, and from then on sends Requests and gets a Reply to each.
// Both ends come from one build, so the bytes are simply the fields.
#ifndef TESTER_ADAPTER_FMI_PROTOCOL_H_
#define TESTER_ADAPTER_FMI_PROTOCOL_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "tester/adapter/fmi/precision.h"
#include "tester/spec/cosimulation.h"
#include "vclock/page/instant.h"

namespace lockstep::fmi {

using vclock::Duration;

inline constexpr Duration kNever = Duration::max();

// The host inherits these descriptors. Its standard output and error are the FMUs' log.
inline constexpr int kSocketDescriptor = 3;
inline constexpr int kHeartbeatDescriptor = 4;

constexpr Duration RoundedDown(Duration time, Duration grain) { return time - (time % grain); }
constexpr Duration NextMultiple(Duration time, Duration grain) {
  return RoundedDown(time, grain) + grain;
}
constexpr Duration RoundedUp(Duration time, Duration grain) {
  return RoundedDown(time + grain - Duration(1), grain);
}

// In shared memory, so that the tester can tell a hang from much work, and say where a crash was.
struct Heartbeat {
  enum class Stage { kStart, kUnpacking, kLoading, kInitialising, kStep, kVariables, kState };

  void Beat(Stage entered) {
    stage.store(entered, std::memory_order_relaxed);
    beats.store(beats.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  std::atomic<uint64_t> beats;
  std::atomic<size_t> fmu;
  std::atomic<Stage> stage;
  std::atomic<Duration> time;    // That this FMU has reached.
  std::atomic<int> pid;          // Of the process that runs the FMUs.
  std::atomic<int> wait_status;  // Of the same, once the socket has closed.
  std::atomic<bool> abandoned;   // The tester does not wait for the FMUs to end in good order.
};

struct HostSetup {
  spec::Cosimulation cosimulation;
  std::string folder;  // To work in.
  uint64_t seed = 0;
  Duration duration{};
  Duration shortest_look{};  // On the host's clock, an FMU has no time for very short steps.
  Fineness fineness;
};

// How exactly an FMU can be driven.
struct Stepping {
  Duration step{};
  Duration grain{1};         // It can stop, and take inputs, only at multiples of this.
  Duration resolution{};     // A multiple of the grain. A crossing is looked for no more closely.
  Duration width{};          // Stamps allow for a crossing to be raised this late,
  Duration lag{};            // and for an input to act this late.
  Duration lead{};           // Events that steer the run come up to this early: see Fineness.
  Duration delay{};          // Is added to the time of each input: likewise.
  Duration shortest_look{};  // Besides the last approach to a threshold, and in brackets.
  Duration unseen_pulse{};   // No step is longer. Zero if no output can hide inside one.
  int64_t division = 1;      // Of the step that the spec asks for.
  bool may_narrow = false;   // The width or the lag is more than the spec asks for.
  bool blind = false;        // Only a rerun can look inside its steps.
  bool sees_events = false;  // In Event Mode, so a discrete variable changes only where steps end.
  bool rolls_back = false;
  bool returns_early = false;
  bool under_test = false;  // So it is never tried with inputs that it may not get.
};

struct Ready {
  std::string error;
  std::vector<Stepping> steppings;  // One for each FMU.
  std::vector<std::string> notes;   // As in a Reply.
};

struct Setting {
  Duration time{};
  size_t action = 0;
  size_t transfer = 0;  // A position in the action's `sets`.
  double value = 0;
};

// Simulates up to the first event, or else up to and including `limit`. No later request has a
// setting from before that.
struct Request {
  std::vector<Setting> settings;
  Duration limit{};
  bool interrupts = false;  // Find out also what has happened in the steps that `limit` is within.
};

struct Raised {
  size_t action = 0;
  std::vector<double> readings;  // One for each of its `gets`.
  Duration lateness{};           // At most.
};

struct Failure {
  size_t fmu = 0;
  bool is_fault = false;  // The FMU did what none should. Otherwise it only cannot go on.
  std::string text;       // Follows "the FMU NAME".
};

struct Reply {
  Duration time{};  // Of the events or the failure.
  std::vector<Raised> raised;
  std::optional<Failure> failure;
  Duration due{};  // Unless something is set, nothing more is raised before this.

  // If asked to interrupt: an output that may have happened already will be raised then.
  std::optional<Duration> coming;

  std::vector<std::string> notes;  // Clauses for the report, each sent once.
};

// With its length in front. These are defined for the four messages.
template <typename Message>
std::string Encode(const Message& message);

// Whether the bytes hold all of a message.
bool IsWhole(absl::string_view bytes);

template <typename Message>
std::optional<Message> Decode(absl::string_view bytes);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_PROTOCOL_H_
