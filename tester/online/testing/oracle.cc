#include "tester/online/testing/oracle.h"

#include <algorithm>

namespace lockstep::online::oracle {
namespace {

// A region's representative gives its clocks the fractions 0, 2, 4... of this, in their order.
constexpr int kFractions = 10;

// Clocks stop here, above every constant.
constexpr int kBeyond = ((4 * kUnit) + 1) * kFractions;
constexpr size_t kTime = 3;

}  // namespace

Judge::Judge(Model model) : model_(std::move(model)) { states_ = Close({State()}, 0); }

bool Judge::Holds(const Comparison& comparison, const State& state) {
  const int over = state.clocks[comparison.clock] - (comparison.constant * kUnit * kFractions);
  const std::string& relation = comparison.relation;
  if (relation.empty()) return true;
  if (over == 0) return relation.back() == '=';
  return relation.front() == (over < 0 ? '<' : '>');
}

Judge::State Judge::Representative(State state) {
  std::array<bool, kFractions> used{};
  for (int& clock : state.clocks) {
    clock = std::min(clock, kBeyond);
    used[clock % kFractions] = true;
  }
  for (int& clock : state.clocks) {
    const int fraction = clock % kFractions;
    const auto rank = std::count(used.begin() + 1, used.begin() + fraction + 1, true);
    clock += (2 * static_cast<int>(rank)) - fraction;
  }
  return state;
}

bool Judge::Valid(const State& state) const {
  for (size_t i = 0; i < model_.size(); ++i) {
    if (!Holds(model_[i].locations[state.locations[i]].invariant, state)) return false;
  }
  return true;
}

std::vector<Judge::Move> Judge::Enabled(const State& state, Channel channel, bool sends) const {
  std::vector<Move> moves;
  for (size_t i = 0; i < model_.size(); ++i) {
    for (const Edge& edge : model_[i].edges) {
      if (edge.from == state.locations[i] && edge.channel == channel &&
          (channel == kNone || edge.sends == sends) && Holds(edge.guard, state) &&
          (edge.needs_value < 0 || edge.needs_value == state.value)) {
        moves.emplace_back(i, &edge);
      }
    }
  }
  return moves;
}

void Judge::Fire(const State& state, const std::vector<Move>& moves,
                 std::vector<State>& next) const {
  const auto committed = [&](size_t i) {
    return model_[i].locations[state.locations[i]].committed;
  };
  bool blocked = false;
  const bool inside_program = moves[0].first < 2 && moves[0].second->channel >= kH;
  for (size_t i = 0; i < (inside_program ? 2 : model_.size()); ++i)
    blocked = blocked || committed(i);
  State after = state;
  for (const auto& [process, edge] : moves) {
    blocked = blocked && !committed(process);
    after.locations[process] = edge->to;
    if (edge->resets >= 0) after.clocks[edge->resets] = 0;
    if (edge->counts) after.value = (after.value + 1) % 3;
  }
  if (!blocked && Valid(after)) next.push_back(Representative(after));
}

std::vector<Judge::State> Judge::Steps(const State& state, Channel channel) const {
  std::vector<State> next;
  if (channel == kNone || (channel != kH && model_.size() == 2)) {
    for (const Move& move : Enabled(state, channel, channel >= kO)) Fire(state, {move}, next);
    return next;
  }
  for (const Move& sender : Enabled(state, channel, true)) {
    for (const Move& receiver : Enabled(state, channel, false)) {
      if (sender.first != receiver.first) Fire(state, {sender, receiver}, next);
    }
  }
  return next;
}

// The next region in time, if there is one.
std::vector<Judge::State> Judge::Delayed(const State& state) const {
  for (size_t i = 0; i < model_.size(); ++i) {
    const Location& location = model_[i].locations[state.locations[i]];
    if (location.urgent || location.committed) return {};
  }
  int step = kFractions;
  for (const int clock : state.clocks) {
    if (clock == kBeyond) continue;
    step = std::min(step, clock % kFractions == 0 ? 1 : kFractions - (clock % kFractions));
  }
  State later = state;
  for (int& clock : later.clocks) clock += step;
  if (!Valid(later)) return {};
  return {Representative(later)};
}

std::set<Judge::State> Judge::Close(std::vector<State> todo, int until) const {
  std::set<State> seen;
  while (!todo.empty()) {
    const State state = todo.back();
    todo.pop_back();
    if (!seen.insert(state).second) continue;
    std::ranges::copy(Steps(state, kNone), std::back_inserter(todo));
    std::ranges::copy(Steps(state, kH), std::back_inserter(todo));
    if (state.clocks[kTime] < until) std::ranges::copy(Delayed(state), std::back_inserter(todo));
  }
  return seen;
}

std::vector<Judge::State> Judge::After(Label label) const {
  std::vector<State> next;
  for (const State& state : states_) {
    for (const State& after : Steps(state, label.channel)) {
      if (label.channel != kP || after.value == label.value) next.push_back(after);
    }
  }
  return next;
}

const std::set<Judge::State>& Judge::Later() const {
  if (later_) return *later_;
  later_.emplace();
  for (State state : Close({states_.begin(), states_.end()}, kFractions)) {
    if (std::exchange(state.clocks[kTime], 0) == kFractions) later_->insert(state);
  }
  return *later_;
}

bool Judge::Take(Label label) {
  if (!Allows(label)) return false;
  states_ = Close(After(label), 0);
  later_.reset();
  return true;
}

bool Judge::WaitOneNanosecond() {
  if (!CanWait()) return false;
  states_ = Later();
  later_.reset();
  return true;
}

void Judge::Merge(const Judge& other) {
  states_.insert(other.states_.begin(), other.states_.end());
  later_.reset();
}

bool Judge::MayRefuse(Label input) const {
  return std::ranges::any_of(states_, [&](const State& state) {
    return !Delayed(state).empty() && Steps(state, input.channel).empty();
  });
}

}  // namespace lockstep::online::oracle
