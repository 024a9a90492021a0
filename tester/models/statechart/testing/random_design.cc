#include "tester/models/statechart/testing/random_design.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/scxml/done_events.h"

namespace lockstep::statechart {
namespace {

constexpr char kRandomPlace[] = "random:1";

// No call has two draws among its arguments, since compilers differ in their order.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int Below(size_t count) { return static_cast<int>(engine_() % count); }
  bool OneIn(size_t count) { return Below(count) == 0; }
  int Pick(const std::vector<int>& items) {
    return items.empty() ? kNone : items[Below(items.size())];
  }
  std::string Letter(const std::string& letters) { return {letters[Below(letters.size())]}; }

 private:
  std::mt19937_64 engine_;
};

// The guards and actions of one chart.
class TextMaker {
 public:
  TextMaker(Dice& dice, const RandomOptions& options, Design& design, int chart)
      : dice_(dice), options_(options), design_(design), chart_(chart) {}

  // Empty if the options allow none.
  std::string Condition(bool may_be_free) {
    if (may_be_free && options_.free_guards && dice_.OneIn(options_.data ? 4 : 1)) {
      const char* sign = dice_.OneIn(3) ? "!" : "";
      return absl::StrCat(sign, "free", dice_.Below(2), "()");
    }
    if (!options_.data) return "";
    std::string test;
    if (dice_.OneIn(4)) {
      const int object = dice_.Below(design_.objects.size());
      const int chart = design_.objects[object].chart;
      const std::vector<Vertex>& vertices = design_.charts[chart].vertices;
      const Vertex* state = nullptr;
      while (state == nullptr || !IsState(*state)) state = &vertices[dice_.Below(vertices.size())];
      test = absl::StrCat(chart == chart_ ? "" : design_.objects[object].name + ".", "In('",
                          state->name, "')");
    } else {
      constexpr const char* kSigns[] = {" == ", " != ", " < ", " >= "};
      test = design_.variables[SomeVariable()].name;
      test += kSigns[dice_.Below(4)];
      absl::StrAppend(&test, dice_.Below(3));
    }
    if (!dice_.OneIn(5)) return test;
    test += dice_.OneIn(2) ? " && " : " || ";
    return test + Condition(may_be_free);
  }

  // Leaves it empty, but for one time in `rarity`.
  void Fill(Behaviour& behaviour, int rarity) {
    for (; dice_.OneIn(rarity); rarity = 4) AddAction(behaviour.statements);
  }

 private:
  using Verb = Statement::Kind;

  int SomeVariable() {
    const bool is_shared = options_.charts > 1 && dice_.OneIn(2);
    return FindVariable(design_, chart_, is_shared ? "g" : "v");
  }

  static Expression Read(int variable) {
    return {.kind = Expression::Kind::kVariable, .number = variable};
  }

  void AddAction(std::vector<Statement>& statements) {
    const bool is_scxml = options_.semantics == Chart::Semantics::kScxml;
    Statement it = {.place = kRandomPlace};
    const int roll = dice_.Below(12);
    if (roll < 4 && options_.data) {
      Assign(it);
    } else if (roll == 4 && options_.data) {
      it.kind = Verb::kIf;
      it.expression = Read(SomeVariable());
      AddAction(it.then);
      if (dice_.OneIn(2)) AddAction(it.otherwise);
    } else if (roll == 5 || roll == 6) {
      Send(it);
    } else if (roll == 7 && is_scxml) {
      it.kind = Verb::kRaise;
      it.event = InternEvent(design_, "r");
    } else if (roll == 8 && is_scxml && options_.time) {
      it.kind = dice_.OneIn(3) ? Verb::kCancel : Verb::kSend;
      it.label = dice_.Letter("kl");
      if (it.kind == Verb::kSend) {
        it.event = InternEvent(design_, "t");
        it.delay = std::chrono::seconds(1 + dice_.Below(3));
      }
    } else if (roll == 9 && options_.charts > 1) {
      CreateOrMove(it);
    } else {
      it.kind = Verb::kOutput;
      it.event = InternEvent(design_, dice_.Letter("xy"));
    }
    statements.push_back(std::move(it));
  }

  // Counting up and setting do not commute, so the order of actions shows in the state.
  void Assign(Statement& it) {
    using Sign = Expression::Kind;
    it.variable = SomeVariable();
    it.expression = Apply(Sign::kAdd, Read(SomeVariable()), Constant(1));
    if (dice_.OneIn(3)) {
      it.expression = Constant(dice_.Below(3));
    } else if (!options_.faults || dice_.OneIn(2)) {
      it.expression = Apply(Sign::kRemainder, Expression(it.expression), Constant(3));
    }
  }

  void Send(Statement& it) {
    it.kind = options_.charts > 1 && dice_.OneIn(3) ? Verb::kBroadcast : Verb::kSend;
    it.event = InternEvent(design_, dice_.Letter("ef"));
    if (it.kind == Verb::kSend && !dice_.OneIn(4)) it.object = dice_.Below(design_.objects.size());
  }

  void CreateOrMove(Statement& it) {
    if (dice_.OneIn(2)) {
      it.kind = Verb::kMove;
      it.queue = dice_.Below(design_.queues.size());
      if (dice_.OneIn(2)) it.object = dice_.Below(design_.objects.size());
      return;
    }
    it.kind = Verb::kCreate;
    it.chart = options_.charts - 1;
    if (options_.faults) return;
    const int spare = FindVariable(design_, chart_, "spare");
    it = {.kind = Verb::kIf,
          .place = kRandomPlace,
          .expression = Read(spare),
          .then = {it, {.place = kRandomPlace, .variable = spare}}};
  }

  Dice& dice_;
  const RandomOptions& options_;
  Design& design_;
  const int chart_;
};

class ChartMaker {
 public:
  ChartMaker(Dice& dice, const RandomOptions& options, Design& design, int chart)
      : dice_(dice),
        options_(options),
        is_uml_(options.semantics == Chart::Semantics::kUml),
        design_(design),
        chart_(design.charts[chart]),
        texts_(dice, options, design, chart) {}

  void AddStates() { FillRegion(AddRegion(chart_, kNone), std::max(options_.states, 2)); }

  // Guards can name the states of any chart, so all those must be there by now.
  void AddBehaviour() {
    for (const int state : Where([&](int it) { return IsState(At(it)); })) {
      Vertex& vertex = chart_.vertices[state];
      if (is_uml_ && vertex.kind == Vertex::Kind::kFinal) continue;
      texts_.Fill(vertex.entry, 4);
      texts_.Fill(vertex.exit, 5);
      if (vertex.kind == Vertex::Kind::kFinal) continue;
      if (is_uml_) texts_.Fill(vertex.activity, 20);
      if (is_uml_ && options_.deferral && dice_.OneIn(6)) vertex.deferred = {SomeEvent()};
      if (NextSibling(state) != kNone) AddOnward(state);
      for (int count = dice_.OneIn(3) ? 2 : 1; count > 0; --count) AddAnywhere(state);
    }
    for (int i = 0; i < std::ssize(chart_.transitions); ++i) {
      texts_.Fill(chart_.transitions[i].effect, IsState(At(chart_.transitions[i].source)) ? 2 : 4);
    }
    if (!is_uml_) scxml::AddDoneEvents(design_, chart_);
  }

 private:
  using Shape = Vertex::Kind;

  const Vertex& At(int vertex) const { return chart_.vertices[vertex]; }

  std::vector<int> Where(const std::function<bool(int)>& test) const {
    std::vector<int> found;
    for (int i = 0; i < std::ssize(chart_.vertices); ++i) {
      if (test(i)) found.push_back(i);
    }
    return found;
  }

  int Add(Shape kind, int region, int parent = kNone) {
    const bool is_state = kind == Shape::kState || kind == Shape::kFinal;
    const std::string name = absl::StrCat(is_state ? "s" : "p", chart_.vertices.size());
    return AddVertex(chart_, region,
                     {.kind = kind, .name = name, .place = kRandomPlace, .parent = parent});
  }

  Transition& Connect(int source, std::vector<int> targets) {
    const auto kind = targets.empty() ? Transition::Kind::kInternal : Transition::Kind::kExternal;
    chart_.transitions.push_back(
        {.kind = kind, .place = kRandomPlace, .source = source, .targets = std::move(targets)});
    return chart_.transitions.back();
  }

  void FillRegion(int region, int budget) {
    const int owner = chart_.regions[region].state;
    const int count = std::min(budget, 2 + dice_.Below(2));
    std::vector<int> shares(count);
    for (int left = budget - count; left > 0; left -= 2) shares[dice_.Below(2)] += 2;
    const int initial = Add(Shape::kInitial, region);
    Connect(initial, {initial + 1});
    for (const int share : shares) FillState(Add(Shape::kState, region), share);
    if (dice_.OneIn(owner == kNone ? 5 : 2)) Add(Shape::kFinal, region);
    if (owner == kNone || !dice_.OneIn(2)) return;
    const int history = AddHistory(region, owner);
    if (dice_.OneIn(2)) Connect(history, {StateIn(region)});
  }

  int AddHistory(int region, int owner) {
    return Add(dice_.OneIn(2) ? Shape::kDeepHistory : Shape::kShallowHistory, region, owner);
  }

  void FillState(int state, int budget) {
    if (budget == 0) return;
    if (dice_.OneIn(budget < 4 ? 2 : 3)) {
      return FillRegion(AddRegion(chart_, state), budget);
    }
    chart_.vertices[state].is_parallel = !is_uml_;
    for (int count = budget > 4 && dice_.OneIn(4) ? 3 : 2; count > 0; --count) {
      int region = AddRegion(chart_, state);
      if (!is_uml_) region = AddRegion(chart_, Add(Shape::kState, region));
      FillRegion(region, std::max(budget / 2, 2));
    }
    if (!is_uml_ && dice_.OneIn(3)) AddHistory(kNone, state);
  }

  int StateIn(int region) {
    return dice_.Pick(
        Where([&](int it) { return IsState(At(it)) && IsInRegion(chart_, it, region); }));
  }

  int NextSibling(int state) const {
    const std::vector<int> later = Where(
        [&](int it) { return it > state && IsState(At(it)) && At(it).region == At(state).region; });
    return later.empty() ? kNone : later.front();
  }

  int TargetFrom(int source) {
    return dice_.Pick(Where([&](int it) {
      return (IsState(At(it)) || IsHistory(At(it))) &&
             !(is_uml_ && AreOrthogonal(chart_, source, it));
    }));
  }

  Trigger SomeEvent() {
    std::string letters = "aabbccef";
    if (options_.time && !is_uml_) letters += "t";
    return {.text = {dice_.Letter(letters)}};
  }

  std::vector<Trigger> SomeTriggers() {
    const int roll = is_uml_ ? dice_.Below(20) : kNone;
    if (roll >= 0 && roll < 3 && options_.time) {
      const auto kind = dice_.OneIn(5) ? Trigger::Kind::kAt : Trigger::Kind::kAfter;
      return {{kind, {absl::StrCat(1 + dice_.Below(3), "s")}}};
    }
    if (roll == 3 && options_.data) {
      return {{Trigger::Kind::kChange, {texts_.Condition(/*may_be_free=*/false)}}};
    }
    if (roll == 4 && dice_.OneIn(2)) return {{Trigger::Kind::kAny}};
    if (roll == 5 && dice_.OneIn(2)) return {};
    std::vector<Trigger> triggers = {SomeEvent()};
    if (dice_.OneIn(8)) triggers.push_back(SomeEvent());
    return triggers;
  }

  Transition& Arrow(int source, std::vector<int> targets) {
    Transition& arrow = Connect(source, std::move(targets));
    arrow.triggers = SomeTriggers();
    if (dice_.OneIn(4)) arrow.guard.text = {texts_.Condition(true), kRandomPlace};
    return arrow;
  }

  // These make most states reachable. Only they can follow each other in one SCXML macrostep, which
  // therefore ends.
  void AddOnward(int state) {
    Transition& arrow = Arrow(state, {NextSibling(state)});
    const int roll = dice_.Below(At(state).regions.empty() ? 10 : 4);
    if (roll == 0) {
      arrow.triggers.clear();
      if (is_uml_ || At(state).regions.empty()) return;
      arrow.triggers = {{.text = {"done.state." + At(state).name}}};
    } else if (roll < 3 && !is_uml_) {
      arrow.triggers.push_back({.text = {dice_.OneIn(4) ? "*" : "r"}});
    }
  }

  void AddAnywhere(int source) {
    const int roll = dice_.Below(12);
    const int target = TargetFrom(source);
    if (roll == 0) {
      Arrow(source, {});
    } else if (roll == 1 && !At(source).regions.empty()) {
      const int inner = StateIn(dice_.Pick(At(source).regions));
      Arrow(source, {inner}).kind = Transition::Kind::kLocal;
    } else if (roll == 2 && is_uml_) {
      Arrow(source, {Branching(source)});
    } else if (roll == 3 && AddFork(source)) {
      return;
    } else if (roll > 3 && roll < 7 && is_uml_ && AddBorderCrossing(source, target)) {
      return;
    } else if (roll == 7 && is_uml_ && dice_.OneIn(5)) {
      Arrow(source, {Add(Shape::kTerminate, At(source).region)});
    } else {
      Arrow(source, {target});
    }
  }

  // A choice or a junction beside `neighbour`, with its ways on.
  int Branching(int neighbour) {
    const int vertex =
        Add(dice_.OneIn(2) ? Shape::kChoice : Shape::kJunction, At(neighbour).region);
    for (int count = 1 + dice_.Below(2); count > 0; --count) {
      const int target = dice_.OneIn(6) ? Branching(vertex) : TargetFrom(vertex);
      Connect(vertex, {target}).guard.text = {texts_.Condition(true), kRandomPlace};
    }
    const bool needs_else = At(vertex).kind == Shape::kChoice && !options_.faults;
    if (needs_else || dice_.OneIn(2)) Connect(vertex, {TargetFrom(vertex)}).guard.is_else = true;
    return vertex;
  }

  bool AddFork(int source) {
    const int state = dice_.Pick(Where([&](int it) {
      return At(it).regions.size() > 1 && !AreOrthogonal(chart_, source, it) &&
             !IsInside(chart_, source, it);
    }));
    if (state == kNone) return false;
    const std::vector<int> targets = {StateIn(At(state).regions[0]), StateIn(At(state).regions[1])};
    if (!is_uml_) return Arrow(source, targets), true;
    const int fork = Add(Shape::kFork, At(state).region);
    Arrow(source, {fork});
    for (const int target : targets) Connect(fork, {target});
    return true;
  }

  // By a join, an exit point or an entry point, if the arrow crosses a border.
  bool AddBorderCrossing(int source, int target) {
    const int left = At(source).parent;
    const int entered = At(target).parent;
    if (left != kNone && !IsInside(chart_, target, left)) {
      const int partner = dice_.Pick(Where([&](int it) {
        return At(it).kind == Shape::kState && IsInside(chart_, it, left) &&
               AreOrthogonal(chart_, source, it);
      }));
      if (partner == kNone || dice_.OneIn(3)) {
        const int point = Add(Shape::kExitPoint, kNone, left);
        Arrow(source, {point});
        Connect(point, {target});
        return true;
      }
      const int join = Add(Shape::kJoin, At(left).region);
      Connect(source, {join});
      Connect(partner, {join});
      Transition& onward = Connect(join, {target});
      if (dice_.OneIn(2)) onward.triggers = {SomeEvent()};
      return true;
    }
    if (entered == kNone || source == entered || IsInside(chart_, source, entered)) return false;
    const int point = Add(Shape::kEntryPoint, kNone, entered);
    Arrow(source, {point});
    Connect(point, {target});
    return true;
  }

  Dice& dice_;
  const RandomOptions& options_;
  const bool is_uml_;
  Design& design_;
  Chart& chart_;
  TextMaker texts_;
};

Design RandomSystem(Dice& dice, const RandomOptions& options) {
  Design design = {.files = {"random"}};
  const bool is_several = options.charts > 1;
  design.inputs = std::vector<Text>{{"a", kRandomPlace}, {"b", kRandomPlace}, {"c", kRandomPlace}};
  design.outputs = std::vector<Text>{{"x", kRandomPlace}, {"y", kRandomPlace}};
  for (int i = is_several ? dice.Below(2) : 1; i < 2; ++i) {
    design.queues.push_back(
        {absl::StrCat("q", design.queues.size()), kRandomPlace, 2 + dice.Below(2),
         is_several && dice.OneIn(3) ? Queue::Policy::kSet : Queue::Policy::kFifo});
  }
  const bool has_spare = is_several && dice.OneIn(2);
  for (int i = 0; i < options.charts; ++i) {
    design.charts.push_back({options.semantics, absl::StrCat("C", i), kRandomPlace});
    design.objects.push_back({absl::StrCat("o", i), kRandomPlace, i,
                              dice.Below(design.queues.size()),
                              !has_spare || i < options.charts - 1});
    if (options.data) design.variables.push_back({"v", kRandomPlace, i, 0, 2, dice.Below(3)});
  }
  if (is_several && options.data) design.variables.push_back({"g", kRandomPlace, kNone, 0, 2});
  if (is_several) {
    design.variables.push_back({"spare", kRandomPlace, kNone, 0, 1, has_spare ? 1 : 0});
  }
  return design;
}

}  // namespace

Design RandomDesign(uint64_t seed, const RandomOptions& options) {
  Dice dice(seed);
  Design design = RandomSystem(dice, options);
  std::vector<ChartMaker> makers;
  for (int i = 0; i < options.charts; ++i)
    makers.emplace_back(dice, options, design, i).AddStates();
  for (ChartMaker& maker : makers) maker.AddBehaviour();
  if (const absl::Status status = Compile(design); !status.ok()) {
    std::fprintf(stderr, "%s\n", absl::StrCat("seed ", seed, ": ", status.message()).c_str());
    std::abort();
  }
  return design;
}

}  // namespace lockstep::statechart
