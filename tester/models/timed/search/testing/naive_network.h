// An oracle for tests: small random networks, and their meaning worked out one clock valuation at a
// time. It shares no code with the reader, the zones or the semantics.
#ifndef TESTER_MODELS_TIMED_SEARCH_TESTING_NAIVE_NETWORK_H_
#define TESTER_MODELS_TIMED_SEARCH_TESTING_NAIVE_NETWORK_H_

#include <array>
#include <compare>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::search::naive {

inline constexpr int kMaxClocks = 3;
inline constexpr int kMaxProcesses = 3;
inline constexpr int kNone = -1;

// x[left] - x[right] ~ constant, plus the variable v if `adds_variable`. x[0] is zero.
struct Test {
  enum Relation { kAtMost, kAtLeast, kEqual, kLess, kGreater };

  int left = 1;
  int right = 0;
  Relation relation = kAtMost;
  int constant = 0;
  bool adds_variable = false;
};

struct Edge {
  int source = 0;
  int target = 0;
  std::vector<Test> tests;
  int required_value = kNone;
  int channel = kNone;
  bool sends = false;
  int added = 0;                            // To v, modulo 3.
  std::vector<std::pair<int, int>> resets;  // Clocks and values.
};

struct Location {
  std::vector<Test> invariant;
  bool urgent = false;
  bool committed = false;
};

struct Process {
  std::vector<Location> locations;
  std::vector<Edge> edges;
  int priority = 0;
};

struct Channel {
  bool broadcast = false;
  bool urgent = false;
  int priority = 0;
};

struct Network {
  int clocks = 1;
  std::vector<Channel> channels;
  std::vector<Process> processes;
  int goal_location = 0;  // Of the first process. With the tests, it makes up a query.
  std::vector<Test> goal_tests;
};

struct State {
  std::array<int, kMaxProcesses> locations = {};
  int value = 0;
  std::array<int, kMaxClocks + 1> ticks = {};

  friend auto operator<=>(const State&, const State&) = default;
};

// `choose(n)` is below n. In a `closed` network every set of valuations that matters includes its
// border, so that whole delays reach every discrete state.
Network RandomNetwork(const std::function<int(int)>& choose, bool closed);

std::string AsXta(const Network& network);
std::string GoalAsText(const Network& network);

class Explorer {
 public:
  struct Findings {
    int discrete_states = 0;
    bool reaches_goal = false;
    bool deadlocks = false;
  };

  Explorer(const Network& network, int ticks_per_unit) : network_(network), unit_(ticks_per_unit) {}

  // With one tick a unit, time is whole. With 2 * (clocks + 1), it visits one valuation of each
  // region, which is exact for every network.
  Findings Explore() const;

  std::vector<State> Actions(const State& state) const;
  bool Wait(State& state, int ticks) const;  // Whether that is allowed.
  bool IsGoal(const State& state) const;

 private:
  using Moves = std::vector<std::pair<int, const Edge*>>;

  bool Hold(const std::vector<Test>& tests, const State& state) const;
  bool InvariantsHold(const State& state) const;
  const Location& Where(const State& state, int process) const;
  std::vector<const Edge*> Enabled(const State& state, int process) const;
  std::vector<Moves> Partners(const State& state, int sender, const Edge& edge) const;
  std::vector<Moves> Candidates(const State& state) const;
  bool WaitForNextRegion(State& state) const;
  State Representative(State state) const;
  bool IsDeadlocked(State state) const;

  const Network& network_;
  int unit_;
};

}  // namespace lockstep::search::naive

#endif  // TESTER_MODELS_TIMED_SEARCH_TESTING_NAIVE_NETWORK_H_
