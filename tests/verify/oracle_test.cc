// SPIN's answers against those found without it.
#include <functional>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/simulator/simulator.h"
#include "tester/models/statechart/testing/exploration.h"
#include "tester/models/statechart/testing/random_design.h"
#include "tests/verify/verdicts.h"

namespace lockstep::statechart::verify {
namespace {

// A condition that holds in just this configuration of all objects.
std::string ConfigurationOf(const Design& design, const SystemState& state) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < design.objects.size(); ++i) {
    const Chart& chart = design.charts[design.objects[i].chart];
    for (int vertex = 0; vertex < std::ssize(chart.vertices); ++vertex) {
      if (!IsState(chart.vertices[vertex])) continue;
      const bool is_active = std::ranges::count(state.objects[i].active, vertex) > 0;
      parts.push_back(absl::StrCat(is_active ? "" : "!", "\"", design.objects[i].name, ".",
                                   chart.vertices[vertex].label, "\""));
    }
  }
  return absl::StrJoin(parts, " && ");
}

// All that the simulator can do, if time passes in halves of the shortest that a design has.
struct Doings {
  explicit Doings(const Simulator& simulator) {
    constexpr std::chrono::milliseconds kTick(500);
    constexpr std::chrono::seconds kAfterAllTimes(4);
    Add(simulator.design(), FirstSteps(simulator));
    while (!waiting.empty() && states.size() <= kMostStates) {
      SystemState state = std::move(waiting.back());
      waiting.pop_back();
      Add(simulator.design(), NextSteps(simulator, state));
      if (!IsIdle(simulator, state) || Simulator::NextDue(state).value_or(kTick) < kTick) continue;
      Simulator::Pass(kTick, state);
      state.now = std::min<vclock::Duration>(state.now, kAfterAllTimes);
      Reach(state);
    }
  }

  void Reach(const SystemState& state) {
    if (states.insert(state).second) waiting.push_back(state);
  }

  void Add(const Design& design, const std::vector<TakenStep>& steps) {
    for (const TakenStep& step : steps) {
      std::set<std::pair<int, int>> entered;
      for (const Occurrence& it : step.occurrences) {
        if (it.object != kNone) seen.insert({it.kind, design.objects[it.object].chart, it.index});
        if (it.kind == Occurrence::Kind::kEntered) entered.emplace(it.object, it.index);
        has_transient_states |= it.kind == Occurrence::Kind::kLeft &&
                                entered.contains({it.object, it.index}) &&
                                design.charts[0].semantics == Chart::Semantics::kScxml;
      }
      if (step.fault) {
        faults.insert(step.fault->kind);
      } else {
        Reach(step.next);
      }
    }
  }

  Unreachable Missed(const Design& design, int index) const {
    const Chart& chart = design.charts[index];
    Unreachable missed;
    for (int i = 0; i < std::ssize(chart.vertices); ++i) {
      if (IsState(chart.vertices[i]) && !seen.contains({Occurrence::Kind::kEntered, index, i})) {
        missed.vertices.push_back(i);
      }
    }
    for (int i = 0; i < std::ssize(chart.transitions); ++i) {
      if (IsDefaultEntry(chart, chart.transitions[i])) continue;
      if (!seen.contains({Occurrence::Kind::kTook, index, i})) missed.transitions.push_back(i);
    }
    return missed;
  }

  static constexpr size_t kMostStates = 1000;

  std::set<SystemState> states;
  std::vector<SystemState> waiting;
  std::set<FaultKind> faults;
  std::set<std::tuple<Occurrence::Kind, int, int>> seen;  // By chart.
  bool has_transient_states = false;
};

void ExpectSameFaults(const Verified& verified, const Doings& all) {
  const std::map<std::string, std::set<FaultKind>> kinds = {
      {"no overflow",
       {FaultKind::kQueueOverflow, FaultKind::kDeferredOverflow, FaultKind::kNoObjectLeft}},
      {"values stay in range", {FaultKind::kOutOfRange, FaultKind::kArithmetic}},
      {"every step ends", {FaultKind::kNoBranch, FaultKind::kEndlessStep}}};
  for (const auto& entry : kinds) {
    EXPECT_EQ(verified.With(Verdict::kFail).contains(entry.first),
              std::ranges::any_of(all.faults,
                                  [&](FaultKind kind) { return entry.second.contains(kind); }))
        << entry.first;
  }
}

// Each configuration of the simulator's must be reachable, and no other.
void CompareWithSimulator(RandomOptions options) {
  int left = tests::LongForm() ? 60 : 3;
  for (int seed = 0; left > 0; ++seed) {
    options.faults = seed % 3 == 0;
    const Design design = RandomDesign(seed, options);
    const Doings all(Simulator::Create(design, {.timed = true}).value());
    Names configurations;
    for (const SystemState& state : all.states)
      configurations.insert(ConfigurationOf(design, state));
    if (!all.waiting.empty() || configurations.size() < 5 || configurations.size() > 40) continue;
    --left;
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", DumpDesign(design)));
    const Verified verified(design,
                            {.reach = {configurations.begin(), configurations.end()},
                             .ltl = {"[] (" + absl::StrJoin(configurations, " || ") + ")"}});
    for (const Check& check : verified.result.checks) {
      if (check.kind < Check::Kind::kReach) continue;
      if (check.kind == Check::Kind::kLtl && all.has_transient_states) continue;
      EXPECT_EQ(check.verdict, Verdict::kPass) << check.name;
      EXPECT_EQ(check.trace.has_value(), check.kind == Check::Kind::kReach) << check.name;
    }
    for (int chart = 0; chart < std::ssize(design.charts); ++chart) {
      const Unreachable expected = all.Missed(design, chart);
      EXPECT_EQ(verified.result.unreachable.at(chart).vertices, expected.vertices);
      EXPECT_EQ(verified.result.unreachable.at(chart).transitions, expected.transitions);
    }
    ExpectSameFaults(verified, all);
  }
}

TEST(RandomCharts, Uml) { CompareWithSimulator({.states = 9}); }
TEST(RandomCharts, UmlObjects) { CompareWithSimulator({.charts = 2, .states = 4}); }
TEST(RandomCharts, Scxml) { CompareWithSimulator({Chart::Semantics::kScxml, 1, 9}); }
TEST(RandomCharts, ScxmlObjects) { CompareWithSimulator({Chart::Semantics::kScxml, 2, 4}); }

// The only run of the design below is A B C D C D ..., so a formula is a truth for each of A to D.
struct Sentence {
  std::string text;
  std::array<bool, 4> truths;
};

Sentence RandomSentence(std::mt19937& random, int depth) {
  if (depth == 0) {
    const size_t state = random() % 4;
    return {std::string(1, "ABCD"[state]), {state == 0, state == 1, state == 2, state == 3}};
  }
  const Sentence p = RandomSentence(random, depth - 1);
  const Sentence q = RandomSentence(random, static_cast<int>(random() % depth));
  const std::vector<std::string> signs = {"!", "[]", "<>", "U", "W", "V", "&&", "||", "->", "<->"};
  const size_t sign = random() % signs.size();
  Sentence sentence = {sign < 3 ? signs[sign] + " (" + p.text + ")"
                                : "(" + p.text + ") " + signs[sign] + " (" + q.text + ")"};
  for (int at = 0; at < 4; ++at) {
    std::string ps;
    std::string qs;
    for (int i = at; i < 6; ++i) {
      ps += p.truths[i < 4 ? i : i - 2] ? '1' : '0';
      qs += q.truths[i < 4 ? i : i - 2] ? '1' : '0';
    }
    const size_t never = std::string::npos;
    const bool weak_until = qs.find('1') <= ps.find('0');
    const bool now_p = p.truths[at];
    const bool now_q = q.truths[at];
    sentence.truths[at] = std::array{!now_p,
                                     ps.find('0') == never,
                                     ps.find('1') != never,
                                     weak_until && qs.find('1') != never,
                                     weak_until,
                                     qs.find('0') == never || ps.find('1') < qs.find('0'),
                                     now_p && now_q,
                                     now_p || now_q,
                                     !now_p || now_q,
                                     now_p == now_q}[sign];
  }
  return sentence;
}

TEST(RandomFormulas, HoldAsTheirMeaningSays) {
  std::mt19937 random(1);
  for (int round = 0; round < (tests::LongForm() ? 20 : 1); ++round) {
    Checklist checklist;
    Names false_ones;
    for (int i = 0; i < 40; ++i) {
      const Sentence sentence = RandomSentence(random, 1 + i % 3);
      checklist.ltl.push_back(sentence.text);
      if (!sentence.truths[0]) false_ones.insert("ltl " + sentence.text);
    }
    EXPECT_TRUE(Verified(R"(
chart Ring
  state A
  state B
  state C
  state D
  A -> B
  B -> C
  C -> D
  D -> C
)",
                         checklist)
                    .Fails(false_ones));
  }
}

}  // namespace
}  // namespace lockstep::statechart::verify
