// The steps that a test can take through a model, and exact times for a path of them.
#ifndef TESTER_GENERATE_STEPS_H_
#define TESTER_GENERATE_STEPS_H_

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/search/goal.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::generate {

using Zone = zone::Zone<int64_t>;
using State = semantics::State<int64_t>;

// A model, split into a program and its environment. Its queries are the test purposes.
struct SplitModel {
  struct Channel {
    using Use = semantics::ChannelUse;

    Use use = Use::kInternal;
    std::vector<int> carried;  // The variables whose values travel with it.
    std::vector<int> chosen;   // Those of them that the tester sets.
  };

  const model::Model* model = nullptr;
  std::vector<Channel> channels;
  semantics::ProcessSet environment;  // A flag for each process.

  bool HasEnvironment() const;

  // With the one observer clock that zones have in this folder.
  semantics::Options SemanticsOptions() const;
};

struct Step {
  enum class Kind : uint8_t {
    kStart,
    kInput,
    kOutput,
    kProgram,      // An internal step.
    kEnvironment,  // Likewise.
    kPurpose,      // No move: a moment at which a purpose holds.
  };

  Kind kind = Kind::kStart;
  semantics::Transition transition;
  int choice = 0;  // Numbers the purpose, or the tester's values for the input.

  bool visible() const { return kind == Kind::kInput || kind == Kind::kOutput; }
  bool by_program() const { return kind == Kind::kOutput || kind == Kind::kProgram; }

  friend bool operator==(const Step&, const Step&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Step& step) {
    for (const auto& [process, edge, selection] : step.transition.moves) {
      hash = Hash::combine(std::move(hash), process, edge, selection);
    }
    return Hash::combine(std::move(hash), step.kind, step.transition.channel, step.choice);
  }
};

using Path = std::vector<Step>;  // The first is kStart.

struct Successor {
  Step step;
  State state;  // Before any delay.

  // These are filled in only on request.
  Zone enabled;  // Where the step starts from.
  std::vector<zone::Clock> resets;
};

// Whether an input may come at a moment when the program can move by itself. A real program may
// then get there first, so the outcome is not the tester's to decide.
enum class Races : bool { kAvoided, kAllowed };

// The first invalid evaluation is kept in status(), and what follows it means nothing.
class Stepper {
 public:
  // `system` must outlive this.
  Stepper(const SplitModel& system, Races races);

  const SplitModel& system() const { return system_; }
  const absl::Status& status() const { return status_; }
  zone::Clock clock() const { return semantics_.ObserverClock(0); }

  // Whether the values of some input are too many, so that only some are tried.
  bool samples_values() const { return samples_values_; }

  // Whether a limit of the translation of statecharts has kept inputs from coming anywhere.
  bool held_inputs_back() const { return held_inputs_back_; }

  // Whether an input has been left out anywhere to avoid a race.
  bool avoided_a_race() const { return avoided_a_race_; }

  // What the tester sets with an input.
  std::span<const semantics::Assignment> ValuesOf(const Step& step) const;

  std::vector<Successor> Start();

  // `state` must hold all that delays lead to.
  std::vector<Successor> Successors(const State& state, bool in_detail);

  // Returns false after an error.
  bool Delay(State& state, const semantics::ProcessSet* relaxed = nullptr);

  bool MayDelay(const State& state);

 private:
  using Values = std::vector<semantics::Assignment>;

  Step::Kind KindOf(const semantics::Transition& transition) const;
  std::vector<Values> ValuesFor(const std::vector<int>& variables);
  std::vector<Successor> Moves(const State& state, bool in_detail);
  std::vector<Successor> MovesWithoutRaces(const State& state);

  const SplitModel& system_;
  Races races_;
  semantics::Semantics<int64_t> semantics_;
  search::GoalTester<int64_t> goals_;
  model::Machine machine_;
  std::vector<std::vector<Values>> values_;  // By channel. Empty if the tester sets no variable.
  absl::Status status_;
  bool samples_values_ = false;
  bool avoided_a_race_ = false;
  bool held_inputs_back_ = false;
};

// A path with exact times.
struct TimedPath {
  struct Moment {
    Step step;
    int64_t time = 0;  // In ticks.
    semantics::Discrete after;
  };

  std::vector<Moment> moments;
  int64_t ticks_per_unit = 1;

  // In units: the greatest lower bound on the time of the last step. Strict bounds put it later.
  int64_t least_time = 0;
};

// Takes each step as early as it can be, and passes a strict bound by a thousandth of a unit where
// there is room. With `last_zones`, the run ends with a kPurpose step in one of the zones that it
// gives for the last state.
absl::StatusOr<TimedPath> Schedule(
    Stepper& stepper, const Path& path,
    const std::function<std::vector<Zone>(const State&)>& last_zones = {});

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_STEPS_H_
