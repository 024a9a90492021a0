#include <algorithm>
#include <utility>

#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/reactions.h"

namespace lockstep::statechart::steps {
namespace {

bool Has(const std::vector<int>& list, int item) { return std::ranges::count(list, item) > 0; }

class Uml : public Reactions {
 public:
  using Reactions::Reactions;

  Block OnEvent(int event) override {
    const std::vector<Candidate> candidates = CandidatesFor(event);

    // Events that set off the same transitions share their code.
    std::vector<int> key = {cells_.deferred_counts.contains(event) ? event : kNone};
    for (const Candidate& candidate : candidates) key.push_back(candidate.compound);
    if (!on_event_.contains(key)) {
      on_event_[key] = Wrap("on", design_.events[event].name, React(candidates, key[0]));
    }
    return on_event_[key];
  }

  Term Handles(int event) override {
    const auto is_active = [&](const Candidate& it) { return AreSourcesActive(it.compound); };
    return Any({Defers(event), Any(Map(CandidatesFor(event), is_active))});
  }

  Term MayFire(int event) override { return MayFire(event, true); }

  Term Keeps(int event) override { return Defers(event); }

  Term Refuses(int event) override {
    if (!cells_.deferred_counts.contains(event)) return Number(0);
    return All({Not(IsReleased(event)), Not(CanDefer())});
  }

  Block OnTimer(int timer) override { return React(CandidatesWith(&Compound::timers, timer)); }

  Term HasWork() override {
    std::vector<Term> work;
    for (const auto& [state, cell] : cells_.completed) work.push_back(Read(cell));
    for (const int cell : cells_.changed) work.push_back(Read(cell));
    for (const auto& [event, count] : cells_.deferred_counts) {
      work.push_back(All({Less(Number(0), Read(count)), IsReleased(event)}));
    }
    return Any(std::move(work));
  }

  Block Work() override {
    std::vector<Option> completions;
    for (const auto& [state, cell] : cells_.completed) {
      completions.push_back({Read(cell), Tell(Note::Kind::kComplete, state) + Set(cell, 0) +
                                             React(CompletionsOf(state))});
    }
    std::vector<Option> changes;
    for (int watch = 0; watch < std::ssize(cells_.changed); ++watch) {
      const int cell = cells_.changed[watch];
      changes.push_back({Read(cell), Tell(Note::Kind::kChange, watch) + Set(cell, 0) +
                                         React(CandidatesWith(&Compound::watches, watch))});
    }
    Block otherwise = Choose(std::move(changes), Release());
    return Choose(std::move(completions), std::move(otherwise));
  }

 private:
  // A compound transition that an event sets off, if `ready`, and if its guard holds.
  struct Candidate {
    int compound = kNone;
    const Compound& facts;
    Term ready;
  };

  std::vector<Candidate> CandidatesWith(std::vector<int> Compound::* triggers, int trigger) const {
    std::vector<Candidate> candidates;
    for (int compound = 0; compound < std::ssize(hierarchy_.compounds); ++compound) {
      const Compound& facts = hierarchy_.compounds[compound];
      if (Has(facts.*triggers, trigger))
        candidates.push_back({compound, facts, AreSourcesActive(compound)});
    }
    return candidates;
  }

  std::vector<Candidate> CandidatesFor(int event) const {
    std::vector<Candidate> candidates = CandidatesWith(&Compound::events, event);
    if (!cells_.deferred_counts.contains(event)) return candidates;
    for (auto& [compound, facts, ready] : candidates) {
      for (const int source : facts.sources) ready = All({ready, Not(Defers(event, source))});
    }
    return candidates;
  }

  std::vector<Candidate> CompletionsOf(int state) const {
    std::vector<Candidate> candidates;
    for (const int compound : hierarchy_.states[state].compounds) {
      const Compound& facts = hierarchy_.compounds[compound];
      if (!facts.is_triggerless) continue;
      std::vector<Term> ready;
      for (const int source : facts.sources) {
        // A state that has a completion event is active.
        if (source != state) ready.push_back(layout_.IsActive(object_, source));
        ready.push_back(layout_.IsFinal(object_, chart_.vertices[source].regions));
      }
      candidates.push_back({compound, facts, All(std::move(ready))});
    }
    return candidates;
  }

  // Whether an active state, strictly inside `outer` if that is given, defers the event.
  Term Defers(int event, int outer = kNone) const {
    std::vector<Term> states;
    for (int state = 0; state < std::ssize(hierarchy_.states); ++state) {
      if (Has(hierarchy_.states[state].defers, event) &&
          (outer == kNone || IsInside(chart_, state, outer))) {
        states.push_back(layout_.IsActive(object_, state));
      }
    }
    return Any(std::move(states));
  }

  int DeferredSize() const { return builder_.program.fifos[cells_.deferred].size; }
  Term CanDefer() const { return Less(Length(cells_.deferred), Number(DeferredSize())); }

  Term MayFire(int event, bool with_free) {
    std::vector<Term> ways;
    for (const auto& [compound, facts, ready] : CandidatesFor(event)) {
      if (with_free || !facts.is_free) ways.push_back(All({ready, MayHold(facts.guard)}));
    }
    return Any(std::move(ways));
  }

  Term IsReleased(int event) { return Any({Not(Defers(event)), MayFire(event, false)}); }

  // Goes once round the list of deferred events, and leaves out the first that is released.
  Block Release() {
    if (cells_.deferred == kNone) return {};
    const int left = Scratch("the", "events left", DeferredSize());
    const int released = Scratch("the", "released event", std::ssize(design_.events));
    std::vector<Cell>& cells = builder_.program.cells;
    cells[released].value_names = cells[cells_.event].value_names;
    std::vector<Term> is_released;
    std::vector<Option> reactions;
    for (const auto& [event, count] : cells_.deferred_counts) {
      is_released.push_back(All({Is(cells_.event, event + 1), IsReleased(event)}));
      reactions.push_back({Is(released, event + 1),
                           Tell(Note::Kind::kRecall, event) + CountDown(count) + OnEvent(event)});
    }
    return Set(left, Length(cells_.deferred)) +
           While(Less(Number(0), Read(left)),
                 CountDown(left) + Pop(cells_.deferred, cells_.event) +
                     If(All({Is(released, 0), Any(std::move(is_released))}),
                        Set(released, Read(cells_.event)),
                        Do(Operation::Kind::kPush, cells_.deferred, Read(cells_.event)))) +
           Set(cells_.event, 0) + Switch(std::move(reactions)) + Set(released, 0);
  }

  Block Defer(int event) {
    const int count = cells_.deferred_counts.at(event);
    return Tell(Note::Kind::kDefer, event) +
           If(CanDefer(),
              Do(Operation::Kind::kPush, cells_.deferred, Number(event + 1)) + CountUp(count),
              Fail(FaultSite::Kind::kOverflow, chart_.place, "has deferred ", DeferredSize(),
                   " events, and has no room for '", design_.events[event].name, "'"));
  }

  // `deferrable` is the event, if any state defers it.
  Block React(const std::vector<Candidate>& candidates, int deferrable = kNone) {
    Needs needs;
    Block checks;
    std::vector<Term> enabled;
    for (const auto& [compound, facts, ready] : candidates) {
      for (const int free_guard : FreeGuardsOf(facts.guard)) needs[free_guard].push_back(ready);
      const CheckedTerm guard = Guard(facts.guard);
      checks += If(ready, Check(guard, chart_.transitions[facts.segments[0]].place));
      enabled.push_back(All({ready, guard.term}));
    }
    Block block = Draw(needs) + std::move(checks);
    Block fire = Fire(candidates, enabled);
    block += deferrable == kNone
                 ? std::move(fire)
                 : If(All({Defers(deferrable), Not(Any(enabled))}), Defer(deferrable), fire);
    return std::move(block) + Forget(needs);
  }

  Block Fire(const std::vector<Candidate>& candidates, const std::vector<Term>& enabled) {
    std::vector<Option> tasks;
    bool can_finish = false;
    for (size_t i = 0; i < candidates.size(); ++i) {
      const Compound& facts = candidates[i].facts;
      std::vector<Term> wins = {enabled[i]};
      for (size_t j = 0; j < candidates.size(); ++j) {
        if (Has(facts.beaten_by, candidates[j].compound)) wins.push_back(Not(enabled[j]));
      }
      tasks.push_back({All(std::move(wins)), PlanOf(candidates[i].compound)});
      can_finish = can_finish || CanFinish(facts.plan);
    }
    const auto linked = [&](int one, int other) {
      const int rival = candidates[other].compound;
      const auto drops_it = [&](const PlanItem& item) { return Has(item.drops, rival); };
      return Has(candidates[one].facts.conflicts, rival) ||
             AnyItem(candidates[one].facts.plan, drops_it);
    };
    Block block;
    for (const std::vector<int>& group : builder_.Separate(tasks, linked)) {
      block += FireGroup(Map(group, [&](int task) { return candidates[task].compound; }),
                         Map(group, [&](int task) { return std::move(tasks[task]); }));
    }
    return can_finish ? std::move(block) + FinishIfFinal() : block;
  }

  Block FireGroup(const std::vector<int>& compounds, std::vector<Option> options) {
    bool several_enabled = false;
    bool several_fire = false;
    for (size_t i = 0; i < compounds.size(); ++i) {
      const Compound& one = hierarchy_.compounds[compounds[i]];
      for (size_t j = 0; j < i; ++j) {
        const Compound& other = hierarchy_.compounds[compounds[j]];
        if (!CanBeActiveTogether(chart_, one.sources, other.sources)) continue;
        if (AreExclusive(options[i].guard, options[j].guard)) continue;
        several_enabled = true;
        several_fire |= !Has(one.conflicts, compounds[j]);
      }
    }
    if (!several_fire) return (several_enabled ? Choose : Switch)(std::move(options), {});

    Block block;
    for (size_t i = 0; i < compounds.size(); ++i) {
      const int cell = PendingCell(compounds[i]);
      block += Set(cell, std::exchange(options[i].guard, Read(cell)));
      Block drop = Set(cell, 0);
      for (const int rival : hierarchy_.compounds[compounds[i]].conflicts) {
        if (Has(compounds, rival)) drop += Set(PendingCell(rival), 0);
      }
      options[i].body = std::move(drop) + UnlessTerminated(std::move(options[i].body));
    }
    return std::move(block) + WhileAnyIsOpen(std::move(options));
  }

  bool CanFinish(const TransitionPlan& plan) const {
    return AnyItem(plan, [&](const PlanItem& item) {
      if (item.kind != PlanItem::Kind::kEnter) return false;
      const Vertex& state = chart_.vertices[item.index];
      return state.kind == Vertex::Kind::kFinal && state.parent == kNone;
    });
  }

  Block PlanOf(int compound) {
    if (!plans_.contains(compound)) {
      const Compound& facts = hierarchy_.compounds[compound];
      plans_[compound] = Wrap("fire", WordsFor(compound), Run(facts.plan, facts.sources));
    }
    return plans_[compound];
  }

  std::map<std::vector<int>, Block> on_event_;
  std::map<int, Block> plans_;
};

}  // namespace

std::unique_ptr<Reactions> UmlReactions(const Layout& layout, int object) {
  return std::make_unique<Uml>(layout, object);
}

}  // namespace lockstep::statechart::steps
