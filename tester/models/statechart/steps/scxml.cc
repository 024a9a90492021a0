#include <algorithm>
#include <numeric>
#include <utility>

#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/reactions.h"

namespace lockstep::statechart::steps {
namespace {

class Scxml : public Reactions {
 public:
  Scxml(const Layout& layout, int object) : Reactions(layout, object) {
    if (is_concurrent_) {
      const int compounds = static_cast<int>(hierarchy_.compounds.size());
      next_ = Scratch("the", "next transition", compounds);
      const auto leaves = std::ranges::count_if(chart_.vertices, [](const Vertex& vertex) {
        return IsState(vertex) && vertex.regions.empty();
      });
      kept_ = builder_.AddFifo(layout_.Words(object_, "selected"), "transitions, in order",
                               std::clamp<int>(leaves, 1, std::max(compounds, 1)), next_);
    }
    macrostep_ = Wrap("do", "macrostep", Macrostep());
  }

  Block Start() override { return Reactions::Start() + (goes_on_ ? macrostep_ : Block()); }

  Block OnEvent(int event) override { return Set(cells_.event, event + 1); }
  Block AfterEvent() override { return macrostep_; }

  Term Handles(int event) override { return AnyCompound(event, false); }
  Term MayFire(int event) override { return AnyCompound(event, true); }

 private:
  // After any event, an eventless transition may find that other objects have enabled it.
  Term AnyCompound(int event, bool with_guards) {
    std::vector<Term> ways;
    for (int compound = 0; compound < std::ssize(hierarchy_.compounds); ++compound) {
      const Compound& facts = hierarchy_.compounds[compound];
      if (!facts.is_triggerless && !std::ranges::binary_search(facts.events, event)) continue;
      ways.push_back(
          All({AreSourcesActive(compound), with_guards ? MayHold(facts.guard) : Number(1)}));
    }
    return Any(std::move(ways));
  }

  // The event's cell is 0 for a microstep of eventless transitions.
  Block Macrostep() {
    const int event = cells_.event;
    Block microstep = Microstep();
    if (!goes_on_) return std::move(microstep) + Set(event, 0) + Set(fired_, 0);
    const int left = Scratch("the", "microsteps left", 2 * kMaxMicrosteps);
    Block next = Set(left, 0);
    if (cells_.raised != kNone) {
      next = If(Less(Number(0), Length(cells_.raised)), Pop(cells_.raised, event), next);
    }
    Block count = If(Is(left, 1),
                     Fail(FaultSite::Kind::kStuckStep, chart_.place, "has not settled after ",
                          kMaxMicrosteps, " microsteps"),
                     CountDown(left));
    microstep += If(Any({Read(fired_), Not(Is(event, 0))}),
                    Set(event, 0) + Set(fired_, 0) + std::move(count), std::move(next));
    microstep = Tell(Note::Kind::kMicrostep, kNone) + std::move(microstep);
    return Set(left, kMaxMicrosteps + 1) +
           While(Less(Number(0), Read(left)), std::move(microstep)) +
           Tell(Note::Kind::kMacrostepEnd, kNone);
  }

  Block Microstep() {
    Needs needs;
    for (int compound = 0; compound < std::ssize(hierarchy_.compounds); ++compound) {
      const Compound& facts = hierarchy_.compounds[compound];
      for (const int free : FreeGuardsOf(facts.guard)) {
        needs[free].push_back(All({AreSourcesActive(compound), IsSetOff(facts)}));
      }
    }
    Block block = Draw(needs);
    for (const int region : chart_.top) block += SelectIn(region) + Set(found_, 0);
    block += Forget(needs);
    if (is_concurrent_) block += FireKept();
    return std::move(block) + If(Read(fired_), FinishIfFinal());
  }

  // Sets `found_`, unless an active state in the region leaves the search to those outside.
  Block SelectIn(int region) {
    std::vector<Option> options;
    for (const int state : hierarchy_.automata[region].states) {
      const std::vector<int>& regions = chart_.vertices[state].regions;
      Block block;
      if (regions.size() <= 1) {
        if (!regions.empty()) block = SelectIn(regions[0]);
        block += If(block.empty() ? Number(1) : Not(Read(found_)), SelectAt(state));
      } else {
        for (const int inner : regions) {
          block += Set(found_, 0) + SelectIn(inner);
          for (int outer = state; outer != kNone; outer = chart_.vertices[outer].parent) {
            block += If(Not(Read(found_)), SelectAt(outer));
          }
        }
        block += Set(found_, 1);
      }
      options.push_back({layout_.IsActive(object_, state), std::move(block)});
    }
    return Switch(std::move(options));
  }

  // The first of the state's own transitions that is enabled.
  Block SelectAt(int state) {
    if (selections_.contains(state)) return selections_[state];
    std::vector<Option> options;
    std::vector<Term> enabled;  // For each option.
    Block checks;
    for (const int compound : hierarchy_.states[state].compounds) {
      const Compound& facts = hierarchy_.compounds[compound];
      std::vector<Term> tried = {IsSetOff(facts)};
      for (size_t i = 0; i < options.size(); ++i) {
        const int earlier = hierarchy_.states[state].compounds[i];
        if (ShareTrigger(hierarchy_.compounds[earlier], facts)) tried.push_back(Not(enabled[i]));
      }
      const CheckedTerm guard = Guard(facts.guard);
      enabled.push_back(All({tried[0], guard.term}));
      checks += If(All(tried), Check(guard, chart_.transitions[facts.segments[0]].place));
      tried.push_back(guard.term);
      options.push_back({All(std::move(tried)),
                         Set(found_, 1) + (is_concurrent_ ? Consider(compound) : Fire(compound))});
    }
    return selections_[state] = Wrap("select", chart_.vertices[state].label,
                                     std::move(checks) + Switch(std::move(options)));
  }

  Term IsSetOff(const Compound& facts) const {
    std::vector<Term> events;
    if (facts.is_triggerless) events.push_back(Is(cells_.event, 0));
    for (const int event : facts.events) events.push_back(Is(cells_.event, event + 1));
    return Any(std::move(events));
  }

  static bool ShareTrigger(const Compound& one, const Compound& other) {
    return (one.is_triggerless && other.is_triggerless) ||
           std::ranges::find_first_of(one.events, other.events) != one.events.end();
  }

  Block LeaveScope(const Compound& facts) {
    return facts.scope == kNone ? Block() : Leave(facts.scope, facts.sources);
  }

  // For a chart in which one transition fires at a time.
  Block Fire(int compound) {
    const Compound& facts = hierarchy_.compounds[compound];
    Block block = LeaveScope(facts);
    block += Effect(facts.segments[0]);
    block += Run(facts.plan);
    return Set(fired_, 1) + Wrap("fire", WordsFor(compound), std::move(block));
  }

  Block Consider(int compound) {
    const Compound& facts = hierarchy_.compounds[compound];
    std::vector<Term> clear;
    Block keep;
    for (const int rival : facts.conflicts) {
      const int cell = PendingCell(rival);
      if (std::ranges::count(hierarchy_.compounds[rival].beaten_by, compound) > 0) {
        keep += Set(cell, 0);
      } else {
        clear.push_back(Not(Read(cell)));
      }
    }
    const int cell = PendingCell(compound);
    keep += Set(cell, 1) + Set(fired_, 1) + Do(Operation::Kind::kPush, kept_, Number(compound + 1));
    Block block = If(All(std::move(clear)), std::move(keep));
    if (!HoldsParallel(facts.sources[0])) return block;

    // Several states can select it, and only the first counts.
    const int seen = seen_.emplace_back(Scratch("selected", WordsFor(compound)));
    return If(Not(Read(seen)), Set(seen, 1) + std::move(block));
  }

  bool HoldsParallel(int state) const {
    const std::vector<int>& regions = chart_.vertices[state].regions;
    if (regions.size() != 1) return !regions.empty();
    return std::ranges::any_of(hierarchy_.automata[regions[0]].states,
                               [&](int inner) { return HoldsParallel(inner); });
  }

  // Kept transitions have separate scopes, and so were selected in the order of those.
  Block FireKept() {
    std::vector<int> order(hierarchy_.compounds.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int compound) {
      const int scope = hierarchy_.compounds[compound].scope;
      return scope == kNone ? kNone : hierarchy_.automata[scope].states[0];
    });
    Block exits;
    std::vector<Option> effects;
    Block entries;
    for (const int compound : order) {
      const Compound& facts = hierarchy_.compounds[compound];
      const int cell = PendingCell(compound);
      exits = If(Read(cell), LeaveScope(facts)) + std::move(exits);
      effects.push_back({All({Is(next_, compound + 1), Read(cell)}), Effect(facts.segments[0])});
      entries += If(Read(cell), Set(cell, 0) + Run(facts.plan));
    }
    Block block = std::move(exits) +
                  While(Less(Number(0), Length(kept_)), Pop(kept_, next_) + Switch(effects)) +
                  Set(next_, 0) + std::move(entries);
    for (const int seen : seen_) block += Set(seen, 0);
    return If(Read(fired_), std::move(block));
  }

  const bool is_concurrent_ =
      std::ranges::any_of(chart_.vertices, [](const Vertex& it) { return it.regions.size() > 1; });

  // Whether a macrostep can have a second microstep.
  const bool goes_on_ = cells_.raised != kNone ||
                        std::ranges::any_of(hierarchy_.compounds, &Compound::is_triggerless);

  const int found_ = Scratch("the", "found");
  const int fired_ = Scratch("the", "fired");
  int next_ = kNone;
  int kept_ = kNone;
  std::vector<int> seen_;
  std::map<int, Block> selections_;
  Block macrostep_;
};

}  // namespace

std::unique_ptr<Reactions> ScxmlReactions(const Layout& layout, int object) {
  return std::make_unique<Scxml>(layout, object);
}

}  // namespace lockstep::statechart::steps
