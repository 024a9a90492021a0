// How closely a run follows its FMUs: what a rerun asks for beyond the spec, and what a run
// achieved.
#ifndef TESTER_ADAPTER_FMI_PRECISION_H_
#define TESTER_ADAPTER_FMI_PRECISION_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "vclock/page/instant.h"

namespace lockstep::fmi {

using vclock::Duration;

// A step at whose end an FMU raised an event, which may have happened anywhere in it.
struct Bracket {
  size_t fmu = 0;
  Duration from{};
  Duration to{};

  Duration length() const { return to - from; }
};

inline constexpr int64_t kLooksInABracket = 64;

// Each FMU follows this as far as it can. The default is what the spec says.
struct Fineness {
  int64_t division = 1;            // Of each step.
  bool finest_resolution = false;  // In place of the spec's.
  std::vector<Bracket> brackets;   // Are gone through in short steps.

  // Stamps allow for no more lateness than this or the spec's resolution, whatever there may be.
  std::optional<Duration> width;

  enum class Bias {
    kNone,
    kEarly,  // A crossing that steers the run is foreseen by a step, and an input does not wait.
    kLate,   // Each input waits a step more.
  };
  Bias bias = Bias::kNone;
};

struct Precision {
  bool watches = false;     // Some FMU has a condition, so it can miss an event or raise it late.
  bool blind = false;       // Some FMU has steps that only a rerun can look into.
  Duration excess_width{};  // Of the stamps, if that is more than the spec's resolution asks for.
  uint64_t calls = 0;       // A measure of the work.
  Duration unseen_pulse{};  // The longest of the FMUs'; see Stepping.

  Duration lateness{};            // No event was raised, and no variable set, later than this.
  bool steered = false;           // Such a one had a bearing on what followed.
  std::vector<Bracket> brackets;  // The first of those that are longer than the resolution.
  std::optional<Duration> last_raised;
  std::optional<Duration> last_tie;  // An event that steers came in one step with another.
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_PRECISION_H_
