#include "tester/models/statechart/verify/trail.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_set.h"
#include "tester/models/statechart/verify/promela.h"
#include "tester/models/statechart/verify/spin.h"

namespace lockstep::statechart::verify {
namespace {

using steps::State;
using steps::Successor;
using Path = std::vector<Successor>;

// Counted in steps taken or looked at. A long step counts as several.
constexpr size_t kNotesInAStep = 16;
constexpr size_t kSearchBudget = 200'000;
constexpr size_t kShortcutBudget = 1'000'000;
constexpr size_t kOneShortcutBudget = 2000;

class UntimedSearch : public RunTree {
 public:
  using RunTree::RunTree;

  // Calls `is_goal` with each new node, until it says so or `budget` steps have been taken. Returns
  // how many were.
  size_t Search(size_t budget, absl::FunctionRef<bool(size_t)> is_goal) {
    size_t taken = 0;
    size_t node = 0;
    const auto visit = [&](Successor& successor) {
      taken += 1 + successor.notes.size() / kNotesInAStep;
      const auto [state, is_new] = seen_.insert(std::move(successor.state));
      if (is_new && is_goal(Add(node, std::move(successor.choice), *state))) return false;
      return taken < budget;
    };
    while (node < size() && Expand(node, visit)) ++node;
    return taken;
  }

 private:
  absl::node_hash_set<State> seen_;
};

// Replaces stretches of a trail by shorter ways, as long as the claim stays broken.
class Shortener {
 public:
  Shortener(const steps::Program& program, const NeverClaim& claim, Trail trail)
      : program_(program), claim_(claim), cycle_(trail.cycle) {
    for (Successor& successor : trail.steps) run_.push_back(Keep(std::move(successor)));
  }

  Trail Shorten() && {
    for (size_t before = SIZE_MAX; run_.size() < before;) {
      before = run_.size();
      Index();

      // On a long trail, the budget is better spent on many short looks.
      const size_t look = std::clamp<size_t>(kShortcutBudget / 4 / before, 50, kOneShortcutBudget);
      for (size_t kept = 0; kept < run_.size() && spent_ < kShortcutBudget; ++kept) Cut(kept, look);
    }
    return {Map(run_, [](const Successor* it) { return *it; }), cycle_};
  }

 private:
  using Run = std::vector<const Successor*>;

  const Successor* Keep(Successor successor) { return &kept_.emplace_back(std::move(successor)); }

  // Cuts lie before what is still to be looked at, so distances from the end stay true.
  void Index() {
    from_end_.clear();
    for (size_t i = 0; i < run_.size(); ++i) from_end_[run_[i]->state] = run_.size() - 1 - i;
  }

  bool Breaks(const Run& run, std::optional<size_t> cycle) {
    if (claim_.is_plain) return true;
    spent_ += run.size() / 16;
    std::vector<const State*> states = {&initial_};
    for (const Successor* successor : run) states.push_back(&successor->state);
    return !Holds(claim_.formula, states, cycle);
  }

  // Looks for a shorter way from the first `kept` steps to a later state of the run.
  void Cut(size_t kept, size_t look) {
    struct Shortcut {
      size_t node = 0;
      size_t resume = 0;  // The first of the run's steps that follows it.
      size_t saving = 0;
    };
    std::vector<Shortcut> shortcuts;
    UntimedSearch near(program_, kept == 0 ? nullptr : &run_[kept - 1]->state);
    spent_ += near.Search(look, [&](size_t node) {
      const auto found = from_end_.find(*near[node].state);
      if (found != from_end_.end() && kept + near[node].depth + found->second < run_.size()) {
        const size_t resume = run_.size() - found->second;
        shortcuts.push_back({node, resume, resume - kept - near[node].depth});
      }
      return false;
    });
    std::ranges::stable_sort(shortcuts, std::greater(), &Shortcut::saving);
    for (const auto& [node, resume, saving] : shortcuts) {
      if (run_[resume - 1]->state != *near[node].state) continue;
      Run run(run_.begin(), run_.begin() + static_cast<ptrdiff_t>(kept));
      for (Successor& successor : near.PathTo(node)) run.push_back(Keep(std::move(successor)));
      std::optional<size_t> cycle = cycle_;
      const bool joins_cycle = cycle && kept < *cycle && resume > *cycle;
      if (cycle && kept < *cycle) cycle = joins_cycle ? run.size() : *cycle - saving;
      run.insert(run.end(), run_.data() + resume, run_.data() + run_.size());
      if (joins_cycle) run.insert(run.end(), run_.data() + *cycle_, run_.data() + resume);
      if (run.size() >= run_.size() || !Breaks(run, cycle)) continue;
      run_ = std::move(run);
      cycle_ = cycle;
      if (joins_cycle) Index();
      return;
    }
  }

  const steps::Program& program_;
  const NeverClaim& claim_;
  const State initial_ = steps::InitialState(program_);
  std::deque<Successor> kept_;
  Run run_;
  std::optional<size_t> cycle_;
  absl::flat_hash_map<State, size_t> from_end_;
  size_t spent_ = 0;
};

}  // namespace

bool RunTree::Expand(size_t node, absl::FunctionRef<bool(Successor&)> visit) const {
  const State& state = *nodes_[node].state;
  if (&state == &initial_) return steps::ForEachSuccessor(program_, state, kNone, visit);
  for (int step = 0; step < std::ssize(program_.steps); ++step) {
    if (!steps::ForEachSuccessor(program_, state, step, visit)) return false;
  }
  return true;
}

size_t RunTree::Add(size_t parent, steps::StepChoice choice, const State& state) {
  nodes_.push_back({&state, std::move(choice), parent, nodes_[parent].depth + 1});
  return nodes_.size() - 1;
}

// Nodes keep no notes, so their choices are made again.
Path RunTree::PathTo(size_t node) const {
  Path path(nodes_[node].depth);
  for (; node != 0; node = nodes_[node].parent) {
    const auto& [state, choice, parent, depth] = nodes_[node];
    path[depth - 1] = steps::Follow(program_, *nodes_[parent].state, choice).value_or(Successor());
  }
  return path;
}

absl::StatusOr<Trail> Replay(const steps::Program& program, absl::string_view printed) {
  const absl::Status mismatch =
      absl::InternalError("SPIN's counterexample does not fit the design");
  Trail trail;
  State state = steps::InitialState(program);
  std::vector<steps::StepChoice> choices = ChoicesIn(printed);
  if (const size_t mark = printed.find(kStartOfCycle); mark != absl::string_view::npos) {
    const std::vector<steps::StepChoice> before = ChoicesIn(printed.substr(0, mark));
    if (before.empty()) return mismatch;
    trail.cycle = before.size();

    // A cycle that begins inside a step also ends there, and that step goes on as it did before.
    const std::vector<int> whole = choices[before.size() - 1].options;
    choices.back().options.insert(choices.back().options.end(),
                                  whole.begin() + std::ssize(before.back().options), whole.end());
  }
  for (const steps::StepChoice& choice : choices) {
    std::optional<Successor> successor = steps::Follow(program, state, choice);
    if (!successor) return mismatch;
    state = successor->state;
    trail.steps.push_back(*std::move(successor));
  }
  if (trail.steps.empty()) return mismatch;
  if (trail.cycle && trail.steps[*trail.cycle - 1].state != state) return mismatch;
  return trail;
}

Trail Shorten(const steps::Program& program, const NeverClaim& claim, Trail trail) {
  if (claim.is_plain) {
    UntimedSearch all(program);
    std::optional<size_t> goal;
    all.Search(kSearchBudget, [&](size_t node) {
      if (steps::Evaluate(claim.formula.operands[0].atom, *all[node].state) == 0) goal = node;
      return goal.has_value();
    });
    if (goal) return {.steps = all.PathTo(*goal)};
  }
  return Shortener(program, claim, std::move(trail)).Shorten();
}

Trail Fold(Trail trail, size_t design_cells) {
  Path& path = trail.steps;
  if (!trail.cycle || *trail.cycle == path.size()) return trail;
  size_t& cycle = *trail.cycle;
  const auto end_alike = [&](const Successor& one, const Successor& other) {
    return one.state.fifos == other.state.fifos &&
           std::equal(one.state.cells.data(), one.state.cells.data() + design_cells,
                      other.state.cells.data());
  };
  const auto are_alike = [&](const Successor& one, const Successor& other) {
    return one.choice.step == other.choice.step && one.notes == other.notes &&
           end_alike(one, other);
  };
  const std::span<const Successor> loop = std::span(path).subspan(cycle);
  size_t period = 1;
  while (loop.size() % period != 0 ||
         !std::ranges::equal(loop.subspan(period), loop.first(loop.size() - period), are_alike)) {
    ++period;
  }
  path.resize(cycle + period);
  while (cycle > 1 && are_alike(path[cycle - 1], path.back()) &&
         end_alike(path[cycle - 2], path[path.size() - 2])) {
    path.pop_back();
    --cycle;
  }
  return trail;
}

}  // namespace lockstep::statechart::verify
