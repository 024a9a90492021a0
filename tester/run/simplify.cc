#include "tester/run/simplify.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <set>

#include "absl/functional/function_ref.h"
#include "tester/online/action.h"

namespace lockstep::run {
namespace {

using online::Event;
using online::Order;
using vclock::Duration;

// Inputs in which `time` is the delay since the one before.
using Steps = std::vector<Event>;

// Lists up to this long get the passes whose cost grows with its square.
constexpr size_t kShortList = 16;

Steps ToSteps(Inputs inputs) {
  for (size_t i = inputs.size(); i > 1; --i) inputs[i - 1].time -= inputs[i - 2].time;
  return inputs;
}

Inputs ToInputs(Steps steps) {
  for (size_t i = 1; i < steps.size(); ++i) steps[i].time += steps[i - 1].time;
  return steps;
}

// The place values of the first digit and of the last that is not 0. Require a positive number.
int64_t FirstPlace(int64_t number) { return number < 10 ? 1 : 10 * FirstPlace(number / 10); }
int64_t LastPlace(int64_t number) { return number % 10 != 0 ? 1 : 10 * LastPlace(number / 10); }

// Tells lists apart, so that none is tried twice.
uint64_t Fingerprint(const Steps& steps) {
  uint64_t hash = 0;
  const auto add = [&](uint64_t part) {
    hash = ((hash ^ (hash >> 29) ^ part) + 1) * 0x9E3779B97F4A7C15;
  };
  for (const Event& step : steps) {
    add(step.time.count());
    add((3 * step.action.declaration) + static_cast<int>(step.order));
    for (const int64_t value : step.action.values) add(value);
    for (const auto signal : step.action.signals) add(std::hash<std::string>()(Label(signal)));
  }
  return hash;
}

struct Complexity {
  size_t inputs = 0;
  size_t delay_digits = 0;
  int64_t length = 0;
  size_t signal_digits = 0;
  double magnitude = 0;
  size_t inputs_first = 0;

  friend auto operator<=>(const Complexity&, const Complexity&) = default;
};

class Search {
 public:
  Search(Steps failing, Duration unit, const Reruns& reruns)
      : reruns_(reruns), grain_(FirstPlace(unit.count())), best_(std::move(failing)) {}

  Steps Finish() {
    for (std::optional<Complexity> before; !stopped_ && before != Measure(best_);) {
      before = Measure(best_);
      KeepTheLast();
      RemoveStretches();
      RemoveAlike();
      RemovePairs();
      RoundAllDelays();
      PutProgramFirst();
      for (size_t i = 0; i < size(); ++i) SimplifyDelay(i);
      for (size_t i = 0; i < size(); ++i) SimplifyValues(i);
    }
    return best_;
  }

 private:
  // Ends every loop once the budget is spent. A step that is kept may also lower it.
  size_t size() const { return stopped_ ? 0 : best_.size(); }

  // With a unit of 1 s, 30 s has one digit, 35 s and 0.5 s have two, and 1 ns has ten.
  size_t Digits(int64_t delay) const {
    if (delay == 0) return 0;
    size_t digits = 1;
    for (int64_t place = LastPlace(delay); place < FirstPlace(std::max(delay, grain_));
         place *= 10) {
      ++digits;
    }
    return digits;
  }

  Complexity Measure(const Steps& steps) const {
    Complexity all = {.inputs = steps.size()};
    for (const Event& step : steps) {
      all.delay_digits += Digits(step.time.count());
      all.length += step.time.count();
      all.inputs_first += step.order == Order::kProgramFirst ? 0 : 1;
      for (const int64_t value : step.action.values) all.magnitude += std::fabs(value);
      for (const online::Interval signal : step.action.signals) {
        all.signal_digits += Label(signal).size();
        all.magnitude += std::fabs(signal.low);
      }
    }
    return all;
  }

  // Each Try returns whether it has found a simpler list.
  bool Try(const Steps& steps) {
    const Complexity to_beat = Measure(best_);
    if (stopped_ || Measure(steps) >= to_beat || !tried_.insert(Fingerprint(steps)).second) {
      return false;
    }
    stopped_ = !reruns_.may_go_on();
    if (stopped_) return false;
    std::optional<Inputs> given = reruns_.rerun(ToInputs(steps));
    if (!given) return false;
    Steps found = ToSteps(*std::move(given));
    if (Measure(found) >= to_beat) return false;
    best_ = std::move(found);
    reruns_.keep();
    return true;
  }

  bool TryOnEach(absl::FunctionRef<void(size_t, Event&)> edit) {
    Steps steps = best_;
    for (size_t i = 0; i < steps.size(); ++i) edit(i, steps[i]);
    return Try(steps);
  }

  // The other inputs keep their delays, or else their times.
  bool TryWithout(absl::FunctionRef<bool(size_t)> goes) {
    Steps closed_up;
    Steps in_place;
    Duration gap{};
    for (size_t i = 0; i < best_.size(); ++i) {
      gap += best_[i].time;
      if (goes(i)) continue;
      closed_up.push_back(best_[i]);
      in_place.emplace_back(best_[i]).time = std::exchange(gap, Duration());
    }
    return Try(closed_up) || Try(in_place);
  }

  // The later inputs keep their delays, or else their times.
  bool TryDelay(size_t at, int64_t delay) {
    if (at >= size()) return false;
    Steps steps = best_;
    const Duration saved = std::exchange(steps[at].time, Duration(delay)) - Duration(delay);
    if (Try(steps)) return true;
    if (at + 1 == steps.size()) return false;
    steps[at + 1].time += saved;
    return steps[at + 1].time >= Duration::zero() && Try(steps);
  }

  // Most failures need only what came just before them.
  void KeepTheLast() {
    for (size_t kept = 0; kept < size(); kept = std::max<size_t>(2 * kept, 1)) {
      if (TryWithout([&](size_t i) { return i + kept < best_.size(); })) return;
    }
  }

  // Delta debugging. Short stretches are tried at every place, as inputs often come in groups.
  void RemoveStretches() {
    for (size_t length = std::max<size_t>(size() / 2, 4); length > 0;
         length = length > 7 ? length / 2 : length - 1) {
      for (size_t first = 0; first + length <= size();) {
        if (TryWithout([&](size_t i) { return i >= first && i < first + length; })) continue;
        first += length <= 4 && size() <= 2 * kShortList ? 1 : length;
      }
    }
  }

  // All on one channel, or all with the same values, which are often about one thing.
  void RemoveAlike() {
    for (size_t at = 0; at < std::min(size(), 2 * kShortList); ++at) {
      const online::Action like = best_[at].action;
      TryWithout([&](size_t i) { return best_[i].action.declaration == like.declaration; });
      TryWithout([&](size_t i) { return best_[i].action.values == like.values; });
    }
  }

  void RemovePairs() {
    for (size_t one = 0; one < size() && size() <= kShortList / 2; ++one) {
      for (size_t other = one + 2; other < size(); ++other) {
        TryWithout([&](size_t i) { return i == one || i == other; });
      }
    }
  }

  void RoundAllDelays() {
    TryOnEach([](size_t, Event& step) { step.time = {}; });
    TryOnEach([&](size_t, Event& step) {
      step.time = Duration((step.time.count() + (grain_ / 2)) / grain_ * grain_);
    });
  }

  void PutProgramFirst() {
    TryOnEach([](size_t, Event& step) { step.order = Order::kProgramFirst; });
    for (size_t at = 0; at < size(); ++at) {
      TryOnEach([&](size_t i, Event& step) {
        if (i == at) step.order = Order::kProgramFirst;
      });
    }
  }

  int64_t DelayOf(size_t at) const { return at < size() ? best_[at].time.count() : 0; }

  void SimplifyDelay(size_t at) {
    if (DelayOf(at) == 0 || TryDelay(at, 0)) return;
    for (int64_t power = grain_; power < DelayOf(at); power *= 10) {
      if (TryDelay(at, power) || power > DelayOf(at) / 10) break;
    }
    if (DelayOf(at) > 0) RoundDelay(at, DelayOf(at));
    if (DelayOf(at) > 0) ShortenDelay(at, DelayOf(at));
  }

  void RoundDelay(size_t at, int64_t delay) {
    for (int64_t place = FirstPlace(std::max(delay, grain_)); place > LastPlace(delay);
         place /= 10) {
      const int64_t below = delay / place * place;
      if (TryDelay(at, below) || TryDelay(at, below + place)) return;
    }
  }

  // If rounding has left many digits, the last ones matter, and perhaps only they do.
  void ShortenDelay(size_t at, int64_t delay) {
    const int64_t last = LastPlace(delay);
    if (Digits(delay) <= 3) {
      return Bisect(delay / last, [&](int64_t count) { return TryDelay(at, count * last); });
    }
    for (int64_t place = last; place < FirstPlace(delay); place *= 10) {
      if (TryDelay(at, delay % (10 * place))) return;
    }
  }

  void SimplifyValues(size_t at) {
    const online::Action action = best_[at].action;
    for (size_t which = 0; which < action.values.size(); ++which) {
      int64_t value = action.values[which];
      const auto replace = [&](int64_t smaller) {
        if (!TryValue(at, which, value, smaller)) return false;
        value = smaller;
        return true;
      };
      if (value != 0 && !replace(0)) Bisect(value, replace);
    }
    for (size_t which = 0; which < action.signals.size(); ++which) {
      const double signal = action.signals[which].low;
      for (const double plain :
           {0.0, std::floor(signal), std::ceil(signal), std::round(signal * 10) / 10}) {
        TryOnEach([&](size_t i, Event& step) {
          if (i == at && step.action == action) step.action.signals[which] = {plain, plain};
        });
      }
    }
  }

  // Wherever it stands, since a failure may need two values to be equal, or else in one place.
  bool TryValue(size_t at, size_t which, int64_t value, int64_t smaller) {
    return TryOnEach([&](size_t, Event& step) {
             std::ranges::replace(step.action.values, value, smaller);
           }) ||
           TryOnEach([&](size_t i, Event& step) {
             if (i == at && which < step.action.values.size()) step.action.values[which] = smaller;
           });
  }

  // Looks for the number nearest to 0 that still fails, given that 0 does not.
  static void Bisect(int64_t fails, absl::FunctionRef<bool(int64_t)> try_number) {
    for (int64_t passes = 0; (fails - passes) / 2 != 0;) {
      const int64_t middle = passes + ((fails - passes) / 2);
      (try_number(middle) ? fails : passes) = middle;
    }
  }

  const Reruns& reruns_;
  int64_t grain_;  // The power of ten at or below the unit, in nanoseconds.
  Steps best_;
  std::set<uint64_t> tried_;
  bool stopped_ = false;
};

}  // namespace

Inputs Simplify(const Inputs& failing, Duration unit, const Reruns& reruns) {
  return ToInputs(Search(ToSteps(failing), unit, reruns).Finish());
}

}  // namespace lockstep::run
