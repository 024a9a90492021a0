#include "tester/models/timed/search/testing/naive_network.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lockstep::search::naive {
namespace {

// No test tells apart two gaps between clocks that are both wider, even after a reset.
constexpr int kWidestGap = 5;

class Generator {
 public:
  Generator(const std::function<int(int)>& choose, bool closed)
      : choose_(choose), closed_(closed) {}

  Network Generate() && {
    // Three clocks have so many regions that they must be rare, and come with fewer processes.
    network_.clocks = OneIn(closed_ ? 3 : 8) ? kMaxClocks : 1 + choose_(2);
    const int most_processes = closed_ || network_.clocks < kMaxClocks ? kMaxProcesses : 2;
    differences_ = network_.clocks > 1 && OneIn(3);
    const bool ranked = !closed_ && OneIn(4);
    for (int i = 0; i < 2; ++i)
      network_.channels.push_back({OneIn(2), OneIn(5), ranked ? choose_(3) - 1 : 0});
    for (int count = 1 + choose_(most_processes); count > 0; --count) {
      const int last = network_.processes.empty() ? 0 : network_.processes.back().priority;
      network_.processes.push_back(AnyProcess());
      if (ranked) network_.processes.back().priority = last + choose_(2);
    }
    network_.goal_location = choose_(2);
    network_.goal_tests = {AnyTest(), AnyTest()};
    return std::move(network_);
  }

 private:
  bool OneIn(int count) { return choose_(count) == count - 1; }

  Test AnyTest() {
    Test test = {.left = 1 + choose_(network_.clocks),
                 .relation = static_cast<Test::Relation>(choose_(closed_ ? 3 : 5))};
    test.adds_variable = OneIn(6);
    test.constant = choose_(test.adds_variable ? 2 : 4);
    if (differences_ && OneIn(2)) test.right = 1 + (test.left % network_.clocks);
    return test;
  }

  Edge AnyEdge(int source, int locations) {
    Edge edge = {.source = source, .target = choose_(locations), .sends = OneIn(2)};
    if (OneIn(2)) edge.channel = choose_(2);
    if (OneIn(5)) edge.required_value = choose_(3);
    if (OneIn(3)) edge.added = 1;
    const Channel channel = edge.channel == kNone ? Channel() : network_.channels[edge.channel];
    if (!channel.urgent && !(closed_ && channel.broadcast && !edge.sends)) {
      for (int count = choose_(3); count > 0; --count) edge.tests.push_back(AnyTest());
    }
    for (int clock = 1; clock <= network_.clocks; ++clock) {
      if (OneIn(3)) edge.resets.emplace_back(clock, OneIn(5) ? 1 : 0);
    }
    return edge;
  }

  Process AnyProcess() {
    Process process;
    const int locations = 2 + choose_(3);
    for (int i = 0; i < locations; ++i) {
      Location& location = process.locations.emplace_back();
      location.urgent = OneIn(12);
      location.committed = !location.urgent && OneIn(12);
      if (OneIn(3)) {
        const Test::Relation relation = !closed_ && OneIn(2) ? Test::kLess : Test::kAtMost;
        location.invariant = {
            {1 + choose_(network_.clocks), 0, relation, 1 + choose_(2), OneIn(4)}};
      }
      for (int count = 1 + choose_(3); count > 0; --count)
        process.edges.push_back(AnyEdge(i, locations));
    }
    return process;
  }

  const std::function<int(int)>& choose_;
  bool closed_;
  bool differences_ = false;
  Network network_;
};

std::string AsText(const std::vector<Test>& tests) {
  constexpr std::array<const char*, 5> kRelations = {" <= ", " >= ", " == ", " < ", " > "};
  std::string text = "true";
  for (const Test& test : tests) {
    absl::StrAppend(&text, " && x", test.left,
                    test.right == 0 ? "" : absl::StrCat(" - x", test.right),
                    kRelations[test.relation], test.constant, test.adds_variable ? " + v" : "");
  }
  return text;
}

std::string AsText(const Edge& edge) {
  std::string text =
      absl::StrCat("l", edge.source, " -> l", edge.target, " { guard ", AsText(edge.tests));
  if (edge.required_value != kNone) absl::StrAppend(&text, " && v == ", edge.required_value);
  if (edge.channel != kNone)
    absl::StrAppend(&text, "; sync c", edge.channel, edge.sends ? "!" : "?");
  absl::StrAppend(&text, "; assign v = (v + ", edge.added, ") % 3");
  for (const auto& [clock, value] : edge.resets) absl::StrAppend(&text, ", x", clock, " = ", value);
  return text + "; }";
}

std::string AsText(const Process& process) {
  std::vector<std::string> locations;
  std::string marks;
  for (const Location& location : process.locations) {
    const std::string name = absl::StrCat("l", locations.size());
    locations.push_back(absl::StrCat(name, " { ", AsText(location.invariant), " }"));
    if (location.urgent || location.committed) {
      absl::StrAppend(&marks, location.urgent ? "urgent " : "commit ", name, "; ");
    }
  }
  const auto edge = [](std::string* text, const Edge& one) { *text += AsText(one); };
  return absl::StrCat("state ", absl::StrJoin(locations, ", "), "; ", marks, "init l0; trans\n  ",
                      absl::StrJoin(process.edges, ",\n  ", edge), ";");
}

}  // namespace

Network RandomNetwork(const std::function<int(int)>& choose, bool closed) {
  return Generator(choose, closed).Generate();
}

std::string AsXta(const Network& network) {
  std::string text = "int[0, 2] v;\n";
  for (int clock = 1; clock <= network.clocks; ++clock)
    absl::StrAppend(&text, "clock x", clock, ";\n");
  std::map<int, std::vector<std::string>> ranks = {{0, {"default"}}};
  for (size_t i = 0; i < network.channels.size(); ++i) {
    const Channel& channel = network.channels[i];
    absl::StrAppend(&text, channel.urgent ? "urgent " : "", channel.broadcast ? "broadcast " : "",
                    "chan c", i, ";\n");
    ranks[channel.priority].push_back(absl::StrCat("c", i));
  }
  const auto rank = [](std::string* out, const auto& entry) {
    *out += absl::StrJoin(entry.second, ", ");
  };
  absl::StrAppend(&text, "chan priority ", absl::StrJoin(ranks, " < ", rank), ";\n");
  ranks.clear();
  for (size_t i = 0; i < network.processes.size(); ++i) {
    absl::StrAppend(&text, "process P", i, "() { ", AsText(network.processes[i]), " }\n");
    ranks[network.processes[i].priority].push_back(absl::StrCat("P", i));
  }
  return absl::StrCat(text, "system ", absl::StrJoin(ranks, " < ", rank), ";\n");
}

std::string GoalAsText(const Network& network) {
  return absl::StrCat("P0.l", network.goal_location, " && ", AsText({network.goal_tests[0]}),
                      " && !(", AsText({network.goal_tests[1]}), ")");
}

bool Explorer::IsGoal(const State& state) const {
  return state.locations[0] == network_.goal_location && Hold({network_.goal_tests[0]}, state) &&
         !Hold({network_.goal_tests[1]}, state);
}

bool Explorer::Hold(const std::vector<Test>& tests, const State& state) const {
  return std::ranges::all_of(tests, [&](const Test& test) {
    const int excess = state.ticks[test.left] - state.ticks[test.right] -
                       (unit_ * (test.constant + (test.adds_variable ? state.value : 0)));
    return std::array{excess <= 0, excess >= 0, excess == 0, excess < 0, excess > 0}[test.relation];
  });
}

const Location& Explorer::Where(const State& state, int process) const {
  return network_.processes[process].locations[state.locations[process]];
}

bool Explorer::InvariantsHold(const State& state) const {
  for (int process = 0; process < std::ssize(network_.processes); ++process) {
    if (!Hold(Where(state, process).invariant, state)) return false;
  }
  return true;
}

std::vector<const Edge*> Explorer::Enabled(const State& state, int process) const {
  std::vector<const Edge*> enabled;
  for (const Edge& edge : network_.processes[process].edges) {
    if (edge.source == state.locations[process] && Hold(edge.tests, state) &&
        (edge.required_value == kNone || edge.required_value == state.value)) {
      enabled.push_back(&edge);
    }
  }
  return enabled;
}

auto Explorer::Partners(const State& state, int sender, const Edge& edge) const
    -> std::vector<Moves> {
  const bool broadcast = network_.channels[edge.channel].broadcast;
  const std::vector<Moves> alone = {{{sender, &edge}}};
  std::vector<Moves> result = broadcast ? alone : std::vector<Moves>();
  for (int process = 0; process < std::ssize(network_.processes); ++process) {
    std::vector<Moves> joined;
    for (const Edge* other : Enabled(state, process)) {
      if (process == sender || other->sends || other->channel != edge.channel) continue;
      for (const Moves& moves : broadcast ? result : alone)
        joined.emplace_back(moves).emplace_back(process, other);
    }
    if (broadcast && !joined.empty()) result.clear();
    result.insert(result.end(), joined.begin(), joined.end());
  }
  return result;
}

auto Explorer::Candidates(const State& state) const -> std::vector<Moves> {
  std::vector<Moves> candidates;
  for (int process = 0; process < std::ssize(network_.processes); ++process) {
    for (const Edge* edge : Enabled(state, process)) {
      if (edge->channel == kNone) {
        candidates.push_back({{process, edge}});
      } else if (edge->sends) {
        std::ranges::move(Partners(state, process, *edge), std::back_inserter(candidates));
      }
    }
  }
  return candidates;
}

std::vector<State> Explorer::Actions(const State& state) const {
  bool committed = false;
  for (int i = 0; i < std::ssize(network_.processes); ++i) committed |= Where(state, i).committed;
  std::map<std::pair<int, int>, std::vector<State>> by_priority;
  for (const Moves& moves : Candidates(state)) {
    const int channel = moves[0].second->channel;
    std::pair<int, int> priority = {channel == kNone ? 0 : network_.channels[channel].priority, 0};
    bool allowed = !committed;
    State next = state;
    for (const auto& [process, edge] : moves) {
      allowed |= Where(state, process).committed;
      priority.second = std::max(priority.second, network_.processes[process].priority);
      next.locations[process] = edge->target;
      next.value = (next.value + edge->added) % 3;
      for (const auto& [clock, value] : edge->resets) next.ticks[clock] = value * unit_;
    }
    if (allowed && InvariantsHold(next)) by_priority[priority].push_back(next);
  }
  return by_priority.empty() ? std::vector<State>() : by_priority.rbegin()->second;
}

bool Explorer::Wait(State& state, int ticks) const {
  if (ticks <= 0) return ticks == 0;
  for (int i = 0; i < std::ssize(network_.processes); ++i) {
    if (Where(state, i).urgent || Where(state, i).committed) return false;
  }
  for (const Moves& moves : Candidates(state)) {
    const int channel = moves[0].second->channel;
    if (channel != kNone && network_.channels[channel].urgent) return false;
  }
  for (int clock = 1; clock <= network_.clocks; ++clock) state.ticks[clock] += ticks;
  return InvariantsHold(state);
}

bool Explorer::WaitForNextRegion(State& state) const {
  int ticks = unit_;
  for (int clock = 1; clock <= network_.clocks; ++clock) {
    const int fraction = state.ticks[clock] % unit_;
    ticks = std::min(ticks, fraction == 0 ? 1 : unit_ - fraction);
  }
  return Wait(state, ticks);
}

// Spreads the fractions evenly, in their order, and takes whole units out of wide gaps.
State Explorer::Representative(State state) const {
  std::set<int> fractions;
  for (const int ticks : state.ticks) fractions.insert(ticks % unit_);
  for (int& ticks : state.ticks) {
    const auto rank =
        static_cast<int>(std::distance(fractions.begin(), fractions.find(ticks % unit_)));
    ticks += (2 * rank) - (ticks % unit_);
  }
  auto sorted = state.ticks;
  std::ranges::sort(sorted);
  for (int i = kMaxClocks; i > 0; --i) {
    const int spare = std::max(0, ((sorted[i] - sorted[i - 1]) / unit_) - kWidestGap);
    for (int& ticks : state.ticks) ticks -= ticks >= sorted[i] ? spare * unit_ : 0;
  }
  return state;
}

bool Explorer::IsDeadlocked(State state) const {
  for (std::set<State> seen; seen.insert(state).second; state = Representative(state)) {
    if (!Actions(state).empty()) return false;
    if (!WaitForNextRegion(state)) break;
  }
  return true;
}

Explorer::Findings Explorer::Explore() const {
  Findings findings;
  std::set<State> seen = {State()};
  std::set<State> discrete;
  std::vector<State> waiting = {State()};
  while (!waiting.empty()) {
    State state = waiting.back();
    waiting.pop_back();
    discrete.insert({state.locations, state.value});
    findings.reaches_goal |= IsGoal(state);
    std::vector<State> successors = Actions(state);
    findings.deadlocks = findings.deadlocks || (successors.empty() && IsDeadlocked(state));
    if (WaitForNextRegion(state)) successors.push_back(state);
    for (const State& successor : successors) {
      if (const State next = Representative(successor); seen.insert(next).second)
        waiting.push_back(next);
    }
  }
  findings.discrete_states = static_cast<int>(discrete.size());
  return findings;
}

}  // namespace lockstep::search::naive
