// Small random models, and a naive judge of their timed traces. It shares no code with the product:
// it keeps every clock region that the model can be in, and moves a nanosecond at a time.
#ifndef TESTER_ONLINE_TESTING_ORACLE_H_
#define TESTER_ONLINE_TESTING_ORACLE_H_

#include <array>
#include <compare>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "vclock/base/random.h"

namespace lockstep::online::oracle {

inline constexpr int kUnit = 2;  // Nanoseconds.

// `a` and `b` are inputs, `o` and `p` outputs, and `h` is internal. `p` carries the variable `v`.
enum Channel { kA, kB, kO, kP, kH, kNone };

struct Label {
  Channel channel = kNone;
  int value = 0;
};
inline constexpr std::array<Label, 6> kLabels = {{{kA}, {kB}, {kO}, {kP, 0}, {kP, 1}, {kP, 2}}};

struct Comparison {
  int clock = 0;
  std::string relation;  // Empty: true.
  int constant = 0;
};

struct Edge {
  int from = 0;
  int to = 0;
  Comparison guard;
  int needs_value = -1;
  Channel channel = kNone;
  bool sends = false;
  int resets = -1;
  bool counts = false;  // v = (v + 1) % 3
};

struct Location {
  Comparison invariant;
  bool urgent = false;
  bool committed = false;
};

struct Process {
  std::vector<Location> locations;
  std::vector<Edge> edges;
};

// Processes 0 and 1 are the program, with clocks 0 and 1. Process 2, if there is one, is the
// environment, with clock 2.
using Model = std::vector<Process>;

Model RandomModel(vclock::Random& random);
Model Mutant(Model model, vclock::Random& random);
Model ProgramOf(const Model& model);
std::string AsXta(const Model& model);

class Judge {
 public:
  explicit Judge(Model model);

  // Each returns false, and changes nothing, if the model does not allow it.
  bool Take(Label label);
  bool WaitOneNanosecond();

  bool Allows(Label label) const { return !After(label).empty(); }
  bool CanWait() const { return !Later().empty(); }

  // Adds the states of a judge of the same model at the same time.
  void Merge(const Judge& other);

  // Being naive, it is slow from here on.
  bool overwhelmed() const { return states_.size() > 300; }

  // Whether some state can let time pass and cannot take the input.
  bool MayRefuse(Label input) const;

 private:
  struct State {
    std::array<int, 3> locations{};
    int value = 0;
    std::array<int, 4> clocks{};  // In fractions of a nanosecond. The last is the time of day.

    friend auto operator<=>(const State&, const State&) = default;
  };
  using Move = std::pair<size_t, const Edge*>;

  static bool Holds(const Comparison& comparison, const State& state);
  static State Representative(State state);
  bool Valid(const State& state) const;
  std::vector<Move> Enabled(const State& state, Channel channel, bool sends) const;
  void Fire(const State& state, const std::vector<Move>& moves, std::vector<State>& next) const;
  std::vector<State> Steps(const State& state, Channel channel) const;
  std::vector<State> Delayed(const State& state) const;
  std::set<State> Close(std::vector<State> todo, int until) const;
  std::vector<State> After(Label label) const;
  const std::set<State>& Later() const;

  Model model_;
  std::set<State> states_;
  mutable std::optional<std::set<State>> later_;
};

}  // namespace lockstep::online::oracle

#endif  // TESTER_ONLINE_TESTING_ORACLE_H_
