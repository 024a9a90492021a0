#include "tester/online/strategy.h"

#include <algorithm>
#include <bit>

#include "absl/container/inlined_vector.h"

namespace lockstep::online {
namespace {

constexpr Duration kNanosecond(1);

// After this many inputs at one instant, time passes if the model lets it.
constexpr int kLongestBurst = 64;

// A window of stamps reaches a tolerance beyond the true one, because of the event that it is
// measured from, and another because of its own. The two true times may be off by as much again.
constexpr int kTolerancesOfMargin = 4;

uint64_t ScaleOf(Duration length) { return std::bit_floor(static_cast<uint64_t>(length.count())); }

// A scale that takes the test to its end in reasonable time, however small the model's own are.
Duration PaceOf(Duration test) {
  return std::min<Duration>(test / 16'384, std::chrono::milliseconds(100));
}

}  // namespace

Strategy::Strategy(Monitor& monitor, const Timing& timing, Duration end, uint64_t seed)
    : monitor_(monitor),
      interface_(monitor.stepper().interface()),
      unit_(timing.UnitLength()),
      end_(end),
      random_(seed),
      scales_(ScaleOf(unit_) | ScaleOf(std::max(unit_, PaceOf(end)))) {
  ChoosePause(Duration::zero());
}

std::optional<Event> Strategy::Plan(Duration now) {
  Window range = {now, std::min(monitor_.horizon(), end_ - kNanosecond)};
  if (last_input_ == now && inputs_at_that_instant_ >= kLongestBurst &&
      monitor_.deadline() != now) {
    range.first += kNanosecond;
  }
  openings_ = monitor_.stepper().Openings(monitor_.states(), ChooseFreeValues());
  std::optional<Choice> choice = ChooseInput(range);
  if (!choice) return std::nullopt;
  withheld_.reset();
  had_a_chance_ = true;
  CollectEdges(now);

  const Duration latest = choice->times.windows().back().last;
  if (pause_until_ > latest && MayLetPass(choice->times, range)) return std::nullopt;
  choice->times.KeepWithin({std::min(pause_until_, latest), latest});
  const Duration time = ChooseTime(choice->times, range);
  lateness_ = time == range.first ? choice->lateness : Duration::zero();

  // Where the program only just becomes able to take the input, its timeout has to come first.
  const bool races = random_.OneIn(2) && !choice->refusals.Contains(time - kNanosecond);
  return Event{time, std::move(choice->input), races ? Order::kInputFirst : Order::kProgramFirst};
}

void Strategy::NoteInput(Duration time) {
  inputs_at_that_instant_ = last_input_ == time ? inputs_at_that_instant_ + 1 : 1;
  last_input_ = time;
  ChoosePause(time);
}

std::vector<semantics::Assignment> Strategy::ChooseFreeValues() {
  std::vector<semantics::Assignment> values;
  for (const int variable : monitor_.stepper().free_variables()) {
    const auto [lower, upper] = interface_.model().variables[variable].range;
    int64_t value = random_.Between(lower, upper);
    if (random_.OneIn(4)) value = random_.OneIn(2) ? lower : upper;
    values.push_back({variable, static_cast<int32_t>(value)});
  }
  return values;
}

std::optional<Strategy::Choice> Strategy::ChooseInput(Window range) {
  std::vector<const Action*> untried;
  for (const Opening& opening : openings_) {
    if (interface_.IsInput(opening.action) && !opening.window.Within(range).empty()) {
      untried.push_back(&opening.action);
    }
  }
  while (!untried.empty()) {
    // Each declared input is equally likely, however many values it has.
    absl::InlinedVector<int, 8> declarations;
    for (const Action* input : untried) {
      if (std::ranges::count(declarations, input->declaration) > 0) continue;
      declarations.push_back(input->declaration);
    }
    const int declaration = random_.Pick(declarations);
    const auto others = std::ranges::stable_partition(
        untried, [&](const Action* input) { return input->declaration == declaration; });
    Choice choice = {.input = *untried[random_.Below(untried.size() - others.size())]};

    choice.refusals = monitor_.stepper().Refusals(monitor_.states(), choice.input);
    FindSafeTimes(choice, range);
    if (!choice.times.empty()) return choice;
    if (!choice.refusals.empty()) withheld_ = choice.input;
    std::erase_if(untried, [&](const Action* input) { return *input == choice.input; });
  }
  return std::nullopt;
}

void Strategy::FindSafeTimes(Choice& choice, Window range) const {
  WindowSet offered;
  for (const Opening& opening : openings_) {
    if (opening.action == choice.input) offered.Add(opening.window);
  }
  for (const Window refusal : choice.refusals.windows()) offered.Remove(refusal);

  const Duration margin = kTolerancesOfMargin * monitor_.stepper().stamps().reach();
  for (const Window window : offered.windows()) {
    const Window possible = window.Within(range);
    if (possible.empty()) continue;
    const Duration inset = std::min(margin, (window.last - window.first) / 2);
    const bool goes_on = window.last > monitor_.horizon();
    const Window inner = {window.first + inset, goes_on ? window.last : window.last - inset};
    if (inner.first > possible.last) continue;
    choice.lateness = std::max(choice.lateness, possible.first - inner.last);
    choice.times.Add({std::max(inner.first, possible.first),
                      std::clamp(inner.last, possible.first, possible.last)});
  }
}

void Strategy::CollectEdges(Duration now) {
  edges_.clear();
  for (const Opening& opening : openings_) {
    for (const Duration edge : {opening.window.first, opening.window.last}) {
      if (edge <= now || edge > monitor_.horizon() || edge >= end_) continue;
      edges_.push_back(edge);
      if (edge - now >= unit_) scales_ |= ScaleOf(edge - now);
    }
  }
}

bool Strategy::MayLetPass(const WindowSet& times, Window range) {
  const Duration latest = times.windows().back().last;
  if (const std::optional<Duration> deadline = monitor_.deadline()) {
    return (last_input_ || latest == *deadline) && *deadline < end_ &&
           monitor_.debtor() == Monitor::Debtor::kProgram;
  }
  if (latest == range.last) return true;

  // The chance may never come again, so let it go only for something to see.
  return last_input_ && std::ranges::any_of(openings_, [&](const Opening& opening) {
           return !interface_.IsInput(opening.action) && opening.window.first > latest;
         });
}

Duration Strategy::ChooseTime(const WindowSet& times, Window range) {
  if (random_.OneIn(2)) {
    for (const Window window : times.windows()) {
      edges_.push_back(window.first);
      if (window.last != range.last) edges_.push_back(window.last);
    }
    std::erase_if(edges_, [&](Duration edge) { return !times.Contains(edge); });
    std::ranges::sort(edges_);
    edges_.erase(std::ranges::unique(edges_).begin(), edges_.end());
    const Duration edge = random_.Pick(edges_);
    const Duration beside = edge + Duration(random_.Between(-1, 1));
    return times.Contains(beside) ? beside : edge;
  }
  const Window window = random_.Pick(times.windows());
  Duration length = window.last - window.first;
  if (window.last == range.last || random_.OneIn(2)) length = std::min(length, SomeScale());
  return window.first + Duration(random_.Between(0, length.count()));
}

// From two to four times a distance that has mattered in this model.
Duration Strategy::SomeScale() {
  uint64_t scales = scales_;
  for (uint64_t skip = random_.Below(std::popcount(scales)); skip > 0; --skip) scales &= scales - 1;
  return Duration(int64_t{4} << std::countr_zero(scales));
}

void Strategy::ChoosePause(Duration now) {
  pause_until_ = now;
  if (!random_.OneIn(3)) return;

  // Each doubling is half as likely, so all lengths get the same share of the test's time.
  const Duration longest = std::max(end_ - now, Duration::zero()) / 4;
  Duration length = SomeScale();
  while (length < longest && random_.OneIn(2)) length *= 2;
  pause_until_ += Duration(random_.Between(0, std::min(length, longest).count()));
}

}  // namespace lockstep::online
